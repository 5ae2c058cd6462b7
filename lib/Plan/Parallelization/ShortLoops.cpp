// A loop with few iterations cannot occupy many ranks, or balance even two.
#include "Plan/CostModel/Estimates.h"
#include "Plan/Passes.h"
#include "adppg/Program/Walk.h"

namespace adppg {
namespace {

/// From this trip count on, blocks are balanced enough for the ranks of one
/// node.
constexpr int64_t MinTripCount = 16;
/// In simple operations. Even the decision to run a loop sequentially takes
/// tens.
constexpr int64_t MinInnerLoopCost = 1000;

/// Whether distributing \p Inner would reassociate a floating-point sum that \p
/// Outer does not, or return more results than \p Outer.
bool addsResults(const ParallelLoop &Inner, const ParallelLoop &Outer) {
  return llvm::any_of(Inner.DependenceInfo.Roles,
                      [](Role R) { return R == Role::Accumulator; }) ||
         llvm::any_of(Inner.Results, [&](const LoopResult &R) {
           return llvm::none_of(Outer.Results,
                                [&](const LoopResult &OuterResult) {
                                  return OuterResult.Var == R.Var;
                                });
         });
}

bool containsLongLoop(PlanContext &C, const ParallelLoop &Outer,
                      const Stmt &Loop) {
  const Stmt &Inner = unbraced(*Loop.Body);
  if (Inner.Is != Stmt::Kind::For)
    return false;
  ParallelizationResult Attempt =
      tryParallelize(C, *Outer.Directive, Inner, /*AllowRuntimeCheck=*/false);
  const auto *Parallel = std::get_if<ParallelLoop>(&Attempt);
  return Parallel && !addsResults(*Parallel, Outer) &&
         (estimateTripCount(C, Parallel->Form).value_or(MinTripCount) >=
              MinTripCount ||
          containsLongLoop(C, Outer, Inner));
}

} // namespace

bool hasTooLittleWork(const ParallelLoop &Parallel) {
  const Term *Cost = Parallel.Iteration.Cost;
  const auto &Bounds = Parallel.Iteration.Index->Operands;
  if (!Cost->isConstant() || !llvm::all_of(Bounds, [](const Term *Bound) {
        return Bound->isConstant() && llvm::isInt<32>(Bound->Value);
      }))
    return false;
  const int64_t TripCount =
      (Bounds[1]->Value - Bounds[0]->Value) / Bounds[2]->Value + 1;
  return TripCount < MinTripCount &&
         Cost->Value < MinInnerLoopCost / std::max<int64_t>(TripCount, 1);
}

bool prefersInnerLoop(PlanContext &C, const ParallelLoop &Parallel) {
  return !Parallel.Directive->Partition.Stated &&
         unbraced(*Parallel.Loop->Body).Is == Stmt::Kind::For &&
         estimateTripCount(C, Parallel.Form).value_or(MinTripCount) <
             MinTripCount &&
         containsLongLoop(C, Parallel, *Parallel.Loop);
}

} // namespace adppg
