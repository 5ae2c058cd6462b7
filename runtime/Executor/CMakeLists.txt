# Executes one rank's iterations of a parallel loop.
adppg_add_runtime_module(Executor
  Commands.cpp
  Execution.cpp
  LoopBatch.cpp
  Output.cpp
  Pipeline.cpp
  Speculation.cpp)
