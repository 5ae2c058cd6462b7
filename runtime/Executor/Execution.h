// The execution of a parallel loop on each rank, after the launch command has
// been received.
#ifndef ADPPG_EXECUTOR_EXECUTION_H
#define ADPPG_EXECUTOR_EXECUTION_H

#include "Body/BodyScope.h"
#include "Commands.h"
#include "Support/Clock.h"

namespace adppg::runtime {

/// Complete only on rank 0.
struct ExecutionResult {
  /// The loop had no effect: the pivot iteration modified memory, or
  /// IsRolledBack is set.
  bool IsAborted = false;
  /// The access logs showed a conflict, or an iteration did not return.
  bool IsRolledBack = false;
  /// Each rank's iterations under a dynamic schedule.
  std::vector<std::vector<IterationSet>> Chunks;
  /// Set by the earliest iteration that terminated the program.
  std::optional<Termination> PendingTermination;
  /// Every rank has reported its floating-point exception flags.
  bool HasStatus = false;
  /// Reassociation may have changed more than rounding. If the inputs were
  /// saved, the results, output and flags have been discarded.
  bool HasRangeError = false;
  /// The errno of the last failed write of the loop's output, or 0.
  int OutputError = 0;
  /// This rank's time in the loop's body.
  Nanoseconds BodyTime = 0;
};

/// Collective. Transfers the data, runs this rank's iterations and replays the
/// output. On rank 0, \p Results receives the loop's results, with errno on top
/// if the loop sets it.
ExecutionResult executeLoop(LoopLaunch &Launch, const LocalPlan &Local,
                            const ReplicaTable &Replicas,
                            detail::ResultStack &Results);

/// Restores the bytes that this rank saved in the latest executeLoop().
void restoreInputs();

} // namespace adppg::runtime

#endif
