#include "EmergencyHeap.h"

#include "Memory/Heap.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <malloc.h>
#include <sys/mman.h>

namespace adppg::process {
namespace {

using runtime::toAddress;

constexpr std::size_t ArenaBytes = 256 << 20, MinAlignment = 16;

char *Arena = nullptr;
constinit std::atomic<std::size_t> UsedBytes = 0;

/// The block is zeroed, and preceded by its size.
void *allocateAligned(std::size_t Alignment, std::size_t Size) {
  Alignment = std::max(Alignment, MinAlignment);
  if (Size > ArenaBytes || Alignment > ArenaBytes)
    return nullptr;
  std::size_t Reserved = MinAlignment + Alignment + Size;
  std::size_t Offset = UsedBytes.fetch_add(Reserved);
  if (Offset + Reserved > ArenaBytes)
    return nullptr;
  char *Block = Arena + Offset + MinAlignment;
  Block += -std::size_t(toAddress(Block)) % Alignment;
  reinterpret_cast<std::size_t *>(Block)[-1] = Size;
  return Block;
}

void *reallocate(void *Block, std::size_t Size) {
  void *Copy = allocateAligned(MinAlignment, Size);
  if (!Copy || !Block)
    return Copy;
  bool IsInArena = Block >= Arena && Block < Arena + ArenaBytes;
  std::size_t OldSize = IsInArena ? static_cast<std::size_t *>(Block)[-1]
                                  : malloc_usable_size(Block);
  return std::memcpy(Copy, Block, std::min(OldSize, Size));
}

} // namespace

bool switchToEmergencyHeap() {
  if (Arena)
    return true;
  if (!runtime::isAllocatorInterposed())
    return false;
  void *Pages = mmap(nullptr, ArenaBytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (Pages == MAP_FAILED)
    return false;
  Arena = static_cast<char *>(Pages);
  runtime::replaceAllocator(allocateAligned, reallocate);
  return true;
}

} // namespace adppg::process
