// Loads the entries of index arrays and row tables, without faulting.
#ifndef ADPPG_GUARD_TABLESCAN_H
#define ADPPG_GUARD_TABLESCAN_H

#include "ResultCache.h"
#include "RowSet.h"
#include "adppg/guard.h"

namespace adppg::runtime {

/// The indices First + Step * k, for k below Count.
struct IndexSequence {
  Integer First = 0, Step = 1, Count = 1;

  Interval getRange() const {
    return Interval(First).join(First + (Count - 1) * Step);
  }
};

struct EntryType {
  int Size = sizeof(Address);
  bool IsSigned = true;
};

/// The entries in the rows of Tables, for the iterations with Indices.
struct TableScan {
  const TableEntries &Entries;
  const RowSet &Tables;
  IndexSequence Indices;
  EntryType Type;
  ObjectBounds &Objects;
  /// If set, it receives the bytes that are loaded.
  MemorySnapshot *Snapshot = nullptr;
};

/// Returns the range of the entries, or the unknown interval.
Interval computeEntryRange(const TableScan &Scan);

/// Adds the row \p Base + \p Scale * x to \p Rows for each entry x. Returns
/// false if the entries cannot all be loaded.
bool collectRows(const TableScan &Scan, Address Base, Integer Scale,
                 RowSet &Rows);

} // namespace adppg::runtime

#endif
