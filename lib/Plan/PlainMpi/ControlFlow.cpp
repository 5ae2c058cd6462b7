// Replicates the control flow that leads to SPMD regions, in one forward walk
// that also carries the uniformity analysis.
#include "ExprPlanner.h"
#include "adppg/Program/Walk.h"

namespace adppg::plain {
namespace {

class ControlFlowPlanner {
public:
  ControlFlowPlanner(Context &Ctx, const Function &Func, const LoopTable &Loops,
                     const FunctionSet &CollectiveFunctions)
      : Ctx(Ctx), Func(Func), Loops(Loops),
        Exprs(Ctx, Func, CollectiveFunctions), State(Exprs.State),
        IsMain(Func.Name == "main") {}

  std::variant<ReplicatedFunction, ReplicationFailure> planFunction() {
    llvm::ArrayRef<const Stmt *> Replicated = Func.Body->Children;
    while (IsMain && !Replicated.empty() && !hasCollective(*Replicated.back()))
      Replicated = Replicated.drop_back();
    initializeState();
    for (const Type *Array : Func.Body->Bounds)
      if (!Replicated.empty() && !State.isUniform(*Array->Length))
        refuseFunction(RefusalReason::DivergentParameterLength,
                       Array->Length->Range.First);
    for (const Stmt *S : Replicated)
      forEachStmt(*S, [&](const Stmt &Inner) {
        if (Inner.Is == Stmt::Kind::Label &&
            Ctx.Known.isEnteredFromOutside(Inner, *S))
          refuseFunction(RefusalReason::Goto, Inner.Range.First);
      });
    planSequence(Replicated);
    if (Exprs.Failure)
      return *Exprs.Failure;
    return ReplicatedFunction{&Func, Replicated,
                              std::move(Exprs.DivergentExprs),
                              std::move(Regions), std::move(Statements)};
  }

private:
  void refuseFunction(RefusalReason Reason, Position Where) {
    Exprs.recordFailure(Func, {Reason, Where});
  }

  /// Static variables are uniform when main starts, and a caller makes the
  /// arithmetic arguments of a collective function uniform.
  void initializeState() {
    for (const Variable &V : Ctx.Code.Variables)
      if (isReplicableType(*V.Of) && !V.InSystemHeader &&
          (IsMain ? V.Stored == Variable::Storage::Static
                  : llvm::is_contained(Func.Parameters, &V)))
        State.markUniform(V);
  }

  /// Returns whether \p Root has a distributed loop or a collective call.
  bool hasCollective(const Stmt &Root) const {
    bool IsFound =
        containsStmt(Root, [&](const Stmt &S) { return Loops.contains(&S); });
    forEachExpr(Root,
                [&](const Expr &E) { IsFound |= State.isCollectiveCall(E); });
    return IsFound;
  }

  bool canWorkersSkip(const Stmt &S) const {
    return S.Is != Stmt::Kind::Declaration && S.Is != Stmt::Kind::Empty &&
           !hasCollective(S) && !hasJumpOut(S) &&
           (IsMain || !containsStmtKind(S, Stmt::Kind::Return));
  }

  void planSequence(llvm::ArrayRef<const Stmt *> Remaining) {
    while (!Remaining.empty()) {
      const Stmt &First = *Remaining.front();
      llvm::ArrayRef<const Stmt *> Skippable = Remaining.take_while(
          [&](const Stmt *S) { return canWorkersSkip(*S); });
      if (Skippable.empty() || (First.Is == Stmt::Kind::Expression &&
                                State.isUniform(*First.Value))) {
        planReplicated(First);
        Remaining = Remaining.drop_front();
      } else {
        planRootOnly(Skippable);
        Remaining = Remaining.drop_front(Skippable.size());
      }
    }
  }

  void planStatement(const Stmt &S) { planSequence({&S}); }

  void planRootOnly(llvm::ArrayRef<const Stmt *> Sequence) {
    StatementPlan Planned{Sequence.front(), Sequence.back(),
                          /*IsRootOnly=*/true};
    for (const Stmt *S : Sequence) {
      Planned.ChecksTermination |= containsStmtKind(*S, Stmt::Kind::Return);
      forEachExpr(*S, [&](const Expr &E) {
        Planned.ChecksTermination |= State.isTerminatingCall(E);
      });
      State.applyRootOnly(*S);
    }
    Statements.push_back(std::move(Planned));
  }

  /// Plans a statement that every rank enters.
  void planReplicated(const Stmt &S) {
    StatementPlan Planned{&S, &S};
    if (!S.isLoop())
      planNonLoop(S, Planned);
    else if (!planRegion(S, Planned))
      planSequentialLoop(S, Planned);
    Planned.ChecksTermination = std::exchange(Exprs.MayHaveTerminated, false);
    Statements.push_back(std::move(Planned));
  }

  void planNonLoop(const Stmt &S, StatementPlan &Planned) {
    if (S.Is != Stmt::Kind::Return || hasCollective(S))
      forEachOwnExpr(
          S, [&](const Expr &E) { Exprs.broadcastOperands(E, Planned); });
    switch (S.Is) {
    case Stmt::Kind::Compound:
      return planSequence(S.Children);
    case Stmt::Kind::Declaration:
      return planDeclaration(S);
    case Stmt::Kind::Expression:
      Exprs.planExpr(*S.Value, ValueDemand::None);
      return;
    case Stmt::Kind::If:
      return planBranch(S);
    case Stmt::Kind::Return:
      return planReturn(S, Planned);
    case Stmt::Kind::Break:
    case Stmt::Kind::Continue:
      return recordJump(*S.Target);
    case Stmt::Kind::Empty:
      return;
    default:
      return refuseFunction(RefusalReason::UnstructuredStatement,
                            S.Range.First);
    }
  }

  /// Returns whether all ranks get the value of \p E, which initializes
  /// \p Initialized or, if that is null, a member or an element.
  bool planInitializer(const Expr &E, ValueDemand Demand,
                       const Variable *Initialized) {
    if (E.Is == Expr::Kind::String)
      return true;
    if (E.Is != Expr::Kind::Initializers)
      return Exprs.planExpr(E, E.Of->HoldsPointer ? ValueDemand::Root : Demand,
                            Initialized);
    for (const Expr *Element : E.Operands)
      planInitializer(*Element, Demand, nullptr);
    return false;
  }

  void planDeclaration(const Stmt &S) {
    llvm::DenseSet<const Type *> PlannedArrays;
    auto PlanLength = [&](const Type *Array) {
      if (llvm::is_contained(S.Bounds, Array) &&
          PlannedArrays.insert(Array).second)
        Exprs.planExpr(*Array->Length, ValueDemand::AllRanks);
    };
    for (const Variable *V : S.Declared) {
      for (const Type *T = V->Of; T; T = T->Element)
        PlanLength(T);
      if (V->Stored != Variable::Storage::Automatic)
        continue;
      State.markDivergent(*V);
      const ValueDemand Demand = isUniformConstant(*V, Ctx.Known)
                                     ? ValueDemand::AllRanks
                                     : ValueDemand::Root;
      if (V->Initial && planInitializer(*V->Initial, Demand, V) &&
          isReplicableType(*V->Of))
        State.markUniform(*V);
    }
    llvm::for_each(S.Bounds, PlanLength);
  }

  /// Plans an expression after which no statement can be inserted, so that it
  /// must include its termination check.
  void planClause(const Expr &E) {
    if (!Exprs.planExpr(E, ValueDemand::None))
      Exprs.DivergentExprs.back().ChecksTermination =
          std::exchange(Exprs.MayHaveTerminated, false);
  }

  void planBranch(const Stmt &S) {
    Exprs.planExpr(*S.Value, ValueDemand::AllRanks);
    UniformityState OtherPath = State;
    planStatement(*S.Body);
    std::swap(OtherPath, State);
    if (S.Else)
      planStatement(*S.Else);
    State.intersect(OtherPath);
  }

  void planReturn(const Stmt &S, StatementPlan &Planned) {
    if (!S.Value)
      return;
    if (S.Value->Of->Is == Type::Kind::Void)
      return planClause(*S.Value);
    if (hasCollective(S)) {
      Exprs.planExpr(*S.Value, ValueDemand::Root);
      Planned.WorkersReturnZero = IsMain;
    } else {
      Planned.WorkersReturnEarly = !State.isUniform(*S.Value);
    }
    if (Exprs.mayTerminate(*S.Value))
      refuseFunction(RefusalReason::TerminationInReturn, S.Range.First);
  }

  /// Returns whether \p Loop forms an SPMD region.
  bool planRegion(const Stmt &Loop, StatementPlan &Planned) {
    std::optional<SpmdRegion> Region = findSpmdRegion(Ctx, Loop, Loops);
    if (!Region || Region->Loops.empty() ||
        !llvm::all_of(Region->LiveIns, [&](const Variable *V) {
          return isNameable(Ctx, *V, Func, Loop);
        }))
      return false;
    Exprs.broadcastVariables(Region->LiveIns, Planned);
    for (const Variable *V : Region->AssignedScalars)
      State.markDivergent(*V);
    for (const ArrayGroup &Group : Region->Groups)
      for (const Variable *V : Group.Members)
        State.markDivergent(*V);
    State.markEscapedDivergent();
    Regions.push_back(planCommunication(Ctx, std::move(*Region)));
    return true;
  }

  /// Broadcasts before \p Loop the variables that its header reads.
  void broadcastHeaderOperands(const Stmt &Loop, StatementPlan &Planned) {
    if (Loop.Init)
      forEachOwnExpr(*Loop.Init, [&](const Expr &E) {
        Exprs.broadcastOperands(E, Planned);
      });
    forEachOwnExpr(Loop, [&](const Expr &E) {
      if (!Loop.Init || !Loop.Init->Value)
        return Exprs.broadcastOperands(E, Planned);
      VariableSet Read = getReadVariables(E);
      Read.set_subtract(getMustAssignedVariables(*Loop.Init->Value));
      if (isReplicable(E, Ctx.Known))
        Exprs.broadcastVariables(Read, Planned);
    });
  }

  void planSequentialLoop(const Stmt &Loop, StatementPlan &Planned) {
    if (Loops.contains(&Loop))
      return refuseFunction(RefusalReason::NonReplicableNest, Loop.Range.First);
    if (Loop.Is != Stmt::Kind::Do)
      broadcastHeaderOperands(Loop, Planned);
    if (Loop.Init && Loop.Init->Value)
      planClause(*Loop.Init->Value);
    else if (Loop.Init)
      planDeclaration(*Loop.Init);
    if (Exprs.MayHaveTerminated)
      refuseFunction(RefusalReason::TerminationInHeader, Loop.Range.First);

    // Iterate to a fixed point, and keep the plans of the last pass only.
    const size_t ExprCount = Exprs.DivergentExprs.size(),
                 RegionCount = Regions.size(),
                 StatementCount = Statements.size();
    UniformityState HeaderState = State;
    do {
      Exprs.DivergentExprs.resize(ExprCount);
      Regions.resize(RegionCount);
      Statements.resize(StatementCount);
      State = HeaderState;
      planIteration(Loop);
    } while (HeaderState.intersect(State));
    State = JumpStates.at(&Loop);
  }

  void planIteration(const Stmt &Loop) {
    auto PlanCondition = [&] {
      if (Loop.Value)
        Exprs.planExpr(*Loop.Value, ValueDemand::AllRanks);
      recordJump(Loop);
    };
    JumpStates.erase(&Loop);
    if (Loop.Is != Stmt::Kind::Do)
      PlanCondition();
    planStatement(*Loop.Body);
    if (containsStmtKind(*Loop.Body, Stmt::Kind::Continue) &&
        JumpStates.contains(&Loop))
      State.intersect(JumpStates.at(&Loop));
    if (Loop.Step)
      planClause(*Loop.Step);
    if (Loop.Is == Stmt::Kind::Do)
      PlanCondition();
  }

  void recordJump(const Stmt &Loop) {
    JumpStates.try_emplace(&Loop, State).first->second.intersect(State);
  }

  Context &Ctx;
  const Function &Func;
  const LoopTable &Loops;
  ExprPlanner Exprs;
  UniformityState &State;
  const bool IsMain;
  /// For each loop, what is uniform at its condition and at every jump in it.
  std::map<const Stmt *, UniformityState> JumpStates;
  std::vector<RegionPlan> Regions;
  std::vector<StatementPlan> Statements;
};
} // namespace

std::variant<ReplicatedFunction, ReplicationFailure>
replicateControlFlow(Context &Ctx, const Function &Func, const LoopTable &Loops,
                     const FunctionSet &CollectiveFunctions) {
  return ControlFlowPlanner(Ctx, Func, Loops, CollectiveFunctions)
      .planFunction();
}

} // namespace adppg::plain
