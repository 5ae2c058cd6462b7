#include "OrderedReductions.h"

#include "Policy/ScheduleSelection.h"

#include <algorithm>
#include <cerrno>
#include <limits>

namespace adppg::runtime {

OrderedReductions::OrderedReductions(const LoopHeader &Loop,
                                     std::span<const ArrayReduction> Reductions,
                                     const ReplicaTable &Replicas)
    : Replicas(Replicas) {
  if (!LocalRank) {
    PendingChunks.resize(collectives::size());
    for (int Rank = 1; Rank < collectives::size(); ++Rank)
      PendingChunks[Rank] =
          getStaticIterations(Loop, Rank, collectives::size());
    return;
  }
  Targets = {Loop, Reductions,
             [&](Address Original) { return Replicas.translate(Original); }};
  setUpdateRecorder(this);
}

OrderedReductions::~OrderedReductions() { setUpdateRecorder(nullptr); }

char *OrderedReductions::recordUpdate(Address Target,
                                      detail::ReplayFunction Replay,
                                      Integer Size) {
  if (!Targets.findSegment(Target, CachedSegment))
    return nullptr;
  if (Updates.getBytes().size() >= MaxOrderedUpdateBytes) {
    int SavedErrno = errno;
    sendUpdates(ChunkState::InProgress);
    errno = SavedErrno;
  }
  return appendUpdate(Updates, Target + CachedSegment.OffsetToRoot,
                      Replicas.translateToRoot(toAddress(Replay)), Size);
}

void OrderedReductions::sendUpdates(ChunkState State) {
  MessageHeader Envelope{std::ssize(Updates.getBytes()), State};
  collectives::send(0, &Envelope, sizeof Envelope);
  collectives::send(0, Updates.getBytes().data(), Envelope.Size);
  Updates.clear();
  IsInChunk = State == ChunkState::InProgress;
}

OrderedReductions::ChunkState OrderedReductions::replayMessage(int Rank) {
  MessageHeader Envelope{};
  collectives::receive(Rank, &Envelope, sizeof Envelope);
  Updates.clear();
  collectives::receive(Rank, Updates.appendUninitialized(Envelope.Size),
                       Envelope.Size);
  replayUpdates(Updates.getBytes());
  return Envelope.State;
}

void OrderedReductions::replayChunksBefore(Integer Position) {
  auto GetStart = [&](const IterationSet &Chunks) {
    return isEmpty(Chunks) ? Position : Chunks.Begin;
  };
  for (;;) {
    auto Earliest = std::ranges::min_element(PendingChunks, {}, GetStart);
    if (GetStart(*Earliest) >= Position)
      return;
    ChunkState State = ChunkState::InProgress;
    while (State == ChunkState::InProgress)
      State = replayMessage(int(Earliest - PendingChunks.begin()));
    *Earliest = State == ChunkState::Aborted ? IterationSet()
                                             : dropFirstChunk(*Earliest);
  }
}

void OrderedReductions::beginChunk(Integer Position) {
  if (LocalRank)
    IsInChunk = true;
  else
    replayChunksBefore(Position);
}

void OrderedReductions::endChunk() {
  if (LocalRank)
    sendUpdates(ChunkState::Completed);
}

void OrderedReductions::finish() {
  if (!LocalRank)
    replayChunksBefore(std::numeric_limits<Integer>::max());
  else if (IsInChunk)
    sendUpdates(ChunkState::Aborted);
}

} // namespace adppg::runtime
