# Records which ranks hold each byte, and transfers bytes between ranks.
adppg_add_runtime_module(Coherence
  Directory.cpp
  Packing.cpp
  RootScatterGather.cpp
  Transfer.cpp)
