#include "Dispatches.h"

#include "ChunkedGathers.h"
#include "adppg/Program/Walk.h"

#include "llvm/ADT/SetOperations.h"

namespace adppg {
namespace {

bool isAddressTaken(const Facts &Known, const Function &F) {
  return llvm::is_contained(Known.pointedTo(), &F);
}

/// Whether the file cannot name all the calls of \p F.
bool hasUnknownCallers(const Facts &Known, const Function &F) {
  return isAddressTaken(Known, F) ||
         (F.External && F.Name != "main" && !Known.isWholeProgram());
}

/// Adds the functions that call one of Dispatches.Functions, at any depth.
void addDispatchingCallers(const Context &C, DispatchInfo &Dispatches) {
  llvm::DenseMap<const Function *, std::vector<const Function *>> Callers;
  std::map<uint64_t, std::vector<const Function *>> IndirectCallers;
  for (const Function &F : C.Code.Functions)
    if (F.Body)
      forEachExpr(*F.Body, [&](const Expr &E) {
        if (E.Is == Expr::Kind::Call)
          (E.Callee ? Callers[E.Callee]
                    : IndirectCallers[E.Operands.size() - 1])
              .push_back(&F);
      });
  llvm::SetVector<const Function *> Worklist(Dispatches.Functions.begin(),
                                             Dispatches.Functions.end());
  for (const uint64_t ArgumentCount : Dispatches.IndirectArgumentCounts)
    Worklist.set_union(IndirectCallers[ArgumentCount]);
  for (size_t Index = 0; Index < Worklist.size(); ++Index) {
    const Function *F = Worklist[Index];
    Dispatches.Functions.insert(F);
    if (Callers.contains(F))
      Dispatches.CalledFunctions.insert(F);
    Worklist.set_union(Callers.lookup(F));
    if (F->Body && isAddressTaken(C.Known, *F) &&
        Dispatches.IndirectArgumentCounts.insert(F->Parameters.size()).second)
      Worklist.set_union(IndirectCallers[F->Parameters.size()]);
  }
}

/// Adds the variables that another file's parallel loops may access, by name or
/// through a function.
void addSharedVariables(const PlanContext &C, DispatchInfo &Dispatches) {
  const CallGraphFacts &Calls = C.Options.Calls;
  llvm::SetVector<const Function *> Callable;
  for (const Function &F : C.Code.Functions)
    if (C.Known.seesAllCode()
            ? Calls.LoopCallees.contains(F.Name) ||
                  (F.InOtherFile && Calls.DispatchingFunctions.contains(F.Name))
            : F.InOtherFile || hasUnknownCallers(C.Known, F))
      Callable.insert(&F);
  for (size_t Index = 0; Index < Callable.size(); ++Index) {
    const Function &F = *Callable[Index];
    if (!C.Known.seesAllCode())
      Callable.set_union(C.Known.callees(F));
    if (F.Body)
      forEachExpr(*F.Body, [&](const Expr &E) {
        if (E.Var && E.Var->Stored == Variable::Storage::Static)
          Dispatches.AccessedVariables.insert(E.Var);
      });
  }
}

} // namespace

bool DispatchInfo::isDispatchingCall(const Expr &E) const {
  return E.Is == Expr::Kind::Call &&
         (E.Callee ? Functions.contains(E.Callee)
                   : IndirectArgumentCounts.contains(E.Operands.size() - 1));
}

DispatchInfo findDispatches(const Plan &ProgramPlan) {
  PlanContext &C = *ProgramPlan.Analysis;
  DispatchInfo Dispatches;
  for (const ParallelLoop &Parallel : ProgramPlan.Loops) {
    Dispatches.Loops[Parallel.Loop] = &Parallel;
    Dispatches.HasDeferrableLoop |= Parallel.IsDeferrable;
    Dispatches.Functions.insert(Parallel.Directive->In);
    for (const Access &A : Parallel.Iteration.Accesses)
      Dispatches.AccessedVariables.insert(rootVariable(A.Base));
  }
  if (const CallGraphFacts &Calls = C.Options.Calls; Calls.SpansFiles) {
    for (const Function &F : C.Code.Functions)
      if (!F.FromLibrary && Calls.DispatchingFunctions.contains(F.Name) &&
          (!isDefinedInThisFile(F) ||
           (hasUnknownCallers(C.Known, F) && !F.Body->Children.empty())))
        Dispatches.Functions.insert(&F);
    Dispatches.IndirectArgumentCounts = Calls.IndirectParameterCounts;
    Dispatches.HasDeferrableLoop = true;
  }
  addDispatchingCallers(C, Dispatches);
  if (!C.Known.isWholeProgram())
    addSharedVariables(C, Dispatches);

  for (const Function *F : Dispatches.Functions)
    if (isDefinedInThisFile(*F) && hasUnknownCallers(C.Known, *F) && !F->Weak &&
        !F->IsInlineOnly) {
      Dispatches.RegisteredFunctions.insert(F);
      Dispatches.CalledFunctions.insert(F);
      // Its caller may have deferred a loop of another file.
      Dispatches.HasDeferrableLoop |= !C.Known.isWholeProgram();
    }
  for (const Function *F : findChunkedGatherCallees(C, Dispatches.Functions)) {
    Dispatches.Functions.insert(F);
    Dispatches.CalledFunctions.insert(F);
  }
  for (const Function &F : C.Code.Functions)
    if (!F.Body && C.Options.Calls.IsolatedFunctions.contains(F.Name))
      Dispatches.IsolatedFunctions.insert(&F);
  Dispatches.SkippedCallees = Dispatches.Functions;
  llvm::set_union(Dispatches.SkippedCallees, Dispatches.IsolatedFunctions);
  if (!Dispatches.IndirectArgumentCounts.empty())
    Dispatches.SkippedCallees.insert(nullptr);
  return Dispatches;
}

} // namespace adppg
