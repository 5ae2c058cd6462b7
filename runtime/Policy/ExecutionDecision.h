// Where and how one call of a parallel loop runs.
#ifndef ADPPG_POLICY_EXECUTIONDECISION_H
#define ADPPG_POLICY_EXECUTIONDECISION_H

#include "DecisionReason.h"
#include "Planner/ProcessGrid.h"

#include <optional>

namespace adppg::runtime {

enum class Placement : char {
  Sequential,  ///< On the root's main thread.
  RootThreads, ///< On the root's team, if TeamDispatcher agrees.
  Distributed, ///< On all ranks, now.
  Deferred,    ///< On all ranks, with the next batch of deferred loops.
};

/// What to gather for a call that is placed on the root without a plan.
enum class GatherScope : char {
  Footprint, ///< The bytes that the loop accesses.
  AllData,   ///< All remote data, which needs no inspection.
};

/// The steps of ExecutionPolicy refine a decision. It is provisional while it
/// places the loop on all ranks, and final once isOnRoot().
struct ExecutionDecision {
  explicit ExecutionDecision(const LoopHeader &Requested)
      : RootLoop(Requested), Loop(Requested) {}

  bool isOnRoot() const {
    return Target == Placement::Sequential || Target == Placement::RootThreads;
  }
  void place(Placement NewTarget, DecisionReason NewReason) {
    Target = NewTarget;
    Reason = NewReason;
  }
  /// Places the loop on the root, with threads if its iterations may be
  /// independent.
  void placeOnRoot(DecisionReason NewReason) {
    place(IsPipelined ? Placement::Sequential : Placement::RootThreads,
          NewReason);
  }

  Placement Target = Placement::Distributed;
  DecisionReason Reason = DecisionReason::Profitable;
  /// For DecisionReason::Conflict, the name to warn about, or null.
  const char *ConflictingAccess = nullptr;

  /// The loop as the root's threads would run it, with the requested schedule.
  LoopHeader RootLoop;
  /// The loop as the ranks would run it, with the selected schedule.
  LoopHeader Loop;
  ProcessGrid Grid;

  GatherScope Gather = GatherScope::Footprint;
  /// The step differs from that of the previous call, so a gather of exactly
  /// the footprint would fragment the directory.
  bool HasNewStep = false;

  /// The estimated operations of all iterations; empty if the cost is unknown.
  std::optional<double> OperationCount;
  /// The same, divided by the threads that a rank would use.
  std::optional<double> OperationsPerThread;
  /// False if the loop is distributed whatever its transfers cost.
  bool TestsProfitability = false;
  /// The iterations conflict, but a pipeline preserves their dependences.
  bool IsPipelined = false;
};

} // namespace adppg::runtime

#endif
