#include "OvercommittedAllocation.h"

#include "Collectives/ResourceLimits.h"
#include "adppg/collectives.h"
#include "adppg/sequential.h"

#include <atomic>
#include <span>
#include <sys/mman.h>
#include <unistd.h>

namespace adppg::runtime {
namespace {

struct Entry {
  std::atomic<void *> Block;
  std::size_t Size;
};

/// Only the main thread adds entries. Those from UsedCount on have never been
/// used.
constinit Entry Entries[256] = {};
constinit std::atomic<std::size_t> UsedCount = 0;

Entry *findEntry(const void *Block) {
  for (Entry &Candidate : std::span(Entries, UsedCount))
    if (Candidate.Block == Block)
      return &Candidate;
  return nullptr;
}

} // namespace

void *allocateOvercommitted(std::size_t Size, std::size_t Alignment) {
  if (!detail::Thread.CanDistribute || Alignment > std::size_t(getpagesize()))
    return nullptr;
  std::size_t MemoryLimit = collectives::getMemoryLimit();
  if (Size <= MemoryLimit || Size / collectives::size() > MemoryLimit)
    return nullptr;
  Entry *FreeEntry = findEntry(nullptr);
  if (!FreeEntry && UsedCount == std::size(Entries))
    return nullptr;
  void *Block = mmap(nullptr, Size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (Block == MAP_FAILED)
    return nullptr;
  FreeEntry = FreeEntry ? FreeEntry : &Entries[UsedCount++];
  FreeEntry->Size = Size;
  return FreeEntry->Block = Block;
}

std::size_t getOvercommittedSize(const void *Block) {
  const Entry *Match = Block ? findEntry(Block) : nullptr;
  return Match ? Match->Size : 0;
}

bool freeOvercommitted(void *Block) {
  Entry *Match = Block ? findEntry(Block) : nullptr;
  if (!Match)
    return false;
  std::size_t Size = Match->Size;
  Match->Block = nullptr;
  munmap(Block, Size);
  return true;
}

} // namespace adppg::runtime
