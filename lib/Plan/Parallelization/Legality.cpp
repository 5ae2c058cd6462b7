#include "OrderedReductions.h"
#include "Plan/Passes.h"
#include "SharedMemory.h"
#include "adppg/Analysis/Liveness.h"
#include "adppg/Program/Walk.h"

namespace adppg {
namespace {

Rejection explainConflict(const PlanContext &C, const ParallelLoop &Parallel,
                          const Conflict &Carried) {
  const Access &Other = *Carried.Other;
  std::string Verb = Other.Writes ? "writes " : "reads ";
  if (!Carried.Write)
    return rejectLoop(
        *Parallel.Loop, RejectionReason::OverBudget,
        {{Other.where(), "for the memory of " + describeAccess(C, Other)}});
  if (!Carried.Proved)
    return rejectLoop(
        *Parallel.Loop, RejectionReason::UnprovedIndependence,
        {{Other.where(), Verb + describeAccess(C, Other) +
                             ", whose address is not known before the loop "
                             "runs, in memory that the loop writes"}});
  std::string DistanceText = "by another iteration";
  if (std::optional<int64_t> Step = Parallel.Form.ConstantStep;
      Step && Carried.Distance) {
    int64_t IterationDistance = *Carried.Distance / *Step;
    DistanceText =
        (std::abs(IterationDistance) == 1
             ? "one iteration"
             : std::to_string(std::abs(IterationDistance)) + " iterations") +
        (IterationDistance > 0 ? " earlier" : " later");
  }
  return rejectLoop(*Parallel.Loop, RejectionReason::CarriedDependence,
                    {{Other.where(), Verb + describeAccess(C, Other) + ", " +
                                         (Other.Writes ? "also " : "") +
                                         "written " + DistanceText}});
}

/// Whether the loop may modify its own bound or step through an alias.
bool mayModifyBound(const PlanContext &C, const ParallelLoop &Parallel) {
  bool ReadsMemory = false, ReadsScalar = false, ReadsStatic = false,
       ReadsFloating = false;
  auto RecordRead = [&](const Expr &E) {
    if (E.Is == Expr::Kind::Load) {
      const Variable *V = E.Operands[0]->Var;
      ReadsMemory |= !V;
      ReadsScalar |= V && C.Known.escapes(*V);
      ReadsStatic |= V && V->Stored != Variable::Storage::Automatic;
      ReadsFloating |= !E.Of->isInteger() && !E.Of->isPointer();
    }
    if (E.Callee && !E.Callee->readsNoMemory())
      ReadsMemory = ReadsFloating = true;
  };
  forEachExpr(*Parallel.Form.Bound, RecordRead);
  forEachExpr(*Parallel.Form.Step.Amount, RecordRead);
  // At run time the pointer may target a function that was not analyzed.
  if (!Parallel.Iteration.IndirectCalls.empty())
    return ReadsMemory || ReadsScalar || ReadsStatic;
  return llvm::any_of(Parallel.Iteration.Accesses, [&](const Access &A) {
    bool IsFloating = A.Of && (A.Of->Is == Type::Kind::Floating ||
                               A.Of->Is == Type::Kind::Complex);
    return A.Writes && (ReadsFloating || !IsFloating) &&
           (ReadsMemory || (ReadsScalar && A.Base->Is != Term::Kind::Address));
  });
}

/// Whether the loop condition is not equivalent to counting the iterations.
bool hasIrregularCondition(const ParallelLoop &Parallel) {
  const LoopForm &Form = Parallel.Form;
  const Type &Index = *Form.Index->Of;
  // A loop that terminates by exit may have an unreachable bound.
  return Form.StepsInTest || Parallel.Iteration.Exits ||
         (Form.Margin &&
          (!Form.Shifted->Of->Signed || !Index.Signed || Index.Size < 4 ||
           Index.WrapsOnOverflow || !Parallel.Iteration.IndirectCalls.empty()));
}

/// Recomputes the iteration's effects if loop-carried scalars may have closed
/// forms. Returns false if the header steps a variable that has none.
bool analyzeInductions(PlanContext &C, ParallelLoop &Parallel) {
  LoopForm &Form = Parallel.Form;
  VariableSet SteppedVariables;
  if (Form.HasOtherSteps)
    for (const Expr *Step : flatten(*Parallel.Loop->Step, Operator::Comma)) {
      std::optional<Increment> StepIncrement = matchIncrement(*Step);
      if (!StepIncrement)
        return false;
      if (StepIncrement->Target != Form.Index)
        SteppedVariables.insert(StepIncrement->Target);
    }
  for (const auto &[V, Use] : Parallel.Iteration.Scalars)
    if (Use.isAssigned() && Use.ExposedRead &&
        (SteppedVariables.contains(V) || Use.Updates.contains(nullptr)))
      Form.Inductions.push_back(V);
  if (Parallel.HoistedLoop || Form.Inductions.empty())
    return SteppedVariables.empty();
  // Footprints count iterations from the first, so they must be able to
  // reference its index.
  if (Form.First && unconverted(*Form.First).Is != Expr::Kind::Integer)
    Form.First = nullptr;
  Parallel.Iteration =
      iterationEffects(C, *Parallel.Directive->In, *Parallel.Loop, Form);
  return llvm::all_of(SteppedVariables, [&](const Variable *V) {
    return Parallel.Iteration.Inductions.contains(V);
  });
}

RejectionReason getRejectionReason(const Obstacle &Found) {
  switch (Found.Kind) {
  case DiagnosticKind::Call:
    return RejectionReason::UnsupportedCall;
  case DiagnosticKind::Jump:
    return RejectionReason::UnsupportedJump;
  default:
    return RejectionReason::UnsupportedCode;
  }
}

std::optional<Rejection> checkEffects(PlanContext &C, ParallelLoop &Parallel) {
  const Stmt &Loop = *Parallel.Loop;
  const Effects &Iteration = Parallel.Iteration;
  for (const Obstacle &Found : Iteration.Obstacles) {
    if (!Found.AllowsSharedMemory || C.Options.PlainMpi)
      return rejectLoop(Loop, getRejectionReason(Found),
                        {{Found.Where, "here"}}, Found.Reason);
    Parallel.RequiresSharedMemory = true;
  }
  if (std::optional<Rejection> Cause = classifyVariables(C, Parallel))
    return Cause;
  return checkPointerUses(C, Parallel);
}

/// Computes the dependences and reductions of \p Parallel, or returns why it
/// must run sequentially.
std::optional<Rejection> checkDependences(PlanContext &C,
                                          ParallelLoop &Parallel,
                                          bool AllowRuntimeCheck) {
  const Stmt &Loop = *Parallel.Loop;
  Parallel.DependenceInfo =
      findDependences(C.Make, Parallel.Iteration, [&](const Variable &V) {
        return !isLiveAfter(V, Loop, *Parallel.Directive->In, C.Known);
      });
  if (Parallel.DependenceInfo.Carried)
    return explainConflict(C, Parallel, *Parallel.DependenceInfo.Carried);
  const Dependences &Info = Parallel.DependenceInfo;
  for (auto [A, Usage] : llvm::zip(Parallel.Iteration.Accesses, Info.Roles))
    if ((Usage == Role::Checked || Usage == Role::Logged) && !AllowRuntimeCheck)
      return rejectLoop(Loop,
                        Info.ExceededBudget
                            ? RejectionReason::OverBudget
                            : RejectionReason::NeedsRuntimeCheck,
                        {{A.where(), "at " + describeAccess(C, A)}});
  if (Info.RequiresSharedMemory && C.Options.PlainMpi)
    return rejectLoop(Loop, RejectionReason::UnprovedIndependence);
  Parallel.RequiresSharedMemory |= Info.RequiresSharedMemory;
  if (std::optional<Rejection> Cause = planSpeculatedOperands(C, Parallel))
    return Cause;
  if (std::optional<Rejection> Cause = planOrderedReductions(C, Parallel))
    return Cause;
  return checkSharedMemoryExecution(C, Parallel);
}

ParallelizationResult parallelizeLoop(PlanContext &C, const Block &B,
                                      const Stmt &Loop, bool AllowRuntimeCheck,
                                      const Stmt *HoistedLoop) {
  ParallelizationResult Result = analyzeLoop(C, B, Loop, HoistedLoop);
  if (auto *Parallel = std::get_if<ParallelLoop>(&Result))
    if (std::optional<Rejection> Cause =
            checkDependences(C, *Parallel, AllowRuntimeCheck))
      return attachCandidate(std::move(*Cause), std::move(*Parallel));
  return Result;
}

/// Whether the bounds of an inner loop are invariant in the whole nest.
bool isRectangular(const LoopForm &Form, const VariableSet &Assigned) {
  bool IsInvariant = Form.First && Form.ConstantStep && !Form.HasOtherTests &&
                     !Form.HasOtherSteps;
  if (IsInvariant)
    for (const Expr *Limit : {Form.First, Form.Bound})
      forEachExpr(*Limit, [&](const Expr &E) {
        IsInvariant &=
            E.Is != Expr::Kind::Call && E.Is != Expr::Kind::Assign &&
            !isTrappingDivision(E) &&
            (E.Is != Expr::Kind::Load ||
             (E.Operands[0]->Var && !Assigned.contains(E.Operands[0]->Var)));
      });
  return IsInvariant;
}
} // namespace

std::string describeAccess(const Context &C, const Access &A) {
  return "'" + C.File.text(A.Text->Range) + "'" +
         (A.Call && A.Call->Callee ? " in '" + A.Call->Callee->Name + "'" : "");
}

Rejection rejectLoop(const Stmt &Loop, RejectionReason Reason,
                     std::vector<Note> Notes, std::string Argument) {
  return {Reason, Loop.Range.First, std::move(Argument), std::move(Notes)};
}

Rejection attachCandidate(Rejection Cause, ParallelLoop Candidate) {
  Cause.Candidate = std::make_shared<ParallelLoop>(std::move(Candidate));
  return Cause;
}

ParallelizationResult analyzeLoop(PlanContext &C, const Block &B,
                                  const Stmt &Loop, const Stmt *HoistedLoop) {
  std::optional<LoopForm> Form = matchLoopToSplit(Loop, C.Known);
  if (!Form)
    return rejectLoop(Loop, RejectionReason::NotCounted);
  if (Form->HasOtherTests)
    return rejectLoop(Loop, RejectionReason::EarlyExitCondition);

  Form->UsesSymbols = !HoistedLoop;
  // The init clause then runs unchanged, before the bound is evaluated.
  if (Form->First && !C.Known.isPure(*Form->First))
    Form->First = nullptr;

  ParallelLoop Parallel{&Loop, &B, *Form,
                        iterationEffects(C, *B.In, Loop, *Form, HoistedLoop)};
  Parallel.HoistedLoop = HoistedLoop;
  if (!analyzeInductions(C, Parallel))
    return attachCandidate(
        rejectLoop(Loop, RejectionReason::IrregularInduction),
        std::move(Parallel));
  Parallel.KeepsCondition = Form->mayWrap() || mayModifyBound(C, Parallel) ||
                            hasIrregularCondition(Parallel);
  if (std::optional<Rejection> Cause = checkEffects(C, Parallel))
    return attachCandidate(std::move(*Cause), std::move(Parallel));
  return Parallel;
}

ParallelizationResult tryParallelize(PlanContext &C, const Block &B,
                                     const Stmt &Loop, bool AllowRuntimeCheck) {
  return parallelizeLoop(C, B, Loop, AllowRuntimeCheck, nullptr);
}

bool hasEvidentDependence(PlanContext &C, const ParallelLoop &Rejected) {
  const Effects &Iteration = Rejected.Iteration;
  if (llvm::any_of(Iteration.Obstacles, [](const Obstacle &Found) {
        return Found.Kind == DiagnosticKind::Jump;
      }))
    return true;
  ParallelLoop Unclassified{Rejected.Loop, Rejected.Directive, Rejected.Form,
                            Iteration};
  if (const std::optional<Rejection> Cause = classifyVariables(C, Unclassified))
    return Cause->Reason == RejectionReason::CarriedDependence;
  // Every iteration reads and writes the same memory.
  auto DependsOnIndex = [&](const Access &A) {
    return A.Base->Guessed ||
           mentions(C.Make.offset(A.Base, A.Offset), Iteration.Index);
  };
  llvm::DenseSet<Family> Written, ReadFirst;
  for (const Access &A : Iteration.Accesses) {
    if (DependsOnIndex(A) || A.Offset->Guessed)
      continue;
    if (A.Reads && !Written.contains(familyOf(A.Base)))
      ReadFirst.insert(familyOf(A.Base));
    if (A.Writes)
      Written.insert(familyOf(A.Base));
  }
  return llvm::any_of(ReadFirst, [&](Family F) { return Written.contains(F); });
}

std::optional<ParallelLoop> tryInterchange(PlanContext &C, const Block &B,
                                           const Stmt &Loop) {
  std::optional<LoopForm> Form = matchLoop(Loop, C.Known);
  if (!Form || !Form->First || !C.Known.isPure(*Form->First) ||
      unbraced(*Loop.Body).Is != Stmt::Kind::For)
    return std::nullopt;
  // No scalar may carry a value between iterations or out of the nest.
  VariableSet Assigned = C.Known.assignedBy(Loop);
  Effects NestEffects = iterationEffects(C, *B.In, Loop, *Form);
  bool IsConfined = NestEffects.Obstacles.empty() && !NestEffects.HasOutput &&
                    !NestEffects.Exits && !NestEffects.Aborts;
  for (const Variable *V : Assigned)
    if (isNameable(C, *V, *B.In, Loop))
      IsConfined &=
          !isLiveAfter(*V, Loop, *B.In, C.Known) &&
          (V == Form->Index || !NestEffects.Scalars.lookup(V).ExposedRead);
  forEachExpr(*Form->First, [&](const Expr &E) {
    IsConfined &= E.Is != Expr::Kind::Dereference && E.Is != Expr::Kind::Call &&
                  !Assigned.contains(E.Var);
  });

  size_t Depth = 0;
  for (const Stmt *Inner = &unbraced(*Loop.Body);
       IsConfined && Inner->Is == Stmt::Kind::For;
       Inner = &unbraced(*Inner->Body), ++Depth) {
    std::optional<LoopForm> InnerForm = matchLoop(*Inner, C.Known);
    if (!InnerForm || !InnerForm->First || InnerForm->mayWrap())
      break;
    if (!isRectangular(*InnerForm, Assigned) ||
        !canHoist(C.Make, NestEffects, Depth) ||
        std::holds_alternative<ParallelLoop>(
            tryParallelize(C, B, *Inner, false)))
      continue;
    ParallelizationResult Interchanged =
        parallelizeLoop(C, B, Loop, false, Inner);
    if (auto *Parallel = std::get_if<ParallelLoop>(&Interchanged))
      return std::move(*Parallel);
  }
  return std::nullopt;
}

} // namespace adppg
