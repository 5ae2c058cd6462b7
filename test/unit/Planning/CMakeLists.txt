adppg_add_test(PlanningTests
  SOURCES ByteMapTest.cpp CostHistoryTest.cpp ExecutionPolicyTest.cpp FootprintTest.cpp
    InspectionTest.cpp
    LoopPlanTest.cpp PartitionPolicyTest.cpp PartitionTest.cpp PipeliningTest.cpp
    ReassociationTest.cpp StridedAccessTest.cpp
    TeamPolicyTest.cpp ThreadPolicyTest.cpp TemporalBlockingTest.cpp
    WavefrontTest.cpp
    ${PROJECT_SOURCE_DIR}/runtime/Coherence/Directory.cpp
    ${PROJECT_SOURCE_DIR}/runtime/FloatingPoint/RangeUsage.cpp
  USES adppgRuntimeMachine adppgRuntimeSets adppgRuntimeInspector
    adppgRuntimePlanner adppgRuntimePolicy)
