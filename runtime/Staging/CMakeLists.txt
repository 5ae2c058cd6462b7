# Runs the costly parts of sequential loops ahead of them, on the team.
adppg_add_runtime_module(Staging
  EntryLog.cpp
  InputPeeking.cpp
  Producer.cpp
  StagedExecution.cpp
  StagingPolicy.cpp
  TaskTimeout.cpp
  Worker.cpp)
