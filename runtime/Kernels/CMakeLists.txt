# Support functions for transformed loop bodies. They do not communicate.
adppg_add_runtime_module(Kernels
  RegisterTiling.cpp
  RowOverlap.cpp
  Sqrt.cpp)
