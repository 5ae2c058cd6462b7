#include "ScheduleSelection.h"

#include <algorithm>

namespace adppg::runtime {

/// Returns a static schedule for a loop with ordered updates.
static Schedule selectOrderedSchedule(const LoopHeader &Loop, int RankCount) {
  // A typical update takes 32 bytes; the factor of 4 allows for an
  // underestimated update count.
  constexpr Integer MaxUpdatesPerChunk = MaxOrderedUpdateBytes / 32 / 4;
  Integer MaxChunkSize =
      std::max<Integer>(1, MaxUpdatesPerChunk / Loop.OrderedUpdateCount);
  if (Loop.LoopSchedule.Kind == Schedule::ScheduleKind::Block)
    return Loop.TripCount / RankCount <= MaxChunkSize
               ? makeBlockSchedule()
               : makeCyclicSchedule(MaxChunkSize);
  // The other schedules request load balance, but each chunk costs a message.
  constexpr Integer ChunksPerRank = 16;
  return makeCyclicSchedule(
      std::min(MaxChunkSize, Loop.TripCount / (ChunksPerRank * RankCount)));
}

Schedule selectSupportedSchedule(const AccessDescriptor &Descriptor,
                                 const LoopHeader &Loop, int RankCount) {
  if (Loop.OrderedUpdateCount)
    return selectOrderedSchedule(Loop, RankCount);
  // Access logs are merged, and pipeline rows are passed on, in rank order.
  if (Loop.IsSpeculative || Descriptor.ColumnIndex)
    return makeBlockSchedule();

  // A dynamic schedule gives the pivot iteration no fixed rank, and would make
  // floating-point array reductions depend on timing.
  auto IsFloatingReduction = [](const MemoryAccess &Access) {
    return Access.Reducer.IsFloating && Access.Reducer.StoreIdentity;
  };
  const Schedule &Requested = Loop.LoopSchedule;
  if (!isDynamic(Requested) ||
      (!Descriptor.PivotIndex &&
       std::ranges::none_of(Descriptor.Accesses, IsFloatingReduction)))
    return Requested;
  return makeCyclicSchedule(Requested.Kind ==
                                    Schedule::ScheduleKind::SelfScheduled
                                ? Requested.FirstChunkSize
                                : 1);
}

Schedule enlargeChunks(const Schedule &Original, Integer MinChunkSize) {
  if (Original.Kind == Schedule::ScheduleKind::SelfScheduled &&
      Original.FirstChunkSize < MinChunkSize)
    return makeSelfSchedule(ceilDiv(MinChunkSize, Original.FirstChunkSize) *
                            Original.FirstChunkSize);
  if (Original.Kind == Schedule::ScheduleKind::ExplicitTrapezoid)
    return makeTrapezoidSchedule(
        std::max(Original.FirstChunkSize, MinChunkSize),
        std::max(Original.LastChunkSize, MinChunkSize));
  return Original;
}

} // namespace adppg::runtime
