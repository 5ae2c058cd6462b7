#ifndef ADPPG_CHECK_SHADOWMEMORY_H
#define ADPPG_CHECK_SHADOWMEMORY_H

#include "adppg/check.h"

#include <array>
#include <unordered_map>

namespace adppg::check {

using detail::Unsigned;

/// A sparse array of cells, initially 0. Only accessed pages consume memory.
class ShadowMemory {
public:
  /// Returns null if memory is exhausted.
  Unsigned *getCell(Unsigned CellIndex) {
    const Unsigned ChunkIndex = CellIndex / detail::CellsPerChunk;
    auto &[CachedIndex, Cells] = ChunkCache[ChunkIndex % ChunkCache.size()];
    if (CachedIndex != ChunkIndex || !Cells) {
      CachedIndex = ChunkIndex;
      Cells = getOrMapChunk(ChunkIndex);
    }
    return Cells ? Cells + CellIndex % detail::CellsPerChunk : nullptr;
  }
  /// Resets every cell to 0.
  void clear();

private:
  Unsigned *getOrMapChunk(Unsigned ChunkIndex);

  std::unordered_map<Unsigned, Unsigned *> Chunks;
  /// A direct-mapped cache of Chunks.
  std::array<std::pair<Unsigned, Unsigned *>, 64> ChunkCache{};
};

} // namespace adppg::check

#endif
