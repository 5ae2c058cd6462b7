#include "StageSelection.h"

#include "Kernels.h"

namespace adppg {
namespace {

/// Bounds the time of the search, as each attempt computes two slices.
constexpr unsigned MaxAttemptCount = 400;
/// The statements on each side of a costly one that may join its kernel.
constexpr size_t MaxNeighborCount = 8;

size_t countCostlyNodes(const SliceResult &Slice) {
  return Slice.CostlyCalls.size() + Slice.CostlyLoops.size();
}

class StageSelector {
public:
  explicit StageSelector(const LoopModel &Model)
      : Model(Model), Loop(Model.Loop), Liveness(computeLiveness(Model)) {
    ProducerCriteria.IsProducer = true;
  }

  StageSelection run() && {
    findStaleObjects();
    findKernels(*Loop.Body);
    for (const Expr *Clause : {Loop.Step, Loop.Value})
      if (Clause)
        findCallKernels(*Clause);
    if (!Selection.Kernels.empty())
      addExits();
    return std::move(Selection);
  }

private:
  /// The variables such as `found` and `count`, which depend on costly code or
  /// on the consumer.
  void findStaleObjects() {
    for (const ObjectId Object :
         Model.getGraph().getRoots(Model.getCopies(Liveness.LiveAtStart))) {
      const SliceResult Slice = computeSlice(
          Model, {.IsProducer = true, .LiveAtStart = makeObjectSet(Object)});
      if (!Slice.IsLegal || countCostlyNodes(Slice) > 0)
        ProducerCriteria.StaleObjects.set(Object);
    }
    WorkerCriteria.StaleObjects = ProducerCriteria.StaleObjects;
  }

  /// Adopts the criteria and \p Kernels if both slices are legal, and the
  /// producer runs no kernel. \p IsOptional also forbids more costly code.
  bool trySlices(std::vector<KernelCandidate> Kernels, SliceCriteria ForWorker,
                 SliceCriteria ForProducer, bool IsOptional) {
    if (++AttemptCount > MaxAttemptCount)
      return false;
    ForWorker.Kernels = Kernels;
    SliceResult Worker = computeSlice(Model, ForWorker);
    if (!Worker.IsLegal)
      return false;
    ForProducer.StatefulCalls = Worker.StatefulCalls;
    ForProducer.LiveAtStart = Worker.LiveAtStart;
    SliceResult Producer = computeSlice(Model, ForProducer);
    auto IsInProducer = [&](const KernelCandidate &Candidate) {
      return llvm::any_of(Producer.CostlyCalls,
                          [&](const Expr *Call) {
                            return containsNode(Candidate.Code, *Call);
                          }) ||
             llvm::any_of(Producer.CostlyLoops, [&](const Stmt *S) {
               return containsStmt(Candidate.Code, *S);
             });
    };
    if (!Producer.IsLegal || llvm::any_of(Kernels, IsInProducer) ||
        (IsOptional &&
         (countCostlyNodes(Worker) > countCostlyNodes(Selection.Worker) ||
          countCostlyNodes(Producer) > countCostlyNodes(Selection.Producer))))
      return false;
    Selection.Kernels = std::move(Kernels);
    Selection.Worker = std::move(Worker);
    Selection.Producer = std::move(Producer);
    WorkerCriteria = std::move(ForWorker);
    ProducerCriteria = std::move(ForProducer);
    return true;
  }

  /// Adds \p Candidate, in place of the kernels that it contains.
  bool tryKernel(std::optional<KernelCandidate> Candidate) {
    if (!Candidate)
      return false;
    std::vector<KernelCandidate> Kernels;
    for (const KernelCandidate &Earlier : Selection.Kernels) {
      const Kernel &Code = Earlier.Code;
      const size_t ContainedCount =
          Code.Call ? containsNode(Candidate->Code, *Code.Call)
                    : llvm::count_if(Code.Statements, [&](const Stmt *S) {
                        return containsStmt(Candidate->Code, *S);
                      });
      if (ContainedCount == 0)
        Kernels.push_back(Earlier);
      else if (ContainedCount < Code.Statements.size())
        return false;
    }
    Kernels.push_back(std::move(*Candidate));
    return trySlices(std::move(Kernels), WorkerCriteria, ProducerCriteria,
                     /*IsOptional=*/false);
  }

  /// Returns whether each costly call in \p Root has become a kernel.
  bool findCallKernels(const Expr &Root) {
    bool AreAllKernels = true;
    for (const Expr *Operand : Root.Operands)
      AreAllKernels &= findCallKernels(*Operand);
    if (Model.getEffects(Root).CallsLoop)
      AreAllKernels &= tryKernel(makeCallKernel(Model, Root));
    return AreAllKernels && !(Root.Body && Model.isCostly(*Root.Body));
  }

  /// Tries \p S with its siblings, the shortest sequences first. The siblings
  /// may be those that allocate and free its work array.
  bool findStatementKernel(const Stmt &S) {
    const Stmt *const Alone = &S;
    const llvm::ArrayRef<const Stmt *> Siblings =
        S.Parent->Is == Stmt::Kind::Compound
            ? llvm::ArrayRef(S.Parent->Children)
            : llvm::ArrayRef(Alone);
    const size_t Index = llvm::find(Siblings, &S) - Siblings.begin();
    for (size_t Extra = 0; Extra <= 2 * MaxNeighborCount; ++Extra)
      for (size_t Before = 0; Before <= std::min(Extra, Index); ++Before)
        if (Index - Before + Extra < Siblings.size() &&
            tryKernel(makeStatementKernel(
                Model, Liveness, Siblings.slice(Index - Before, Extra + 1))))
          return true;
    return false;
  }

  void findKernels(const Stmt &S) {
    if (!Model.isCostly(S) ||
        llvm::any_of(Selection.Kernels, [&](const KernelCandidate &Candidate) {
          return containsStmt(Candidate.Code, S);
        }))
      return;
    const bool IsAtomic =
        (S.isLoop() && !runsOnce(S)) || S.Is == Stmt::Kind::Switch;
    if (IsAtomic && findStatementKernel(S))
      return;
    bool AreAllKernels = true;
    forEachOwnExpr(S,
                   [&](const Expr &E) { AreAllKernels &= findCallKernels(E); });
    if (S.Is == Stmt::Kind::Switch || &S == S.Parent->Init ||
        (!IsAtomic && !AreAllKernels && findStatementKernel(S)))
      return;
    forEachChild(S, [&](const Stmt &Child) { findKernels(Child); });
  }

  /// Lets each stage that can predict an exit stop there. \p AddExit adds it to
  /// a stage's criteria. Returns whether the producer predicts it.
  bool tryExit(llvm::function_ref<void(SliceCriteria &)> AddExit) {
    SliceCriteria ForProducer = ProducerCriteria;
    AddExit(ForProducer);
    const bool IsPredicted = trySlices(Selection.Kernels, WorkerCriteria,
                                       ForProducer, /*IsOptional=*/true);
    SliceCriteria ForWorker = WorkerCriteria;
    AddExit(ForWorker);
    trySlices(Selection.Kernels, ForWorker, ProducerCriteria,
              /*IsOptional=*/true);
    return IsPredicted;
  }

  void addJumps(const Stmt &S) {
    const bool IsExit = Model.isExitBranch(S) || leavesLoop(S, Loop);
    if (!IsExit && S.Target != &Loop)
      return forEachChild(S, [&](const Stmt &Child) { addJumps(Child); });
    tryExit([&](SliceCriteria &Criteria) { Criteria.Jumps.insert(&S); });
    Selection.PredictsAllExits &=
        !IsExit || Selection.Producer.Code.PartialStmts.contains(&S);
  }

  void addExits() {
    AttemptCount = 0;
    for (const Expr *Condition : getConditions(Loop))
      Selection.PredictsAllExits &= tryExit([&](SliceCriteria &Criteria) {
        Criteria.Conditions.insert(Condition);
      });
    addJumps(*Loop.Body);
    Selection.PredictsAllExits &= Selection.Producer.StaleReads.empty();
  }

  const LoopModel &Model;
  const Stmt &Loop;
  const LoopLiveness Liveness;
  SliceCriteria ProducerCriteria, WorkerCriteria;
  StageSelection Selection;
  unsigned AttemptCount = 0;
};

} // namespace

bool containsNode(const Kernel &Code, const Expr &Node) {
  bool IsContained = Code.Call == &Node;
  for (const Stmt *S : Code.Statements)
    forEachExpr(*S, [&](const Expr &E) { IsContained |= &E == &Node; });
  return IsContained;
}

bool containsStmt(const Kernel &Code, const Stmt &S) {
  return llvm::any_of(Code.Statements,
                      [&](const Stmt *Outer) { return encloses(*Outer, S); });
}

StageSelection selectStages(const LoopModel &Model) {
  return StageSelector(Model).run();
}

} // namespace adppg
