// Finds the plan of a call in its loop's cache, or makes it.
#ifndef ADPPG_CONTROL_PLANPROVIDER_H
#define ADPPG_CONTROL_PLANPROVIDER_H

#include "LoopCall.h"
#include "Policy/JobConfiguration.h"

namespace adppg::runtime {

/// A returned plan stays valid until the same loop has been planned several
/// more times.
class PlanProvider {
public:
  PlanProvider(const JobConfiguration &Job, CoherenceManager &Coherence)
      : Job(Job), Coherence(Coherence) {}

  /// Returns the plan of \p Loop for all ranks.
  CachedPlan &getRankPlan(const LoopCall &Call, const LoopHeader &Loop,
                          std::optional<double> OperationCount,
                          const ProcessGrid &Grid);
  /// Returns the plan of \p Loop in \p ChunkCount blocks, for threads.
  const LoopPlan &getThreadPlan(const LoopCall &Call, LoopHeader Loop,
                                std::optional<double> OperationCount,
                                int ChunkCount);

  /// Likewise for the tasks of the team. \p Budget bounds the time of a new
  /// plan.
  CachedPlan &getTeamPlan(const LoopCall &Call, LoopHeader Loop, int TaskCount,
                          Nanoseconds Budget);

private:
  struct Request {
    const AccessDescriptor &Descriptor;
    const LoopHeader &Loop;
    std::optional<double> OperationCount;
    int PartitionCount;
    const ProcessGrid &Grid;
    std::optional<Nanoseconds> TimeBudget = std::nullopt;
  };

  CachedPlan &getPlan(const Request &Query, PlanCache &Cache,
                      PlanningHistory &History);
  LoopPlan makePlan(const Request &Query, PlanningHistory &History);

  const JobConfiguration &Job;
  CoherenceManager &Coherence;
  /// A member, so that a cache hit allocates nothing.
  std::vector<Integer> Key;
};

} // namespace adppg::runtime

#endif
