# Evaluates the independence guards of generated code.
adppg_add_runtime_module(Guard
  ConflictTest.cpp
  IndependenceGuard.cpp
  IntervalArithmetic.cpp
  ObjectBounds.cpp
  ResultCache.cpp
  RowSet.cpp
  TableScan.cpp)
