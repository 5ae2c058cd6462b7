#ifndef ADPPG_PLAN_SPMDREGION_H
#define ADPPG_PLAN_SPMDREGION_H

// An SPMD region is code that all ranks execute while its arrays stay
// distributed: one parallel loop, or a sequential loop around several.
#include "adppg/Plan/SpmdLoop.h"

namespace adppg::plain {

/// An array, or a set of pointers that the region swaps, and its distribution.
struct ArrayGroup {
  enum class Distribution : uint8_t {
    ReadOnly,
    Partitioned, ///< Each element is valid on the one rank that writes it.
    Replicated,  ///< Every rank has a valid copy.
  };
  VariableSet Members;
  Distribution Layout = Distribution::ReadOnly;
  std::vector<std::pair<const SpmdLoop *, const ArrayFootprint *>> Uses;
  /// Of a Partitioned group: the uses that read other ranks' elements.
  std::vector<const ArrayFootprint *> HaloUses;

  const ArrayFootprint &getFirstUse() const { return *Uses.front().second; }
};

struct SpmdRegion {
  const Stmt *Root = nullptr;
  /// A sequential loop executes the parallel loops repeatedly. Each of its
  /// iterations is called a step.
  bool IsRepeated = false;
  std::vector<const SpmdLoop *> Loops;
  /// The sequential loop on whose index the footprints of VaryingLoops depend.
  const Stmt *CounterLoop = nullptr;
  const Variable *CounterVariable = nullptr;
  std::vector<const SpmdLoop *> VaryingLoops;
  std::vector<ArrayGroup> Groups;
  std::vector<const Stmt *> OutputStatements; ///< Executed by the root only.
  /// The scalars that must be uniform on entry.
  VariableSet LiveIns;
  /// The scalars that the region names, and those that it may assign.
  VariableSet ReferencedScalars, AssignedScalars;

  bool isVarying(const SpmdLoop &Loop) const {
    return llvm::is_contained(VaryingLoops, &Loop);
  }
  /// Returns the group of \p Array, which must be a member of one.
  const ArrayGroup &getGroup(const Variable &Array) const {
    return *llvm::find_if(Groups, [&](const ArrayGroup &Group) {
      return Group.Members.contains(&Array);
    });
  }
};

/// Returns the region that the loop \p Root forms, if every rank can execute
/// all of its control flow. The result points into \p Loops.
std::optional<SpmdRegion> findSpmdRegion(Context &Ctx, const Stmt &Root,
                                         const LoopTable &Loops);

} // namespace adppg::plain

#endif
