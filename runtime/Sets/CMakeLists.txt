# Sets of bytes, ranks and iterations.
adppg_add_runtime_module(Sets
  ByteMap.cpp
  Lattice.cpp
  LinearForm.cpp
  Partition.cpp
  RankSet.cpp)
