// A loop's accesses as byte ranges that slide through memory with the
// iteration. Coarser than a LoopPlan, but distinguishes single iterations in
// constant time.
#ifndef ADPPG_INSPECTOR_SLIDINGACCESSRANGE_H
#define ADPPG_INSPECTOR_SLIDINGACCESSRANGE_H

#include "Support/Address.h"
#include "Support/IntegerMath.h"

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

namespace adppg::runtime {

/// A range [Begin, End) of addresses or iteration numbers.
struct Interval {
  Integer Begin = 0, End = 0;

  bool empty() const { return Begin >= End; }
  Integer size() const { return End - Begin; }
  Interval operator&(Interval Other) const {
    return {std::max(Begin, Other.Begin), std::min(End, Other.End)};
  }
  bool operator==(const Interval &) const = default;
};

/// Each iteration P in Iterations may access Length bytes at Origin + P *
/// Slope.
struct SlidingAccessRange {
  Interval Iterations;
  Address Origin;
  Integer Slope, Length;
  bool IsWrite;

  /// \p Subrange must not be empty.
  Interval getAccessedBytes(Interval Subrange) const;
  Interval getHull() const { return getAccessedBytes(Iterations); }
  Interval getAccessingIterations(Interval Bytes) const;
  /// Whether Length is small, either in absolute terms or relative to Slope.
  bool isNarrow() const;
};

/// Whether no iteration except \p PivotIteration may write bytes that another
/// accesses.
bool areIndependent(std::span<const SlidingAccessRange> AccessRanges,
                    std::optional<Integer> PivotIteration);

/// Coalesces nearby ranges. The result is a slight superset of the input.
std::vector<SlidingAccessRange>
mergeSlidingRanges(std::vector<SlidingAccessRange> AccessRanges);

/// The cache requirements of a loop.
struct WorkingSet {
  /// Bytes that each iteration accesses for the first time.
  Integer BytesPerIteration = 0;
  /// Bytes in use at any one time.
  Integer LiveBytes = 0;

  explicit WorkingSet(std::span<const SlidingAccessRange> AccessRanges);
};

} // namespace adppg::runtime

#endif
