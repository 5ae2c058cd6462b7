// Compares the data-sharing clauses of OpenMP directives with the analysis.
#include "Plan/Passes.h"
#include "adppg/Program/Walk.h"

#include "llvm/Support/SaveAndRestore.h"

namespace adppg {
namespace {

bool isThreadNumber(const Context &C, const Expr &Value) {
  const Expr *E = &Value;
  if (const Variable *V = loadedVariable(Value);
      V && V->Initial && C.Known.isNeverWritten(*V))
    E = V->Initial;
  return unconverted(*E).Name == "omp_get_thread_num";
}

/// The number of the only thread for which \p Condition can hold, if it
/// determines one.
std::optional<int64_t> findOnlyThread(const Context &C, const Expr &Condition) {
  for (const Expr *Conjunct : flatten(Condition, Operator::And)) {
    if (Conjunct->Op == Operator::Not &&
        isThreadNumber(C, *Conjunct->Operands[0]))
      return 0;
    for (size_t Side = 0; Conjunct->Op == Operator::Equal && Side < 2; ++Side)
      if (const Expr &Other = unconverted(*Conjunct->Operands[1 - Side]);
          isThreadNumber(C, *Conjunct->Operands[Side]) &&
          Other.Is == Expr::Kind::Integer && Other.Name.empty())
        return Other.Value;
  }
  return std::nullopt;
}

/// Finds the assignments to shared memory that OpenMP's threads would execute
/// concurrently in a worksharing loop.
class SharedWriteFinder {
public:
  SharedWriteFinder(const Context &C, const Stmt &Loop) : C(C) {
    for (const OpenMpConstruct &Construct : C.Code.OpenMp)
      if (Construct.Covers)
        CoveringConstructs[Construct.Covers].push_back(&Construct);
      else
        llvm::append_range(PrivateVariables, Construct.Own);
    for (const Stmt *S = &Loop; S && !ParallelRegion; S = S->Parent)
      for (const OpenMpConstruct *Construct : CoveringConstructs.lookup(S)) {
        llvm::append_range(PrivateVariables, Construct->Own);
        ParallelRegion = Construct->StartsThreads ? S : ParallelRegion;
      }
    visitStmt(*Loop.Body);
  }

  bool isPrivate(const Variable &V) const {
    const Stmt *Declaration = C.Known.declaration(V);
    return llvm::is_contained(PrivateVariables, &V) ||
           (V.Stored == Variable::Storage::Automatic &&
            (!ParallelRegion ||
             (Declaration && encloses(*ParallelRegion, *Declaration))));
  }

  /// Whether the loop references \p V only under conditions that select one and
  /// the same thread.
  bool isUsedByOneThread(const Variable &V) const {
    return SoleThreads.lookup(&V).has_value();
  }

  llvm::SetVector<const Expr *> SharedLvalues;

private:
  void visitStmt(const Stmt &S) {
    const size_t OuterPrivateCount = PrivateVariables.size();
    const std::vector<const OpenMpConstruct *> Constructs =
        CoveringConstructs.lookup(&S);
    if (llvm::any_of(Constructs, std::mem_fn(&OpenMpConstruct::IsExclusive)))
      return;
    for (const OpenMpConstruct *Construct : Constructs)
      llvm::append_range(PrivateVariables, Construct->Own);
    forEachOwnExpr(S, [&](const Expr &FullExpr) {
      forEachExpr(FullExpr, [&](const Expr &E) { visitExpr(E); });
    });
    const std::optional<int64_t> OuterThread = CurrentThread;
    forEachChild(S, [&](const Stmt &Child) {
      if (!OuterThread && S.Is == Stmt::Kind::If && &Child == S.Body)
        CurrentThread = findOnlyThread(C, *S.Value);
      visitStmt(Child);
      CurrentThread = OuterThread;
    });
    PrivateVariables.resize(OuterPrivateCount);
  }

  void visitExpr(const Expr &E) {
    if (E.Callee && E.Callee->Body && !E.Callee->InOtherFile &&
        VisitedFunctions.insert(E.Callee).second) {
      // The callee is visited only once, and other threads may call it too.
      const llvm::SaveAndRestore<std::optional<int64_t>> AnyThread(
          CurrentThread, std::nullopt);
      visitStmt(*E.Callee->Body);
    }
    if (E.Var && SoleThreads.try_emplace(E.Var, CurrentThread).first->second !=
                     CurrentThread)
      SoleThreads[E.Var].reset();
    if (E.Is != Expr::Kind::Assign)
      return;
    const Variable *Target = enclosingVariable(*E.Operands[0]);
    if (!Target || !isPrivate(*Target))
      SharedLvalues.insert(E.Operands[0]);
  }

  const Context &C;
  llvm::DenseMap<const Stmt *, std::vector<const OpenMpConstruct *>>
      CoveringConstructs;
  /// Null if the threads start in a caller, so that all locals are private.
  const Stmt *ParallelRegion = nullptr;
  std::vector<const Variable *> PrivateVariables;
  FunctionSet VisitedFunctions;
  /// The only thread that runs the current code, and that references each
  /// variable.
  std::optional<int64_t> CurrentThread;
  llvm::DenseMap<const Variable *, std::optional<int64_t>> SoleThreads;
};

/// Warns of each variable for which a missing clause had to be inferred.
void findRaces(const Context &C, ParallelLoop &Parallel,
               std::vector<Diagnostic> &Diagnostics) {
  const SharedWriteFinder Shared(C, *Parallel.Loop);
  VariableSet Reported;
  auto ReportRace = [&](const Variable &V, const Expr &Lvalue,
                        bool IsReduction) {
    if (Reported.insert(&V))
      Diagnostics.push_back({DiagnosticKind::Dependence, Lvalue.Range.First,
                             "OpenMP's threads would race on '" + V.Name +
                                 "'; it is treated as " +
                                 (IsReduction ? "a reduction" : "private") +
                                 ", which gives the sequential result"});
  };
  for (const Expr *Lvalue : Shared.SharedLvalues)
    if (Lvalue->Var && Parallel.Iteration.Scalars.contains(Lvalue->Var) &&
        !Shared.isUsedByOneThread(*Lvalue->Var))
      ReportRace(*Lvalue->Var, *Lvalue, C.Reductions.at(*Lvalue) != nullptr);
  // A subscript may then give each thread an element of its own.
  if (C.Code.AsksThreadNumber)
    return;
  for (auto [A, Usage] :
       llvm::zip(Parallel.Iteration.Accesses, Parallel.DependenceInfo.Roles)) {
    const Variable *Root = rootVariable(A.Base);
    const bool IsReduction = Usage == Role::Accumulator;
    if (!(IsReduction || Usage == Role::Scratch ||
          Usage == Role::KeptScratch) ||
        !Shared.SharedLvalues.contains(A.Text) || !Root ||
        Shared.isPrivate(*Root))
      continue;
    if (IsReduction && !A.Offset->isExact())
      Parallel.UnsynchronizedUpdates.insert(A.Text);
    else
      ReportRace(*Root, *A.Text, IsReduction);
  }
}

/// Adds to the warning about \p Loop the mutual-exclusion construct that may be
/// its cause.
void noteExclusiveConstruct(const Context &C, const Stmt &Loop,
                            Diagnostic &Warning) {
  for (const OpenMpConstruct &Construct : C.Code.OpenMp)
    if (Construct.IsExclusive && Construct.Covers &&
        encloses(Loop, *Construct.Covers)) {
      Warning.Message +=
          "; '" + Construct.Name + "' is parallelized only as a reduction";
      Warning.Notes.push_back(
          {Construct.Where, "'" + Construct.Name + "' is here"});
      return;
    }
}

} // namespace

void diagnoseOpenMpRaces(Plan &ProgramPlan,
                         std::vector<Diagnostic> &Diagnostics) {
  PlanContext &C = *ProgramPlan.Analysis;
  llvm::DenseMap<const Stmt *, ParallelLoop *> ParallelByStmt;
  llvm::DenseSet<const Stmt *> PipelinedLoops;
  for (ParallelLoop &Parallel : ProgramPlan.Loops)
    if (Parallel.Pipeline)
      PipelinedLoops.insert(Parallel.Loop);
    else if (!Parallel.HoistedLoop)
      ParallelByStmt[Parallel.Loop] = &Parallel;
  std::map<Position, const BlockPlan *> BlockByPosition;
  for (const BlockPlan &B : ProgramPlan.Blocks)
    BlockByPosition[B.Directive->Begin] = &B;

  for (const OpenMpConstruct &Construct : C.Code.OpenMp)
    for (const Stmt *Loop : Construct.Loops) {
      if (ParallelLoop *Parallel = ParallelByStmt.lookup(Loop)) {
        findRaces(C, *Parallel, Diagnostics);
        continue;
      }
      auto Existing =
          std::ranges::find(Diagnostics, Loop->Range.First, &Diagnostic::Where);
      if (Existing != Diagnostics.end()) {
        noteExclusiveConstruct(C, *Loop, *Existing);
        continue;
      }
      // DOALL may enclose a loop that carries a dependence, but an OpenMP
      // directive asserts that this particular loop carries none.
      const BlockPlan &B = *BlockByPosition.at(Construct.Where);
      ParallelizationResult Attempt =
          tryParallelize(C, *B.Directive, *Loop, /*AllowRuntimeCheck=*/true);
      const auto *Cause = std::get_if<Rejection>(&Attempt);
      const bool IsSelected = !B.IsInParallelLoop && B.Roots.front() == Loop;
      if (Cause && (IsSelected || getWarningKind(Cause->Reason) ==
                                      DiagnosticKind::Dependence)) {
        Diagnostics.push_back(makeDiagnostic(*Cause));
        if (PipelinedLoops.contains(Loop))
          Diagnostics.back().Message =
              "OpenMP's threads would race on a loop-carried dependence; the "
              "loop runs as a pipeline, which gives the sequential result";
        noteExclusiveConstruct(C, *Loop, Diagnostics.back());
      } else if (!Cause) {
        findRaces(C, std::get<ParallelLoop>(Attempt), Diagnostics);
      }
    }
}

} // namespace adppg
