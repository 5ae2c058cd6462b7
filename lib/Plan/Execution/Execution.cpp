// Derives from each parallel loop's effects what the runtime must do for it.
#include "Plan/Parallelization/OrderedReductions.h"
#include "Plan/Passes.h"
#include "adppg/Analysis/FloatingEnvironment.h"
#include "adppg/Program/Walk.h"

#include "llvm/ADT/StringExtras.h"

namespace adppg {
namespace {

/// As mayTrap(), for the chunk sizes of \p Partitioning, which are text.
bool mayTrapInChunkSize(const Context &C, const Policy &Partitioning) {
  return llvm::any_of(Partitioning.Arguments, [&](const std::string &Text) {
    return C.File.hasMacro(Text) || llvm::any_of(Text, [](char Character) {
             return !llvm::isAlnum(Character) && Character != '_';
           });
  });
}

/// The accesses of \p Parallel that are floating-point reductions in memory.
std::vector<const Access *>
findFloatingAccumulators(const ParallelLoop &Parallel) {
  std::vector<const Access *> Accumulators;
  for (auto [A, AccessRole] :
       llvm::zip(Parallel.Iteration.Accesses, Parallel.DependenceInfo.Roles))
    if (AccessRole == Role::Accumulator && !A.Of->isInteger())
      Accumulators.push_back(&A);
  return Accumulators;
}

bool isOrderSensitive(const LoopResult &Result) {
  if (Result.Kind == LoopResult::ResultKind::Reduction)
    return !Result.Var->Of->isInteger();
  return !Result.Updates.empty() && Result.Updates.front()->TakesNaN;
}

/// A block's final partial sum shows whether it could have overflowed in
/// sequential order. A cyclic partial sum or a partial product does not.
void planRangeTracking(const ParallelLoop &Parallel, LoopResult &Result) {
  const ScalarUse Use = Parallel.Iteration.Scalars.lookup(Result.Var);
  const bool IsCyclic =
      Parallel.Directive->Partition.Is == Policy::Kind::Cyclic;
  if (!Use.UpdatedInCallee &&
      (isFloatingReduction(Result, Combine::Multiply) ||
       (IsCyclic && isFloatingReduction(Result, Combine::Add))))
    llvm::append_range(Result.RangeTrackedUpdates, Use.Updates);
}

void planReductions(ParallelLoop &Parallel, bool HasOrderedReductions) {
  ExecutionPlan &Execution = Parallel.Execution;
  const std::vector<const Access *> Accumulators =
      findFloatingAccumulators(Parallel);
  Execution.IsOrderSensitive =
      !Accumulators.empty() || llvm::any_of(Parallel.Results, isOrderSensitive);
  for (LoopResult &Result : Parallel.Results)
    planRangeTracking(Parallel, Result);
  if (HasOrderedReductions)
    return;
  for (const Combine Op : {Combine::Add, Combine::Multiply})
    if (llvm::any_of(Accumulators,
                     [&](const Access *A) { return A->Combines->How == Op; }) ||
        llvm::any_of(Parallel.Results, [&](const LoopResult &Result) {
          return isFloatingReduction(Result, Op);
        }))
      Execution.ReassociatedOps.push_back(Op);
}

bool hasResultInMemory(const ParallelLoop &Parallel) {
  return llvm::any_of(Parallel.Variables, [](const LoopVariable &V) {
    return V.IsBroadcast && V.IsAssigned;
  });
}

bool overwritesInputs(const ParallelLoop &Parallel) {
  llvm::DenseSet<Family> ReadFamilies;
  for (const Access &A : Parallel.Iteration.Accesses)
    if (A.Reads)
      ReadFamilies.insert(familyOf(A.Base));
  return hasResultInMemory(Parallel) ||
         llvm::any_of(Parallel.Iteration.Accesses, [&](const Access &A) {
           return A.Writes && ReadFamilies.contains(familyOf(A.Base));
         });
}

/// A later chunk starts without the results of earlier ones. It must not depend
/// on them, and no alias may expose its partial results or change its bounds.
bool allowsUntestedTasks(const ParallelLoop &Parallel) {
  return !Parallel.KeepsCondition && !Parallel.IsSpeculative &&
         !Parallel.Pipeline && !Parallel.DependenceInfo.Pivot &&
         !hasResultInMemory(Parallel) &&
         findFloatingAccumulators(Parallel).empty() &&
         llvm::none_of(Parallel.Results, [](const LoopResult &Result) {
           return Result.mayNeedRollback() ||
                  Result.Kind == LoopResult::ResultKind::Induction ||
                  (!Result.Updates.empty() &&
                   Result.Updates.front()->ByPosition);
         });
}

void planSideEffects(const Facts &Info, const Effects &Iteration,
                     ExecutionPlan &Execution) {
  Execution.HasConditionalStores =
      llvm::any_of(Iteration.Accesses,
                   [](const Access &A) { return A.Writes && !A.isCertain(); });
  Execution.HasOutput =
      Iteration.HasOutput || Iteration.Exits || Iteration.Aborts;
  Execution.RollsBackOnExit = Iteration.Exits && !Info.isClosed();
  Execution.TracksErrno = Iteration.SetsErrno && Info.readsErrno();
  Execution.TracksFloatingExceptions =
      !Info.isClosed() || observesFloatingExceptions(Info);
}

} // namespace

bool mayTrap(const Expr &E) {
  const Expr &Value = unconverted(E);
  return !Value.Of->isInteger() ||
         (Value.Is != Expr::Kind::Integer && !loadedVariable(Value));
}

bool isFloatingReduction(const LoopResult &Result, Combine Op) {
  return Result.Kind == LoopResult::ResultKind::Reduction && Result.Op == Op &&
         !Result.Var->Of->isInteger();
}

void planExecution(Plan &ProgramPlan) {
  PlanContext &C = *ProgramPlan.Analysis;
  for (ParallelLoop &Parallel : ProgramPlan.Loops) {
    ExecutionPlan &Execution = Parallel.Execution;
    Execution.Cost = estimateLoopCost(C, Parallel);
    Execution.GuardsChunkSize =
        mayTrapInChunkSize(C, Parallel.Directive->Partition);
    Execution.GuardsStep =
        !Parallel.Form.ConstantStep && mayTrap(*Parallel.Form.Step.Amount);
    const std::vector<const Access *> OrderedReductions =
        findOrderedReductions(C, Parallel);
    planReductions(Parallel, !OrderedReductions.empty());
    planSideEffects(C.Known, Parallel.Iteration, Execution);
    Execution.OverwritesInputs = overwritesInputs(Parallel);
    Execution.AllowsUntestedTasks =
        OrderedReductions.empty() && allowsUntestedTasks(Parallel);
    if (!Parallel.HasUndescribedAccesses)
      Execution.Footprint = planFootprint(C, Parallel.Iteration.Accesses,
                                          Parallel.DependenceInfo.Roles);
    Execution.Guard = planIndependenceGuard(C, Parallel);
    Parallel.IsDeferrable &= Parallel.LazyInitializers.empty();
    Execution.TaskData = planTaskData(C, Parallel);
    Execution.Link = findLinkAssumptions(C.Known, Parallel);
    for (const Access *A : OrderedReductions)
      ProgramPlan.OrderedUpdates.insert(A->Combines);
  }
  planAccessLog(ProgramPlan);
  for (GatherPoint &Gather : ProgramPlan.GatherPoints)
    if (Gather.Kind == GatherPoint::GatherKind::Elements ||
        Gather.Kind == GatherPoint::GatherKind::Chunked)
      Gather.Footprint = planFootprint(C, Gather.Accesses);
}

} // namespace adppg
