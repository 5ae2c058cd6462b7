// Compares the accesses that a guard has described, by their actual addresses.
#ifndef ADPPG_GUARD_CONFLICTTEST_H
#define ADPPG_GUARD_CONFLICTTEST_H

#include "RowSet.h"
#include "adppg/strided_access.h"

namespace adppg::runtime {

/// The addresses that an access may reach from one row.
struct RowRange {
  Interval Bytes;
  Row Origin;
};

struct GuardedAccess {
  bool Writes = false, IsExclusive = false;
  int Group = 0;
  /// Relative to the start of each row.
  StridedAccess Pattern;
  /// Null if Ranges lists the bytes of each iteration instead.
  RowSet *Rows = nullptr;
  /// Otherwise filled on demand.
  std::vector<RowRange> Ranges;
};

/// Whether different iterations, whose indices differ by multiples of \p Step,
/// may access a byte that one of them writes. See IndependenceGuard for
/// exclusive accesses and groups.
bool mayHaveConflict(std::span<GuardedAccess> Accesses, Integer Step,
                     ObjectBounds &Objects);

} // namespace adppg::runtime

#endif
