adppg_add_stage(Plan
  SOURCES
    CostModel/Estimates.cpp
    CostModel/LoopCost.cpp
    Dump.cpp
    Execution/Execution.cpp
    Execution/Footprint.cpp
    Execution/Inlining.cpp
    Execution/LinkAssumptions.cpp
    Instrumentation/AccessLog.cpp
    Instrumentation/Checks.cpp
    Parallelization/CollapsedLoops.cpp
    Parallelization/GridAxes.cpp
    Parallelization/Legality.cpp
    Parallelization/LoopSelection.cpp
    Parallelization/OpenMpRaces.cpp
    Parallelization/OrderedReductions.cpp
    Parallelization/PartialIterations.cpp
    Parallelization/Pipelining.cpp
    Parallelization/ShortLoops.cpp
    Parallelization/SpeculatedOperands.cpp
    Parallelization/VariableClassification.cpp
    Plan.cpp
    Rejection.cpp
    Residency/ChunkedGathers.cpp
    Residency/GatherPlacement.cpp
    Residency/ProgramThreads.cpp
    Transformations/Eligibility.cpp
    Transformations/IfConversion.cpp
    Transformations/IndexSetSplitting.cpp
    Transformations/MemoryReferences.cpp
    Transformations/OuterLoopVectorization.cpp
    Transformations/OverlapChecks.cpp
    Transformations/RegisterTiling.cpp
    Transformations/ReorderableLoops.cpp
    Transformations/SoftwarePrefetch.cpp
    Transformations/Transformations.cpp
    Transformations/TriangularBlocking.cpp
    Transformations/VectorizationSteps.cpp
  USES adppgAnalysis)

target_include_directories(adppgPlan PRIVATE ${PROJECT_SOURCE_DIR}/runtime/include)

add_subdirectory(PlainMpi)
