#include "Passes.h"
#include "adppg/Analysis/Liveness.h"
#include "adppg/Program/Walk.h"

#include "llvm/ADT/StringMap.h"

namespace adppg {
namespace {

/// Whether executing the lanes in order also updates each accumulator element
/// in source order: its alias class has a single reference, which one inner
/// loop traverses.
bool preservesAccumulationOrder(Terms &Builder,
                                const ReorderableLoop &Reorderable) {
  return llvm::all_of(Reorderable.Accumulators, [&](const Access *A) {
    if (A->Loops.size() != 1 || A->Base->Varies ||
        dependsOn(A->Offset, Reorderable.Iteration.Index))
      return false;
    Polynomial Stride = computeStride(Builder, A->Offset, A->Loops[0].Index);
    return Stride.terms().size() == 1 && Stride.constant() >= A->Size->Value &&
           llvm::all_of(Reorderable.Accumulators, [&](const Access *B) {
             return familyOf(A->Base) != familyOf(B->Base) ||
                    (A->Base == B->Base && A->Offset == B->Offset &&
                     A->Loops == B->Loops);
           });
  });
}

class StepBuilder {
public:
  StepBuilder(Context &C, const Function &Func, VectorizedLoop &Vectorized)
      : C(C), Func(Func), Vectorized(Vectorized),
        AssignedVariables(C.Known.assignedInRound(*Vectorized.Loop)) {}

  bool buildSteps() {
    return addBodySteps(*Vectorized.Loop, Vectorized.Steps) && findPrivates();
  }

private:
  /// Whether the header of \p Loop evaluates the same in every lane.
  bool isUniform(const Stmt &Loop, const LoopForm &Form) const {
    bool IsUniform = Form.First && !Form.HasOtherTests && !Form.HasOtherSteps &&
                     !isLiveAfter(*Form.Index, Loop, Func, C.Known);
    if (IsUniform)
      for (const Expr *HeaderExpr : {Form.First, Form.Bound, Form.Step.Amount})
        forEachExpr(*HeaderExpr, [&](const Expr &E) {
          bool IsInvariant = E.Var &&
                             isNameable(C, *E.Var, Func, *Vectorized.Loop) &&
                             !AssignedVariables.contains(E.Var);
          IsUniform &= E.Is != Expr::Kind::Assign &&
                       (E.Is != Expr::Kind::Load || E.Operands[0]->Var ||
                        findInnerIndex(Vectorized, Loop)) &&
                       (!E.Var || IsInvariant ||
                        llvm::is_contained(EnclosingIndices, E.Var) ||
                        &Loop == Vectorized.TriangularLoop);
        });
    return IsUniform && !isJumpTarget(Loop, Stmt::Kind::Break);
  }

  bool canMask(const Stmt &Loop) const {
    bool HasOnlyScalars =
        !containsLoop(*Loop.Body) && !mayTrapInInactiveLane(C, Loop);
    bool AssignsFloatingPoint = false;
    forEachExpr(Loop, [&](const Expr &E) {
      HasOnlyScalars &=
          E.Is != Expr::Kind::Dereference && E.Is != Expr::Kind::Member;
      AssignsFloatingPoint |=
          E.Is == Expr::Kind::Assign && E.Of->Is == Type::Kind::Floating;
    });
    return HasOnlyScalars && AssignsFloatingPoint;
  }

  static void addStraightLineStmt(const Stmt &S,
                                  std::vector<VectorStep> &Steps) {
    if (Steps.empty() ||
        Steps.back().StepKind != VectorStep::Kind::StraightLine)
      Steps.emplace_back();
    Steps.back().Statements.push_back(&S);
  }

  /// Appends the steps of the body of \p Loop to \p Steps.
  bool addBodySteps(const Stmt &Loop, std::vector<VectorStep> &Steps) {
    for (const Stmt *S : getBodyStatements(Loop))
      if (!containsLoop(*S))
        addStraightLineStmt(*S, Steps);
      else if (!S->isLoop() || !addLoopStep(*S, Steps))
        return false;
    // A `continue` can skip the rest of one step, but not later steps.
    return !isJumpTarget(Loop, Stmt::Kind::Continue) || Steps.size() == 1;
  }

  bool addLoopStep(const Stmt &Loop, std::vector<VectorStep> &Steps) {
    std::optional<LoopForm> Form = matchLoop(Loop, C.Known);
    if (Form && isUniform(Loop, *Form)) {
      VectorStep Step{.StepKind = VectorStep::Kind::Uniform,
                      .Loop = &Loop,
                      .Index = findInnerIndex(Vectorized, Loop)};
      UniformIndices.insert(Form->Index);
      EnclosingIndices.push_back(Form->Index);
      bool Succeeded = addBodySteps(Loop, Step.Body);
      EnclosingIndices.pop_back();
      Steps.push_back(std::move(Step));
      return Succeeded;
    }
    if (Loop.Init)
      addStraightLineStmt(*Loop.Init, Steps);
    Steps.push_back({.StepKind = VectorStep::Kind::Masked, .Loop = &Loop});
    return !Vectorized.TriangularLoop && canMask(Loop);
  }

  struct UseInfo {
    unsigned StepCount = 0;
    bool InInnerLoop = false, IsAssigned = false;
    const VectorStep *LastStep = nullptr;
  };

  void countUses(const std::vector<VectorStep> &Steps, bool InInnerLoop) {
    for (const VectorStep &Step : Steps) {
      auto RecordUse = [&](const Variable *V) {
        UseInfo &Info = Uses[V];
        Info.StepCount += std::exchange(Info.LastStep, &Step) != &Step;
        Info.InInnerLoop |=
            InInnerLoop || Step.StepKind == VectorStep::Kind::Masked;
      };
      auto RecordExprUses = [&](const Expr &E) {
        if (E.Var)
          RecordUse(E.Var);
        if (E.Is == Expr::Kind::Assign && E.Operands[0]->Var)
          Uses[E.Operands[0]->Var].IsAssigned = true;
      };
      for (const Stmt *S : Step.Statements) {
        llvm::for_each(S->Declared, RecordUse);
        forEachExpr(*S, RecordExprUses);
      }
      if (Step.StepKind == VectorStep::Kind::Masked) {
        forEachExpr(*Step.Loop->Body, RecordExprUses);
        forEachOwnExpr(*Step.Loop,
                       [&](const Expr &E) { forEachExpr(E, RecordExprUses); });
      }
      countUses(Step.Body, true);
    }
  }

  bool findPrivates() {
    countUses(Vectorized.Steps, false);
    llvm::StringMap<unsigned> NameCounts;
    for (const auto &[V, Info] : Uses) {
      const Stmt *Declaration = C.Known.declaration(*V);
      bool IsLocal =
          Declaration && encloses(*Vectorized.Loop->Body, *Declaration);
      if (UniformIndices.contains(V) && Info.IsAssigned)
        return false;
      NameCounts[V->Name] += !IsLocal || !UniformIndices.contains(V);
      if (UniformIndices.contains(V) ||
          (IsLocal ? Info.StepCount == 1 : !Info.IsAssigned))
        continue;
      // Lanes execute a step in order, so a variable that only one top-level
      // step uses still sees the iterations in source order.
      if (!IsLocal && (Vectorized.Iteration.Scalars.lookup(V).ExposedRead ||
                       isLiveAfter(*V, *Vectorized.Loop, Func, C.Known))) {
        if (Info.StepCount > 1 || Info.InInnerLoop)
          return false;
        Vectorized.HasCarriedScalar = true;
        continue;
      }
      if (!canExpandScalar(C, *V))
        return false;
      Vectorized.Privates.insert(V);
    }
    return NameCounts.lookup(Vectorized.Form.Index->Name) <= 1 &&
           llvm::all_of(Vectorized.Privates, [&](const Variable *V) {
             return NameCounts.lookup(V->Name) == 1;
           });
  }

  Context &C;
  const Function &Func;
  VectorizedLoop &Vectorized;
  VariableSet AssignedVariables, UniformIndices;
  std::vector<const Variable *> EnclosingIndices;
  llvm::MapVector<const Variable *, UseInfo> Uses;
};

} // namespace

std::optional<VectorizedLoop>
buildVectorSteps(Context &C, const Function &Func,
                 std::optional<ReorderableLoop> Reorderable) {
  if (!Reorderable || !preservesAccumulationOrder(C.Make, *Reorderable))
    return std::nullopt;
  VectorizedLoop Vectorized{std::move(*Reorderable)};
  if (!StepBuilder(C, Func, Vectorized).buildSteps())
    return std::nullopt;
  return Vectorized;
}

} // namespace adppg
