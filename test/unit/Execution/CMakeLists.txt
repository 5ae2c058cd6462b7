# Workers enter their command loop before main, so only rank 0 runs the tests.
adppg_add_mpi_test(ExecutionOnRanks RANKS 2 5
  SOURCES Allocation.cpp MemoryTest.cpp ResultsTest.cpp
  USES adppgRuntimeSystem adppgRuntimeMachine adppgRuntimeSets adppgRuntimeInspector
    adppgRuntimePlanner adppgRuntimePolicy adppgCollectives
    adppgRuntimeMemory adppgRuntimeCoherence adppgRuntimeStatistics
    adppgRuntimeBody adppgRuntimeFloatingPoint adppgRuntimeReductions
    adppgRuntimeThreads adppgRuntimeTeam adppgRuntimeExecutor
    adppgRuntimeControl adppgRuntimeProcess)
