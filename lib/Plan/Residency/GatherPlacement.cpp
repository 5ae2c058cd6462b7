// Data stays on the ranks after a parallel loop. This data-flow analysis of
// each function's sequential code inserts a gather to the root just before each
// statement that may access remote data.
#include "ChunkedGathers.h"
#include "Dispatches.h"
#include "Plan/Passes.h"
#include "adppg/Program/Walk.h"
#include "adppg/constants.h"

#include "llvm/ADT/SetOperations.h"

namespace adppg {
namespace {
using GatherKind = GatherPoint::GatherKind;

bool isLarge(const Type &T) {
  return T.isAggregate() && (T.Size == 0 || T.Size > MaxSmallObjectSize);
}

/// What is known about the residency of data at a program point.
struct ResidencyState {
  bool MayBeRemote = true; ///< Any data may be on other ranks.
  bool IsAllReadable = false;
  bool IsQueueFlushed = false;                ///< No loop is deferred.
  llvm::DenseSet<const Term *> ReadableBases; ///< Resident on the root.
  llvm::DenseSet<const Term *> WritableBases; ///< Resident on the root alone.

  void join(const ResidencyState &Other) {
    if (!MayBeRemote)
      *this = Other;
    if (!Other.MayBeRemote)
      return;
    IsAllReadable &= Other.IsAllReadable;
    IsQueueFlushed &= Other.IsQueueFlushed;
    llvm::set_intersect(ReadableBases, Other.ReadableBases);
    llvm::set_intersect(WritableBases, Other.WritableBases);
  }
};

class FunctionPlanner {
public:
  FunctionPlanner(Plan &ProgramPlan, const DispatchInfo &Dispatches,
                  const Function &F)
      : ProgramPlan(ProgramPlan), C(*ProgramPlan.Analysis),
        Dispatches(Dispatches), F(F) {}

  FunctionPlan run() {
    FunctionPlan Result{&F};
    bool IsEntryPoint = F.Name == "main" &&
                        !Dispatches.CalledFunctions.contains(&F) &&
                        !llvm::is_contained(C.Known.pointedTo(), &F);
    Result.TerminatesProgram = IsEntryPoint && C.Known.isClosed();
    Result.IsRegistered = Dispatches.RegisteredFunctions.contains(&F);
    Result.GathersEagerly = !markDispatches();
    if (Result.GathersEagerly)
      return Result;
    for (const Variable *V : C.Known.locals(F))
      if (mayStayRemote(*V))
        DistributedLocals.insert(V);
    Result.DistributedLocals = {DistributedLocals.begin(),
                                DistributedLocals.end()};
    MayRepeat = !IsEntryPoint;
    State.MayBeRemote = Dispatches.CalledFunctions.contains(&F);
    visitStmt(*F.Body);
    return Result;
  }

private:
  /// Finds the statements that may distribute data. Returns false if other code
  /// may run, or control may arrive, where no gather can be placed.
  bool markDispatches() {
    auto MarkAncestors = [](llvm::DenseSet<const Stmt *> &Set, const Stmt *S) {
      for (; S && Set.insert(S).second; S = S->Parent)
        ;
    };
    bool IsAnalyzable =
        llvm::none_of(C.Known.callees(F), std::mem_fn(&Function::ReturnsTwice));
    forEachStmt(*F.Body, [&](const Stmt &S) {
      bool MayDispatch = Dispatches.Loops.contains(&S);
      forEachOwnExpr(S, [&](const Expr &Root) {
        forEachExpr(Root, [&](const Expr &E) {
          MayDispatch |= Dispatches.isDispatchingCall(E);
          if (E.Body)
            forEachStmt(*E.Body, [&](const Stmt &Inner) {
              IsAnalyzable &= !Inner.isLoop() || !containsDispatch(Inner);
            });
        });
      });
      if (MayDispatch)
        MarkAncestors(DispatchingStmts, &S);
      if (S.Is == Stmt::Kind::Label && isReachedFromOutside(S))
        MarkAncestors(JumpTargetStmts, &S);
      IsAnalyzable &=
          llvm::none_of(S.Declared, std::mem_fn(&Variable::HasCleanup));
    });
    return IsAnalyzable && llvm::none_of(DispatchingStmts, [](const Stmt *S) {
             return S->Is == Stmt::Kind::Opaque;
           });
  }

  bool containsDispatch(const Stmt &S) const {
    bool Found = Dispatches.Loops.contains(&S);
    forEachExpr(S, [&](const Expr &E) {
      Found |= Dispatches.Functions.contains(E.Callee) ||
               Dispatches.isDispatchingCall(E);
    });
    return Found;
  }

  /// Whether \p Label is reached from outside the enclosing loop or switch,
  /// bypassing a gather before that statement.
  bool isReachedFromOutside(const Stmt &Label) const {
    const Stmt *Loop = Label.Parent;
    while (Loop && !Loop->isLoop() && Loop->Is != Stmt::Kind::Switch)
      Loop = Loop->Parent;
    return !Loop || C.Known.isEnteredFromOutside(Label, *Loop);
  }

  /// Whether the local \p V can have a scope guard, which no jump may bypass.
  bool mayStayRemote(const Variable &V) const {
    const Stmt *Declaration = C.Known.declaration(V);
    if (V.Stored != Variable::Storage::Automatic || !isLarge(*V.Of) ||
        !Declaration ||
        !(Dispatches.AccessedVariables.contains(&V) || C.Known.escapes(V)) ||
        C.Known.isUnstructured(F) || C.Known.namesLibrary("longjmp") ||
        C.Known.namesLibrary("siglongjmp"))
      return false;
    // No gather can precede the copies of its promoted members.
    if (llvm::is_contained(llvm::map_range(C.Known.locals(F),
                                           std::mem_fn(&Variable::Aggregate)),
                           &V))
      return false;
    const Stmt &Scope = *Declaration->Parent;
    bool IsInSwitch = false;
    for (const Stmt *S = &Scope; S; S = S->Parent) {
      IsInSwitch |= S->Is == Stmt::Kind::Switch;
      if (Dispatches.Loops.contains(S))
        return false;
    }
    return Scope.Is == Stmt::Kind::Compound &&
           DispatchingStmts.contains(&Scope) && !IsInSwitch;
  }

  void visitStmt(const Stmt &S) {
    if (const ParallelLoop *Parallel = Dispatches.Loops.lookup(&S))
      return visitParallelLoop(*Parallel);
    switch (S.Is) {
    case Stmt::Kind::Label:
    case Stmt::Kind::Case:
      State = {.MayBeRemote = !DispatchingStmts.empty()};
      [[fallthrough]];
    case Stmt::Kind::Compound:
      return forEachChild(S, [&](const Stmt &Child) { visitStmt(Child); });
    case Stmt::Kind::If: {
      placeGather(S, S, {S.Value});
      ResidencyState Other = State;
      visitStmt(*S.Body);
      std::swap(State, Other);
      if (S.Else)
        visitStmt(*S.Else);
      return State.join(Other);
    }
    case Stmt::Kind::Switch:
      if (!DispatchingStmts.contains(&S) && !JumpTargetStmts.contains(&S))
        break;
      placeGather(S, S, {S.Value});
      visitStmt(*S.Body);
      State = {};
      return;
    default:
      if (S.isLoop() && (DispatchingStmts.contains(&S) ||
                         JumpTargetStmts.contains(&S) || containsOuterCase(S)))
        return visitLoop(S);
      if (S.isLoop() && tryChunkedGather(S))
        return;
    }
    placeGather(S, S, {});
  }

  /// Whether a switch outside \p S jumps into it.
  static bool containsOuterCase(const Stmt &S) {
    bool Found = S.Is == Stmt::Kind::Case;
    if (S.Is != Stmt::Kind::Switch)
      forEachChild(
          S, [&](const Stmt &Child) { Found |= containsOuterCase(Child); });
    return Found;
  }

  void visitParallelLoop(const ParallelLoop &Parallel) {
    const Stmt &Loop = *Parallel.Loop;
    std::vector<const Expr *> HeaderExprs;
    if (Loop.Init)
      forEachOwnExpr(*Loop.Init,
                     [&](const Expr &E) { HeaderExprs.push_back(&E); });
    HeaderExprs.push_back(Parallel.Form.Bound);
    HeaderExprs.push_back(Parallel.Form.Step.Amount);
    if (Parallel.HoistedLoop)
      State = {};
    placeGather(Loop, Loop, HeaderExprs);
    State = {};
  }

  void visitLoop(const Stmt &Loop) {
    if (Loop.Init)
      placeGather(Loop, *Loop.Init, {});
    bool OuterMayRepeat = std::exchange(MayRepeat, true);
    for (const Expr *Clause : {Loop.Step, Loop.Value}) {
      State = {};
      if (Clause)
        placeGather(Loop, *Loop.Body, {Clause}, Clause);
    }
    State = {};
    visitStmt(*Loop.Body);
    State = {};
    MayRepeat = OuterMayRepeat;
  }

  /// Plans a chunked gather for \p Loop, if it qualifies for one.
  bool tryChunkedGather(const Stmt &Loop) {
    std::optional<ChunkedGatherLoop> Match =
        State.MayBeRemote && !ProgramPlan.isStaged(Loop)
            ? matchChunkedGather(C, F, Loop)
            : std::nullopt;
    if (!Match)
      return false;
    GatherPoint Point{.Kind = GatherKind::Chunked,
                      .Owner = &F,
                      .NextStmt = &Loop,
                      .Accesses = findRemoteAccesses(Match->Iteration),
                      .ChunkedLoop = Match->Form};
    if (Point.Accesses.empty() ||
        llvm::any_of(Point.Accesses, std::mem_fn(&Access::Writes)))
      return false;
    // Of two gather points at one statement, the later is emitted first.
    ProgramPlan.GatherPoints.push_back(Point);
    placeGather(Loop, Loop, {Match->Form.First, Match->Form.Bound});
    updateResidency(Point, Match->Iteration, Loop);
    return true;
  }

  std::vector<Access> findRemoteAccesses(const Effects &Summary) const {
    std::vector<Access> Remote;
    llvm::copy_if(
        Summary.Accesses, std::back_inserter(Remote),
        [&](const Access &A) { return canBeDistributed(A) && !isResident(A); });
    return Remote;
  }

  /// Whether the bytes of \p A can ever be remote.
  bool canBeDistributed(const Access &A) const {
    const Variable *V =
        A.Base->Is == Term::Kind::Address ? A.Base->Var : nullptr;
    if (!V)
      return true;
    if (V->Stored == Variable::Storage::Automatic)
      return DistributedLocals.contains(V);
    return isLarge(*V->Of) && !V->Of->Const &&
           (Dispatches.AccessedVariables.contains(V) || C.Known.escapes(*V));
  }

  bool isResident(const Access &A) const {
    return !State.MayBeRemote || State.WritableBases.contains(A.Base) ||
           (!A.Writes &&
            (State.IsAllReadable || State.ReadableBases.contains(A.Base)));
  }

  /// Whether the code may overwrite a value that \p T depends on, through
  /// another pointer, before it uses \p T.
  bool mayBeOverwritten(const Effects &Summary, const Term *T) const {
    bool IsOverwritten = false;
    forEachTerm(T, [&](const Term *Subterm) {
      const Type *LoadedType =
          Subterm->Is == Term::Kind::Loaded ? Subterm->Of
          : Subterm->Is == Term::Kind::Entry && C.Known.escapes(*Subterm->Var)
              ? Subterm->Var->Of
              : nullptr;
      IsOverwritten |=
          LoadedType && llvm::any_of(Summary.Accesses, [&](const Access &A) {
            if (!A.Writes ||
                (Subterm->Var && A.Base->Is == Term::Kind::Address))
              return false;
            if (LoadedType->isPointer())
              return A.Of && A.Of->HoldsPointer;
            return !A.Of || A.Of->isAggregate() || A.Of->isInteger() ||
                   LoadedType->Size == 1;
          });
    });
    return IsOverwritten;
  }

  GatherKind chooseGatherKind(const Effects &Summary, const GatherPoint &Point,
                              const Stmt &Region) const {
    bool Writes = false, IsDirect = true, AreBasesKnown = true,
         AreBytesKnown = true;
    bool IsSweep = false;
    for (const Access &A : Point.Accesses) {
      const Term *Root = familyOf(A.Base).first;
      Writes |= A.Writes;
      IsDirect &= Root == A.Base;
      AreBasesKnown &= Root->Var && isNameable(C, *Root->Var, F, Region) &&
                       !mayBeOverwritten(Summary, A.Base);
      AreBytesKnown &= !mayBeOverwritten(Summary, A.Offset) &&
                       !mayBeOverwritten(Summary, A.Size) &&
                       llvm::none_of(A.Conditions, [&](const Term *T) {
                         return mayBeOverwritten(Summary, T);
                       });
      IsSweep |= A.Offset->Varies || !A.Size->isConstant();
    }
    AreBytesKnown &= !Point.LoopClause;
    if (!AreBasesKnown || (!IsDirect && !AreBytesKnown))
      return Writes ? GatherKind::AllForWrite : GatherKind::AllForRead;
    // For a sweep that runs once, gathering whole objects costs about the same
    // and needs less code.
    return AreBytesKnown && (!IsDirect || MayRepeat || !IsSweep)
               ? GatherKind::Elements
               : GatherKind::Objects;
  }

  /// Whether all accesses in \p Summary precede its only call. A call in the
  /// arguments of a checked call would distribute data after the check.
  bool accessesOnlyBeforeCall(const Effects &Summary) const {
    llvm::DenseSet<const Expr *> Arguments;
    if (Summary.SkippedCalls.size() == 1)
      for (const Expr *Argument : Summary.SkippedCalls.front()->Operands)
        forEachExpr(*Argument, [&](const Expr &E) { Arguments.insert(&E); });
    return llvm::all_of(Summary.SkippedCalls,
                        [&](const Expr *E) {
                          return Dispatches.isDispatchingCall(*E) &&
                                 (Summary.SkippedCalls.size() == 1 ||
                                  !isCheckedCall(*E));
                        }) &&
           llvm::all_of(Summary.Accesses, [&](const Access &A) {
             return !canBeDistributed(A) ||
                    Arguments.contains(A.Call ? A.Call : A.Text);
           });
  }

  /// Plans the gather before \p NextStmt for \p Exprs, or, if there are none,
  /// for all of \p Region.
  void placeGather(const Stmt &NextStmt, const Stmt &Region,
                   llvm::ArrayRef<const Expr *> Exprs,
                   const Expr *LoopClause = nullptr) {
    if (!State.MayBeRemote && !DispatchingStmts.contains(&Region) &&
        !DispatchingStmts.contains(&NextStmt))
      return;
    Effects Summary =
        sequentialEffects(C, F, Region, Exprs, Dispatches.SkippedCallees);
    GatherPoint Point{GatherKind::None, &F, &NextStmt, LoopClause};
    const bool HasIsolatedCalls =
        std::erase_if(Summary.SkippedCalls, [&](const Expr *Call) {
          return Dispatches.IsolatedFunctions.contains(Call->Callee);
        }) > 0;
    bool HasSkippedCalls = !Summary.SkippedCalls.empty();
    if (!Summary.isComplete() || (Summary.Exits && !C.Known.isClosed()) ||
        (HasSkippedCalls && !accessesOnlyBeforeCall(Summary))) {
      Point.Kind =
          State.MayBeRemote ? GatherKind::AllForWrite : GatherKind::None;
    } else {
      for (Access &A : findRemoteAccesses(Summary))
        if (const Expr *Call = Region.isLoop() || LoopClause
                                   ? nullptr
                                   : findChunkedWriteCall(C, Region, A))
          Point.ChunkedWriteCalls.insert(Call);
        else
          Point.Accesses.push_back(std::move(A));
      if (!Point.Accesses.empty())
        Point.Kind = chooseGatherKind(Summary, Point, Region);
      Point.StaysDistributed = HasSkippedCalls;
      if (HasSkippedCalls && isCheckedCall(*Summary.SkippedCalls.front()))
        Point.CheckedCall = Summary.SkippedCalls.front();
    }
    Point.FlushesDeferredLoops =
        Dispatches.HasDeferrableLoop && State.MayBeRemote &&
        !State.IsQueueFlushed && Point.Kind == GatherKind::None &&
        (Summary.HasOutput || HasIsolatedCalls || !Summary.Obstacles.empty());
    updateResidency(Point, Summary, Region);
    if (Point.Kind != GatherKind::None || Point.StaysDistributed ||
        Point.FlushesDeferredLoops || !Point.ChunkedWriteCalls.empty())
      ProgramPlan.GatherPoints.push_back(std::move(Point));
  }

  void updateResidency(const GatherPoint &Point, const Effects &Summary,
                       const Stmt &Region) {
    State.MayBeRemote &= Point.Kind != GatherKind::AllForWrite;
    State.IsQueueFlushed |=
        Point.Kind != GatherKind::None || Point.FlushesDeferredLoops;
    State.IsAllReadable |= Point.Kind == GatherKind::AllForRead;
    if (Point.Kind == GatherKind::Objects)
      for (const Access &A : Point.Accesses)
        if (A.Base->Is == Term::Kind::Address || !C.Known.escapes(*A.Base->Var))
          (A.Writes ? State.WritableBases : State.ReadableBases).insert(A.Base);
    auto InvalidateBase = [&](const Variable *V) {
      State.ReadableBases.erase(C.Make.entry(*V));
      State.WritableBases.erase(C.Make.entry(*V));
    };
    for (const auto &[V, Use] : Summary.Scalars)
      if (Use.isAssigned())
        InvalidateBase(V);
    for (const Access &A : Summary.Accesses)
      if (A.Writes && A.Base->Is == Term::Kind::Address)
        InvalidateBase(A.Base->Var);
    llvm::for_each(Region.Declared, InvalidateBase);
    if (Point.StaysDistributed)
      State = {};
  }

  Plan &ProgramPlan;
  Context &C;
  const DispatchInfo &Dispatches;
  const Function &F;
  llvm::DenseSet<const Stmt *> DispatchingStmts; ///< May distribute data.
  llvm::DenseSet<const Stmt *> JumpTargetStmts;  ///< Contain a label.
  VariableSet DistributedLocals;
  ResidencyState State;
  bool MayRepeat =
      false; ///< The current code may run again between parallel loops.
};

} // namespace

void placeGatherPoints(Plan &ProgramPlan) {
  DispatchInfo Dispatches = findDispatches(ProgramPlan);
  for (const Function &F : ProgramPlan.Analysis->Code.Functions)
    if (Dispatches.Functions.contains(&F) && isDefinedInThisFile(F))
      ProgramPlan.Functions.push_back(
          FunctionPlanner(ProgramPlan, Dispatches, F).run());
}

} // namespace adppg
