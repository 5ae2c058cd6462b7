// Floating-point sums and products that are bitwise identical to the sequential
// program's.
//
// Workers record each update instead of applying it. Rank 0 applies all updates
// in iteration order, its own directly. A worker whose buffer is full blocks
// until rank 0 reaches its chunk, so chunks are sized to fit in one buffer.
#ifndef ADPPG_REDUCTIONS_ORDEREDREDUCTIONS_H
#define ADPPG_REDUCTIONS_ORDEREDREDUCTIONS_H

#include "Memory/ReplicaTable.h"
#include "UpdateLog.h"
#include "adppg/collectives.h"

namespace adppg::runtime {

class OrderedReductions final : public UpdateRecorder {
public:
  OrderedReductions(const LoopHeader &Loop,
                    std::span<const ArrayReduction> Reductions,
                    const ReplicaTable &Replicas);
  OrderedReductions(const OrderedReductions &) = delete;
  ~OrderedReductions();

  /// Call before and after each of this rank's chunks. \p Position is the
  /// chunk's first iteration.
  void beginChunk(Integer Position);
  void endChunk();
  /// Collective. Call last, even if this rank's iterations were interrupted.
  void finish();

  char *recordUpdate(Address Target, detail::ReplayFunction Replay,
                     Integer Size) override;

private:
  /// The state of a worker's chunk after a message of updates.
  enum class ChunkState : Integer { InProgress, Completed, Aborted };
  struct MessageHeader {
    Integer Size;
    ChunkState State;
  };

  void sendUpdates(ChunkState State);
  ChunkState replayMessage(int Rank);
  void replayChunksBefore(Integer Position);

  const ReplicaTable &Replicas;
  const int LocalRank = collectives::rank();
  ByteWriter Updates;

  /// On a worker.
  OrderedTargets Targets;
  OrderedTargets::Segment CachedSegment{};
  bool IsInChunk = false;

  /// On rank 0: each worker's chunks that have not been replayed yet.
  std::vector<IterationSet> PendingChunks;
};

} // namespace adppg::runtime

#endif
