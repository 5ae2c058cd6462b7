#include "ChunkedGather.h"

#include "Collectives/ResourceLimits.h"
#include "Machine/MachineModel.h"
#include "Memory/SharedFile.h"

#include <cstdio>
#include <sys/mman.h>
#include <unistd.h>

namespace adppg {

using namespace runtime;

namespace {

/// What the root may hold beyond its own partition, and the target size of a
/// chunk.
constexpr Integer MaxExtraBytes = 32 << 20, TargetChunkBytes = 8 << 20;

/// Estimates the size of the pages that contain \p Bytes.
Integer estimateResidentBytes(const ByteMap &Bytes) {
  Integer ByteCount = 0;
  Bytes.forEachRange([&](Label, const StridedRange &Span) {
    ByteCount += std::min(Span.getEnd() - Span.Begin,
                          Span.Count * (Span.Length + getpagesize()));
  });
  return ByteCount;
}

bool isResident(Address Location) {
  unsigned char PageState = 0;
  return mincore(toPointer(Location - Location % getpagesize()), 1,
                 &PageState) != 0 ||
         (PageState & 1);
}

/// Releases the pages that lie entirely within \p Bytes.
void releasePages(const ByteMap &Bytes) {
  const Integer PageSize = getpagesize();
  Bytes.forEachRange([&](Label, const StridedRange &Span) {
    for (Integer RunIndex = 0; Span.Length >= PageSize && RunIndex < Span.Count;
         ++RunIndex) {
      Address Begin = Span.Begin + RunIndex * Span.Stride;
      Integer FirstPage = ceilDiv(Begin, PageSize);
      if (Integer PageCount = (Begin + Span.Length) / PageSize - FirstPage;
          PageCount > 0)
        discardPages(
            {FirstPage * PageSize, (FirstPage + PageCount) * PageSize});
    }
  });
}

/// Counts a read of \p Bytes. Returns true if they have been read so often
/// without a write that the root should keep them, and they fit in its memory.
bool isReadRepeatedly(const ByteMap &Bytes, Directory &Ownership) {
  constexpr int MaxReadCount = 8, MemoryLimitDivisor = 4;
  static auto &LatestWatch = *new std::shared_ptr<const Watchpoint>;
  static int ReadCount = 0;
  if (!LatestWatch || !LatestWatch->IsValid || LatestWatch->Bytes != Bytes) {
    LatestWatch = Ownership.addWatchpoint(Bytes);
    ReadCount = 0;
  }
  return ++ReadCount > MaxReadCount &&
         Bytes.getByteCount() <
             Integer(collectives::getMemoryLimit() / MemoryLimitDivisor);
}

} // namespace

bool runtime::exceedsMemoryLimit(const ByteMap &Bytes) {
  if (Bytes.getEnd() - Bytes.getBegin() <= MaxExtraBytes ||
      Bytes.getByteCount() <= MaxExtraBytes)
    return false;
  // One page is sampled in each interval of this many bytes.
  constexpr Integer SampleInterval = 1 << 22;
  Integer NonResidentBytes = 0, UnsampledBytes = 0;
  Bytes.forEachRange([&](Label, const StridedRange &Span) {
    Integer Offset = SampleInterval - UnsampledBytes;
    for (; Offset < Span.getByteCount() && NonResidentBytes <= MaxExtraBytes;
         Offset += SampleInterval)
      if (!isResident(Span.Begin + Offset / Span.Length * Span.Stride +
                      Offset % Span.Length))
        NonResidentBytes += SampleInterval;
    UnsampledBytes = (UnsampledBytes + Span.getByteCount()) % SampleInterval;
  });
  return NonResidentBytes > MaxExtraBytes;
}

detail::ChunkedGatherState *
detail::ChunkedGatherState::create(const AccessDescriptor &Descriptor,
                                   const LoopHeader &Loop,
                                   CoherenceManager &Coherence) {
  std::optional<LoopPlan> Plan = Coherence.planFootprint(Descriptor, Loop);
  if (!Plan)
    return nullptr;
  Integer ChunkCount = Plan->Readers.getByteCount() / TargetChunkBytes + 1;
  if (Plan->Dependence != DependenceResult::UnknownFootprint &&
      ChunkCount * TargetChunkBytes > MaxExtraBytes &&
      exceedsMemoryLimit(Coherence.Ownership.planGatherToRoot(Plan->Readers)) &&
      !isReadRepeatedly(Plan->Readers, Coherence.Ownership))
    return new ChunkedGatherState(Descriptor, Loop,
                                  ceilDiv(Loop.TripCount, ChunkCount));
  Coherence.acquireFootprint(*Plan);
  return nullptr;
}

Integer
detail::ChunkedGatherState::gatherNextChunk(CoherenceManager &Coherence) {
  releaseChunk(Coherence);
  LoopHeader Chunk = RemainingLoop;
  Chunk.TripCount = std::min(ChunkSize, RemainingLoop.TripCount);
  LoopPlan Plan = planLoop(Descriptor, Chunk, 1, Coherence);
  ChunkBytes = Coherence.Ownership.planGatherToRoot(Plan.Readers);
  // The loop may read by columns, or read much in every iteration.
  if (Plan.Dependence == DependenceResult::UnknownFootprint ||
      estimateResidentBytes(ChunkBytes) > MaxExtraBytes) {
    ChunkBytes = {};
    Coherence.acquireFootprint(
        planLoop(Descriptor, RemainingLoop, 1, Coherence));
    return 0;
  }
  Coherence.transferBytes(ChunkBytes);
  RemainingLoop.FirstIndex += Chunk.TripCount;
  RemainingLoop.TripCount -= Chunk.TripCount;
  return RemainingLoop.TripCount ? Chunk.TripCount : 0;
}

void detail::ChunkedGatherState::releaseChunk(CoherenceManager &Coherence) {
  // The bytes at either end may have faulted in a huge page.
  ByteMapMerger PaddedBytes;
  std::exchange(ChunkBytes, {})
      .forEachRange([&](Label, const StridedRange &Span) {
        PaddedBytes.addMap({Span.Begin - MachineModel::HugePageBytes,
                            Span.getEnd() + MachineModel::HugePageBytes});
      });
  releasePages(Coherence.Ownership.planGatherToRoot(PaddedBytes.takeResult())
                   .withLabel(1));
}

std::size_t writeDistributedData(const void *Data, std::size_t Size,
                                 std::size_t Count, std::FILE *Stream) {
  const auto *Bytes = static_cast<const char *>(Data);
  ChunkedGather<std::size_t, std::size_t> Gather(0, Size * Count);
  if (hasRemoteData())
    Gather.addRead(Bytes, Gather.getIndex());
  std::size_t WrittenBytes = 0;
  while (Gather.gatherNextChunk() && WrittenBytes == Gather.begin)
    WrittenBytes +=
        std::fwrite(Bytes + WrittenBytes, 1, Gather.end - WrittenBytes, Stream);
  return Size ? WrittenBytes / Size : 0;
}

} // namespace adppg
