#ifndef ADPPG_GUARD_ROWSET_H
#define ADPPG_GUARD_ROWSET_H

#include "ObjectBounds.h"

#include <vector>

namespace adppg::runtime {

/// A value of a pointer, and the index of the only iteration that computes it
/// from the table entry in question.
struct Row {
  static constexpr Integer AnyIndex = Interval::Infinity;

  Address Start;
  Integer Index;

  bool operator==(const Row &) const = default;
};

/// The values of a pointer expression over all iterations.
class RowSet {
public:
  /// The object that all rows point into, if it is known without a lookup.
  Interval KnownObject;
  bool IsArrayStart = false;
  /// The rows are offsets from one base, and may lie outside its object.
  bool IsIndexed = false;
  /// Divides the distance between any two rows.
  Integer Alignment = 1;

  /// Keeps the capacity.
  void clear();
  /// Ignores a row through which no access could succeed.
  void addRow(Row Next) {
    constexpr Address AddressLimit = Address(1) << 57;
    if (Next.Start <= 0 || Next.Start >= AddressLimit)
      return;
    Rows.push_back(Next);
    MinStart = std::min(MinStart, Next.Start);
    MaxStart = std::max(MaxStart, Next.Start);
  }
  const std::vector<Row> &getRows() const { return Rows; }
  Interval getHull() const { return Interval::fromBounds(MinStart, MaxStart); }
  /// Returns the addresses that are valid to access through \p Member.
  Interval findObject(Row Member, ObjectBounds &Objects) const;

  /// Whether any two rows are at least \p Distance bytes apart. May sort them.
  bool areSeparated(Integer Distance);
  void sortRows();

private:
  bool hasDuplicates() const;
  Integer computeMinDistance() const;

  std::vector<Row> Rows;
  Address MinStart = Interval::Infinity, MaxStart = -Interval::Infinity;
  /// A lower bound of the distance between any two rows.
  Integer ProvedDistance = 0;
};

} // namespace adppg::runtime

#endif
