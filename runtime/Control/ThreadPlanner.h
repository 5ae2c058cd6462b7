// Shares each rank's iterations of a distributed call among its threads, as far
// as ThreadPolicy allows.
#ifndef ADPPG_CONTROL_THREADPLANNER_H
#define ADPPG_CONTROL_THREADPLANNER_H

#include "PlanProvider.h"
#include "Policy/ThreadPolicy.h"
#include "Threads/ThreadTeam.h"

namespace adppg::runtime {

class ThreadPlanner {
public:
  ThreadPlanner(const JobConfiguration &Job, CoherenceManager &Coherence,
                PlanProvider &Plans)
      : Job(Job), Policy(Job), Coherence(Coherence), Plans(Plans) {}

  /// Returns why planThreads() gives no team whatever the loop's size, or
  /// nothing.
  std::optional<DecisionReason> findRejectionReason(const LoopCall &Call,
                                                    const LoopHeader &Loop);
  ThreadTeam planThreads(const LoopCall &Call, const LoopHeader &Loop,
                         std::optional<double> OperationCount);

private:
  const JobConfiguration &Job;
  const ThreadPolicy Policy;
  CoherenceManager &Coherence;
  PlanProvider &Plans;
};

} // namespace adppg::runtime

#endif
