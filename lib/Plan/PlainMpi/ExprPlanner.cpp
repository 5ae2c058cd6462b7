#include "ExprPlanner.h"

#include "adppg/Program/Walk.h"

namespace adppg::plain {
namespace {

bool anySubexpr(const Expr &Root,
                llvm::function_ref<bool(const Expr &)> Predicate) {
  bool IsFound = false;
  forEachExpr(Root, [&](const Expr &E) { IsFound |= Predicate(E); });
  return IsFound;
}

bool isSubexprOf(const Expr &Inner, const Expr &Outer) {
  return anySubexpr(Outer, [&](const Expr &E) { return &E == &Inner; });
}

/// Returns whether \p E is \p Call, or only stores its result in a variable.
bool isAssignmentOf(const Expr &Call, const Expr &E) {
  const Expr &Value = unconverted(E);
  return &Value == &Call ||
         (Value.Is == Expr::Kind::Assign && Value.Operands[0]->Var &&
          isAssignmentOf(Call, *Value.Operands[1]));
}

/// Returns whether evaluating \p Root may skip \p Call.
bool isConditionallyEvaluated(const Expr &Call, const Expr &Root) {
  return anySubexpr(Root, [&](const Expr &E) {
    bool IsBranch = E.Is == Expr::Kind::Conditional || E.Op == Operator::And ||
                    E.Op == Operator::Or;
    return (E.Is == Expr::Kind::Statements && isSubexprOf(Call, E)) ||
           (IsBranch && isSubexprOf(Call, E) &&
            !isSubexprOf(Call, *E.Operands[0]));
  });
}
} // namespace

bool hasJumpOut(const Stmt &Root) {
  return containsStmt(Root, [&](const Stmt &S) {
    return S.Target && !encloses(Root, *S.Target);
  });
}

bool containsStmtKind(const Stmt &Root, Stmt::Kind Kind) {
  return containsStmt(Root, [&](const Stmt &S) { return S.Is == Kind; });
}

void ExprPlanner::recordFailure(const Function &Affected, Refusal Cause) {
  if (!Failure)
    Failure = {&Affected, std::move(Cause)};
}

bool ExprPlanner::mayTerminate(const Expr &Root) const {
  return anySubexpr(Root,
                    [&](const Expr &E) { return State.isTerminatingCall(E); });
}

void ExprPlanner::broadcastVariables(const VariableSet &Variables,
                                     StatementPlan &Statement) {
  for (const Variable *V : Variables) {
    if (State.isUniform(*V) || !isNameable(Ctx, *V, Func, *Statement.First))
      continue;
    Statement.Broadcasts.push_back(V);
    if (!V->Of->isPointer())
      State.markUniform(*V);
  }
}

void ExprPlanner::broadcastOperands(const Expr &E, StatementPlan &Statement) {
  if (isReplicable(E, Ctx.Known))
    broadcastVariables(getReadVariables(E), Statement);
  for (const Expr *Call : findCollectiveCalls(E))
    for (const Expr *Argument : Call->Operands)
      if (isReplicable(*Argument, Ctx.Known))
        broadcastVariables(getReadVariables(*Argument), Statement);
}

std::vector<const Expr *>
ExprPlanner::findCollectiveCalls(const Expr &Root) const {
  std::vector<const Expr *> Calls;
  forEachExpr(Root, [&](const Expr &E) {
    if (State.isCollectiveCall(E))
      Calls.push_back(&E);
  });
  return Calls;
}

/// All ranks must make the same collective calls, in the same order.
void ExprPlanner::checkCollectiveCall(const Expr &Root, const Expr &Call) {
  const Function &Callee = *Call.Callee;
  auto Refuse = [&](RefusalReason Reason) {
    recordFailure(Callee, {Reason, Call.Range.First, Callee.Name});
  };
  if (isConditionallyEvaluated(Call, Root))
    Refuse(RefusalReason::ConditionalCall);
  if (MayHaveTerminated || anySubexpr(Root, [&](const Expr &E) {
        return State.isTerminatingCall(E) && !isSubexprOf(Call, E);
      }))
    Refuse(RefusalReason::CallWithTermination);
  if (Callee.Variadic || Call.Operands.size() != Callee.Parameters.size())
    Refuse(RefusalReason::ArgumentCountMismatch);
}

WorkerCall ExprPlanner::planWorkerCall(const Expr &Call,
                                       const UniformityState &ArgumentState) {
  using ArgumentKind = WorkerCall::ArgumentKind;
  const Function &Callee = *Call.Callee;
  WorkerCall Planned{&Call};
  for (auto [Index, Argument] : llvm::enumerate(Call.Operands)) {
    if (!isReplicableType(*Argument->Of)) {
      Planned.Arguments.push_back(ArgumentKind::Placeholder);
    } else if (ArgumentState.isUniform(*Argument) &&
               Ctx.Known.isPure(*Argument)) {
      Planned.Arguments.push_back(ArgumentKind::Uniform);
    } else {
      Planned.Arguments.push_back(ArgumentKind::Broadcast);
      if (Index < Callee.Parameters.size() &&
          !Callee.Parameters[Index]->HasPlainType)
        recordFailure(Callee, {RefusalReason::DivergentEnumArgument,
                               Argument->Range.First});
    }
  }
  return Planned;
}

bool ExprPlanner::planExpr(const Expr &E, ValueDemand Demand,
                           const Variable *Initialized) {
  const std::vector<const Expr *> Calls = findCollectiveCalls(E);
  if (Calls.empty() && State.isUniform(E)) {
    State.applyReplicated(E);
    return true;
  }
  for (const Expr *Call : Calls)
    checkCollectiveCall(E, *Call);
  if (anySubexpr(E, [](const Expr &Inner) {
        return Inner.Body &&
               (hasJumpOut(*Inner.Body) ||
                containsStmtKind(*Inner.Body, Stmt::Kind::Return));
      }))
    recordFailure(Func, {RefusalReason::JumpOutOfExpression, E.Range.First});

  // In general, any side effect of E may precede the evaluation of an argument.
  const UniformityState EntryState = State;
  State.applyRootOnly(E);
  const bool ArgumentsComeFirst =
      Calls.size() == 1 && isAssignmentOf(*Calls.front(), E) &&
      llvm::all_of(Calls.front()->Operands, [&](const Expr *Argument) {
        return Ctx.Known.isPure(*Argument);
      });
  const UniformityState &ArgumentState =
      ArgumentsComeFirst ? EntryState : State;

  bool AllRanksEvaluate =
      ArgumentState.isSafeOnWorkers(E) &&
      (!Calls.empty() || (Demand == ValueDemand::Root && E.Of->isPointer()));
  for (const Expr *Call : Calls)
    for (const Expr *Argument : Call->Operands)
      AllRanksEvaluate &= !isReplicableType(*Argument->Of) ||
                          ArgumentState.isUniform(*Argument);

  DivergentExpr Planned{&E, Demand, Initialized, !AllRanksEvaluate};
  if (Planned.IsRootOnly) {
    if (Calls.size() > 1)
      recordFailure(*Calls.back()->Callee, {RefusalReason::UnsequencedCalls,
                                            Calls.back()->Range.First});
    for (const Expr *Call : Calls)
      Planned.WorkerCalls.push_back(planWorkerCall(*Call, ArgumentState));
  }
  DivergentExprs.push_back(std::move(Planned));

  // The broadcast of a value includes a termination check.
  const bool IsBroadcast = Demand == ValueDemand::AllRanks;
  MayHaveTerminated = !IsBroadcast && (MayHaveTerminated || mayTerminate(E));
  return IsBroadcast;
}

} // namespace adppg::plain
