#ifndef ADPPG_LIB_PLAN_PLAINMPI_EXPRPLANNER_H
#define ADPPG_LIB_PLAN_PLAINMPI_EXPRPLANNER_H

#include "Passes.h"
#include "adppg/Analysis/Uniformity.h"

namespace adppg::plain {

/// Returns whether a break, continue or goto in \p Root leaves it.
bool hasJumpOut(const Stmt &Root);
bool containsStmtKind(const Stmt &Root, Stmt::Kind Kind);

/// Decides which ranks evaluate each full expression of a function. It must be
/// given the expressions in execution order.
class ExprPlanner {
public:
  ExprPlanner(const Context &Ctx, const Function &Func,
              const FunctionSet &CollectiveFunctions)
      : State(Ctx.Known, CollectiveFunctions), Ctx(Ctx), Func(Func) {}

  /// Adds \p E to DivergentExprs unless it is uniform. \p E may be the
  /// initializer of \p Initialized. Returns whether all ranks get its value.
  bool planExpr(const Expr &E, ValueDemand Demand,
                const Variable *Initialized = nullptr);
  /// Makes \p Variables uniform by broadcasts before \p Statement.
  void broadcastVariables(const VariableSet &Variables,
                          StatementPlan &Statement);
  /// Broadcasts the variables that would make \p E uniform, or the arguments of
  /// its collective calls.
  void broadcastOperands(const Expr &E, StatementPlan &Statement);
  /// Returns whether the root may terminate the program in \p Root.
  bool mayTerminate(const Expr &Root) const;
  /// Sets Failure, unless there is an earlier one.
  void recordFailure(const Function &Affected, Refusal Cause);

  UniformityState State;
  /// The root may have terminated since the last communication.
  bool MayHaveTerminated = false;
  std::vector<DivergentExpr> DivergentExprs;
  std::optional<ReplicationFailure> Failure;

private:
  std::vector<const Expr *> findCollectiveCalls(const Expr &Root) const;
  void checkCollectiveCall(const Expr &Root, const Expr &Call);
  WorkerCall planWorkerCall(const Expr &Call,
                            const UniformityState &ArgumentState);

  const Context &Ctx;
  const Function &Func;
};

} // namespace adppg::plain

#endif
