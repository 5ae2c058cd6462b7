// The cost estimates from which the runtime decides whether to distribute a
// loop.
#include "Plan/Parallelization/OrderedReductions.h"
#include "Plan/Passes.h"
#include "adppg/Program/Walk.h"

namespace adppg {
namespace {

/// In simple operations.
constexpr int64_t LoggedAccessCost = 80, OrderedUpdateCost = 40,
                  MaxInlinedCost = 100;

/// The executions of \p A per iteration. An inner loop whose trip count is
/// unknown counts as one.
const Term *estimateAccessCount(Terms &Builder, const Access &A) {
  const Term *AccessCount = Builder.constant(1);
  for (const EnclosingLoop &Loop : A.Loops) {
    const auto &Bounds = Loop.Index->Operands;
    const Term *TripCount = Builder.add(
        Builder.apply(Operator::Divide, Builder.subtract(Bounds[1], Bounds[0]),
                      Bounds[2]),
        Builder.constant(1));
    if (TripCount->isExact())
      AccessCount = Builder.multiply(AccessCount, TripCount);
  }
  return AccessCount;
}

/// The operations per iteration after the loop transformations, minus those of
/// the access log.
const Term *estimateBodyCost(Terms &Builder, const ParallelLoop &Parallel) {
  const Term *Cost = Parallel.Iteration.Cost;
  if (const int64_t Speedup = Parallel.Transforms.EstimatedSpeedup; Speedup > 1)
    Cost = Builder.add(
        Builder.apply(Operator::Divide, Cost, Builder.constant(Speedup)),
        Builder.constant(1));
  for (auto [A, AccessRole] :
       llvm::zip(Parallel.Iteration.Accesses, Parallel.DependenceInfo.Roles))
    if (AccessRole == Role::Logged)
      Cost = Builder.subtract(
          Cost, Builder.multiply(estimateAccessCount(Builder, A),
                                 Builder.constant(LoggedAccessCost)));
  return Cost;
}

/// Counts the expression nodes of the loop and of its callees.
int64_t countExpressions(const Facts &Info, const Stmt &Loop) {
  int64_t Count = 0;
  auto CountNode = [&](const Expr &) { ++Count; };
  forEachExpr(Loop, CountNode);
  for (const Function *Callee : Info.findReachable(Loop))
    if (Callee->Body && !Callee->InOtherFile)
      forEachExpr(*Callee->Body, CountNode);
  return Count;
}

bool shouldInlineBody(const Facts &Info, const ParallelLoop &Parallel) {
  constexpr int64_t MaxInlinedExpressionCount = 160;
  const Term *Cost = Parallel.Iteration.Cost;
  if (!Parallel.Transforms.empty() ||
      llvm::is_contained(Parallel.DependenceInfo.Roles, Role::Logged))
    return false;
  return Cost->isConstant() && Parallel.Iteration.IndirectCalls.empty()
             ? Cost->Value <= MaxInlinedCost
             : countExpressions(Info, *Parallel.Loop) <=
                   MaxInlinedExpressionCount;
}

} // namespace

LoopCost estimateLoopCost(PlanContext &C, const ParallelLoop &Parallel) {
  Terms &Builder = C.Make;
  const Term *BodyCost = estimateBodyCost(Builder, Parallel);
  const std::vector<const Access *> OrderedStores =
      findOrderedReductions(C, Parallel);
  const Term *UpdateCount = Builder.constant(0);
  for (const Access *A : OrderedStores)
    UpdateCount = Builder.add(UpdateCount, estimateAccessCount(Builder, *A));
  const Term *UpdateCost =
      Builder.multiply(UpdateCount, Builder.constant(OrderedUpdateCost));
  return {.NetCost = Builder.subtract(BodyCost, UpdateCost),
          .OrderedUpdateCount = OrderedStores.empty() ? nullptr : UpdateCount,
          .InlinesBody = shouldInlineBody(C.Known, Parallel)};
}

} // namespace adppg
