// Tracks the extents of heap blocks. The allocation functions are interposed by
// wrappers that record each block with a few stores and forward the call, or
// else allocate from the shared heap.
#ifndef ADPPG_MEMORY_HEAP_H
#define ADPPG_MEMORY_HEAP_H

#include "Support/Address.h"

#include <optional>
#include <vector>

namespace adppg::runtime {

/// The address range [Begin, End).
struct Extent {
  Address Begin = 0, End = 0;

  constexpr Integer getSize() const { return End - Begin; }
};

/// Returns the live block that contains \p Pointer or ends at it. From then on
/// its release is reported, and realloc() first calls acquireForWrite() on it.
std::optional<Extent> findBlock(Address Pointer);

/// Returns and clears the list of blocks that findBlock() returned and that any
/// thread has since freed.
std::vector<Extent> takeReleasedBlocks();

/// For a process that will never call findBlock().
void stopTrackingBlocks();

/// On rank 0, after createSharedFile(): all later blocks come from the shared
/// heap.
void startSharingMemory();
/// Must be called once the program has memory that the other ranks lack. Later
/// blocks come from the C library again.
void stopSharingMemory();
/// True between those two calls.
bool isSharingMemory();
/// On a worker that has mapped the shared heap: makes the calling thread use
/// it.
void useSharedHeapOnThisThread();

/// False if the program defines malloc() itself.
bool isAllocatorInterposed();
/// Passes allocations to \p Allocate, which returns zeroed memory, and to
/// \p Reallocate from now on, and makes free() do nothing. Async-signal-safe.
void replaceAllocator(void *(*Allocate)(std::size_t Alignment,
                                        std::size_t Size),
                      void *(*Reallocate)(void *Block, std::size_t Size));

} // namespace adppg::runtime

#endif
