#include "Plan/Passes.h"
#include "adppg/Analysis/Liveness.h"
#include "adppg/Program/Walk.h"

namespace adppg {
namespace {
using ResultKind = LoopResult::ResultKind;

bool areCompatible(const Update &A, const Update &B) {
  bool SameModulus = A.Modulus && B.Modulus ? sameExpr(*A.Modulus, *B.Modulus)
                                            : A.Modulus == B.Modulus;
  return A.How == B.How && SameModulus && !A.Vacant && !B.Vacant &&
         (A.How != Combine::Extreme ||
          (A.Wins == B.Wins && A.TakesNaN == B.TakesNaN && !A.ByPosition &&
           !B.ByPosition && A.Companions == B.Companions));
}

class VariableClassifier {
public:
  VariableClassifier(Context &C, ParallelLoop &Parallel)
      : C(C), Parallel(Parallel), Loop(*Parallel.Loop),
        Owner(*Parallel.Directive->In), Scalars(Parallel.Iteration.Scalars) {}

  std::optional<Rejection> run() {
    for (const Variable *V :
         llvm::make_first_range(Parallel.Iteration.Inductions))
      addResult({ResultKind::Induction, V});
    // Reductions first, as their companions are results too.
    for (const auto &[V, Use] : Scalars)
      if (Use.isAssigned() && Use.ExposedRead && !ResultVariables.contains(V) &&
          !addReduction(*V, Use))
        return rejectLoop(
            Loop, RejectionReason::CarriedDependence,
            {{Use.ExposedRead->Range.First,
              "reads '" + V->Name + "', which an earlier iteration assigns"}});
    for (const auto &[V, Use] : Scalars)
      if (Use.isAssigned() && !ResultVariables.contains(V) && isLive(*V))
        if (std::optional<Rejection> Cause = addLastValue(*V, Use))
          return Cause;
    const Variable &Index = *Parallel.Form.Index;
    if (!isLocalIndex(Index) && isLive(Index)) {
      if (Parallel.Form.StepsInTest)
        return rejectLoop(Loop, RejectionReason::LiveIndexUpdatedInCondition,
                          {}, Index.Name);
      addResult({ResultKind::LastValue, &Index});
    }

    if (std::optional<Rejection> Cause = checkLambdaRestrictions())
      return Cause;
    for (const Variable *V : findOuterVariables())
      Parallel.Variables.push_back(classifyVariable(*V));
    return std::nullopt;
  }

private:
  bool isLive(const Variable &V) const {
    return isLiveAfter(V, Loop, Owner, C.Known);
  }
  /// Whether \p V is the index and the loop header, which is part of the
  /// outlined body, declares it.
  bool isLocalIndex(const Variable &V) const {
    return &V == Parallel.Form.Index && Parallel.Form.First &&
           !Loop.Init->Declared.empty();
  }
  void addResult(LoopResult Result) {
    ResultVariables.insert(Result.Var);
    Parallel.Results.push_back(std::move(Result));
  }

  bool addReduction(const Variable &V, const ScalarUse &Use) {
    const Update *First = Use.Updates.front();
    // A companion is valid if and only if its update's target is.
    if (First && llvm::is_contained(First->Companions, &V))
      return Use.Updates.size() == 1 && Scalars.contains(First->target().Var) &&
             Scalars.find(First->target().Var)->second.ExposedRead;
    if (Use.Updates.contains(nullptr) || V.Of->Spelling.empty() ||
        llvm::any_of(Use.Updates, [&](const Update *U) {
          return U->target().Var != &V ||
                 (U != First && !areCompatible(*U, *First));
        }))
      return false;
    if (First->Modulus) {
      addResult({.Kind = ResultKind::ModularReduction,
                 .Var = &V,
                 .Op = First->How,
                 .Updates = {Use.Updates.begin(), Use.Updates.end()}});
      return !Use.UpdatedInCallee && isModulusInvariant(*First->Modulus);
    }
    if (First->How != Combine::Extreme) {
      addResult({ResultKind::Reduction, &V, First->How});
      return true;
    }
    if (Use.UpdatedInCallee || (First->ByPosition && !areKeysInvariant(V)))
      return false;
    for (const Variable *Companion : First->Companions) {
      auto CompanionUse = Scalars.find(Companion);
      if (CompanionUse == Scalars.end() ||
          CompanionUse->second.Updates != Use.Updates)
        return false;
      ResultVariables.insert(Companion);
    }
    addResult({.Kind = ResultKind::MinMax,
               .Var = &V,
               .Updates = {Use.Updates.begin(), Use.Updates.end()}});
    return true;
  }

  bool isModulusInvariant(const Expr &Modulus) const {
    const Variable *V = loadedVariable(Modulus);
    if (!V)
      return unconverted(Modulus).Is == Expr::Kind::Integer;
    auto Use = Scalars.find(V);
    return Use != Scalars.end() && !Use->second.isAssigned() &&
           V != Parallel.Form.Index && isNameable(C, *V, Owner, Loop);
  }

  /// Whether `a[best]` has the same value in every iteration with the same
  /// `best`.
  bool areKeysInvariant(const Variable &ArgVariable) const {
    const Update &U = *Scalars.find(&ArgVariable)->second.Updates.front();
    VariableSet IndexVariables;
    for (const Expr *Subscript : U.Positions)
      IndexVariables.insert(loadedVariable(*Subscript));
    bool IsInvariant = llvm::all_of(IndexVariables, [](const Variable *V) {
      return V && V->Of->isInteger();
    });
    VariableSet Assigned = C.Known.assignedInRound(Loop);
    forEachExpr(*U.Candidate, [&](const Expr &E) {
      IsInvariant &= !E.Callee || !E.Callee->Body;
      if (E.Var && !IndexVariables.contains(E.Var))
        IsInvariant &=
            !Assigned.contains(E.Var) && isNameable(C, *E.Var, Owner, Loop) &&
            llvm::none_of(Parallel.Iteration.Accesses, [&](const Access &A) {
              return A.Writes && rootVariable(A.Base) == E.Var;
            });
    });
    return IsInvariant;
  }

  std::optional<Rejection> addLastValue(const Variable &V,
                                        const ScalarUse &Use) {
    if (!Use.AlwaysAssigned && Use.FirstAssignments.contains(nullptr))
      return rejectLoop(Loop, RejectionReason::ConditionalAssignmentInCallee,
                        {{Use.Assigned, "assigned here"}}, V.Name);
    if (Use.AlwaysAssigned)
      addResult({ResultKind::LastValue, &V});
    else
      addResult({.Kind = ResultKind::LastAssigned,
                 .Var = &V,
                 .Assignments = {Use.FirstAssignments.begin(),
                                 Use.FirstAssignments.end()}});
    return std::nullopt;
  }

  /// Rejects what C++ does not accept in a lambda, or interprets differently
  /// there.
  std::optional<Rejection> checkLambdaRestrictions() const {
    bool RecordsIndex = llvm::any_of(Parallel.Results, [](const LoopResult &R) {
      return R.Kind == ResultKind::LastAssigned || R.Kind == ResultKind::MinMax;
    });
    std::optional<Rejection> Violation;
    auto Reject = [&](RejectionReason Reason, Position Location,
                      const std::string &Name) {
      Violation = rejectLoop(Loop, Reason, {{Location, "here"}}, Name);
    };
    llvm::DenseSet<const Expr *> LocalLengths;
    auto CheckType = [&](const Type *T, Position Location) {
      for (; T; T = T->Element)
        if (T->Length && !LocalLengths.contains(T->Length))
          Reject(RejectionReason::OuterVariableLengthType, Location, "");
    };
    forEachStmt(*Loop.Body, [&](const Stmt &S) {
      for (const Type *Array : S.Bounds)
        LocalLengths.insert(Array->Length);
      for (const Variable *V : S.Declared) {
        CheckType(V->Of, V->Declared);
        if (RecordsIndex && V->Name == Parallel.Form.Index->Name)
          Reject(RejectionReason::ShadowedIndex, V->Declared, V->Name);
      }
    });
    forEachExpr(*Loop.Body, [&](const Expr &E) {
      for (const Type *T = E.Var ? E.Var->Of : nullptr; T; T = T->Element)
        if (T->Length && T != E.Var->Of && T != E.Var->Of->Element &&
            !isNestedArray(*E.Var->Of->Element, *T))
          Reject(RejectionReason::IndirectVariableLengthArray, E.Range.First,
                 E.Var->Name);
    });
    return Violation;
  }

  /// Whether \p Inner is reached from \p Outer through arrays alone.
  static bool isNestedArray(const Type &Outer, const Type &Inner) {
    return &Outer == &Inner ||
           (Outer.isArray() && isNestedArray(*Outer.Element, Inner));
  }

  VariableSet findOuterVariables() const {
    VariableSet OuterVariables;
    auto RecordVariable = [&](const Expr &E) {
      const Stmt *Declaration = E.Var ? C.Known.declaration(*E.Var) : nullptr;
      bool IsLocal =
          Declaration && encloses(*Loop.Body, *Declaration) &&
          !(Parallel.HoistedLoop && Declaration == Parallel.HoistedLoop->Init);
      if (E.Var && !IsLocal && !isLocalIndex(*E.Var))
        OuterVariables.insert(E.Var);
    };
    if (Loop.Step)
      forEachExpr(*Loop.Step, RecordVariable);
    forEachExpr(*Loop.Body, RecordVariable);
    if (Parallel.KeepsCondition)
      forEachExpr(*Loop.Value, RecordVariable);
    // Callees reference statics, and the runtime guards a bound that may be
    // written.
    for (const Variable *V : llvm::make_first_range(Scalars))
      if (V->Stored != Variable::Storage::Automatic)
        OuterVariables.insert(V);
    return OuterVariables;
  }

  LoopVariable classifyVariable(const Variable &V) const {
    using enum LoopVariable::PassingKind;
    for (const Type *T = V.Of; T; T = T->Element)
      if (T->Length)
        return {&V, VariableLength};
    auto Use = Scalars.find(&V);
    bool IsIndex = &V == Parallel.Form.Index;
    bool IsTracked = Use != Scalars.end() || IsIndex;
    bool IsAssigned = IsIndex || (IsTracked && Use->second.isAssigned());
    if (V.Stored != Variable::Storage::Automatic || C.Known.escapes(V) ||
        V.Of->isAggregate() || isAccessedByAddress(V)) {
      bool IsConstant = V.Stored != Variable::Storage::Automatic &&
                        C.Known.isNeverWritten(V) && !V.Of->HoldsPointer;
      return {&V, Shared, IsTracked && !IsConstant, IsAssigned};
    }
    bool IsCopied = ResultVariables.contains(&V) || !IsAssigned;
    return {&V, IsCopied ? Copied : Private, false, IsAssigned};
  }

  bool isAccessedByAddress(const Variable &V) const {
    return llvm::any_of(Parallel.Iteration.Accesses, [&](const Access &A) {
      const Term *Root = familyOf(A.Base).first;
      return Root->Is == Term::Kind::Address && Root->Var == &V;
    });
  }

  Context &C;
  ParallelLoop &Parallel;
  const Stmt &Loop;
  const Function &Owner;
  const llvm::MapVector<const Variable *, ScalarUse> &Scalars;
  llvm::DenseSet<const Variable *> ResultVariables;
};

} // namespace

std::optional<Rejection> classifyVariables(PlanContext &C,
                                           ParallelLoop &Parallel) {
  if (!C.Options.PlainMpi && !C.Options.Check)
    excludeLazyInitializers(C.Known, Parallel);
  return VariableClassifier(C, Parallel).run();
}

} // namespace adppg
