# Runs the tasks of a loop on threads that share memory.
adppg_add_runtime_module(Team
  AccessLogger.cpp
  CopiedRanges.cpp
  OrderedTasks.cpp
  RegionResolution.cpp
  RegionTable.cpp
  SupervisedTasks.cpp
  TaskLog.cpp
  TaskMemory.cpp
  TaskPipeline.cpp
  TeamBatch.cpp
  TeamExecution.cpp
  TileRunner.cpp
  WorkspaceLayout.cpp)
