// A sequential sweep between two parallel loops would gather their data to the
// root in every time step, and leave the other cores idle.
#include "Dispatches.h"
#include "Plan/CostModel/Estimates.h"
#include "Plan/Passes.h"
#include "adppg/Program/Walk.h"

namespace adppg {
namespace {

/// Whether \p Parallel needs no speculation and no run-time warning, and gives
/// the same bits in any partition.
bool isExactAndProved(const ParallelLoop &Parallel) {
  const Effects &Iteration = Parallel.Iteration;
  if (Parallel.IsSpeculative || Parallel.DependenceInfo.Pivot ||
      Iteration.HasOutput || Iteration.Exits || Iteration.PureCallee ||
      !Iteration.HiddenStatics.empty() || !Iteration.IndirectCalls.empty())
    return false;
  return llvm::all_of(Parallel.DependenceInfo.Roles,
                      [](Role Usage) { return Usage == Role::Plain; }) &&
         llvm::none_of(Parallel.Results, [](const LoopResult &Result) {
           return Result.mayNeedRollback() ||
                  (Result.Kind == LoopResult::ResultKind::Reduction &&
                   !Result.Var->Of->isInteger());
         });
}

class UnmarkedLoopSelector {
public:
  explicit UnmarkedLoopSelector(Plan &ProgramPlan)
      : ProgramPlan(ProgramPlan), C(*ProgramPlan.Analysis),
        Calls(C.Options.Calls) {
    for (const Block &B : C.Code.Blocks)
      BlockStmts.insert(B.Statements.begin(), B.Statements.end());
  }

  void run() {
    for (const Function &F : C.Code.Functions)
      if (isDefinedInThisFile(F) && Calls.DispatchingFunctions.contains(F.Name))
        visitStmt(F, *F.Body, Calls.PerStepFunctions.contains(F.Name));
  }

private:
  void visitStmt(const Function &F, const Stmt &S, bool RunsEachStep) {
    if (BlockStmts.contains(&S) || S.Is == Stmt::Kind::Opaque)
      return;
    if (S.isLoop() && !runsOnce(S)) {
      if (!mayDispatch(S)) {
        if (RunsEachStep && isUnmarkedCandidate(S))
          trySelectLoop(F, S);
        return;
      }
      RunsEachStep = true;
    }
    forEachChild(S,
                 [&](const Stmt &Child) { visitStmt(F, Child, RunsEachStep); });
  }

  bool mayDispatch(const Stmt &Loop) const {
    bool MayDispatch = containsStmt(
        Loop, [&](const Stmt &S) { return BlockStmts.contains(&S); });
    forEachExpr(Loop, [&](const Expr &E) {
      if (E.Is == Expr::Kind::Call)
        MayDispatch |=
            E.Callee
                ? Calls.DispatchingFunctions.contains(E.Callee->Name)
                : Calls.IndirectParameterCounts.contains(E.Operands.size() - 1);
    });
    return MayDispatch;
  }

  void trySelectLoop(const Function &F, const Stmt &Loop) {
    constexpr double MinTripCount = 16;
    const std::optional<LoopForm> Form = matchLoop(Loop, C.Known);
    if (!Form ||
        estimateTripCount(C, *Form).value_or(MinTripCount) < MinTripCount)
      return;
    const Block &B =
        ProgramPlan.ImplicitBlocks.emplace_back(Block{.In = &F,
                                                      .Statements = {&Loop},
                                                      .Begin = Loop.Range.First,
                                                      .End = Loop.Range.First});
    ParallelizationResult Attempt =
        tryParallelize(C, B, Loop, /*AllowRuntimeCheck=*/false);
    auto *Parallel = std::get_if<ParallelLoop>(&Attempt);
    if (Parallel && isExactAndProved(*Parallel)) {
      Parallel->IsUnmarked = true;
      ProgramPlan.Loops.push_back(std::move(*Parallel));
    } else {
      ProgramPlan.ImplicitBlocks.pop_back();
    }
  }

  Plan &ProgramPlan;
  PlanContext &C;
  const CallGraphFacts &Calls;
  llvm::DenseSet<const Stmt *> BlockStmts;
};

} // namespace

void selectUnmarkedLoops(Plan &ProgramPlan) {
  UnmarkedLoopSelector(ProgramPlan).run();
}

} // namespace adppg
