#include "Plan/Passes.h"
#include "Plan/Staging/Staging.h"
#include "adppg/Program/Walk.h"

namespace adppg {
namespace {
constexpr size_t MaxInnerLoopNoteCount = 3;
/// Each loop of a nest is analyzed, and isl's cost grows steeply with the
/// depth.
constexpr unsigned MaxNestDepth = 24;
/// A tiling tool generates hundreds of loops in a nest, all equally expensive
/// to analyze.
constexpr unsigned MaxOverBudgetLoopCount = 3;

unsigned computeNestDepth(const Stmt &S) {
  unsigned InnerDepth = 0;
  forEachChild(S, [&](const Stmt &Child) {
    InnerDepth = std::max(InnerDepth, computeNestDepth(Child));
  });
  return InnerDepth + (S.isLoop() && !runsOnce(S));
}

/// Whether the loop only repeats an update of the same elements, as a time-step
/// loop does. Parallelizing it as a reduction would reassociate sums
/// needlessly.
bool onlyRepeatsUpdates(const ParallelLoop &Parallel) {
  // A subscript that cannot be followed may be computed from the index.
  const bool ReadsIndex =
      Parallel.Iteration.Scalars.lookup(Parallel.Form.Index).IsRead;
  bool SweepsArray = false, DependsOnIndex = false;
  for (auto [A, Usage] :
       llvm::zip(Parallel.Iteration.Accesses, Parallel.DependenceInfo.Roles)) {
    SweepsArray |= Usage == Role::Accumulator && A.Offset->Varies;
    DependsOnIndex |= (ReadsIndex && A.Offset->Guessed) ||
                      mentions(A.Offset, Parallel.Iteration.Index) ||
                      mentions(A.Base, Parallel.Iteration.Index);
  }
  return SweepsArray && !DependsOnIndex;
}

/// Whether \p Cause leaves open that the iterations are independent. The loops
/// over time steps around parallel loops are known to be sequential.
bool isAnalysisFailure(PlanContext &C, const Rejection &Cause) {
  const DiagnosticKind Kind = getWarningKind(Cause.Reason);
  if (!Cause.Candidate || Cause.Reason == RejectionReason::LowTripCount ||
      (Kind != DiagnosticKind::Unsupported && Kind != DiagnosticKind::Call))
    return false;
  return !hasEvidentDependence(C, *Cause.Candidate);
}

class LoopSelector {
public:
  explicit LoopSelector(Plan &ProgramPlan)
      : ProgramPlan(ProgramPlan), C(*ProgramPlan.Analysis) {
    for (const Block &B : C.Code.Blocks)
      ProgramPlan.Blocks.push_back({&B, selectBlockRoots(C.Code, B)});
    // Of several blocks on one statement, the innermost applies.
    for (BlockPlan &B : ProgramPlan.Blocks)
      for (const Stmt *S : B.Roots)
        CoveringBlocks[S].push_back(&B);
  }

  std::vector<Diagnostic> run() {
    for (BlockPlan &B : ProgramPlan.Blocks) {
      for (const Stmt *S : B.Roots)
        if (!Outcomes.contains(S))
          visitStmt(*S, &B, /*Depth=*/0, /*IsInSequentialLoop=*/false);
      bool HasNoLoop = llvm::none_of(B.Roots, [&](const Stmt *S) {
        return Outcomes.lookup(S) != Outcome::NoLoop;
      });
      if (HasNoLoop && !B.IsInParallelLoop)
        Diagnostics.push_back(
            {DiagnosticKind::Unsupported, B.Directive->Begin,
             "block runs sequentially: it has no loop to parallelize"});
    }
    return std::move(Diagnostics);
  }

private:
  enum class Outcome : uint8_t { NoLoop, Sequential, Parallel };

  /// \p Depth counts the loops of \p B around \p S.
  Outcome visitStmt(const Stmt &S, BlockPlan *B, unsigned Depth,
                    bool IsInSequentialLoop) {
    auto Covering = CoveringBlocks.find(&S);
    if (Covering != CoveringBlocks.end() && Covering->second.back() != B) {
      B = Covering->second.back();
      Depth = 0;
      IsInSequentialLoop = false;
    }
    Outcome Result = S.isLoop() && !runsOnce(S)
                         ? visitLoop(S, *B, Depth, IsInSequentialLoop)
                         : visitChildren(S, B, Depth, IsInSequentialLoop);
    if (Covering != CoveringBlocks.end())
      Outcomes[&S] = Result;
    return Result;
  }

  Outcome visitChildren(const Stmt &S, BlockPlan *B, unsigned Depth,
                        bool IsInSequentialLoop) {
    Outcome Combined = Outcome::NoLoop;
    forEachChild(S, [&](const Stmt &Child) {
      Combined =
          std::max(Combined, visitStmt(Child, B, Depth, IsInSequentialLoop));
    });
    return Combined;
  }

  Outcome acceptLoop(ParallelLoop Parallel, BlockPlan &B,
                     bool IsInSequentialLoop) {
    Parallel.IsInSequentialLoop = IsInSequentialLoop || Parallel.HoistedLoop;
    B.ParallelLoops.push_back(
        &ProgramPlan.Loops.emplace_back(std::move(Parallel)));
    forEachStmt(*B.ParallelLoops.back()->Loop->Body, [&](const Stmt &Inner) {
      for (BlockPlan *Nested : CoveringBlocks.lookup(&Inner)) {
        Nested->IsInParallelLoop = true;
        Outcomes[&Inner] = Outcome::Parallel;
      }
    });
    return Outcome::Parallel;
  }

  Outcome acceptLoop(StagedLoop Staged, BlockPlan &B) {
    B.StagedLoops.push_back(
        &ProgramPlan.StagedLoops.emplace_back(std::move(Staged)));
    return Outcome::Parallel;
  }

  /// Leaves \p Loop sequential without analysis; warns only for the first such
  /// loop of a nest.
  Outcome skipLoop(const Stmt &Loop, BlockPlan &B) {
    B.SequentialLoops.push_back(
        {&Loop, rejectLoop(Loop, RejectionReason::NestOverBudget, {},
                           std::to_string(MaxOverBudgetLoopCount))});
    if (OverBudgetLoopCount++ == MaxOverBudgetLoopCount)
      Diagnostics.push_back(makeDiagnostic(B.SequentialLoops.back().Cause));
    return Outcome::Sequential;
  }

  Outcome visitLoop(const Stmt &Loop, BlockPlan &B, unsigned Depth,
                    bool IsInSequentialLoop) {
    if (Depth == 0 && computeNestDepth(Loop) > MaxNestDepth) {
      B.SequentialLoops.push_back(
          {&Loop, rejectLoop(Loop, RejectionReason::NestTooDeep, {},
                             std::to_string(MaxNestDepth))});
      Diagnostics.push_back(makeDiagnostic(B.SequentialLoops.back().Cause));
      return Outcome::Sequential;
    }
    if (Depth == 0)
      OverBudgetLoopCount = 0;
    if (OverBudgetLoopCount >= MaxOverBudgetLoopCount)
      return skipLoop(Loop, B);
    ParallelizationResult Attempt =
        tryParallelize(C, *B.Directive, Loop, /*AllowRuntimeCheck=*/Depth == 0);
    auto *Parallel = std::get_if<ParallelLoop>(&Attempt);
    // A stencil's rows are independent only for degenerate parameter values.
    if (Parallel && Parallel->DependenceInfo.RestsOnParameters)
      if (std::optional<ParallelLoop> Pipelined =
              tryPipeline(C, *B.Directive, Loop))
        return acceptLoop(std::move(*Pipelined), B, IsInSequentialLoop);
    if (Parallel && Depth > 0 && hasTooLittleWork(*Parallel)) {
      B.SequentialLoops.push_back(
          {&Loop,
           attachCandidate(rejectLoop(Loop, RejectionReason::TooLittleWork),
                           *Parallel)});
      return Outcome::Sequential;
    }
    bool IsShort = Parallel && prefersInnerLoop(C, *Parallel);
    if (Parallel && !IsShort && !onlyRepeatsUpdates(*Parallel))
      return acceptLoop(std::move(*Parallel), B, IsInSequentialLoop);
    const RejectionReason Preference = IsShort
                                           ? RejectionReason::LowTripCount
                                           : RejectionReason::RepeatedUpdate;
    const Rejection Cause =
        Parallel ? attachCandidate(rejectLoop(Loop, Preference), *Parallel)
                 : std::get<Rejection>(Attempt);
    OverBudgetLoopCount += Cause.Reason == RejectionReason::OverBudget;
    if (getWarningKind(Cause.Reason) == DiagnosticKind::Dependence)
      for (auto *Strategy : {tryInterchange, tryPipeline})
        if (std::optional<ParallelLoop> Alternative =
                Strategy(C, *B.Directive, Loop))
          return acceptLoop(std::move(*Alternative), B, IsInSequentialLoop);

    std::optional<StagedLoop> Staged;
    if (Depth == 0 && !Parallel)
      Staged = Staging.tryStaging(*B.Directive, Loop);
    if (Staged && Staged->IsPreferredToInnerLoops)
      return acceptLoop(std::move(*Staged), B);

    size_t EntryIndex = B.SequentialLoops.size();
    B.SequentialLoops.push_back({&Loop, Cause});
    if (visitChildren(Loop, &B, Depth + 1, true) == Outcome::Parallel) {
      B.SequentialLoops[EntryIndex].EnclosesParallelLoop = true;
      if (Depth == 0 && isAnalysisFailure(C, Cause)) {
        Diagnostics.push_back(makeDiagnostic(Cause));
        Diagnostics.back().Notes.push_back(
            {B.ParallelLoops.empty()
                 ? Loop.Range.First
                 : B.ParallelLoops.back()->Loop->Range.First,
             "this inner loop is parallelized instead"});
      }
      return Outcome::Parallel;
    }
    if (Parallel) {
      B.SequentialLoops.resize(EntryIndex);
      return acceptLoop(std::move(*Parallel), B, IsInSequentialLoop);
    }
    if (Staged) {
      B.SequentialLoops.resize(EntryIndex);
      return acceptLoop(std::move(*Staged), B);
    }
    if (Depth > 0)
      return Outcome::Sequential;
    Diagnostic Warning = makeDiagnostic(Cause);
    for (const SequentialLoop &Inner : llvm::ArrayRef(B.SequentialLoops)
                                           .drop_front(EntryIndex + 1)
                                           .take_front(MaxInnerLoopNoteCount)) {
      const Diagnostic InnerWarning = makeDiagnostic(Inner.Cause);
      Warning.Notes.push_back(
          {InnerWarning.Where, "inner " + InnerWarning.Message});
      llvm::append_range(Warning.Notes, InnerWarning.Notes);
    }
    Diagnostics.push_back(std::move(Warning));
    return Outcome::Sequential;
  }

  Plan &ProgramPlan;
  PlanContext &C;
  StagingPlanner Staging{C};
  llvm::DenseMap<const Stmt *, std::vector<BlockPlan *>> CoveringBlocks;
  llvm::DenseMap<const Stmt *, Outcome> Outcomes;
  std::vector<Diagnostic> Diagnostics;
  unsigned OverBudgetLoopCount = 0; ///< In the current nest.
};

} // namespace

std::vector<Diagnostic> selectLoops(Plan &ProgramPlan) {
  return LoopSelector(ProgramPlan).run();
}

} // namespace adppg
