# The counters and timers of ADPPG_STATS.
adppg_add_runtime_module(Statistics
  Statistics.cpp)
