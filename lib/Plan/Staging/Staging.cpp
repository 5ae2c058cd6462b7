#include "Staging.h"

#include "Plan/CostModel/Estimates.h"
#include "StageSelection.h"
#include "adppg/Analysis/FloatingEnvironment.h"

namespace adppg {
namespace {

/// With fewer iterations, the inner loops balance better.
constexpr int64_t MinStagedTripCount = 16;

/// Whether a lambda can hold a copy of the body of \p Loop, with its meaning.
bool canCopyBody(const Stmt &Loop) {
  return !containsStmt(*Loop.Body, [&](const Stmt &S) {
    const Stmt *Switch = S.Parent;
    while (S.Is == Stmt::Kind::Case && Switch->Is != Stmt::Kind::Switch)
      Switch = Switch->Parent;
    return S.Is == Stmt::Kind::Label || !encloses(Loop, *Switch) ||
           llvm::any_of(S.Declared, [](const Variable *V) {
             return V->Stored != Variable::Storage::Automatic && !V->Of->Const;
           });
  });
}

bool mayBeCostly(const Stmt &Loop) {
  bool HasCall = false;
  forEachExpr(Loop, [&](const Expr &E) {
    HasCall |= E.Is == Expr::Kind::Call && (!E.Callee || E.Callee->Body);
  });
  return HasCall || containsStmt(*Loop.Body, std::mem_fn(&Stmt::isLoop));
}

/// Whether \p Loop contains another directive, in its text or in \p Callees.
bool reachesBlock(const Program &Code, const Stmt &Loop,
                  const llvm::SetVector<const Function *> &Callees) {
  return llvm::any_of(Code.Blocks, [&](const Block &B) {
    return Callees.contains(B.In) ||
           (!B.Statements.empty() && encloses(*Loop.Body, *B.Statements[0]));
  });
}

/// The costly calls and loops that remain in the consumer.
size_t countRemainingWork(const LoopModel &Model,
                          const StageSelection &Selection) {
  size_t Count = 0;
  Model.forEachNode([&](const Expr &E) {
    Count += Model.getEffects(E).CallsLoop &&
             llvm::none_of(Selection.Kernels, [&](const KernelCandidate &K) {
               return containsNode(K.Code, E);
             });
  });
  forEachStmt(*Model.Loop.Body, [&](const Stmt &S) {
    Count += S.isLoop() && !runsOnce(S) &&
             llvm::none_of(Selection.Kernels, [&](const KernelCandidate &K) {
               return containsStmt(K.Code, S);
             });
  });
  return Count;
}

/// Derives what the generated code needs from the selected stages.
class StagedLoopBuilder {
public:
  StagedLoopBuilder(PlanContext &C, const LoopModel &Model,
                    const StageSelection &Selection, const Block &B)
      : C(C), Model(Model), Selection(Selection), Loop(Model.Loop),
        Staged{&Loop, &B} {}

  std::optional<StagedLoop> run() && {
    for (const KernelCandidate &Candidate : Selection.Kernels)
      addKernel(Candidate.Code);
    addSlices();
    for (const Expr *Call : Selection.Producer.StatefulCalls)
      addStatefulCall(*Call);
    addElements();
    Staged.CopiedVariables = Model.Copies.Variables;
    Staged.ExitBranches = Model.Accesses.ExitBranches;
    Staged.IsSpeculative = !Selection.PredictsAllExits;
    Staged.IsPreferredToInnerLoops = isPreferredToInnerLoops();
    return addCaptures() ? std::optional(std::move(Staged)) : std::nullopt;
  }

private:
  void addKernel(const Kernel &Code) {
    Staged.Kernels.push_back(Code);
    for (const CopiedObject Input : Code.Inputs)
      if (Input.Var && Model.isInBody(*Input.Var) && !Input.Var->Initial &&
          C.Known.declaration(*Input.Var)->Parent->Is == Stmt::Kind::Compound)
        Staged.ClearedVariables.insert(Input.Var);
    for (const Stmt *S : Code.Statements)
      Staged.RepeatsLastKernel |= containsStmt(
          *S, [&](const Stmt &Jump) { return leavesLoop(Jump, Loop); });
  }

  void addSlices() {
    const ObjectSet WorkerInputs =
        Selection.Worker.LiveAtStart | Selection.Worker.StaleReads;
    Staged.Worker = Selection.Worker.Code;
    Staged.Worker.Inputs = Model.describeCopies(WorkerInputs);
    Staged.Producer = Selection.Producer.Code;
    Staged.Producer.Inputs =
        Model.describeCopies(WorkerInputs | Selection.Producer.LiveAtStart |
                             Selection.Producer.StaleReads);
    // The producer reads an element from memory when it first needs it.
    std::erase_if(Staged.Producer.Inputs,
                  [](CopiedObject Input) { return !Input.Var; });
  }

  void addStatefulCall(const Expr &Call) {
    using enum MemoryObject::ObjectKind;
    ProducerState &State = Staged.RestoredState;
    for (const ObjectId Written : Model.getEffects(Call).Writes) {
      const MemoryObject &Object = Model.getGraph()[Written];
      const Variable *V = Object.Var;
      if (Object.Kind == Generator)
        State.UsesGenerators = true;
      else if (Object.Kind == Stream && (!V || V->InSystemHeader))
        State.ReadsStandardInput = true;
      else if (Object.Kind == Stream)
        State.Streams.insert(V);
      else if (Object.Kind == Shared)
        (V->Owner && V->Owner != &Model.Owner ? State.StaticLocals
                                              : State.Globals)
            .insert(V);
    }
    if (Selection.Worker.StatefulCalls.contains(&Call))
      Staged.StatefulCalls[&Call] = Model.getNamedOutputs(Call);
  }

  void addElements() {
    llvm::DenseMap<const Expr *, unsigned> Numbers;
    Model.forEachNode([&](const Expr &E) {
      if (const Expr *First = Model.Copies.Elements.lookup(&E))
        Staged.ElementPointers[&E] =
            Numbers.try_emplace(First, Numbers.size()).first->second;
    });
  }

  /// Returns false if the stages name a variable that C++ cannot capture.
  bool addCaptures() {
    bool AreCapturable = true;
    auto AddCapture = [&](const Expr &E) {
      const Variable *V = E.Var;
      if (!V || V->Stored != Variable::Storage::Automatic || Model.findCopy(*V))
        return;
      for (const Type *T = V->Of->Element; T; T = T->Element)
        AreCapturable &= !T->Length;
      if (V->Of->isAggregate() || C.Known.escapes(*V) ||
          AddressedVariables.contains(V))
        Staged.ReferencedVariables.insert(V);
    };
    Model.forEachNode([&](const Expr &E) {
      if (E.Is == Expr::Kind::Address)
        AddressedVariables.insert(enclosingVariable(E));
    });
    auto IsInSlice = [&](const Stmt &S) {
      return llvm::any_of(std::array{&Staged.Producer, &Staged.Worker},
                          [&](const LoopSlice *Slice) {
                            return Slice->WholeStmts.contains(&S) ||
                                   (S.Is == Stmt::Kind::Declaration &&
                                    Slice->PartialStmts.contains(S.Parent));
                          });
    };
    forEachStmt(*Loop.Body, [&](const Stmt &S) {
      if (IsInSlice(S))
        forEachExpr(S, AddCapture);
    });
    Model.forEachNode([&](const Expr &E) {
      if (Staged.Producer.WholeExprs.contains(&E) ||
          Staged.Worker.WholeExprs.contains(&E))
        forEachExpr(E, AddCapture);
    });
    return AreCapturable;
  }

  /// Whether each inner loop is in a kernel, or is sequential in any case.
  bool isPreferredToInnerLoops() const {
    const std::optional<LoopForm> Form = matchLoop(Loop, C.Known);
    if (Form && estimateTripCount(C, *Form).value_or(MinStagedTripCount) <
                    MinStagedTripCount)
      return false;
    return !containsStmt(*Loop.Body, [&](const Stmt &S) {
      return S.isLoop() && !runsOnce(S) &&
             !Selection.Producer.CostlyLoops.contains(&S) &&
             llvm::none_of(Staged.Kernels, [&](const Kernel &Code) {
               return containsStmt(Code, S);
             });
    });
  }

  PlanContext &C;
  const LoopModel &Model;
  const StageSelection &Selection;
  const Stmt &Loop;
  StagedLoop Staged;
  VariableSet AddressedVariables;
};

} // namespace

std::optional<StagedLoop> StagingPlanner::tryStaging(const Block &B,
                                                     const Stmt &Loop) {
  if (C.Options.PlainMpi || !B.Condition.empty() || !mayBeCostly(Loop) ||
      !canCopyBody(Loop) || observesFloatingExceptions(C.Known) ||
      reachesBlock(C.Code, Loop, C.Known.findReachable(Loop)))
    return std::nullopt;
  if (!WholeFile)
    WholeFile = analyzePointers(C.Code, C.Known);

  std::optional<StagedLoop> Best;
  size_t MinRemainingWork = SIZE_MAX;
  for (const bool CopiesElements : {false, true}) {
    const LoopModel Model(C, *WholeFile, *B.In, Loop, CopiesElements);
    if (!Model.Accesses.IsComplete ||
        reachesBlock(C.Code, Loop, Model.Accesses.Callees))
      break;
    const StageSelection Selection = selectStages(Model);
    const size_t RemainingWork = countRemainingWork(Model, Selection);
    if (Selection.Kernels.empty() || RemainingWork >= MinRemainingWork)
      continue;
    if (std::optional<StagedLoop> Staged =
            StagedLoopBuilder(C, Model, Selection, B).run()) {
      Best = std::move(Staged);
      MinRemainingWork = RemainingWork;
    }
    if (MinRemainingWork == 0)
      break;
  }
  return Best;
}

} // namespace adppg
