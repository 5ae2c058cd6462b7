# Merges the scalar and array results of chunks and ranks.
adppg_add_runtime_module(Reductions
  Accumulators.cpp
  OrderedReductions.cpp
  Results.cpp
  UpdateLog.cpp)
