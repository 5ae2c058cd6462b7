# Symbol look-up and interposition, and the program's own threads and handlers.
adppg_add_runtime_module(System
  Concurrency.cpp
  Imports.cpp)
