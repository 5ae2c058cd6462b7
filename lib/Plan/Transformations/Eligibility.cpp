// Decides which of the plan's loops may be transformed, and records the
// transformations that are chosen for them.
#include "Plan/CostModel/Estimates.h"
#include "Plan/Parallelization/OrderedReductions.h"
#include "Plan/Passes.h"
#include "adppg/Analysis/FloatingEnvironment.h"
#include "adppg/Analysis/Library.h"
#include "adppg/Program/Walk.h"

namespace adppg {

/// Whether the only effects of \p Parallel are plain loads and stores.
static bool hasOnlyMemoryEffects(const ParallelLoop &Parallel) {
  const Effects &Iteration = Parallel.Iteration;
  return Parallel.Results.empty() && !Parallel.KeepsCondition &&
         !Iteration.HasOutput && !Iteration.Exits && !Iteration.Aborts &&
         !Iteration.SetsSigngam && Iteration.IndirectCalls.empty() &&
         llvm::none_of(Parallel.Variables,
                       [](const LoopVariable &V) {
                         return V.IsAssigned &&
                                V.Passing != LoopVariable::PassingKind::Private;
                       }) &&
         llvm::all_of(Parallel.DependenceInfo.Roles,
                      [](Role R) { return R == Role::Plain; });
}

/// The square root functions that \p Loop calls, if nothing else in it may set
/// errno, so that the order of their errors does not matter.
static std::vector<const Function *> findDeferrableSqrts(const Facts &Info,
                                                         const Stmt &Loop) {
  std::vector<const Function *> Sqrts;
  for (const Function *F : Info.findReachable(Loop)) {
    const std::optional<LibraryFunction> Library = describeLibrary(*F);
    if (Library && (F->Name == "sqrt" || F->Name == "sqrtf"))
      Sqrts.push_back(F);
    else if (!F->Body && (!Library || Library->maySetErrno()))
      return {};
  }
  bool TakesAddress = false;
  forEachExpr(Loop, [&](const Expr &E) {
    TakesAddress |= E.Is == Expr::Kind::Function;
  });
  return TakesAddress ? std::vector<const Function *>() : Sqrts;
}

void transformParallelLoops(Plan &ProgramPlan) {
  PlanContext &C = *ProgramPlan.Analysis;
  // Deferring errno takes it away from the builtins.
  const bool MayDeferSqrts =
      C.Known.readsErrno() &&
      llvm::none_of(C.Code.Functions, [](const Function &F) {
        return F.Name == "__builtin_sqrt" || F.Name == "__builtin_sqrtf";
      });
  for (ParallelLoop &Parallel : ProgramPlan.Loops) {
    // Transformed loops also compute in unused lanes and in untaken branches.
    bool MayTransform = !Parallel.Check && !Parallel.RequiresSharedMemory &&
                        !observesFloatingExceptions(C.Known) &&
                        !containsOrderedReduction(ProgramPlan, *Parallel.Loop);
    if (MayTransform && Parallel.Pipeline)
      choosePipelineUnrollAndJam(C, Parallel);
    else if (MayTransform && !Parallel.HoistedLoop &&
             !Parallel.KeepsCondition &&
             Parallel.Iteration.Inductions.empty() &&
             !llvm::is_contained(Parallel.DependenceInfo.Roles, Role::Logged)) {
      Parallel.Transforms =
          chooseTransformations(C, *Parallel.Directive->In, *Parallel.Loop);
      chooseGridAxes(C, Parallel);
    }
    Parallel.EstimatedExecutionCount =
        estimateExecutionCount(C, *Parallel.Directive->In, *Parallel.Loop);
    ProgramPlan.IgnoresMathErrno |= !Parallel.Transforms.empty() &&
                                    Parallel.Iteration.SetsErrno &&
                                    !C.Known.readsErrno();
    if (!Parallel.Transforms.VectorizedLoops.empty() && MayDeferSqrts)
      Parallel.DeferredSqrts = findDeferrableSqrts(C.Known, *Parallel.Loop);
    Parallel.IsDeferrable =
        !Parallel.Pipeline && !Parallel.RequiresSharedMemory &&
        hasOnlyMemoryEffects(Parallel) &&
        !(Parallel.Iteration.SetsErrno && C.Known.readsErrno());
  }
}

/// Whether code generation leaves the statements of \p Loop unedited, so that a
/// tile can duplicate them.
static bool canDuplicateBody(const Plan &ProgramPlan, const Stmt &Loop) {
  auto IsUnedited = [&](const ParallelLoop &Parallel) {
    return !encloses(Loop, *Parallel.Loop) ||
           (!Parallel.Pipeline && !Parallel.HoistedLoop &&
            Parallel.Grid.Axes.empty() &&
            Parallel.Iteration.Inductions.empty() &&
            llvm::all_of(Parallel.Results,
                         [](const LoopResult &R) {
                           return R.Assignments.empty() && R.Updates.empty();
                         }) &&
            !llvm::is_contained(Parallel.DependenceInfo.Roles, Role::Logged));
  };
  return llvm::all_of(ProgramPlan.Loops, IsUnedited) &&
         !containsOrderedReduction(ProgramPlan, Loop) &&
         llvm::none_of(ProgramPlan.GatherPoints, [&](const GatherPoint &Point) {
           return Point.Kind == GatherPoint::GatherKind::Chunked &&
                  (encloses(Loop, *Point.NextStmt) ||
                   encloses(*Point.NextStmt, Loop));
         });
}

/// Enumerating the bytes of a triangular footprint would take longer than the
/// blocked loop itself.
static void widenGatherToObjects(Plan &ProgramPlan,
                                 const Stmt &TriangularLoop) {
  for (GatherPoint &Point : ProgramPlan.GatherPoints)
    if (Point.NextStmt == &TriangularLoop &&
        Point.Kind == GatherPoint::GatherKind::Elements &&
        llvm::all_of(Point.Accesses,
                     [](const Access &A) { return A.Base->Var; }))
      Point.Kind = GatherPoint::GatherKind::Objects;
}

void transformSequentialLoops(Plan &ProgramPlan) {
  for (BlockPlan &B : ProgramPlan.Blocks)
    for (SequentialLoop &Sequential : B.SequentialLoops)
      if (Transformations Transforms = chooseTriangularBlocking(
              *ProgramPlan.Analysis, *B.Directive->In, *Sequential.Loop);
          !Transforms.empty() &&
          canDuplicateBody(ProgramPlan, *Sequential.Loop)) {
        Sequential.Transforms = std::move(Transforms);
        widenGatherToObjects(ProgramPlan, *Sequential.Loop);
      }
}

} // namespace adppg
