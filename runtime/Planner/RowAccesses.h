// The accesses of a pipelined nest, per row. A row is the position of an
// iteration of the parallel loop. A column is a value of the inner loop's
// index, negated if that loop descends, so that columns always ascend.
#ifndef ADPPG_PLANNER_ROWACCESSES_H
#define ADPPG_PLANNER_ROWACCESSES_H

#include "Inspector/AccessDescriptor.h"
#include "Sets/ByteMap.h"

#include <algorithm>

namespace adppg::runtime {

/// The inclusive range [First, Last].
struct ColumnRange {
  Integer First = 0, Last = -1;

  bool empty() const { return First > Last; }
  Integer size() const { return std::max<Integer>(0, Last - First + 1); }
  bool contains(ColumnRange Other) const {
    return Other.empty() || (First <= Other.First && Other.Last <= Last);
  }
  bool operator==(const ColumnRange &) const = default;
  ColumnRange operator&(ColumnRange Other) const {
    return {std::max(First, Other.First), std::min(Last, Other.Last)};
  }
  /// The smallest range that contains both.
  ColumnRange operator|(ColumnRange Other) const {
    if (empty() || Other.empty())
      return empty() ? Other : *this;
    return {std::min(First, Other.First), std::max(Last, Other.Last)};
  }
};

/// One access in one row. In column C it stays within the bytes [Begin + Slope
/// * C, End + Slope * C).
struct RowAccess {
  Address Begin, End;
  Integer Slope;
  ColumnRange Columns;
  Integer Row;
  /// The index of the access in its AccessDescriptor.
  unsigned AccessIndex;
  bool IsRead, IsWrite;

  /// Bounds on the bytes over all columns.
  Address getLowerBound() const {
    return Begin + Slope * (Slope > 0 ? Columns.First : Columns.Last);
  }
  Address getUpperBound() const {
    return End + Slope * (Slope > 0 ? Columns.Last : Columns.First);
  }
  ByteMap getBytes(ColumnRange Range) const;
};

struct RowAccessTable {
  /// Sorted by row.
  std::vector<RowAccess> Accesses;
  /// Contains the columns of every row.
  ColumnRange ColumnSpan;
};

/// Evaluates the accesses in \p AccessIndices for every row. Returns nullopt if
/// a row has no columns or an address is unknown. Reads memory only within \p
/// LoadedBytes, which must be up to date.
std::optional<RowAccessTable> computeRowAccesses(
    const AccessDescriptor &Descriptor, const detail::LoopHeader &Loop,
    std::span<const std::size_t> AccessIndices, const ByteMap &LoadedBytes);

} // namespace adppg::runtime

#endif
