// Decides whether plain MPI can distribute one parallel loop, in isolation.
#include "Passes.h"
#include "adppg/Analysis/FloatingEnvironment.h"
#include "adppg/Analysis/Library.h"
#include "adppg/Analysis/Uniformity.h"
#include "adppg/Program/Walk.h"

#include "llvm/ADT/StringExtras.h"

namespace adppg::plain {
namespace {

/// Checks how the body and its callees use pointer values, which differ between
/// ranks.
std::optional<Refusal> checkPointers(Context &Ctx, SpmdLoop &Loop) {
  std::optional<Refusal> Failure;
  llvm::SetVector<const Stmt *> Bodies;
  auto CheckExpr = [&](const Expr &E) {
    if (E.Callee && E.Callee->Body)
      Bodies.insert(E.Callee->Body);
    auto PointerCount = llvm::count_if(E.Operands, [](const Expr *Operand) {
      return Operand->Of->isPointer() &&
             unconverted(*Operand).Is != Expr::Kind::Integer;
    });
    bool IsConversion = E.Is == Expr::Kind::Convert && PointerCount > 0;
    bool IsOperation = E.Is == Expr::Kind::Binary || E.Is == Expr::Kind::Unary;
    if (E.Is == Expr::Kind::Conditional)
      Loop.HasNullTests |= E.Operands[0]->Of->isPointer();
    if (!E.Of->isInteger() || PointerCount == 0 ||
        !(IsConversion || IsOperation))
      return;
    Loop.HasNullTests = true;
    if (IsConversion ? E.Of->Is != Type::Kind::Bool
                     : PointerCount == 2 && E.Op != Operator::And &&
                           E.Op != Operator::Or)
      Failure = {RefusalReason::AddressUse, E.Range.First};
  };
  Bodies.insert(Loop.Parallel->Loop->Body);
  for (size_t Index = 0; Index < Bodies.size();) {
    const Stmt &Body = *Bodies[Index++];
    forEachExpr(Body, CheckExpr);
    forEachStmt(Body, [&](const Stmt &S) {
      Loop.HasNullTests |= (S.isLoop() || S.Is == Stmt::Kind::If) && S.Value &&
                           S.Value->Of->isPointer();
    });
  }
  for (const auto &[V, Usage] : Loop.Parallel->Iteration.Scalars)
    if (Loop.HasNullTests && V->Of->isPointer() && Usage.ExposedRead &&
        !isUniformConstant(*V, Ctx.Known))
      Loop.LiveIns.insert(V);
  return Failure;
}

bool dependsOnLocale(const Context &Ctx, const Stmt &Body) {
  auto UsesLocale = [](const Function *F) {
    std::optional<LibraryFunction> Library = describeLibrary(*F);
    return Library && (Library->Is == LibraryFunction::Kind::Textual ||
                       Library->Is == LibraryFunction::Kind::Table);
  };
  bool IsDependent = false;
  forEachExpr(Body, [&](const Expr &E) {
    IsDependent |=
        E.Callee && (UsesLocale(E.Callee) ||
                     llvm::any_of(Ctx.Known.reachable(*E.Callee), UsesLocale));
  });
  return IsDependent;
}

std::optional<Refusal> checkEffects(Context &Ctx,
                                    const ParallelLoop &Parallel) {
  const Effects &Iteration = Parallel.Iteration;
  Position LoopPosition = Parallel.Loop->Range.First;
  if (Parallel.Pipeline)
    return Refusal{RefusalReason::NeedsPipeline, LoopPosition};
  if (Parallel.Directive->Partition.Is > Policy::Kind::Cyclic)
    return Refusal{RefusalReason::DynamicSchedule, Parallel.Directive->Begin};
  if (Iteration.HasOutput || Iteration.Exits)
    return Refusal{RefusalReason::OutputOrExit, LoopPosition};
  if (!Iteration.IndirectCalls.empty())
    return Refusal{RefusalReason::IndirectCall, LoopPosition,
                   Iteration.IndirectCalls.front().Pointer->Name};
  if (Parallel.IsSpeculative)
    return Refusal{RefusalReason::SpeculatedOperand, LoopPosition};
  if (Iteration.PureCallee || !Iteration.HiddenStatics.empty())
    return Refusal{RefusalReason::InaccessibleCalleeState, LoopPosition};
  if (Iteration.SetsErrno && Ctx.Known.readsErrno())
    return Refusal{RefusalReason::SetsErrno, LoopPosition};
  if ((Ctx.Known.namesLibrary("setlocale") ||
       Ctx.Known.namesLibrary("uselocale")) &&
      dependsOnLocale(Ctx, *Parallel.Loop->Body))
    return Refusal{RefusalReason::LocaleDependence, LoopPosition};
  if (observesFloatingExceptions(Ctx.Known))
    return Refusal{RefusalReason::FloatingExceptions, LoopPosition};
  return std::nullopt;
}

std::optional<Refusal> checkHeader(Context &Ctx, SpmdLoop &Loop) {
  const ParallelLoop &Parallel = *Loop.Parallel;
  const LoopForm &Form = Parallel.Form;
  std::optional<Refusal> Failure;
  auto Require = [&](bool Condition, const Expr &E) {
    if (!Condition)
      Failure = {RefusalReason::DivergentHeader, E.Range.First,
                 Ctx.File.text(E.Range)};
  };
  auto RequireReplicable = [&](const Expr &E) {
    Require(isReplicable(E, Ctx.Known), E);
  };
  if (Form.Margin || Form.StepsInTest)
    return Refusal{RefusalReason::UnsupportedCondition,
                   Parallel.Loop->Value->Range.First};
  RequireReplicable(*Form.Step.Amount);
  if (Parallel.KeepsCondition)
    RequireReplicable(*Form.Bound);
  if (Form.First)
    Require(Ctx.Known.isPure(*Form.First), *Form.First);
  else if (Parallel.Loop->Init)
    forEachOwnExpr(*Parallel.Loop->Init, RequireReplicable);
  Loop.IsCountable = Form.ConstantStep && !Parallel.KeepsCondition &&
                     (*Form.ConstantStep > 0) == Form.ascends() &&
                     Form.Index->Of->Signed && Form.Bound->Of->isInteger() &&
                     Form.Bound->Of->Signed;
  return Failure;
}

std::optional<Refusal> checkResults(SpmdLoop &Loop) {
  Loop.IsCyclic =
      Loop.Parallel->Directive->Partition.Is == Policy::Kind::Cyclic;
  for (const LoopResult &R : Loop.Parallel->Results) {
    if (R.Kind == LoopResult::ResultKind::Induction)
      return Refusal{RefusalReason::InductionVariable, R.Var->Declared,
                     R.Var->Name};
    if (R.mayNeedRollback())
      return Refusal{RefusalReason::SpeculativeReduction, R.Var->Declared,
                     R.Var->Name};
    if (R.Kind == LoopResult::ResultKind::Reduction) {
      if (!hasMpiReduction(R.Op, *R.Var->Of))
        return Refusal{RefusalReason::NoScalarReduction, R.Var->Declared,
                       R.Var->Name};
      if (startsFromIdentity(R.Op, *R.Var->Of))
        Loop.LiveIns.remove(R.Var);
    }
    // A NaN discards all earlier candidates, which only a block distribution
    // can reproduce.
    if (R.Updates.empty() || !R.Updates.front()->TakesNaN)
      continue;
    if (Loop.Parallel->DependenceInfo.Pivot)
      return Refusal{RefusalReason::ScalarReductionWithPivot, R.Var->Declared,
                     R.Var->Name};
    Loop.IsCyclic = false;
  }
  return std::nullopt;
}

std::optional<Refusal> computeArrayFootprints(Context &Ctx, SpmdLoop &Loop) {
  const ParallelLoop &Parallel = *Loop.Parallel;
  llvm::MapVector<const Term *, std::vector<size_t>> AccessesByBase;
  for (auto [AccessIndex, A] : llvm::enumerate(Parallel.Iteration.Accesses)) {
    std::string Text = Ctx.File.text(A.Text->Range);
    bool IsPointer = A.Base->Is == Term::Kind::Entry;
    if (!IsPointer && A.Base->Is != Term::Kind::Address)
      return Refusal{RefusalReason::IndirectBase, A.where(), Text};
    const Variable &V = *A.Base->Var;
    if (Parallel.DependenceInfo.Roles[AccessIndex] == Role::Scratch ||
        (!IsPointer && isUniformConstant(V, Ctx.Known)))
      continue;
    if (V.Of->Const)
      return Refusal{RefusalReason::ConstBase, A.where(), V.Name};
    if (Parallel.DependenceInfo.Pivot &&
        Parallel.DependenceInfo.Roles[AccessIndex] == Role::Accumulator)
      return Refusal{RefusalReason::ArrayReductionWithPivot, A.where(), Text};
    AccessesByBase[A.Base].push_back(AccessIndex);
  }
  for (const auto &AccessIndices : llvm::make_second_range(AccessesByBase)) {
    std::variant<ArrayFootprint, Refusal> Array =
        computeArrayFootprint(Ctx, Parallel, AccessIndices);
    if (auto *Failure = std::get_if<Refusal>(&Array))
      return *Failure;
    Loop.Arrays.push_back(std::move(std::get<ArrayFootprint>(Array)));
  }
  if (Parallel.DependenceInfo.Pivot &&
      !isReplicable(Parallel.DependenceInfo.Pivot))
    return Refusal{RefusalReason::LoadedPivot, Parallel.Loop->Range.First};
  return std::nullopt;
}

std::optional<Refusal> checkNames(Context &Ctx, const SpmdLoop &Loop) {
  const ParallelLoop &Parallel = *Loop.Parallel;
  VariableSet Referenced = Loop.LiveIns;
  for (const ArrayFootprint &Array : Loop.Arrays)
    Referenced.insert(Array.Var);
  const Function &Func = Loop.getFunction();
  for (const Variable *V : llvm::make_first_range(Parallel.Iteration.Scalars))
    if (isStaticOutOfScope(Ctx, *V, Func))
      Referenced.insert(V);
  for (const Variable *V : Referenced)
    if (V->InSystemHeader || isStaticOutOfScope(Ctx, *V, Func) ||
        (V->Of->isPointer() && V->Of->Const) ||
        (V->Stored != Variable::Storage::Automatic &&
         !isNameable(Ctx, *V, Func, *Parallel.Loop)))
      return Refusal{RefusalReason::InaccessibleVariable, V->Declared, V->Name};
  return std::nullopt;
}

/// Returns whether MPI_MIN or MPI_MAX matches the sequential search: no two
/// values compare equal yet differ, as -0.0 and 0.0 do, and no NaN is selected.
bool isNativeMinMax(const LoopResult &R) {
  return R.Kind == LoopResult::ResultKind::MinMax &&
         hasMpiDatatype(*R.Var->Of) &&
         llvm::all_of(R.Updates, [](const Update *U) {
           const Function *Callee = unconverted(*U->Candidate).Callee;
           return U->inMemory() && U->Companions.empty() && !U->ByPosition &&
                  Callee && libraryName(*Callee).starts_with("fabs");
         });
}

/// Returns whether applying an iteration to \p R twice changes the result.
bool isNonIdempotent(const LoopResult &R) {
  return R.Kind == LoopResult::ResultKind::Reduction &&
         llvm::is_contained({Combine::Add, Combine::Multiply, Combine::BitXor},
                            R.Op);
}

void planResults(SpmdLoop &Loop) {
  for (const LoopResult &R : Loop.Parallel->Results) {
    if (isNativeMinMax(R))
      Loop.NativeMinMaxResults.push_back(&R);
    if (Loop.getPivot() && isNonIdempotent(R))
      Loop.PivotGuardedResults.push_back(&R);
  }
}

void planHeader(const Facts &Info, SpmdLoop &Loop) {
  const LoopForm &Form = Loop.Parallel->Form;
  const std::vector<std::string> &ChunkSizes =
      Loop.Parallel->Directive->Partition.Arguments;
  Loop.BroadcastsFirst = Form.First && !isReplicable(*Form.First, Info);
  Loop.BroadcastsBound = !isReplicable(*Form.Bound, Info);
  Loop.BroadcastsChunkSize = Loop.IsCyclic && !ChunkSizes.empty() &&
                             !llvm::all_of(ChunkSizes.front(), llvm::isDigit);
  Loop.GuardsStep = !Form.ConstantStep && mayTrap(*Form.Step.Amount);
}
} // namespace

std::variant<SpmdLoop, Refusal> analyzeSpmdLoop(Context &Ctx,
                                                const ParallelLoop &Parallel) {
  SpmdLoop Loop{&Parallel};
  for (const auto &[V, Usage] : Parallel.Iteration.Scalars)
    if (Usage.ExposedRead && !V->Of->isPointer() && V != Parallel.Form.Index &&
        !isUniformConstant(*V, Ctx.Known))
      Loop.LiveIns.insert(V);
  std::optional<Refusal> Failure;
  if ((Failure = checkEffects(Ctx, Parallel)) ||
      (Failure = checkHeader(Ctx, Loop)) || (Failure = checkResults(Loop)) ||
      (Failure = computeArrayFootprints(Ctx, Loop)) ||
      (Failure = checkPointers(Ctx, Loop)) || (Failure = checkNames(Ctx, Loop)))
    return *Failure;
  planHeader(Ctx.Known, Loop);
  planResults(Loop);
  return Loop;
}

} // namespace adppg::plain
