#include "PlanProvider.h"

#include "Policy/PlanningPolicy.h"
#include "System/Concurrency.h"

namespace adppg::runtime {

CachedPlan &PlanProvider::getRankPlan(const LoopCall &Call,
                                      const LoopHeader &Loop,
                                      std::optional<double> OperationCount,
                                      const ProcessGrid &Grid) {
  return getPlan({Call.Descriptor, Loop, OperationCount, Job.RankCount, Grid},
                 Call.State.RankPlans, Call.State.History.Ranks);
}

const LoopPlan &
PlanProvider::getThreadPlan(const LoopCall &Call, LoopHeader Loop,
                            std::optional<double> OperationCount,
                            int ChunkCount) {
  Loop.LoopSchedule = makeBlockSchedule();
  const ProcessGrid Grid;
  const Request Query{Call.Descriptor, Loop, OperationCount, ChunkCount, Grid};
  return getPlan(Query, Call.State.ThreadPlans, Call.State.History.Threads)
      .Plan;
}

CachedPlan &PlanProvider::getTeamPlan(const LoopCall &Call, LoopHeader Loop,
                                      int TaskCount, Nanoseconds Budget) {
  Loop.LoopSchedule = makeBlockSchedule();
  const ProcessGrid Grid;
  return getPlan({Call.Descriptor, Loop,
                  double(Budget) / Job.Machine.TimePerOperation, TaskCount,
                  Grid, Budget},
                 Call.State.TeamPlans, Call.State.History.Threads);
}

CachedPlan &PlanProvider::getPlan(const Request &Query, PlanCache &Cache,
                                  PlanningHistory &History) {
  const LoopHeader &Loop = Query.Loop;
  // The fields that change most often come first.
  Key = {Integer(Loop.FirstIndex),
         Loop.TripCount,
         Loop.Step,
         Integer(Loop.LoopSchedule.Kind),
         Loop.LoopSchedule.FirstChunkSize,
         Integer(Loop.FirstIndex >> 64),
         Query.PartitionCount,
         Query.Grid.getShape()[0],
         Query.Grid.getShape()[1],
         isBalanced(Loop),
         Loop.NeedsRollback};
  Query.Descriptor.writeKey(Key);
  if (CachedPlan *Entry = Cache.findPlan(Key, Coherence)) {
    History.Costs.recordPlanReuse();
    return *Entry;
  }
  return Cache.addPlan(Key, makePlan(Query, History), Coherence);
}

LoopPlan PlanProvider::makePlan(const Request &Query,
                                PlanningHistory &History) {
  const auto &[Descriptor, Loop, OperationCount, PartitionCount, Grid,
               TimeBudget] = Query;
  PlanningBudget Budget = selectPlanningBudget(
      Job, Descriptor, Loop, OperationCount, [] { return hasConcurrentCode(); },
      History);
  if (!Job.AlwaysDistributes)
    Budget.MaxStepCount =
        selectStepLimit(Job.Machine, TimeBudget, OperationCount, History);
  // Only a team's request has a time budget. A deferred loop must capture the
  // small objects that it reads, as they may change before it runs.
  Budget.OmitsUnwrittenObjects =
      TimeBudget && !Descriptor.ColumnIndex && !Loop.IsDeferrable;
  LoopPlan Plan =
      planLoop(Descriptor, Loop, PartitionCount, Coherence, Budget, Grid);
  if (Descriptor.ColumnIndex &&
      Loop.LoopSchedule.Kind == Schedule::ScheduleKind::Block &&
      Plan.Dependence != DependenceResult::UnknownFootprint)
    planPipeline(Descriptor, Loop, Plan, PartitionCount, Coherence, Job.Machine,
                 /*IsTeam=*/TimeBudget.has_value());
  recordNewPlan(Job, Plan, PartitionCount, OperationCount, History);
  return Plan;
}

} // namespace adppg::runtime
