# Finds the program's objects, and keeps each rank's replicas of them.
adppg_add_runtime_module(Memory
  Heap.cpp
  Modules.cpp
  ObjectTable.cpp
  OvercommittedAllocation.cpp
  Prefaulter.cpp
  Protection.cpp
  ReplicaTable.cpp
  Sanitizers.cpp
  SharedFile.cpp
  SharedHeap.cpp
  SpanAllocator.cpp
  Statics.cpp)
# AddressSanitizer calls malloc before it is initialized, and unwinds malloc's
# callers by frame pointers.
set_source_files_properties(Heap.cpp OvercommittedAllocation.cpp Sanitizers.cpp
  PROPERTIES COMPILE_OPTIONS "-fno-sanitize=address;-fno-omit-frame-pointer")
