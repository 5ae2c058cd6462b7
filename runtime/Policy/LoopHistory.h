// All that the policies remember about one loop in the source.
#ifndef ADPPG_POLICY_LOOPHISTORY_H
#define ADPPG_POLICY_LOOPHISTORY_H

#include "CostHistory.h"
#include "GridSelection.h"
#include "Reassociation.h"
#include "TeamPolicy.h"

namespace adppg::runtime {

/// The history of a loop's plans, either for ranks or for threads.
struct PlanningHistory {
  CostHistory Costs;
  Integer PlanCount = 0;
  /// The work of the latest plan that exceeded its budget.
  Nanoseconds AbandonedPlanningTime = 0;
  /// Exponential backoff: after a true conflict, the next BackoffCount plans
  /// skip the exact inspection.
  Integer ConflictWeight = 0, BackoffCount = 0;
};

/// The history of the alternatives to even blocks.
struct PartitionHistory {
  CostHistory BalancingCosts;
  /// The iteration and operation counts for which BestGrid was selected.
  std::pair<Integer, double> GridLoopSize;
  std::optional<GridChoice> BestGrid;
  BreakEvenPolicy GridMigration;
  /// The root's bytes that the first grid plan writes, which are likely to be
  /// gathered again.
  std::optional<Integer> ScatteredWriteBytes;
};

struct LoopHistory {
  PlanningHistory Ranks, Threads;
  TeamHistory Team;
  PartitionHistory Partition;
  ReassociationPolicy Reassociation;
  Integer PreviousStep = 1;
  /// The number of consecutive plans that could not be deferred.
  Integer UndeferrablePlanCount = 0;
};

} // namespace adppg::runtime

#endif
