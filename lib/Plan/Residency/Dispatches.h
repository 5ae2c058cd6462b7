// Which functions and calls may leave data distributed.
#ifndef ADPPG_LIB_PLAN_RESIDENCY_DISPATCHES_H
#define ADPPG_LIB_PLAN_RESIDENCY_DISPATCHES_H

#include "adppg/Plan/Plan.h"

namespace adppg {

struct DispatchInfo {
  llvm::DenseMap<const Stmt *, const ParallelLoop *> Loops;
  /// They may contain a parallel loop, or call a function that does. Those of
  /// other files are included.
  FunctionSet Functions;
  /// Those of Functions that may be entered while data is remote.
  FunctionSet CalledFunctions;
  /// Those of CalledFunctions that a checked call may reach.
  FunctionSet RegisteredFunctions;
  /// They access no data that can be distributed, but may do I/O.
  FunctionSet IsolatedFunctions;
  /// For sequentialEffects().
  FunctionSet SkippedCallees;
  /// Of the calls through a pointer that may reach one of Functions.
  std::set<uint64_t> IndirectArgumentCounts;
  /// A parallel loop of any file may access them.
  llvm::DenseSet<const Variable *> AccessedVariables;
  bool HasDeferrableLoop = false;

  bool isDispatchingCall(const Expr &E) const;
};

DispatchInfo findDispatches(const Plan &ProgramPlan);

inline bool isDefinedInThisFile(const Function &F) {
  return F.Body && !F.InOtherFile;
}

/// Whether the target of \p Call may have been compiled without gathers.
inline bool isCheckedCall(const Expr &Call) {
  return !Call.Callee || !isDefinedInThisFile(*Call.Callee);
}

} // namespace adppg

#endif
