#include "ShadowMemory.h"

#include <sys/mman.h>
#include <utility>

namespace adppg::check {

constexpr Unsigned ChunkBytes = detail::CellsPerChunk * sizeof(Unsigned);

void ShadowMemory::clear() {
  for (const auto &[ChunkIndex, Cells] : std::exchange(Chunks, {}))
    if (Cells)
      munmap(Cells, ChunkBytes);
  ChunkCache = {};
}

Unsigned *ShadowMemory::getOrMapChunk(Unsigned ChunkIndex) {
  Unsigned *&Chunk = Chunks[ChunkIndex];
  if (!Chunk) {
    void *Pages = mmap(nullptr, ChunkBytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (Pages == MAP_FAILED)
      return nullptr;
    Chunk = static_cast<Unsigned *>(Pages);
  }
  return Chunk;
}

} // namespace adppg::check
