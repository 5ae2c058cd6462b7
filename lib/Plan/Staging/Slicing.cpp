#include "Slicing.h"

#include "adppg/Analysis/Liveness.h"

#include "llvm/Support/SaveAndRestore.h"

namespace adppg {
namespace {

bool isShortCircuit(const Expr &E) {
  return E.Is == Expr::Kind::Conditional ||
         (E.Is == Expr::Kind::Binary &&
          (E.Op == Operator::And || E.Op == Operator::Or));
}

/// Whether the operands of \p E have no text of their own, or cannot be
/// evaluated without it.
bool isIndivisible(const Expr &E) {
  return E.Body || (E.Op == Operator::Comma && E.Operands[0]->Range == E.Range);
}

/// Walks backwards through structured code. Live holds the objects that the
/// kept code after the current point may read.
class Slicer {
public:
  Slicer(const LoopModel &Model, const SliceCriteria &Criteria)
      : Model(Model), Graph(Model.getGraph()), Loop(Model.Loop),
        Criteria(Criteria) {
    for (const KernelCandidate &Candidate : Criteria.Kernels) {
      if (Candidate.Code.Call)
        KernelCalls[Candidate.Code.Call] = &Candidate;
      for (const Stmt *S : Candidate.Code.Statements)
        KernelStmts[S] = &Candidate;
    }
  }

  SliceResult sliceLoop() && {
    Result.Code.Conditions = Criteria.Conditions;
    repeatUntilStable([&] {
      Live = {};
      if (Criteria.IsProducer)
        Live = Result.LiveAtStart | Criteria.LiveAtStart;
      visitIteration();
    });
    return std::move(Result);
  }

  /// \p LiveAtExit need not include what the loop itself reads.
  LoopLiveness analyzeLoop(ObjectSet LiveAtExit) && {
    IsWhole = TracksExits = true;
    ExitLive = std::move(LiveAtExit);
    repeatUntilStable([&] {
      Live = Result.LiveAtStart | ExitLive;
      visitIteration();
      // An enclosing loop may run this one again.
      HasChanged |= ExitLive |= Result.LiveAtStart | ConditionLive;
    });
    return {std::move(LiveAfter), Result.LiveAtStart};
  }

  ObjectSet analyzeStatements(llvm::ArrayRef<const Stmt *> Statements,
                              const ObjectSet &LiveAtEnd) && {
    IsWhole = true;
    repeatUntilStable([&] {
      Live = LiveAtEnd;
      for (const Stmt *S : llvm::reverse(Statements))
        visitStmt(*S);
    });
    return Live;
  }

private:
  void repeatUntilStable(llvm::function_ref<void()> Pass) {
    do {
      HasChanged = false;
      Pass();
    } while (HasChanged);
  }

  void visitIteration() {
    const std::vector<const Expr *> Conditions = getConditions(Loop);
    for (const Expr *Condition : llvm::reverse(Conditions)) {
      Live |= ExitLive;
      visitCondition(*Condition, Criteria.Conditions.contains(Condition));
    }
    ConditionLive = Live;
    if (Loop.Step)
      visitExpr(*Loop.Step, IsWhole);
    ContinueLive[&Loop] = Live;
    visitStmt(*Loop.Body);
    for (const ObjectId Object : Live)
      if (Graph[Object].isCopy() ? !Model.isVaryingElement(Object)
                                 : Criteria.IsProducer)
        HasChanged |= Result.LiveAtStart.test_and_set(Object);
  }

  void killVariable(const Variable &V) {
    const std::optional<ObjectId> Copy = Model.findCopy(V);
    for (const ObjectId Object : ObjectSet(Live))
      if (Graph.getRoot(Object) == Copy)
        Live.reset(Object);
  }

  bool isNeeded(const Expr &E) const {
    if (KernelCalls.contains(&E) || Criteria.StatefulCalls.contains(&E))
      return true;
    bool WritesLiveObject = false;
    auto CheckNode = [&](const Expr &Node) {
      WritesLiveObject |= Graph.mayOverlap(Model.getTrackedWrites(Node), Live);
    };
    if (isIndivisible(E))
      forEachExpr(E, CheckNode);
    else
      CheckNode(E);
    return WritesLiveObject;
  }

  /// The worker takes the value and the outputs of \p Call from the producer.
  void replayCall(const Expr &Call) {
    for (const CopiedObject Output : Model.getNamedOutputs(Call))
      if (Output.Var)
        killVariable(*Output.Var);
      else
        visitExpr(*Output.Pointer, /*IsValueNeeded=*/true);
  }

  /// Accounts for the node \p E. Returns whether its operands are evaluated.
  bool evaluateNode(const Expr &E) {
    const NodeKind Kind = Model.getKind(E);
    const KernelCandidate *Candidate = KernelCalls.lookup(&E);
    if (Candidate)
      Live |= Candidate->Inputs;
    if (Kind == NodeKind::Stateful && !IsWhole) {
      Result.StatefulCalls.insert(&E);
      if (!Criteria.IsProducer) {
        replayCall(E);
        return false;
      }
    } else if (!Candidate && !IsWhole) {
      Result.IsLegal &= Kind == NodeKind::Pure;
    }
    Result.IsLegal &= IsInCondition || !Model.isUnpredictable(E);
    if (!Candidate && !IsWhole && Model.getEffects(E).CallsLoop)
      Result.CostlyCalls.insert(&E);

    if (E.Is == Expr::Kind::Assign && E.Op == Operator::None &&
        E.Operands[0]->Var && !IsConditional)
      killVariable(*E.Operands[0]->Var);
    for (const ObjectId Object : Model.getEffects(E).Reads)
      if (!IsInCondition || Kind != NodeKind::Pure ||
          !Criteria.StaleObjects.test(Graph.getRoot(Object)))
        Live.set(Object);
      else
        Result.StaleReads.set(Object);
    return true;
  }

  /// Returns whether any part of \p E is kept.
  bool visitExpr(const Expr &E, bool IsValueNeeded) {
    const bool IsEvaluated =
        IsValueNeeded || Result.Code.WholeExprs.contains(&E) || isNeeded(E);
    if (IsEvaluated) {
      HasChanged |= Result.Code.WholeExprs.insert(&E).second;
      if (!evaluateNode(E))
        return true;
    } else if (isIndivisible(E)) {
      return false;
    }
    const llvm::SaveAndRestore InCondition(
        IsInCondition, IsInCondition && !KernelCalls.contains(&E));
    if (E.Body)
      visitWholeStmt(*E.Body);
    bool IsKept = IsEvaluated;
    for (size_t Index = E.Operands.size(); Index-- > 0;) {
      const bool IsGuard = isShortCircuit(E) && Index == 0;
      const llvm::SaveAndRestore InOperand(
          IsConditional, IsConditional || (isShortCircuit(E) && !IsGuard));
      IsKept |= IsGuard && !IsEvaluated
                    ? visitCondition(*E.Operands[Index], IsKept)
                    : visitExpr(*E.Operands[Index], IsEvaluated);
    }
    if (IsKept)
      Result.Code.PartialExprs.insert(&E);
    return IsKept;
  }

  bool visitCondition(const Expr &E, bool IsValueNeeded) {
    const llvm::SaveAndRestore InCondition(IsInCondition, IsValueNeeded);
    return visitExpr(E, IsValueNeeded || IsWhole);
  }

  /// Keeps \p S as it is written. It is not a kernel, so it must be pure.
  void visitWholeStmt(const Stmt &S) {
    if (!IsWhole) {
      HasChanged |= Result.Code.WholeStmts.insert(&S).second;
      Model.forEachNode(S, [&](const Expr &E) {
        Result.IsLegal &= Model.getKind(E) == NodeKind::Pure;
      });
      if (Model.isCostly(S))
        Result.CostlyLoops.insert(&S);
    }
    const llvm::SaveAndRestore Whole(IsWhole, true);
    visitStmt(S);
  }

  bool visitDeclaration(const Stmt &S) {
    bool IsKept = false;
    for (const Variable *V : llvm::reverse(S.Declared)) {
      const std::optional<ObjectId> Copy = Model.findCopy(*V);
      if (!Copy)
        continue;
      const bool IsLive = Graph.getRoots(Live).test(*Copy);
      killVariable(*V);
      if (V->Initial)
        IsKept |= visitExpr(*V->Initial, IsLive || IsWhole);
    }
    // A stage declares all variables of the scopes that it enters.
    if (IsWhole || Result.Code.PartialStmts.contains(S.Parent))
      for (const Type *Array : S.Bounds)
        visitExpr(*Array->Length, /*IsValueNeeded=*/true);
    return IsKept;
  }

  bool visitIf(const Stmt &S) {
    ObjectSet OtherLive = Live;
    bool IsKept = visitStmt(*S.Body);
    std::swap(Live, OtherLive);
    IsKept |= S.Else && visitStmt(*S.Else);
    Live |= OtherLive;
    return visitCondition(*S.Value, IsKept) || IsKept;
  }

  bool visitInnerLoop(const Stmt &S) {
    const bool WasKept = IsWhole || Result.Code.PartialStmts.contains(&S);
    BreakLive[&S] = Live;
    Live |= BodyLive[&S];
    bool IsKept = S.Value && visitExpr(*S.Value, WasKept);
    const ObjectSet LiveAtCondition = Live;
    IsKept |= S.Step && visitExpr(*S.Step, IsWhole);
    ContinueLive[&S] = Live;
    IsKept |= visitStmt(*S.Body);
    HasChanged |= BodyLive[&S] |= Live;
    if (S.Is != Stmt::Kind::Do)
      Live = LiveAtCondition;
    IsKept |= S.Init && visitStmt(*S.Init);
    if (IsKept && !IsWhole && !runsOnce(S))
      Result.CostlyLoops.insert(&S);
    return IsKept;
  }

  bool visitSwitch(const Stmt &S) {
    if (IsWhole) {
      BreakLive[&S] = Live;
      const llvm::SaveAndRestore InSwitch(CaseLive, Live);
      visitStmt(*S.Body);
      Live = CaseLive;
      return visitCondition(*S.Value, /*IsValueNeeded=*/true);
    }
    bool IsNeeded = Result.Code.WholeStmts.contains(&S);
    Model.forEachNode(*S.Body, [&](const Expr &E) { IsNeeded |= isNeeded(E); });
    if (IsNeeded)
      visitWholeStmt(S);
    return IsNeeded || visitExpr(*S.Value, /*IsValueNeeded=*/false);
  }

  bool visitExit(const Stmt &S) {
    if (!IsWhole && !Criteria.Jumps.contains(&S))
      return false;
    Live = ExitLive;
    if (!Model.isExitBranch(S) && S.Value && IsWhole)
      visitExpr(*S.Value, /*IsValueNeeded=*/true);
    else if (TracksExits)
      forEachStmt(*Loop.Body, [&](const Stmt &Declaration) {
        // Through a pointer, the branch may read any of these.
        for (const Variable *V : Declaration.Declared)
          if (Model.C.Known.escapes(*V) && Model.findCopy(*V))
            Live.set(*Model.findCopy(*V));
      });
    if (TracksExits)
      forEachExpr(S, [&](const Expr &E) {
        if (E.Var && Model.findCopy(*E.Var))
          Live.set(*Model.findCopy(*E.Var));
      });
    return true;
  }

  bool visitJump(const Stmt &S) {
    const bool IsKept =
        IsWhole ||
        (S.Target == &Loop ? Criteria.Jumps.contains(&S)
                           : Result.Code.PartialStmts.contains(S.Target));
    if (IsKept)
      Live = (S.Is == Stmt::Kind::Break ? BreakLive : ContinueLive)[S.Target];
    return IsKept;
  }

  bool visitByKind(const Stmt &S) {
    if (Model.isExitBranch(S) || leavesLoop(S, Loop))
      return visitExit(S);
    switch (S.Is) {
    case Stmt::Kind::Expression:
      return visitExpr(*S.Value, IsWhole);
    case Stmt::Kind::Declaration:
      return visitDeclaration(S);
    case Stmt::Kind::If:
      return visitIf(S);
    case Stmt::Kind::For:
    case Stmt::Kind::While:
    case Stmt::Kind::Do:
      return visitInnerLoop(S);
    case Stmt::Kind::Switch:
      return visitSwitch(S);
    case Stmt::Kind::Case:
      visitStmt(*S.Body);
      CaseLive |= Live;
      return true;
    case Stmt::Kind::Break:
    case Stmt::Kind::Continue:
      return visitJump(S);
    default:
      bool IsKept = false;
      for (const Stmt *Child : llvm::reverse(S.Children))
        IsKept |= visitStmt(*Child);
      return IsKept;
    }
  }

  /// Returns whether any part of \p S is kept.
  bool visitStmt(const Stmt &S) {
    if (TracksExits)
      LiveAfter[&S] |= Live;
    const KernelCandidate *Candidate = KernelStmts.lookup(&S);
    const llvm::SaveAndRestore Whole(IsWhole, IsWhole || Candidate);
    const bool IsKept = visitByKind(S) || Candidate;
    if (Candidate) {
      Result.Code.WholeStmts.insert(&S);
      if (&S == Candidate->Code.Statements.front())
        Live |= Candidate->Inputs;
    }
    if (IsKept)
      HasChanged |= Result.Code.PartialStmts.insert(&S).second;
    return IsKept;
  }

  const LoopModel &Model;
  const PointsToGraph &Graph;
  const Stmt &Loop;
  const SliceCriteria &Criteria;
  llvm::DenseMap<const Expr *, const KernelCandidate *> KernelCalls;
  llvm::DenseMap<const Stmt *, const KernelCandidate *> KernelStmts;

  SliceResult Result;
  ObjectSet Live, ExitLive, ConditionLive, CaseLive;
  llvm::DenseMap<const Stmt *, ObjectSet> BreakLive, ContinueLive, BodyLive,
      LiveAfter;
  bool HasChanged = false;
  bool TracksExits = false;   ///< The code after the loop is kept too.
  bool IsWhole = false;       ///< All of the current statement is kept.
  bool IsConditional = false; ///< The current expression may be skipped.
  bool IsInCondition = false; ///< Its value only selects a branch.
};

/// Whether code outside the loop may read the value that it leaves in \p V.
bool isReadAfterLoop(const LoopModel &Model, const Variable &V) {
  const Facts &Known = Model.C.Known;
  if (V.Stored != Variable::Storage::Automatic || Known.escapes(V))
    return true;
  int OuterUseCount = 0;
  forEachExpr(*Model.Owner.Body,
              [&](const Expr &E) { OuterUseCount += E.Var == &V; });
  forEachExpr(*Model.Loop.Body,
              [&](const Expr &E) { OuterUseCount -= E.Var == &V; });
  return OuterUseCount > 0 && isLiveAfter(V, Model.Loop, Model.Owner, Known);
}

} // namespace

SliceResult computeSlice(const LoopModel &Model,
                         const SliceCriteria &Criteria) {
  return Slicer(Model, Criteria).sliceLoop();
}

LoopLiveness computeLiveness(const LoopModel &Model) {
  ObjectSet LiveAtExit;
  for (const Variable *V : Model.Copies.Variables)
    if (isReadAfterLoop(Model, *V))
      LiveAtExit.set(*Model.findCopy(*V));
  return Slicer(Model, {}).analyzeLoop(std::move(LiveAtExit));
}

ObjectSet computeLiveBefore(const LoopModel &Model,
                            llvm::ArrayRef<const Stmt *> Statements,
                            const ObjectSet &LiveAfter) {
  return Slicer(Model, {}).analyzeStatements(Statements, LiveAfter);
}

} // namespace adppg
