// What generated code asks of the runtime when it launches a parallel loop.
#ifndef ADPPG_PLAN_EXECUTION_H
#define ADPPG_PLAN_EXECUTION_H

#include "adppg/Analysis/Effects.h"
#include "adppg/Plan/Footprint.h"
#include "adppg/Plan/Guard.h"
#include "adppg/Plan/Regions.h"

namespace adppg {

/// Estimates for one iteration, in simple operations.
struct LoopCost {
  /// Its operations, minus the overhead that only parallel execution has.
  /// Negative if parallel execution is certain to be slower.
  const Term *NetCost = nullptr;
  /// Its updates of ordered reductions; null if the loop has no such reduction.
  const Term *OrderedUpdateCount = nullptr;
  /// Replaces an OrderedUpdateCount that cannot be evaluated before the loop.
  /// An overestimate only makes the chunks smaller.
  static constexpr int64_t DefaultOrderedUpdateCount = 1000;
  /// A call of the body would cost about as much as an iteration.
  bool InlinesBody = false;
};

/// The instrumentation of the loops whose independence is tested as they
/// execute. They may share callees.
struct AccessLog {
  struct AccessMode {
    bool Reads = false, Writes = false;
  };
  llvm::MapVector<const Expr *, AccessMode> Lvalues;
  /// The library calls that access logged bytes, with the argument uses of
  /// adppg::logCall().
  llvm::MapVector<const Expr *, std::string> Calls;
  /// Uncounted loops of the body and its callees. They report each iteration,
  /// so that the runtime can abort a rank that a stale value keeps in one.
  llvm::SetVector<const Stmt *> PolledLoops;
  std::vector<const Stmt *> LoopBodies;
  /// These exist both with and without the instrumentation, so that they are as
  /// fast as the original while nothing is logged. They do not nest.
  llvm::SetVector<const Stmt *> VersionedStatements;
};

/// The assumptions about other object files, which the runtime verifies.
struct LinkAssumptions {
  /// The loop sets signgam, so no other file may reference it.
  bool IsSigngamUnreferenced = false;
  /// Callees that no other file may define in place of the C library.
  std::vector<const Function *> LibraryCallees;

  struct WrittenObject {
    const Variable *Var = nullptr;
    bool IsPointee = false; ///< What Var points to, rather than Var itself.
  };
  /// For a callee declared const: the objects that it is assumed not to read.
  std::vector<WrittenObject> WrittenObjects;
  /// For a callee declared pure: the integers that are assumed not to hold an
  /// address.
  std::vector<const Variable *> PointerSizedIntegers;
};

struct ExecutionPlan {
  LoopCost Cost;

  /// The chunk size or the step may trap, so it is evaluated only if the loop
  /// has iterations.
  bool GuardsChunkSize = false, GuardsStep = false;

  /// A result depends on the order in which partial results are combined.
  bool IsOrderSensitive = false;
  /// The operators of the floating-point reductions that are reassociated.
  std::vector<Combine> ReassociatedOps;

  /// A second execution would read values that the first has changed.
  bool OverwritesInputs = false;
  /// Consecutive chunks give the right result if they run in order, even if
  /// they conflict. The runtime can then measure the first iterations before it
  /// tests anything.
  bool AllowsUntestedTasks = false;

  /// Some store of the footprint may not execute.
  bool HasConditionalStores = false;
  /// The body prints or terminates the program, which must appear to happen in
  /// iteration order.
  bool HasOutput = false;
  /// An exit handler may observe the stores of iterations after an exit.
  bool RollsBackOnExit = false;
  /// The root must receive the ranks' errno, or floating-point exception flags.
  bool TracksErrno = false, TracksFloatingExceptions = false;

  std::vector<FootprintEntry> Footprint; ///< Of one iteration.
  /// Unset if only the footprint can show the iterations independent.
  std::optional<IndependenceGuard> Guard;
  TaskDataPlan TaskData;
  LinkAssumptions Link;
};

/// Whether evaluating \p E where the C program does not may fault or raise a
/// floating-point exception: it is not just a constant or a variable.
bool mayTrap(const Expr &E);

} // namespace adppg

#endif
