# Evaluates access descriptors to sets of bytes.
adppg_add_runtime_module(Inspector
  AccessDescriptor.cpp
  Box.cpp
  BoxArithmetic.cpp
  FootprintInterpreter.cpp
  FootprintParser.cpp
  Inspector.cpp
  Loads.cpp
  Pointers.cpp
  Slabs.cpp
  SlidingAccessRange.cpp)
