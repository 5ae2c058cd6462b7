#include "Wavefront.h"

namespace adppg::runtime {

std::span<const Interval> IntervalSet::findOverlapping(Interval Other) const {
  auto First =
      std::ranges::upper_bound(Intervals, Other.Begin, {}, &Interval::End);
  auto Last = First;
  while (!Other.empty() && Last != Intervals.end() && Last->Begin < Other.End)
    ++Last;
  return {First, Last};
}

void IntervalSet::add(Interval Added) {
  if (Added.empty())
    return;
  std::span<const Interval> Overlapping =
      findOverlapping({Added.Begin - 1, Added.End + 1});
  auto Iterator = Intervals.begin() + (Overlapping.data() - Intervals.data());
  if (Overlapping.empty()) {
    Intervals.insert(Iterator, Added);
    return;
  }
  *Iterator = {std::min(Added.Begin, Overlapping.front().Begin),
               std::max(Added.End, Overlapping.back().End)};
  Intervals.erase(Iterator + 1, Iterator + std::ssize(Overlapping));
}

void IntervalSet::remove(Interval Removed) {
  std::span<const Interval> Overlapping = findOverlapping(Removed);
  if (Overlapping.empty())
    return;
  Interval LowerRemainder{Overlapping.front().Begin, Removed.Begin},
      UpperRemainder{Removed.End, Overlapping.back().End};
  auto Iterator = Intervals.begin() + (Overlapping.data() - Intervals.data());
  Intervals.erase(Iterator, Iterator + std::ssize(Overlapping));
  add(LowerRemainder);
  add(UpperRemainder);
}

void IntervalSet::remove(const IntervalSet &Removed) {
  for (Interval Elements : Removed.Intervals)
    remove(Elements);
}

Integer IntervalSet::countElements() const {
  Integer Count = 0;
  for (Interval Elements : Intervals)
    Count += Elements.size();
  return Count;
}

void RequiredRanges::add(std::span<const SlidingAccessRange> AccessRanges,
                         Interval Positions) {
  for (const SlidingAccessRange &AccessRange : AccessRanges)
    if (Interval ActivePositions = Positions & AccessRange.Iterations;
        !ActivePositions.empty())
      (AccessRange.IsWrite ? Written : Read)
          .add(AccessRange.getAccessedBytes(ActivePositions));
}

void RequiredRanges::add(std::span<const SlidingAccessRange> AccessRanges,
                         const IntervalSet &Positions) {
  for (Interval Consecutive : Positions.getIntervals())
    add(AccessRanges, Consecutive);
}

void RequiredRanges::findConflicts(
    std::span<const SlidingAccessRange> AccessRanges,
    const IntervalSet &Candidates, IntervalSet &Conflicts) const {
  if (Candidates.empty())
    return;
  for (const SlidingAccessRange &AccessRange : AccessRanges) {
    Interval Positions = Candidates.getHull() & AccessRange.Iterations;
    if (Positions.empty())
      continue;
    auto AddConflicts = [&](const IntervalSet &AccessedBytes) {
      for (Interval Overlap : AccessedBytes.findOverlapping(
               AccessRange.getAccessedBytes(Positions))) {
        Interval Conflicting = AccessRange.getAccessingIterations(Overlap);
        for (Interval Candidate : Candidates.findOverlapping(Conflicting))
          Conflicts.add(Candidate & Conflicting);
      }
    };
    AddConflicts(Written);
    if (AccessRange.IsWrite)
      AddConflicts(Read);
  }
}

void WavefrontScheduler::addLoop(
    std::span<const SlidingAccessRange> AccessRanges, IntervalSet Positions) {
  Loops.push_back(
      {AccessRanges, Positions.countElements(), std::move(Positions)});
}

void WavefrontScheduler::findRequiredIterations(RequiredRanges &Bytes,
                                                std::size_t LoopCount) {
  while (LoopCount--) {
    LoopState &EarlierLoop = Loops[LoopCount];
    EarlierLoop.Required.clear();
    Bytes.findConflicts(EarlierLoop.AccessRanges, EarlierLoop.Pending,
                        EarlierLoop.Required);
    Bytes.add(EarlierLoop.AccessRanges, EarlierLoop.Required);
  }
}

void WavefrontScheduler::runRequiredIterations(std::size_t LoopCount,
                                               RunCallback Run) {
  for (std::size_t LoopIndex = 0; LoopIndex < LoopCount; ++LoopIndex)
    for (Interval Positions : Loops[LoopIndex].Required.getIntervals()) {
      Loops[LoopIndex].Pending.remove(Positions);
      Run(LoopIndex, Positions);
    }
}

bool WavefrontScheduler::hasWideDependence(std::size_t LoopCount) const {
  return std::ranges::any_of(
      std::span(Loops).first(LoopCount), [](const LoopState &State) {
        return State.Required.countElements() > State.IterationCount / 3;
      });
}

void WavefrontScheduler::runDependences(RequiredRanges Bytes, RunCallback Run) {
  findRequiredIterations(Bytes, Loops.size());
  runRequiredIterations(Loops.size(), Run);
}

void WavefrontScheduler::runTiles(std::size_t LoopIndex, Integer TileSize,
                                  bool SkipWideTiles, RunCallback Run) {
  LoopState &State = Loops[LoopIndex];
  const IntervalSet Pending = State.Pending;
  RequiredRanges Bytes;
  for (Interval PendingInterval : Pending.getIntervals())
    for (Integer Begin = PendingInterval.Begin; Begin < PendingInterval.End;
         Begin += TileSize) {
      Interval Positions = PendingInterval & Interval{Begin, Begin + TileSize};
      Bytes.Read.clear();
      Bytes.Written.clear();
      Bytes.add(State.AccessRanges, Positions);
      findRequiredIterations(Bytes, LoopIndex);
      if (SkipWideTiles && hasWideDependence(LoopIndex))
        continue;
      State.Required.clear();
      State.Required.add(Positions);
      runRequiredIterations(LoopIndex + 1, Run);
    }
}

void WavefrontScheduler::runRemaining(Integer TileBytes, RunCallback Run) {
  for (std::size_t LoopIndex = Loops.size(); LoopIndex--;) {
    // Even a small loop is divided into MinTileCount tiles.
    constexpr Integer MinTileCount = 8;
    const LoopState &State = Loops[LoopIndex];
    Integer BytesPerIteration =
        std::max<Integer>(1, WorkingSet(State.AccessRanges).BytesPerIteration);
    Integer TileSize = LoopIndex ? std::min(TileBytes / BytesPerIteration,
                                            State.IterationCount / MinTileCount)
                                 : State.IterationCount;
    // A tile that overwrites the pivot row of an earlier loop depends on all of
    // that loop's iterations, so it runs after the other tiles.
    for (bool SkipWideTiles : {true, false})
      runTiles(LoopIndex, std::max<Integer>(1, TileSize), SkipWideTiles, Run);
  }
  Loops.clear();
}

} // namespace adppg::runtime
