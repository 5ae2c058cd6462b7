// Selects the inner loops that a process grid could distribute. The runtime
// tests the ranks' footprints, so only what those omit needs a proof: scalars,
// and memory that is private to an iteration.
#include "PartialIterations.h"
#include "Plan/CostModel/Estimates.h"
#include "Plan/Passes.h"
#include "adppg/Program/Walk.h"
#include "adppg/constants.h"

namespace adppg {
namespace {

/// The C compiler optimizes a shorter loop better if it knows the trip count.
constexpr double MinAxisTripCount = 64;

bool hasOnlyPlainAccesses(const ParallelLoop &Parallel) {
  return !Parallel.KeepsCondition && !Parallel.IsSpeculative &&
         Parallel.Iteration.Inductions.empty() &&
         !Parallel.DependenceInfo.Pivot &&
         llvm::all_of(Parallel.DependenceInfo.Roles,
                      [](Role R) { return R == Role::Plain; });
}

/// Whether the transformed loops can be restricted to a subrange of \p Index.
bool supportsSubrange(const Transformations &Transforms,
                      const Variable &Index) {
  return llvm::none_of(Transforms.VectorizedLoops,
                       std::mem_fn(&VectorizedLoop::TriangularLoop)) &&
         llvm::none_of(Transforms.RegisterTiledNests,
                       [&](const RegisterTiledNest &Nest) {
                         return Nest.DepthIndex->Var == &Index;
                       });
}

class AxisFinder {
public:
  AxisFinder(PlanContext &C, const ParallelLoop &Parallel)
      : C(C), Parallel(Parallel) {}

  /// The loop that ends the body of \p Loop, if every rank of a grid row may
  /// execute the statements before it redundantly.
  const Stmt *findTrailingLoop(const Stmt &Loop) const {
    std::vector<const Stmt *> Stmts = getBodyStmts(Loop);
    return !Stmts.empty() && Stmts.back()->Is == Stmt::Kind::For &&
                   llvm::all_of(llvm::drop_end(Stmts),
                                [&](const Stmt *S) { return canReplicate(*S); })
               ? Stmts.back()
               : nullptr;
  }

  /// The index of \p Loop, if every write depends on it.
  const Term *findAxisIndex(const Stmt &Loop, const LoopForm &Form) const {
    llvm::DenseSet<const Expr *> BodyExprs = collectExprs(*Loop.Body);
    const Term *AxisIndex = nullptr;
    for (const Access &A : Parallel.Iteration.Accesses) {
      bool IsInside = BodyExprs.contains(getOriginExpr(A));
      const auto Match =
          llvm::find_if(A.Loops, [&](const EnclosingLoop &Enclosing) {
            return Enclosing.Index->Var == Form.Index;
          });
      const Term *Index =
          IsInside && Match != A.Loops.end() ? Match->Index : nullptr;
      if (A.Writes &&
          !(Index && (mentions(A.Offset, Index) || mentions(A.Base, Index))))
        return nullptr;
      AxisIndex = AxisIndex ? AxisIndex : Index;
    }
    bool IsInvariant =
        AxisIndex && AxisIndex->isExact() && isRectangular(AxisIndex);
    if (IsInvariant)
      forEachTerm(AxisIndex, [&](const Term *Subterm) {
        IsInvariant &= Subterm->Is != Term::Kind::Loaded;
      });
    return IsInvariant ? AxisIndex : nullptr;
  }

  /// Whether \p Loop is parallel, and has no results but those of the
  /// distributed loop.
  bool isIndependent(const Stmt &Loop) const {
    ParallelizationResult Attempt = tryParallelize(C, *Parallel.Directive, Loop,
                                                   /*AllowRuntimeCheck=*/false);
    const auto *Inner = std::get_if<ParallelLoop>(&Attempt);
    return Inner && hasOnlyPlainAccesses(*Inner) &&
           llvm::all_of(Inner->Results,
                        [&](const LoopResult &R) { return isResult(R.Var); });
  }

private:
  bool isResult(const Variable *V) const {
    return llvm::any_of(Parallel.Results,
                        [&](const LoopResult &R) { return R.Var == V; });
  }

  bool canReplicate(const Stmt &S) const {
    return !mayModifyLocalMemory(C, S) &&
           llvm::none_of(C.Known.assignedBy(S),
                         [&](const Variable *V) { return isResult(V); }) &&
           !containsStmt(S, [](const Stmt &Inner) { return Inner.isLoop(); });
  }

  PlanContext &C;
  const ParallelLoop &Parallel;
};

} // namespace

void chooseGridAxes(PlanContext &C, ParallelLoop &Parallel) {
  std::vector<const Variable *> MaxReductions;
  if (Parallel.Directive->Partition.Stated || !hasOnlyPlainAccesses(Parallel) ||
      hasOrderedEffects(C, Parallel.Iteration) ||
      containsStmt(*Parallel.Loop,
                   [](const Stmt &S) { return S.Is == Stmt::Kind::Label; }) ||
      !llvm::all_of(Parallel.Results, [&](const LoopResult &R) {
        return isOrderIndependent(Parallel, R, MaxReductions);
      }))
    return;

  AxisFinder Finder(C, Parallel);
  for (const Stmt *Loop = Finder.findTrailingLoop(*Parallel.Loop);
       Loop && Parallel.Grid.Axes.size() < MaxInnerGridAxisCount;
       Loop = Finder.findTrailingLoop(*Loop)) {
    std::optional<LoopForm> Form = matchLoop(*Loop, C.Known);
    if (!Form || !canSplitIndexSet(*Form, C.Known) ||
        !C.Known.isPure(*Form->Bound))
      break;
    if (!Form->ascends() || Form->Shift ||
        estimateTripCount(C, *Form).value_or(MinAxisTripCount) <
            MinAxisTripCount ||
        !supportsSubrange(Parallel.Transforms, *Form->Index))
      continue;
    if (const Term *Index = Finder.findAxisIndex(*Loop, *Form);
        Index && Finder.isIndependent(*Loop))
      Parallel.Grid.Axes.push_back({*Form, Index});
  }
  Parallel.Grid.MaxReductions = std::move(MaxReductions);
}

} // namespace adppg
