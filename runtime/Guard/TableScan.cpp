#include "TableScan.h"

#include "Support/IntegerMath.h"

#include <algorithm>
#include <cstdint>

namespace adppg::runtime {
namespace {

/// Returns the addresses at which an entry can be loaded through \p Table. They
/// include all of \p Needed that the loop may load.
Interval findValidAddresses(const TableScan &Scan, Row Table, Interval Needed) {
  auto ExcludeEnd = [&](Interval Bytes) {
    return Bytes.isUnknown() ? Bytes
                             : Interval::fromBounds(
                                   Bytes.Low, Bytes.High - Scan.Type.Size + 1);
  };
  const Interval Valid =
      ExcludeEnd(Scan.Tables.findObject(Table, Scan.Objects));
  if (Needed.isUnknown() || (!Valid.isUnknown() && Valid.contains(Needed)))
    return Valid;
  // The pointer of a one-based array lies outside its object.
  const Interval Target =
      ExcludeEnd(Scan.Objects.findContainingObject(Needed.Low));
  return !Target.isUnknown() && Target.contains(Needed) ? Target : Valid;
}

/// The \p Positions k for which \p Start + \p Stride * k is in \p Valid.
Interval findValidPositions(Address Start, Integer Stride, Interval Positions,
                            Interval Valid) {
  if (Stride == 0)
    return Valid.contains(Start) ? Interval(0) : Interval::makeEmpty();
  const Interval Distances =
      Stride > 0 ? Valid.add(-Start) : Valid.add(-Start).negate();
  if (Distances.isEmpty() || Distances.isUnknown())
    return Interval::makeEmpty();
  return Positions.intersect(
      Interval::fromBounds(ceilDiv(Distances.Low, std::abs(Stride)),
                           floorDiv(Distances.High, std::abs(Stride))));
}

/// Calls \p Visit with each entry in the row \p Table, and the index of its
/// iteration. Returns the number of entries, or -1 if they cannot be loaded or
/// exceed \p Budget.
template <class Type>
Integer visitRowEntries(const TableScan &Scan, Row Table, Integer Budget,
                        auto &Visit) {
  const TableEntries &Entries = Scan.Entries;
  const Integer IndexStride = Entries.IndexStride.Low,
                Stride = Entries.Stride.Low;
  const IndexSequence Indices = IndexStride && Table.Index == Row::AnyIndex
                                    ? Scan.Indices
                                    : IndexSequence{Table.Index};
  const Interval Starts =
      Entries.Offset.add(Table.Start)
          .add(Entries.IndexStride.multiply(Indices.getRange()));
  const Interval Needed =
      Starts.add(Entries.Stride.multiply(Entries.Positions));
  const Interval Valid = findValidAddresses(Scan, Table, Needed);
  if (Valid.isUnknown() || Starts.isUnknown() || Indices.Count > Budget)
    return -1;
  const bool HasOneEntryEach = Stride == 0 && Valid.contains(Needed);
  Integer EntryCount = 0;
  for (Integer Number = 0; Number < Indices.Count; ++Number) {
    const Integer Index = Indices.First + Number * Indices.Step;
    const Address Start =
        Table.Start + Entries.Offset.Low + IndexStride * Index;
    const auto [Low, High] =
        HasOneEntryEach
            ? Interval(0)
            : findValidPositions(Start, Stride, Entries.Positions, Valid);
    if ((EntryCount += High - Low + 1) > Budget)
      return -1;
    for (Integer Position = Low; Position <= High; ++Position)
      Visit(detail::loadUnaligned<Type>(toPointer(Start + Stride * Position)),
            Index);
  }
  if (Scan.Snapshot)
    Scan.Snapshot->addBytes(
        Needed.intersect(Valid).add(Interval::fromBounds(0, sizeof(Type) - 1)),
        EntryCount * Scan.Type.Size);
  return EntryCount;
}

template <class Type> bool visitEntriesAs(const TableScan &Scan, auto &Visit) {
  // Bounds the time and the memory that one table takes.
  Integer Budget = Integer(1) << 26;
  return std::ranges::all_of(Scan.Tables.getRows(), [&](Row Table) {
    const Integer EntryCount =
        visitRowEntries<Type>(Scan, Table, Budget, Visit);
    Budget -= EntryCount;
    return EntryCount >= 0;
  });
}

/// Returns false if the entries cannot all be loaded.
bool visitEntries(const TableScan &Scan, auto Visit) {
  const TableEntries &Entries = Scan.Entries;
  if (Entries.Offset.isEmpty() || Entries.Positions.isEmpty())
    return true;
  if (!Entries.Offset.isPoint() || !Entries.IndexStride.isPoint() ||
      !Entries.Stride.isPoint())
    return false;
  auto VisitAs = [&]<class Type>(Type) {
    return Scan.Type.IsSigned
               ? visitEntriesAs<Type>(Scan, Visit)
               : visitEntriesAs<std::make_unsigned_t<Type>>(Scan, Visit);
  };
  if (Scan.Type.Size == 1)
    return VisitAs(std::int8_t());
  if (Scan.Type.Size == 2)
    return VisitAs(std::int16_t());
  if (Scan.Type.Size == 4)
    return VisitAs(std::int32_t());
  return VisitAs(std::int64_t());
}
} // namespace

Interval computeEntryRange(const TableScan &Scan) {
  Integer Min = Interval::Infinity, Max = -Interval::Infinity;
  const bool IsLoaded = visitEntries(Scan, [&](auto Value, Integer) {
    Min = std::min(Min, Integer(Value));
    Max = std::max(Max, Integer(Value));
  });
  if (!IsLoaded || Min > Max || (!Scan.Type.IsSigned && Min < 0))
    return {};
  return Interval::fromBounds(Min, Max);
}

bool collectRows(const TableScan &Scan, Address Base, Integer Scale,
                 RowSet &Rows) {
  // Address arithmetic is modular.
  return visitEntries(Scan, [&](detail::Unsigned Value, Integer Index) {
    Rows.addRow({Address(Base + Scale * Value), Index});
  });
}

} // namespace adppg::runtime
