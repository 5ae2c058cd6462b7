// Selects what the speculatively executed loops log, and which code has a
// version without the instrumentation.
#include "Plan/Passes.h"
#include "adppg/Analysis/Library.h"
#include "adppg/Program/Walk.h"

namespace adppg {
namespace {

bool containsLoggedAccess(const Stmt &S, const AccessLog &Log) {
  bool IsFound = false;
  forEachExpr(S, [&](const Expr &E) {
    IsFound |= Log.Lvalues.contains(&E) || Log.Calls.contains(&E);
  });
  return IsFound;
}

/// Whether a second copy of \p Root means the same as the first.
bool isDuplicable(const Stmt &Root) {
  return !containsStmt(Root, [&](const Stmt &S) {
    const Stmt *Switch = &S;
    while (Switch != &Root && Switch && Switch->Is != Stmt::Kind::Switch)
      Switch = Switch->Parent;
    return S.Is == Stmt::Kind::Label || S.Is == Stmt::Kind::Opaque ||
           (S.Is == Stmt::Kind::Case &&
            (!Switch || Switch->Is != Stmt::Kind::Switch)) ||
           llvm::any_of(S.Declared, [](const Variable *V) {
             return V->Stored != Variable::Storage::Automatic;
           });
  });
}

/// Versions \p S, if \p IsCandidate or it is a loop, or else the outermost
/// loops in it.
void selectVersionedStatements(const Stmt &S, bool IsCandidate,
                               AccessLog &Log) {
  if (!containsLoggedAccess(S, Log))
    return;
  if ((IsCandidate || (S.isLoop() && !runsOnce(S))) && isDuplicable(S))
    Log.VersionedStatements.insert(&S);
  else
    forEachChild(S, [&](const Stmt &Child) {
      selectVersionedStatements(Child, /*IsCandidate=*/false, Log);
    });
}

void addLoggedAccess(const Access &A, AccessLog &Log) {
  if (!A.SizedCall) {
    Log.Lvalues[A.Text].Reads |= A.Reads;
    Log.Lvalues[A.Text].Writes |= A.Writes;
    return;
  }
  const LibraryFunction Callee =
      describeLibrary(*A.SizedCall->Callee).value_or(LibraryFunction());
  std::string &Uses = Log.Calls[A.SizedCall];
  Uses.resize(A.SizedCall->Operands.size(), '-');
  for (auto [Index, Argument] : llvm::enumerate(A.SizedCall->Operands))
    if (Argument == A.Text || Callee.argument(Index) == 'n')
      Uses[Index] = Callee.argument(Index);
}

void addUncountedLoops(const Facts &Info, const Stmt &Root, AccessLog &Log) {
  forEachStmt(Root, [&](const Stmt &S) {
    if (S.isLoop() && !runsOnce(S) && !matchLoop(S, Info))
      Log.PolledLoops.insert(&S);
  });
}

} // namespace

void planAccessLog(Plan &ProgramPlan) {
  const Context &C = *ProgramPlan.Analysis;
  AccessLog &Log = ProgramPlan.Log;
  llvm::SetVector<const Function *> Callees;
  for (const ParallelLoop &Parallel : ProgramPlan.Loops) {
    if (!llvm::is_contained(Parallel.DependenceInfo.Roles, Role::Logged))
      continue;
    for (auto [A, AccessRole] :
         llvm::zip(Parallel.Iteration.Accesses, Parallel.DependenceInfo.Roles))
      if (AccessRole == Role::Logged)
        addLoggedAccess(A, Log);
    Log.LoopBodies.push_back(Parallel.Loop->Body);
    Callees.set_union(findCalleeDefinitions(C.Known, *Parallel.Loop));
  }
  Callees.remove_if([](const Function *F) { return F->InOtherFile; });

  for (const Stmt *Body : Log.LoopBodies) {
    addUncountedLoops(C.Known, *Body, Log);
    selectVersionedStatements(*Body, /*IsCandidate=*/true, Log);
  }
  for (const Function *Callee : Callees) {
    addUncountedLoops(C.Known, *Callee->Body, Log);
    // The code that is generated for a block must not be duplicated.
    if (llvm::none_of(ProgramPlan.Functions, [&](const FunctionPlan &Planned) {
          return Planned.Definition == Callee;
        }))
      selectVersionedStatements(*Callee->Body, /*IsCandidate=*/false, Log);
  }
}

} // namespace adppg
