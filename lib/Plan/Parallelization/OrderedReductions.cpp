#include "OrderedReductions.h"

#include "Plan/Passes.h"
#include "adppg/Program/Walk.h"

namespace adppg {
namespace {

bool isInexact(Combine Op, const Type &ValueType) {
  return !ValueType.isInteger() &&
         (Op == Combine::Add || Op == Combine::Multiply);
}

bool containsUpdate(const Stmt &S, const Update &U) {
  bool Found = false;
  forEachExpr(S, [&](const Expr &E) { Found |= &E == U.Assignment; });
  return Found;
}

/// Whether an iteration executes the update \p U at most once.
bool isOutermost(const Stmt &Loop, const Update &U) {
  return containsUpdate(*Loop.Body, U) &&
         !containsStmt(*Loop.Body, [&](const Stmt &S) {
           return S.isLoop() && !runsOnce(S) && containsUpdate(S, U);
         });
}

/// Converts the reduction of the scalar \p V to a reduction in its memory,
/// which stays on the root.
void accumulateInPlace(PlanContext &C, ParallelLoop &Parallel,
                       const Variable &V) {
  std::vector<Access> &Accesses = Parallel.Iteration.Accesses;
  // The loops around a scalar's use are not recorded, and affect only the cost
  // estimate.
  std::vector<EnclosingLoop> DeepestNest;
  for (const Access &A : Accesses)
    if (A.Loops.size() > DeepestNest.size())
      DeepestNest = A.Loops;
  for (const Update *U : Parallel.Iteration.Scalars[&V].Updates) {
    Accesses.push_back({.Base = C.Make.address(V),
                        .Offset = C.Make.constant(0),
                        .Size = C.Make.constant(V.Of->Size),
                        .Reads = true,
                        .Writes = true,
                        .Of = V.Of,
                        .Combines = U,
                        .Text = &U->target()});
    if (!isOutermost(*Parallel.Loop, *U))
      Accesses.back().Loops = DeepestNest;
    Parallel.DependenceInfo.Roles.push_back(Role::Accumulator);
  }
  for (LoopVariable &Entry : Parallel.Variables)
    if (Entry.Var == &V)
      Entry = {&V, LoopVariable::PassingKind::Shared};
}

bool isInOtherFile(const PlanContext &C, const Update &U) {
  return llvm::any_of(C.Code.Functions, [&](const Function &F) {
    return F.InOtherFile && F.Body && containsUpdate(*F.Body, U);
  });
}

} // namespace

bool isOrderedReduction(const PlanContext &C, const LoopResult &R) {
  return C.Options.Reproducible &&
         R.Kind == LoopResult::ResultKind::Reduction &&
         isInexact(R.Op, *R.Var->Of);
}

std::optional<Rejection> planOrderedReductions(PlanContext &C,
                                               ParallelLoop &Parallel) {
  for (const LoopResult &R : Parallel.Results)
    if (isOrderedReduction(C, R))
      accumulateInPlace(C, Parallel, *R.Var);
  std::erase_if(Parallel.Results,
                [&](const LoopResult &R) { return isOrderedReduction(C, R); });
  const Stmt &Loop = *Parallel.Loop;
  for (const Access *A : findOrderedReductions(C, Parallel)) {
    if (isInOtherFile(C, *A->Combines))
      return rejectLoop(Loop, RejectionReason::OrderedReductionInOtherFile);
    if (Parallel.IsSpeculative)
      return rejectLoop(Loop, RejectionReason::OrderedReductionWithRollback,
                        {{A->where(), "reduced here"}});
    if (llvm::is_contained(Parallel.DependenceInfo.Roles, Role::Logged))
      return rejectLoop(Loop, RejectionReason::OrderedReductionWithAccessLog,
                        {{A->where(), "reduced here"}});
  }
  return std::nullopt;
}

std::vector<const Access *>
findOrderedReductions(const PlanContext &C, const ParallelLoop &Parallel) {
  std::vector<const Access *> Stores;
  if (C.Options.Reproducible)
    for (auto [A, Usage] :
         llvm::zip(Parallel.Iteration.Accesses, Parallel.DependenceInfo.Roles))
      if (Usage == Role::Accumulator && A.Writes &&
          isInexact(A.Combines->How, *A.Of))
        Stores.push_back(&A);
  return Stores;
}

bool containsOrderedReduction(const Plan &ProgramPlan, const Stmt &Loop) {
  return llvm::any_of(ProgramPlan.Loops, [&](const ParallelLoop &Parallel) {
    return llvm::any_of(
        findOrderedReductions(*ProgramPlan.Analysis, Parallel),
        [&](const Access *A) { return containsUpdate(Loop, *A->Combines); });
  });
}

} // namespace adppg
