#include "Slabs.h"

#include <algorithm>
#include <ranges>

namespace adppg::runtime {

std::optional<SlabOwners>
SlabOwners::create(const LoopHeader &Loop, int RankCount,
                   std::optional<Integer> PivotIteration) {
  bool IsCyclic = Loop.LoopSchedule.Kind == Schedule::ScheduleKind::Cyclic;
  if (Loop.TripCount / RankCount / (IsCyclic ? 2 : 1) <
      (IsCyclic ? Loop.LoopSchedule.FirstChunkSize : 1))
    return std::nullopt;
  SlabOwners Owners;
  Owners.PivotIteration = PivotIteration;
  Owners.FirstChunks.reserve(RankCount);
  for (int Rank = 0; Rank < RankCount; ++Rank)
    Owners.FirstChunks.push_back(
        {getStaticIterations(Loop, Rank, RankCount).FirstChunkEnd,
         RankSet::fromRank(Rank).getLabel()});
  if (!std::ranges::is_sorted(Owners.FirstChunks, {}, &LabelSegment::End))
    std::ranges::sort(Owners.FirstChunks, {}, &LabelSegment::End);
  if (IsCyclic) {
    Owners.StartIteration =
        Owners.FirstChunks.front().End - Loop.LoopSchedule.FirstChunkSize;
    Owners.CycleCount = ceilDiv(Loop.TripCount - Owners.StartIteration,
                                Loop.LoopSchedule.FirstChunkSize * RankCount);
  }
  return Owners;
}

ByteMap SlabOwners::getOwnerMap(const Slab &AccessSlab) const {
  // The address between an iteration's slab and the previous iteration's.
  auto GetBoundary = [&](Integer Iteration) {
    return AccessSlab.Begin +
           (Iteration - (AccessSlab.Slope < 0)) * AccessSlab.Slope;
  };
  ShortVector<LabelSegment> Segments;
  Segments.reserve(FirstChunks.size() + 1);
  if (AccessSlab.Slope > 0) {
    Segments.push_back({GetBoundary(StartIteration)});
    for (const LabelSegment &Chunk : FirstChunks)
      Segments.push_back({GetBoundary(Chunk.End), Chunk.Value});
  } else {
    Label PreviousOwner = 0;
    for (const LabelSegment &Chunk : FirstChunks | std::views::reverse)
      Segments.push_back(
          {GetBoundary(Chunk.End), std::exchange(PreviousOwner, Chunk.Value)});
    Segments.push_back({GetBoundary(StartIteration), PreviousOwner});
  }
  ByteMap Owners(std::move(Segments));
  if (CycleCount > 1) {
    Integer Period = Owners.getEnd() - Owners.getBegin();
    Owners =
        Owners.shiftBy(AccessSlab.Slope < 0 ? (1 - CycleCount) * Period : 0)
            .repeatWithStride(Period, CycleCount);
  }
  if (PivotIteration) {
    Address PivotBegin = AccessSlab.Begin + *PivotIteration * AccessSlab.Slope;
    Owners.removeAll({PivotBegin, PivotBegin + std::abs(AccessSlab.Slope)});
  }
  return Owners;
}

} // namespace adppg::runtime
