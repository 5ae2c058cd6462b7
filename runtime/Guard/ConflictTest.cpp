#include "ConflictTest.h"

namespace adppg::runtime {
namespace {

bool overlaps(Interval Left, Interval Right) {
  return !Left.intersect(Right).isEmpty();
}

/// Whether the offsets of \p Access span at least the values of an int.
bool isUnbounded(const GuardedAccess &Access) {
  const Interval Hull = Access.Pattern.computeHull();
  return Hull.High - Hull.Low >= Integer(1) << 31;
}

/// Tests pairs of accesses, from the cheapest test to the most precise.
class ConflictTest {
public:
  ConflictTest(Integer Step, ObjectBounds &Objects)
      : Step(Step), Objects(Objects) {}

  bool mayConflict(GuardedAccess &Write, GuardedAccess &Other) {
    IsExclusive = Write.IsExclusive || Other.IsExclusive;
    if (Write.Rows && Other.Rows) {
      if (areRowsIndependent(Write, Other))
        return false;
      // The pointer of a one-based array lies outside its object, so bounded
      // offsets are more reliable.
      if ((isUnbounded(Write) || isUnbounded(Other)) &&
          (areInDifferentObjects(Write, Other) ||
           areInDifferentObjects(Other, Write)))
        return false;
    }
    if (!mayRangesConflict(Write, Other))
      return false;
    // Conditions are ignored, so a range may exceed its object.
    restrictToObjects(Write);
    restrictToObjects(Other);
    return mayRangesConflict(Write, Other);
  }

private:
  /// Decides without a list of ranges if both have a single row, or the same
  /// disjoint rows.
  bool areRowsIndependent(GuardedAccess &Write, GuardedAccess &Other) const {
    if (Write.Rows->getHull().isPoint() && Other.Rows->getHull().isPoint())
      return !mayPatternsConflict(
          Write, {{}, {Write.Rows->getHull().Low, Row::AnyIndex}}, Other,
          {{}, {Other.Rows->getHull().Low, Row::AnyIndex}});
    const Interval Hull =
        Write.Pattern.computeHull().join(Other.Pattern.computeHull());
    if (Hull.isUnknown() || (Write.Rows != Other.Rows &&
                             Write.Rows->getRows() != Other.Rows->getRows()))
      return false;
    // Either all rows of a set have an index, or none has.
    const RowRange Sample{{}, Write.Rows->getRows().front()};
    return !mayPatternsConflict(Write, Sample, Other, Sample) &&
           Write.Rows->areSeparated(Hull.High - Hull.Low + 1);
  }

  /// Whether \p Single has one row, and no row of \p Other points into its
  /// object. It takes one lookup, however many rows there are.
  bool areInDifferentObjects(const GuardedAccess &Single,
                             const GuardedAccess &Other) {
    if (Single.Rows->getRows().size() != 1 || Other.Rows->IsIndexed)
      return false;
    const Interval Object =
        Single.Rows->findObject(Single.Rows->getRows().front(), Objects);
    const Address End = Object.High + (Other.Rows->IsArrayStart ? 0 : 1);
    return std::ranges::none_of(Other.Rows->getRows(), [&](Row Next) {
      return Object.Low <= Next.Start && Next.Start <= End;
    });
  }

  static StridedAccess getAbsolutePattern(const GuardedAccess &Access,
                                          const RowRange &Range) {
    StridedAccess Pattern = Access.Pattern;
    Pattern.Offsets =
        Access.Rows ? Pattern.Offsets.add(Range.Origin.Start) : Range.Bytes;
    if (Range.Origin.Index != Row::AnyIndex)
      Pattern.Indices = Range.Origin.Index;
    return Pattern;
  }

  bool mayPatternsConflict(const GuardedAccess &Left, const RowRange &LeftRange,
                           const GuardedAccess &Right,
                           const RowRange &RightRange) const {
    const Integer Index = LeftRange.Origin.Index;
    if (!IsExclusive && Index != Row::AnyIndex &&
        Index == RightRange.Origin.Index)
      return false;
    return getAbsolutePattern(Left, LeftRange)
        .mayConflict(getAbsolutePattern(Right, RightRange), Step, IsExclusive);
  }

  static void sortRanges(GuardedAccess &Access) {
    if (Access.Rows && Access.Ranges.empty()) {
      Access.Rows->sortRows();
      const Interval Hull = Access.Pattern.computeHull();
      Access.Ranges.reserve(Access.Rows->getRows().size());
      for (const Row Next : Access.Rows->getRows())
        Access.Ranges.push_back({Hull.add(Next.Start), Next});
    }
    auto GetLow = [](const RowRange &Range) { return Range.Bytes.Low; };
    if (!std::ranges::is_sorted(Access.Ranges, {}, GetLow))
      std::ranges::stable_sort(Access.Ranges, {}, GetLow);
  }

  void restrictToObjects(GuardedAccess &Access) {
    // The rows of a selected iteration are gone, so their objects are unknown.
    if (!Access.Rows)
      return;
    for (RowRange &Range : Access.Ranges)
      Range.Bytes =
          Range.Bytes.intersect(Access.Rows->findObject(Range.Origin, Objects));
  }

  /// Sweeps both lists in the order of their addresses, and tests each pair of
  /// ranges that overlap. Assumes a conflict if there are too many of them.
  bool mayRangesConflict(GuardedAccess &Write, GuardedAccess &Other) const {
    sortRanges(Write);
    sortRanges(Other);
    constexpr size_t MaxOverlapsPerRange = 16;
    size_t Budget =
        MaxOverlapsPerRange * (Write.Ranges.size() + Other.Ranges.size());
    GuardedAccess *First = &Write, *Second = &Other;
    std::span<const RowRange> FirstRest = Write.Ranges,
                              SecondRest = Other.Ranges;
    while (!FirstRest.empty() && !SecondRest.empty()) {
      if (FirstRest.front().Bytes.Low > SecondRest.front().Bytes.Low) {
        std::swap(First, Second);
        std::swap(FirstRest, SecondRest);
      }
      const RowRange &Lowest = FirstRest.front();
      for (const RowRange &Next : SecondRest) {
        if (Next.Bytes.Low > Lowest.Bytes.High)
          break;
        if (Budget-- == 0 || mayPatternsConflict(*First, Lowest, *Second, Next))
          return true;
      }
      FirstRest = FirstRest.subspan(1);
    }
    return false;
  }

  Integer Step;
  ObjectBounds &Objects;
  bool IsExclusive = false; ///< Of the current pair.
};

Interval computeAddressHull(const GuardedAccess &Access) {
  if (Access.Rows)
    return Access.Rows->getHull().add(Access.Pattern.computeHull());
  Interval Hull = Interval::makeEmpty();
  for (const RowRange &Range : Access.Ranges)
    Hull = Hull.join(Range.Bytes);
  return Hull;
}
} // namespace

bool mayHaveConflict(std::span<GuardedAccess> Accesses, Integer Step,
                     ObjectBounds &Objects) {
  std::vector<Interval> Hulls(Accesses.size());
  std::ranges::transform(Accesses, Hulls.begin(), computeAddressHull);
  ConflictTest Test(Step, Objects);
  for (size_t WriteIndex = 0; WriteIndex < Accesses.size(); ++WriteIndex) {
    GuardedAccess &Write = Accesses[WriteIndex];
    for (size_t Index = 0; Write.Writes && Index < Accesses.size(); ++Index) {
      GuardedAccess &Other = Accesses[Index];
      const bool IsSkipped = (Other.Writes && Index < WriteIndex) ||
                             (Write.Group && Write.Group == Other.Group);
      if (!IsSkipped && overlaps(Hulls[WriteIndex], Hulls[Index]) &&
          Test.mayConflict(Write, Other))
        return true;
    }
  }
  return false;
}

} // namespace adppg::runtime
