// Heap blocks that are larger than this node's memory. The kernel refuses to
// commit such a block, but the ranks together can hold it.
#ifndef ADPPG_MEMORY_OVERCOMMITTEDALLOCATION_H
#define ADPPG_MEMORY_OVERCOMMITTEDALLOCATION_H

#include <cstddef>

namespace adppg::runtime {

/// Fallback for a failed allocation: returns zeroed pages mapped with
/// MAP_NORESERVE. Returns null unless \p Size is between this node's memory
/// limit and that limit times the rank count.
void *allocateOvercommitted(std::size_t Size, std::size_t Alignment = 1);
/// Returns the size of \p Block, or 0 if it is not an overcommitted block.
std::size_t getOvercommittedSize(const void *Block);
/// Frees \p Block and returns true if it is an overcommitted block.
bool freeOvercommitted(void *Block);

} // namespace adppg::runtime

#endif
