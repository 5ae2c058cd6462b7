// Decides what the C++ compiler must inline, and what it must not.
#include "Plan/CostModel/Estimates.h"
#include "Plan/Passes.h"

namespace adppg {

static bool isVariablyModified(const Variable *V) {
  for (const Type *T = V->Of; T; T = T->Element)
    if (T->isArray() && T->Size == 0)
      return true;
  return false;
}

/// Bounds the compile time that inline loops add to a file. It keeps those that
/// may be short, and among them those that are executed most often.
static void limitInlineLoops(Plan &ProgramPlan) {
  // Calling the runtime adds about 100 instructions to an execution.
  constexpr double MaxOperationCount = 20'000, AssumedIterationCost = 100;
  constexpr size_t MaxInlineLoopCount = 12;
  const Context &C = *ProgramPlan.Analysis;
  std::multimap<int64_t, LoopCost *, std::greater<>> ByExecutionCount;
  for (ParallelLoop &Parallel : ProgramPlan.Loops) {
    LoopCost &Cost = Parallel.Execution.Cost;
    if (!Cost.InlinesBody)
      continue;
    const double TripCount = estimateTripCount(C, Parallel.Form).value_or(0);
    const Term *IterationCost = Parallel.Iteration.Cost;
    if (TripCount * (IterationCost->isConstant() ? double(IterationCost->Value)
                                                 : AssumedIterationCost) >
        MaxOperationCount)
      Cost.InlinesBody = false;
    else
      ByExecutionCount.emplace(
          estimateExecutionCount(C, *Parallel.Directive->In, *Parallel.Loop),
          &Cost);
  }
  for (auto [Rank, Entry] : llvm::enumerate(ByExecutionCount))
    Entry.second->InlinesBody = Rank < MaxInlineLoopCount;
}

void planInlining(Plan &ProgramPlan) {
  limitInlineLoops(ProgramPlan);
  const Facts &Info = ProgramPlan.Analysis->Known;
  // The C++ compiler's time grows faster than a function's length.
  constexpr unsigned MaxLoopsPerFunction = 32;
  llvm::DenseMap<const Function *, unsigned> LoopCounts;
  for (const ParallelLoop &Parallel : ProgramPlan.Loops)
    ++LoopCounts[Parallel.Directive->In];
  // g++ cannot capture a variable whose type has a run-time length.
  for (FunctionPlan &FuncPlan : ProgramPlan.Functions)
    FuncPlan.OutlinesGeneratedCode =
        (Info.isRecursive(*FuncPlan.Definition) ||
         LoopCounts[FuncPlan.Definition] > MaxLoopsPerFunction) &&
        llvm::none_of(Info.locals(*FuncPlan.Definition), isVariablyModified);

  if (Info.isWholeProgram())
    return;
  for (const ParallelLoop &Parallel : ProgramPlan.Loops)
    for (const Function *F : Info.findReachable(*Parallel.Loop))
      if (F->IsInlineOnly && F->Declared.isValid() && !F->Variadic &&
          !Info.isRecursive(*F))
        ProgramPlan.AlwaysInlinedFunctions.insert(F);
}

} // namespace adppg
