#include "LoadBalancing.h"

#include "Inspector/Inspector.h"

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>

namespace adppg::runtime {

/// With fewer iterations per rank, block sizes are too coarse to balance.
constexpr Integer MinIterationsPerRank = 4;
/// A lower speedup does not justify a partition that differs from other loops'.
constexpr double MinSpeedup = 1.05;

std::optional<BalancedPartition> balanceLoad(const AccessDescriptor &Descriptor,
                                             const LoopHeader &Loop,
                                             int RankCount,
                                             AddressSpace &Memory) {
  if (Loop.LoopSchedule.Kind != Schedule::ScheduleKind::Block ||
      Loop.TripCount < MinIterationsPerRank * RankCount)
    return std::nullopt;
  constexpr int SegmentCount = Schedule::CostProfileIntervalCount;
  std::array<double, SegmentCount + 1> Costs;
  for (int SampleIndex = 0; SampleIndex <= SegmentCount; ++SampleIndex) {
    LoopHeader SampleLoop = Loop;
    SampleLoop.FirstIndex +=
        Wide(Loop.TripCount - 1) * SampleIndex / SegmentCount * Loop.Step;
    SampleLoop.TripCount = 1;
    std::optional<double> Cost = Inspector(Descriptor, SampleLoop, Memory)
                                     .estimateValue(Descriptor.Cost);
    if (!Cost)
      return std::nullopt;
    // An empty inner loop has a negative trip count.
    Costs[SampleIndex] = std::max(*Cost, 1.0);
  }

  auto InterpolateCost = [&](double Fraction) {
    int SampleIndex = int(Fraction * SegmentCount);
    return std::lerp(Costs[SampleIndex], Costs[SampleIndex + 1],
                     Fraction * SegmentCount - SampleIndex);
  };
  double MeanCost = 0, MaxRankCost = 0;
  for (int Rank = 0; Rank < RankCount; ++Rank) {
    double RankCost = InterpolateCost((Rank + 0.5) / RankCount);
    MeanCost += RankCost / RankCount;
    MaxRankCost = std::max(MaxRankCost, RankCost);
  }
  if (MaxRankCost < MinSpeedup * MeanCost)
    return std::nullopt;

  BalancedPartition Result{Loop, (MaxRankCost - MeanCost) *
                                     double(Loop.TripCount) / RankCount};
  double MaxCost = std::ranges::max(Costs);
  std::ranges::transform(Costs, Result.Loop.LoopSchedule.CostProfile,
                         [&](double Cost) {
                           return static_cast<unsigned char>(
                               std::lround(Cost / MaxCost * UCHAR_MAX));
                         });
  return Result;
}

} // namespace adppg::runtime
