// The allocator of SharedArena. Any thread of any process that maps the arena
// may allocate a block, and resize or free the blocks of another.
//
// Blocks up to 64 KiB are slots of a size class, which threads cache. A larger
// block has a span to itself.
#ifndef ADPPG_MEMORY_SHAREDHEAP_H
#define ADPPG_MEMORY_SHAREDHEAP_H

#include "BlockTable.h"
#include "SharedFile.h"

namespace adppg::runtime {

/// Initializes the heap in the newly mapped arena. The calling process is its
/// owner, which alone returns memory to the kernel: an MPI library that caches
/// page registrations would not notice another process doing so.
void createSharedHeap();
/// On the owner: makes allocations fail from now on, and unmaps the unused part
/// of the arena. No lock is taken afterwards, so a child of fork() may use the
/// remaining blocks.
void closeSharedHeap();

inline bool isInSharedHeap(Address Pointer) {
  return containsAddress(SharedArena, Pointer);
}

/// Returns null on failure. \p Alignment is rounded up to a power of two.
void *allocateSharedBlock(std::size_t Size, std::size_t Alignment,
                          bool IsZeroed, BlockTable::BlockState State);
/// Aborts if \p Block is not allocated.
void freeSharedBlock(void *Block);
/// Like realloc(), for a non-null \p Block and a positive \p Size. Returns null
/// if the heap has been closed.
void *reallocateSharedBlock(void *Block, std::size_t Size);

std::size_t getSharedBlockSize(const void *Block);
BlockTable::BlockState &getSharedBlockState(void *Block);
/// Returns the start of the only block that may contain \p Pointer or end at
/// it, or 0 if that block's state is Free.
Address findSharedBlockStart(Address Pointer);

/// Passes \p Block to takeDeferredSharedBlock(), which any process may call.
void deferSharedBlock(void *Block);
/// Returns null if there is none. One thread at a time may call it.
void *takeDeferredSharedBlock();

} // namespace adppg::runtime

#endif
