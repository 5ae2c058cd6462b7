# The root's and the workers' command loops.
adppg_add_runtime_module(Control
  ChunkedGather.cpp
  CoherenceManager.cpp
  DeferredLoopQueue.cpp
  DirectoryQueries.cpp
  Dispatcher.cpp
  HazardDetection.cpp
  Locale.cpp
  LoopCall.cpp
  LoopLauncher.cpp
  PlanCache.cpp
  PlanProvider.cpp
  Root.cpp
  Settings.cpp
  TeamDispatcher.cpp
  ThreadPlanner.cpp
  Worker.cpp)
