// Bounds the root's memory use while sequential code reads a large distributed
// array. The root receives one chunk at a time, without updating the directory,
// and then releases the chunk's pages.
#ifndef ADPPG_CONTROL_CHUNKEDGATHER_H
#define ADPPG_CONTROL_CHUNKEDGATHER_H

#include "CoherenceManager.h"
#include "adppg/chunked_gather.h"

namespace adppg {

class detail::ChunkedGatherState {
public:
  /// Returns null, after gathering all of the data, if that is small or its
  /// pages are already resident on the root.
  static ChunkedGatherState *create(const AccessDescriptor &Descriptor,
                                    const LoopHeader &Loop,
                                    runtime::CoherenceManager &Coherence);

  /// Replaces the current chunk with the next. Returns its iteration count, or
  /// 0 if it has all the remaining iterations.
  Integer gatherNextChunk(runtime::CoherenceManager &Coherence);
  /// Releases the pages of the current chunk.
  void releaseChunk(runtime::CoherenceManager &Coherence);

private:
  ChunkedGatherState(AccessDescriptor Descriptor,
                     const LoopHeader &RemainingLoop, Integer ChunkSize)
      : Descriptor(std::move(Descriptor)), RemainingLoop(RemainingLoop),
        ChunkSize(ChunkSize) {}

  const AccessDescriptor Descriptor;
  /// The iterations after the current chunk.
  LoopHeader RemainingLoop;
  const Integer ChunkSize;
  runtime::ByteMap ChunkBytes;
};

namespace runtime {

/// Whether gathering \p Bytes would add more than 32 MiB to the root's resident
/// memory.
bool exceedsMemoryLimit(const ByteMap &Bytes);

} // namespace runtime
} // namespace adppg

#endif
