#include "RowSet.h"

#include <algorithm>
#include <bit>

namespace adppg::runtime {

void RowSet::clear() {
  std::vector<Row> Storage = std::move(Rows);
  Storage.clear();
  *this = {};
  Rows = std::move(Storage);
}

Interval RowSet::findObject(Row Member, ObjectBounds &Objects) const {
  if (!KnownObject.isUnknown())
    return KnownObject;
  if (IsIndexed)
    return {};
  return IsArrayStart ? Objects.findContainingObject(Member.Start)
                      : Objects.findAdjacentObjects(Member.Start);
}

void RowSet::sortRows() {
  // An allocator returns ascending blocks, and mmap descending ones.
  if (std::ranges::is_sorted(Rows, {}, &Row::Start))
    return;
  if (std::ranges::is_sorted(Rows, std::greater(), &Row::Start))
    std::ranges::reverse(Rows);
  else // A merge sort is fast on the long runs that remain.
    std::ranges::stable_sort(Rows, {}, &Row::Start);
}

/// Negative unless the rows are sorted.
Integer RowSet::computeMinDistance() const {
  Integer MinDistance = Interval::Infinity;
  for (size_t Next = 1; Next < Rows.size() && MinDistance >= 0; ++Next)
    MinDistance =
        std::min(MinDistance, Rows[Next].Start - Rows[Next - 1].Start);
  return MinDistance;
}

bool RowSet::hasDuplicates() const {
  // Dropping only the common factors of two avoids a division for each row.
  const int Shift = std::countr_zero(detail::Unsigned(Alignment));
  std::vector<bool> IsSeen(((MaxStart - MinStart) >> Shift) + 1);
  return std::ranges::any_of(Rows, [&](Row Next) {
    auto Bit = IsSeen[(Next.Start - MinStart) >> Shift];
    Bit.flip();
    return !Bit;
  });
}

bool RowSet::areSeparated(Integer Distance) {
  if (Distance > ProvedDistance)
    ProvedDistance = std::max(ProvedDistance, computeMinDistance());
  if (Distance <= ProvedDistance)
    return true;
  constexpr Integer MaxBitsPerRow = 256;
  const Integer BitCount = (MaxStart - MinStart) / (Alignment & -Alignment);
  if (Distance <= Alignment && BitCount / MaxBitsPerRow < std::ssize(Rows)) {
    if (!hasDuplicates())
      ProvedDistance = Alignment;
  } else {
    sortRows();
    ProvedDistance = computeMinDistance();
  }
  return Distance <= ProvedDistance;
}

} // namespace adppg::runtime
