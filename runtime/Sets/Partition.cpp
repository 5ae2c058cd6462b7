#include "Partition.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace adppg {
namespace runtime {
namespace {

/// Chunks that start every \p Period iterations from \p Origin, clipped to
/// [Begin, End).
IterationSet makePeriodicChunks(Integer Origin, Integer ChunkSize,
                                Integer Period, Integer Begin, Integer End) {
  Integer FirstBegin = Origin + floorDiv(Begin - Origin, Period) * Period;
  if (FirstBegin + ChunkSize <= Begin)
    FirstBegin += Period;
  if (FirstBegin >= End || Begin >= End)
    return {};
  Integer LastBegin = Origin + floorDiv(End - 1 - Origin, Period) * Period;
  return {std::max(FirstBegin, Begin), std::min(FirstBegin + ChunkSize, End),
          Period - ChunkSize, ChunkSize, std::min(LastBegin + ChunkSize, End)};
}

IterationSet getBlockIterations(Integer IterationCount, int Rank, int RankCount,
                                bool IsDescending) {
  auto GetBoundary = [&](int BlockIndex) {
    return BlockIndex * (IterationCount / RankCount) +
           std::min<Integer>(BlockIndex, IterationCount % RankCount);
  };
  Integer Begin = GetBoundary(Rank), End = GetBoundary(Rank + 1);
  return IsDescending ? makeChunk(IterationCount - End, IterationCount - Begin)
                      : makeChunk(Begin, End);
}

/// The iteration before which \p BlockIndex / \p BlockCount of the loop's cost
/// lies. Uses only integer arithmetic, so that all ranks agree.
Integer findEqualCostBoundary(const LoopHeader &Loop, int BlockIndex,
                              int BlockCount) {
  constexpr Integer PointsPerInterval = 1 << 20,
                    PointCount =
                        Schedule::CostProfileIntervalCount * PointsPerInterval;
  auto GetPrefixCost = [&](Integer Point) {
    Wide Sum = 0;
    for (int Knot = 0; Knot * PointsPerInterval < Point; ++Knot) {
      Wide Length =
          std::min(PointsPerInterval, Point - Knot * PointsPerInterval);
      Wide StartCost = Loop.LoopSchedule.CostProfile[Knot],
           CostIncrease = Loop.LoopSchedule.CostProfile[Knot + 1] - StartCost;
      Sum +=
          Length * (2 * StartCost * PointsPerInterval + CostIncrease * Length);
    }
    return Sum;
  };
  Wide TargetCost = GetPrefixCost(PointCount) * BlockIndex;
  Integer Point =
      BlockIndex == BlockCount
          ? PointCount
          : *std::ranges::partition_point(
                std::views::iota(0, int(PointCount)), [&](int Candidate) {
                  return GetPrefixCost(Candidate) * BlockCount < TargetCost;
                });
  // Every block has at least one iteration.
  return BlockIndex +
         Integer(Wide(Loop.TripCount - BlockCount) * Point / PointCount);
}

IterationSet getBalancedIterations(const LoopHeader &Loop, int Rank,
                                   int RankCount) {
  int BlockIndex = Loop.Step < 0 ? RankCount - 1 - Rank : Rank;
  return makeChunk(findEqualCostBoundary(Loop, BlockIndex, RankCount),
                   findEqualCostBoundary(Loop, BlockIndex + 1, RankCount));
}

IterationSet getCyclicIterations(const LoopHeader &Loop, int Rank,
                                 int RankCount) {
  Integer ChunkSize =
              std::min(Loop.LoopSchedule.FirstChunkSize, Loop.TripCount),
          Period = ChunkSize * RankCount;
  // NormalizedIndex counts steps from index 0. Its chunk K belongs to rank K
  // modulo RankCount.
  Wide Step = Loop.Step > 0 ? Loop.Step : -Wide(Loop.Step);
  Wide NormalizedIndex = Loop.FirstIndex / Step - (Loop.FirstIndex % Step < 0);
  auto Phase = Integer(NormalizedIndex % Period);
  Integer Origin = Loop.Step > 0 ? Rank * ChunkSize - Phase
                                 : Phase + 1 - (Rank + 1) * ChunkSize;
  return makePeriodicChunks(Origin, ChunkSize, Period, 0, Loop.TripCount);
}

} // namespace

Integer countIterations(const IterationSet &Iterations) {
  Integer RemainingLength = Iterations.End - Iterations.FirstChunkEnd,
          Period = Iterations.Gap + Iterations.ChunkSize;
  return Iterations.FirstChunkEnd - Iterations.Begin +
         RemainingLength / Period * Iterations.ChunkSize +
         std::max<Integer>(0, RemainingLength % Period - Iterations.Gap);
}

IterationSet clipIterations(const IterationSet &Iterations, Integer Begin,
                            Integer End) {
  Begin = std::max(Begin, Iterations.Begin);
  End = std::min(End, Iterations.End);
  if (Iterations.FirstChunkEnd == Iterations.End)
    return Begin < End ? makeChunk(Begin, End) : IterationSet();
  return makePeriodicChunks(Iterations.FirstChunkEnd + Iterations.Gap,
                            Iterations.ChunkSize,
                            Iterations.Gap + Iterations.ChunkSize, Begin, End);
}

IterationSet dropFirstChunk(const IterationSet &Iterations) {
  return clipIterations(Iterations, Iterations.FirstChunkEnd, Iterations.End);
}

bool isDynamic(const Schedule &LoopSchedule) {
  return LoopSchedule.Kind != Schedule::ScheduleKind::Block &&
         LoopSchedule.Kind != Schedule::ScheduleKind::Cyclic;
}

bool isBalanced(const LoopHeader &Loop) {
  return std::ranges::any_of(Loop.LoopSchedule.CostProfile, std::identity());
}

IterationSet getStaticIterations(const LoopHeader &Loop, int Rank,
                                 int RankCount) {
  if (isBalanced(Loop) && Loop.TripCount >= RankCount)
    return getBalancedIterations(Loop, Rank, RankCount);
  if (Loop.LoopSchedule.Kind == Schedule::ScheduleKind::Block ||
      RankCount == 1 || !Loop.TripCount)
    return getBlockIterations(Loop.TripCount, Rank, RankCount, Loop.Step < 0);
  return getCyclicIterations(Loop, Rank, RankCount);
}

IterationSet getAlternateChunks(Integer IterationCount, Integer ChunkSize,
                                int Parity) {
  return makePeriodicChunks(Parity * ChunkSize, ChunkSize, 2 * ChunkSize, 0,
                            IterationCount);
}

ChunkSequence::ChunkSequence(const Schedule &RequestedSchedule,
                             Integer IterationCount, int RankCount)
    : EffectiveSchedule(RequestedSchedule), IterationCount(IterationCount),
      RankCount(RankCount) {
  if (EffectiveSchedule.Kind == Schedule::ScheduleKind::Trapezoid)
    EffectiveSchedule = makeTrapezoidSchedule(
        std::max<Integer>(1, ceilDiv(IterationCount, 2 * this->RankCount)), 1);
  EffectiveSchedule.FirstChunkSize = std::min(
      EffectiveSchedule.FirstChunkSize, std::max<Integer>(1, IterationCount));
  EffectiveSchedule.LastChunkSize = std::min(EffectiveSchedule.LastChunkSize,
                                             EffectiveSchedule.FirstChunkSize);
  if (EffectiveSchedule.Kind == Schedule::ScheduleKind::ExplicitTrapezoid)
    if (Integer ChunkCount =
            ceilDiv(2 * IterationCount, EffectiveSchedule.FirstChunkSize +
                                            EffectiveSchedule.LastChunkSize);
        ChunkCount > 1)
      SizeOrDecrement =
          (EffectiveSchedule.FirstChunkSize - EffectiveSchedule.LastChunkSize) /
          (ChunkCount - 1);
}

Integer ChunkSequence::computeNextSize() {
  Integer RemainingCount = IterationCount - NextIteration;
  if (EffectiveSchedule.Kind == Schedule::ScheduleKind::Guided)
    return ceilDiv(RemainingCount, RankCount);
  if (EffectiveSchedule.Kind == Schedule::ScheduleKind::ExplicitTrapezoid)
    return std::max(EffectiveSchedule.LastChunkSize,
                    EffectiveSchedule.FirstChunkSize -
                        NextChunkIndex * SizeOrDecrement);
  if (NextChunkIndex % RankCount == 0) {
    // Half of the remaining iterations per batch, rounded to nearest with ties
    // to even.
    Integer Remainder = RemainingCount % (2 * RankCount);
    SizeOrDecrement = RemainingCount / (2 * RankCount);
    SizeOrDecrement += !SizeOrDecrement || Remainder > RankCount ||
                       (Remainder == RankCount && SizeOrDecrement % 2);
  }
  return SizeOrDecrement;
}

IterationSet ChunkSequence::getChunk(Integer ChunkIndex) {
  if (EffectiveSchedule.Kind == Schedule::ScheduleKind::SelfScheduled) {
    Integer Begin =
        std::min(ChunkIndex * EffectiveSchedule.FirstChunkSize, IterationCount);
    return makeChunk(Begin, std::min(Begin + EffectiveSchedule.FirstChunkSize,
                                     IterationCount));
  }
  for (; NextChunkIndex < ChunkIndex && NextIteration < IterationCount;
       ++NextChunkIndex)
    NextIteration = std::min(IterationCount, NextIteration + computeNextSize());
  return makeChunk(NextIteration,
                   std::min(IterationCount, NextIteration + computeNextSize()));
}

} // namespace runtime

Integer detail::computeTripCount(Wide First, Comparison Relation,
                                 long double Bound, Integer Step,
                                 IntegerLimits IndexLimits,
                                 IntegerLimits ComparisonLimits) noexcept {
  if (std::isnan(Bound))
    return Relation == Comparison::NotEqual ? LoopHeader::UnknownTripCount : 0;
  constexpr long double MaxBound = 0x1p70L;
  Bound = std::clamp(Bound, -MaxBound, MaxBound);
  long double RoundedBound =
      Relation == Comparison::Less || Relation == Comparison::GreaterEqual
          ? std::ceil(Bound)
          : std::floor(Bound);
  if (Relation == Comparison::NotEqual && RoundedBound != Bound)
    return LoopHeader::UnknownTripCount;
  return computeTripCount(First, Relation, Wide(RoundedBound), Step,
                          IndexLimits, ComparisonLimits);
}

} // namespace adppg
