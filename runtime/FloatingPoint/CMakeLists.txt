# Floating-point exception flags, and range errors of reassociated reductions.
adppg_add_runtime_module(FloatingPoint
  FloatingExceptions.cpp
  RangeUsage.cpp
  Rollback.cpp)
