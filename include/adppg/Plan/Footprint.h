#ifndef ADPPG_PLAN_FOOTPRINT_H
#define ADPPG_PLAN_FOOTPRINT_H

// The accesses that the generated code describes to the runtime.
#include "adppg/Analysis/Dependences.h"

namespace adppg {

/// One entry of an access descriptor. It covers a superset of the bytes of its
/// access, except that a Write is exact.
struct FootprintEntry {
  enum class EntryKind : uint8_t {
    /// Names the array in the runtime's warnings about the entries that follow.
    DiagnosticName,
    LoggedAccess,
    PointerLoad,
    Read,
    Write,  ///< A must-write: the old values are not transferred.
    Update, ///< A write that may keep the old values, or read them first.
    ArrayReduction,
    PrivateArray,
    LastPrivateArray,
  };
  EntryKind Kind = EntryKind::Read;
  size_t AccessIndex = 0;
  /// In bytes from the access's base. The range may be wider than the access's,
  /// and include adjacent accesses.
  const Term *Offset = nullptr, *Size = nullptr;
  const Term *LoadedPointer = nullptr; ///< Of a PointerLoad.
  /// The access happens only if Condition, unless it is null, holds and the
  /// loops with these indices have iterations.
  const Term *Condition = nullptr;
  std::vector<const Term *> NonEmptyLoops;
};

/// Returns the entries that describe \p Accesses, without those that others
/// subsume, and with adjacent ones coalesced. \p Roles has one element per
/// access, or is empty if all are plain.
std::vector<FootprintEntry> planFootprint(Context &C,
                                          llvm::ArrayRef<Access> Accesses,
                                          llvm::ArrayRef<Role> Roles = {});

/// Returns \p Offset, bounded below by zero if it is unknown and \p Base points
/// to the start of an array.
const Term *restrictUnknownOffset(Context &C, const Term *Base,
                                  const Term *Offset);

} // namespace adppg

#endif
