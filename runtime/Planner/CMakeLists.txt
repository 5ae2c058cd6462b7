# Partitions a loop and tests the partition for dependences. Does not use MPI.
adppg_add_runtime_module(Planner
  BatchPhases.cpp
  ProcessGrid.cpp
  LoadBalancing.cpp
  LoopPlan.cpp
  PipelineInterleaving.cpp
  Pipelining.cpp
  RowAccesses.cpp
  Wavefront.cpp)
