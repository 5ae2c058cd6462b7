#include "BatchPhases.h"

namespace adppg::runtime {

BatchIterations findPrologue(std::span<const BatchedAccesses> Loops) {
  BatchIterations Prologue(Loops.size());
  RequiredRanges Bytes;
  for (std::size_t LoopIndex = Loops.size(); LoopIndex--;) {
    const BatchedAccesses &Loop = Loops[LoopIndex];
    IntervalSet &Required = Prologue[LoopIndex];
    Bytes.findConflicts(Loop.AccessRanges, IntervalSet({0, Loop.TripCount}),
                        Required);
    if (Loop.Pivot)
      Required.add({*Loop.Pivot, *Loop.Pivot + 1});
    Bytes.add(Loop.AccessRanges, Required);
    for (const SlidingAccessRange &Range : Loop.AccessRanges)
      if (!Range.Slope && Range.Iterations.size() > 1)
        Bytes.Read.add(Range.getHull());
  }
  return Prologue;
}

BatchIterations findLocalPhase(std::span<const BatchedAccesses> Loops,
                               const BatchIterations &Prologue,
                               std::span<const Interval> Blocks) {
  BatchIterations LocalPhase;
  // What the earlier loops access in the epilogue or on other members.
  RequiredRanges ForeignBytes;
  for (std::size_t LoopIndex = 0; LoopIndex < Loops.size(); ++LoopIndex) {
    const BatchedAccesses &Loop = Loops[LoopIndex];
    IntervalSet &Local = LocalPhase.emplace_back(Blocks[LoopIndex]);
    IntervalSet Excluded = Prologue[LoopIndex];
    ForeignBytes.findConflicts(Loop.AccessRanges, Local, Excluded);
    Local.remove(Excluded);

    IntervalSet Foreign({0, Loop.TripCount});
    Foreign.remove(Prologue[LoopIndex]);
    Foreign.remove(Local);
    ForeignBytes.add(Loop.AccessRanges, Foreign);
  }
  return LocalPhase;
}

IntervalSet findEpilogue(std::span<const BatchedAccesses> Loops,
                         std::size_t LoopIndex, const BatchIterations &Prologue,
                         std::span<const BatchIterations> LocalPhases) {
  IntervalSet Epilogue({0, Loops[LoopIndex].TripCount});
  Epilogue.remove(Prologue[LoopIndex]);
  for (const BatchIterations &LocalPhase : LocalPhases)
    Epilogue.remove(LocalPhase[LoopIndex]);
  return Epilogue;
}

} // namespace adppg::runtime
