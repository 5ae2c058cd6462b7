// The loop transformation passes, and the analyses that they share.
#ifndef ADPPG_LIB_PLAN_TRANSFORMATIONS_PASSES_H
#define ADPPG_LIB_PLAN_TRANSFORMATIONS_PASSES_H

#include "adppg/Analysis/Polynomial.h"
#include "adppg/Plan/Transformations.h"

namespace adppg {

/// The C compiler fully unrolls inner loops of up to this many iterations, and
/// vectorizes the loop around them.
constexpr int64_t MaxUnrolledTripCount = 32;

/// Whether \p S is or contains a loop that may run more than once.
bool containsLoop(const Stmt &S);
/// Whether \p Loop is the target of a \p JumpKind statement: a break or a
/// continue.
bool isJumpTarget(const Stmt &Loop, Stmt::Kind JumpKind);
llvm::ArrayRef<const Stmt *> getBodyStatements(const Stmt &Loop);
/// Whether the arithmetic or the callees of \p Root could trap, or set errno,
/// on the values of a lane that has no iteration to run.
bool mayTrapInInactiveLane(const Context &C, const Stmt &Root);
/// Whether \p V can be expanded into an array with one element per lane.
bool canExpandScalar(const Context &C, const Variable &V);

/// The form of \p Loop, if it counts up by one to a bound and has only
/// vectorizable operations.
std::optional<LoopForm> matchSimpleLoop(const Context &C, const Stmt &Loop);
/// Analyzes \p Loop, if generated code can bound all its accesses before it
/// runs. Does not test for dependences.
std::optional<ReorderableLoop>
computeAccessBounds(Context &C, const Function &Func, const Stmt &Loop);
/// Analyzes \p Loop, if run-time checks can establish that its iterations are
/// independent.
std::optional<ReorderableLoop>
proveReorderable(Context &C, const Function &Func, const Stmt &Loop);

/// Analyzes \p Loop, if its only loop-carried dependence is through a
/// triangular inner loop.
std::optional<ReorderableLoop> proveTriangular(Context &C, const Function &Func,
                                               const Stmt &Loop);

/// The index of the inner loop \p Loop, or null if it has no accesses. If it
/// has any, its bounds are known and \p Reorderable does not modify them.
const Term *findInnerIndex(const ReorderableLoop &Reorderable,
                           const Stmt &Loop);
/// The trip count of \p Index, if its bounds are constant and its step is 1.
std::optional<int64_t> getTripCount(const Term *Index);
/// Whether \p T refers to \p Index other than in another index's bounds.
bool dependsOn(const Term *T, const Term *Index);
/// The change in \p Offset, in bytes, when \p Index increases by one.
Polynomial computeStride(Terms &Builder, const Term *Offset, const Term *Index);
/// \p Offset as a polynomial, without the range annotations of its subscripts.
Polynomial expandOffset(Terms &Builder, const Term *Offset);

/// The index of the counted loop \p Loop if it carries a floating-point value
/// between iterations, or else null.
const Term *findRecurrence(Context &C, const Function &Func, const Stmt &Loop);
/// Whether accesses from \p Base and \p OtherBase may overlap in a reorderable
/// loop whose run-time checks have passed.
bool mayAlias(Terms &Builder, const Term *Base, const Term *OtherBase);

/// A summary of the accesses to one element in a list of statements.
struct ReferenceInfo : MemoryReference {
  const Access *FirstAccess = nullptr;
  /// It has arithmetic type, is accessed unconditionally, and a copy can
  /// replace its lvalues.
  bool IsReplaceable = false;
  /// No aliasing reference writes it or, if it is written, reads it.
  bool IsUnaliased = true;

  bool dependsOn(const Term *Index) const {
    return adppg::dependsOn(Base, Index) || adppg::dependsOn(Offset, Index);
  }
};
/// The accesses of \p Iteration that \p Statements or their callees make.
std::vector<const Access *>
collectAccesses(const Effects &Iteration,
                llvm::ArrayRef<const Stmt *> Statements);
/// Groups \p Accesses by the element that they refer to.
std::vector<ReferenceInfo>
collectReferences(Terms &Builder, llvm::ArrayRef<const Access *> Accesses);

/// Divides the body of \p Reorderable into steps, if vectorizing it is legal.
/// The lane count, packed loads and scalar replacements are not yet chosen.
std::optional<VectorizedLoop>
buildVectorSteps(Context &C, const Function &Func,
                 std::optional<ReorderableLoop> Reorderable);
/// Each of these returns nothing unless its transformation is likely to be
/// profitable.
std::optional<VectorizedLoop>
chooseVectorization(Context &C, const Function &Func,
                    std::optional<ReorderableLoop> Reorderable);
std::optional<RegisterTiledNest>
chooseRegisterTiling(Context &C, const Function &Func, const Stmt &Loop);
std::optional<IndexSetSplit>
chooseIndexSetSplit(Context &C, const Function &Func, const Stmt &Loop);
std::vector<Prefetch> choosePrefetches(Context &C, const Function &Func,
                                       const Stmt &RowLoop);
std::vector<const Stmt *> chooseIfConversions(Context &C, const Function &Func,
                                              const Stmt &Loop);

/// Selects the run-time checks of the tiled and vectorized loops of \p
/// Transforms.
void planOverlapChecks(Context &C, Transformations &Transforms);

} // namespace adppg

#endif
