# Not linked with the runtime: its malloc would call this program's copies of the
# table's inline functions before AddressSanitizer is initialized.
adppg_add_test(MemoryTests SOURCES BlockTableTest.cpp)
target_include_directories(MemoryTests PRIVATE
  ${PROJECT_SOURCE_DIR}/runtime ${PROJECT_SOURCE_DIR}/runtime/include)

# Not linked with the runtime either, which would use the shared heap itself.
set(memory ${PROJECT_SOURCE_DIR}/runtime/Memory)
adppg_add_test(SharedHeapTests SOURCES SharedHeapTest.cpp ${memory}/Modules.cpp
  ${memory}/Prefaulter.cpp
  ${memory}/SharedFile.cpp ${memory}/SharedHeap.cpp ${memory}/SpanAllocator.cpp)
target_include_directories(SharedHeapTests PRIVATE
  ${PROJECT_SOURCE_DIR}/runtime ${PROJECT_SOURCE_DIR}/runtime/include)
