#include "SlidingAccessRange.h"

#include "Inspector.h"

#include <cstdlib>
#include <tuple>

namespace adppg::runtime {

Interval SlidingAccessRange::getAccessedBytes(Interval Subrange) const {
  Address FirstAddress = Origin + Subrange.Begin * Slope;
  Address LastAddress = Origin + (Subrange.End - 1) * Slope;
  return {std::min(FirstAddress, LastAddress),
          std::max(FirstAddress, LastAddress) + Length};
}

Interval SlidingAccessRange::getAccessingIterations(Interval Bytes) const {
  // P * Slope lies strictly between these.
  Integer Low = Bytes.Begin - Length - Origin, High = Bytes.End - Origin;
  if (!Slope)
    return Low < 0 && High > 0 ? Iterations : Interval();
  if (Slope < 0)
    Low = -std::exchange(High, -Low);
  Integer Stride = std::abs(Slope);
  return Iterations &
         Interval{floorDiv(Low, Stride) + 1, ceilDiv(High, Stride)};
}

bool SlidingAccessRange::isNarrow() const {
  constexpr Integer MaxNarrowLength = 1 << 18, MaxNarrowStepCount = 16;
  return Length <= MaxNarrowLength ||
         Length / MaxNarrowStepCount <= std::abs(Slope);
}

static bool mayConflict(const SlidingAccessRange &Write,
                        SlidingAccessRange Other,
                        std::optional<Integer> PivotIteration) {
  Interval WriteIterations = Write.getAccessingIterations(Other.getHull());
  if (WriteIterations.empty() ||
      (WriteIterations.size() == 1 && WriteIterations.Begin == PivotIteration))
    return false;
  if (Write.Slope && Write.Slope == Other.Slope) {
    // Only the distance between two iterations matters.
    WriteIterations.End = WriteIterations.Begin + 1;
    Other.Iterations = {-ByteMap::AddressLimit, ByteMap::AddressLimit};
  }
  Interval OtherIterations =
      Other.getAccessingIterations(Write.getAccessedBytes(WriteIterations));
  return !OtherIterations.empty() &&
         (OtherIterations != WriteIterations || WriteIterations.size() > 1);
}

bool areIndependent(std::span<const SlidingAccessRange> AccessRanges,
                    std::optional<Integer> PivotIteration) {
  for (const SlidingAccessRange &Write : AccessRanges)
    for (const SlidingAccessRange &Other : AccessRanges)
      if (Write.IsWrite && mayConflict(Write, Other, PivotIteration))
        return false;
  return true;
}

std::vector<SlidingAccessRange>
mergeSlidingRanges(std::vector<SlidingAccessRange> AccessRanges) {
  auto GetMergeKey = [](const SlidingAccessRange &AccessRange) {
    return std::tuple(AccessRange.Iterations.Begin, AccessRange.Iterations.End,
                      AccessRange.Slope, AccessRange.IsWrite);
  };
  std::ranges::sort(
      AccessRanges, {}, [&](const SlidingAccessRange &AccessRange) {
        return std::pair(GetMergeKey(AccessRange), AccessRange.Origin);
      });
  // Covers the gap between the interiors of two rows.
  constexpr Integer MaxGapBytes = 64;
  std::vector<SlidingAccessRange> Merged;
  for (const SlidingAccessRange &AccessRange : AccessRanges)
    if (Merged.empty() ||
        GetMergeKey(Merged.back()) != GetMergeKey(AccessRange) ||
        AccessRange.Origin >
            Merged.back().Origin + Merged.back().Length + MaxGapBytes)
      Merged.push_back(AccessRange);
    else
      Merged.back().Length = std::max(Merged.back().Length,
                                      AccessRange.Origin + AccessRange.Length -
                                          Merged.back().Origin);
  return Merged;
}

WorkingSet::WorkingSet(std::span<const SlidingAccessRange> AccessRanges) {
  std::vector<SlidingAccessRange> ReadRanges(AccessRanges.begin(),
                                             AccessRanges.end());
  for (SlidingAccessRange &AccessRange : ReadRanges)
    AccessRange.IsWrite = false;
  for (const SlidingAccessRange &AccessRange :
       mergeSlidingRanges(std::move(ReadRanges))) {
    if (AccessRange.Iterations.size() == 1)
      continue;
    BytesPerIteration +=
        std::min(std::abs(AccessRange.Slope), AccessRange.Length);
    LiveBytes += AccessRange.Length;
  }
}

/// The addresses of \p Targets as a linear form, if they are a single pointer
/// or evenly spaced rows of a pointer table, as is usual. Otherwise unknown.
LinearForm Inspector::fitLinearAddresses(const TargetList &Targets) const {
  constexpr Integer PointerSize = sizeof(void *);
  if (Targets.size() == 1)
    return Targets.front().Pointer;
  const LinearForm &TableOffset = MainEvaluation.PointerOffsets.back();
  Integer LastRow = std::ssize(Targets) - 1;
  if (!TableOffset.isBounded() || TableOffset.getGranularity() != PointerSize ||
      TableOffset.getMax() - TableOffset.getMin() != LastRow * PointerSize ||
      std::ranges::count_if(MainEvaluation.PointerOffsets,
                            &LinearForm::isConstant) +
              1 !=
          std::ssize(MainEvaluation.PointerOffsets))
    return LinearForm::makeUnknown();
  Integer RowStride = Targets[1].Pointer - Targets[0].Pointer;
  for (Integer Row = 0; Row <= LastRow; ++Row)
    if (RowStride % PointerSize ||
        Targets[Row].Pointer != Targets[0].Pointer + Row * RowStride)
      return LinearForm::makeUnknown();
  return LinearForm(Targets[0].Pointer)
      .addScaled(TableOffset - TableOffset.getMin(), RowStride / PointerSize);
}

bool Inspector::addSlidingRanges(const MemoryAccess &Access,
                                 Interval Iterations, Integer &BoxBudget,
                                 std::vector<SlidingAccessRange> &Result) {
  BoxBounds Bounds{
      {LoopAxis::ChunkStart, Iterations.Begin, 1, Iterations.size()},
      {LoopAxis::ChunkOffset}};
  MainEvaluation.reset(Bounds, Descriptor.Nodes.size());
  LinearForm Iteration =
      MainEvaluation.getParallelCounter(LoopAxis::ChunkStart);
  MainEvaluation.assumeCondition(
      evaluateExpr(Access.Condition, MainEvaluation));
  if (MainEvaluation.isEmpty())
    return true;
  LinearForm Offset = evaluateExpr(Access.Location.Offset, MainEvaluation);
  LinearForm Size = evaluateExpr(Access.Location.Size, MainEvaluation);
  if (MainEvaluation.isEmpty() || Size.isBelow(1))
    return true;
  TargetList Targets =
      resolveTargets(Access.Location.Base, Offset, MainEvaluation);
  if (std::ranges::any_of(Targets, &PointerTarget::IsPrecedingObject))
    return false;
  bool IsWrite = Access.Kind != AccessKind::Read;
  // These bytes cannot change while the loop is deferred.
  if (MainEvaluation.isEmpty() ||
      std::ranges::all_of(Targets, [&](const PointerTarget &Target) {
        return Target.Object.Storage == StorageKind::ReadOnly ||
               (!IsWrite && !Target.Object.IsResident);
      }))
    return true;

  LinearForm AddressForm = fitLinearAddresses(Targets) + Offset;
  Integer Slope =
      Iteration.isConstant()
          ? 0
          : AddressForm.getCoefficient(Iteration.getTerms().front().Counter);
  AddressForm = AddressForm.addScaled(Iteration, -Slope);
  if (AddressForm.isBounded() && Size.isBounded()) {
    SlidingAccessRange AccessRange{
        Iterations, AddressForm.getMin(), Slope,
        AddressForm.getMax() - AddressForm.getMin() + Size.getMax(), IsWrite};
    if (AccessRange.isNarrow() || Iterations.size() == 1) {
      Result.push_back(AccessRange);
      return true;
    }
  }
  // Bisect, so that a periodic boundary or an irregular row affects only nearby
  // iterations.
  Integer Middle = Iterations.Begin + Iterations.size() / 2;
  --BoxBudget;
  return Iterations.size() > 1 && BoxBudget > 0 &&
         addSlidingRanges(Access, {Iterations.Begin, Middle}, BoxBudget,
                          Result) &&
         addSlidingRanges(Access, {Middle, Iterations.End}, BoxBudget, Result);
}

/// Extends \p Previous to cover \p Next, if \p Next is its continuation.
static bool tryExtendRange(SlidingAccessRange &Previous,
                           const SlidingAccessRange &Next) {
  bool IsContinuation =
      Previous.Iterations.End == Next.Iterations.Begin &&
      (Next.Iterations.size() == 1 || Next.Slope == Previous.Slope) &&
      Previous.getAccessedBytes(Next.Iterations) == Next.getHull();
  if (IsContinuation)
    Previous.Iterations.End = Next.Iterations.End;
  return IsContinuation;
}

std::optional<std::vector<SlidingAccessRange>>
Inspector::computeSlidingRanges() {
  if (std::ranges::any_of(Descriptor.Links, &PointerLink::IsCursor))
    return std::nullopt;
  std::vector<SlidingAccessRange> AccessRanges, Subranges;
  for (const MemoryAccess &Access : Descriptor.Accesses) {
    constexpr Integer MaxSplitCount = 96;
    Integer BoxBudget = MaxSplitCount;
    Subranges.clear();
    if (!addSlidingRanges(Access, {0, Loop.TripCount}, BoxBudget, Subranges))
      return std::nullopt;
    for (const SlidingAccessRange &Subrange : Subranges)
      if (&Subrange == Subranges.data() ||
          !tryExtendRange(AccessRanges.back(), Subrange))
        AccessRanges.push_back(Subrange);
  }
  return AccessRanges;
}

} // namespace adppg::runtime
