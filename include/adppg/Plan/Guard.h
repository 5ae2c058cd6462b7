// The test that generated code makes before it runs a loop on a team.
#ifndef ADPPG_PLAN_GUARD_H
#define ADPPG_PLAN_GUARD_H

#include "adppg/Analysis/AccessPattern.h"

namespace adppg {

/// A superset of the bytes of one or more accesses.
struct GuardedAccess {
  /// An Address, an Entry, or a key of Tables or IndexedBases.
  const Term *Base = nullptr;
  AccessPattern Pattern;
  const Term *Size = nullptr; ///< Null for the whole of a variable.
  bool Writes = false;
  /// It must not overlap a write even within one iteration, because it is
  /// privatized or the analysis has used the value that it loads.
  bool IsExclusive = false;
  /// Accesses with the same positive number need no comparison.
  unsigned Group = 0;
};

/// If it holds, no iteration accesses a byte that another writes, apart from
/// the privatized accesses among themselves. It assumes only that subscripts
/// are within the declared lengths of arrays, and accesses within their
/// objects.
struct IndependenceGuard {
  /// The addresses of a Loaded term; Entries has at most one dimension.
  struct Table {
    const Term *Base = nullptr;
    AccessPattern Entries;
    /// It is scanned only if the guard fails without its values.
    bool IsDeferred = false;
  };
  /// The pointers Base + Scale * Subscript, where Subscript is a key of Tables.
  struct IndexedBase {
    const Term *Base = nullptr, *Scale = nullptr, *Subscript = nullptr;
  };

  /// Described once for all iterations.
  std::vector<GuardedAccess> Accesses;
  /// Described for each iteration; their Pattern has only an Offset, which
  /// varies.
  std::vector<GuardedAccess> IterationAccesses;
  WrapAssumptions Wraps;
  /// Any other Loaded term is unknown.
  llvm::DenseMap<const Term *, Table> Tables;
  llvm::DenseMap<const Term *, IndexedBase> IndexedBases;

  bool alwaysHolds() const {
    return Accesses.empty() && IterationAccesses.empty() && Wraps.empty();
  }
};

} // namespace adppg

#endif
