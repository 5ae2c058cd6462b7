adppg_add_stage(CodeGen
  SOURCES
    Common/CodeWriter.cpp
    Common/FootprintWriter.cpp
    Common/Grid.cpp
    PlainMpi/ControlFlowWriter.cpp
    PlainMpi/HelperLibrary.cpp
    PlainMpi/Indentation.cpp
    PlainMpi/InspectorWriter.cpp
    PlainMpi/LoopWriter.cpp
    PlainMpi/PlainMpi.cpp
    PlainMpi/RegionWriter.cpp
    Runtime/AccessLog.cpp
    Runtime/CarriedVariables.cpp
    Runtime/CheckedCalls.cpp
    Runtime/Checks.cpp
    Runtime/ChunkedGather.cpp
    Runtime/CostEstimate.cpp
    Runtime/Guard.cpp
    Runtime/InvariantPrinter.cpp
    Runtime/OrderedReductions.cpp
    Runtime/ParallelLoop.cpp
    Runtime/Pipeline.cpp
    Runtime/Program.cpp
    Runtime/Regions.cpp
    Runtime/StagedLoop.cpp
    Runtime/Statics.cpp
    Transformations/OuterLoopVectorization.cpp
    Transformations/OverlapChecks.cpp
    Transformations/RegisterTiling.cpp
    Transformations/TileWriter.cpp
    Transformations/Transformations.cpp
  USES adppgPlan adppgDialect)

adppg_embed(CodeGen PlainMpi/Helpers.cpp.in)
