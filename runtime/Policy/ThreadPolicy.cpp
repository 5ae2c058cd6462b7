#include "ThreadPolicy.h"

#include "PlanningPolicy.h"

#include <algorithm>

namespace adppg::runtime {

using enum DecisionReason;

/// The chunks for each thread, if the loop needs dynamic load balancing.
constexpr Integer ChunksPerThread = 8;

std::optional<DecisionReason>
ThreadPolicy::findRejectionReason(const AccessDescriptor &Descriptor,
                                  const LoopHeader &Loop,
                                  FunctionRef<bool()> MayPrivatize) const {
  if (Job.ThreadCount <= 1)
    return SingleThread;
  // A rank has one buffer each for output, access logs and ordered updates.
  if (Loop.HasOutput || Loop.NeedsRollback || Loop.OrderedUpdateCount ||
      Descriptor.ColumnIndex)
    return UnsupportedByThreads;
  if (!MayPrivatize())
    return NotPrivatizable;
  return std::nullopt;
}

Integer ThreadPolicy::getMinChunkSize(const LoopHeader &Loop) const {
  return Loop.TripCount / (ChunksPerThread * Job.RankCount);
}

int ThreadPolicy::countChunks(const AccessDescriptor &Descriptor,
                              const LoopHeader &Loop, int ActiveRankCount,
                              std::optional<double> OperationsPerRank) const {
  const Schedule::ScheduleKind Kind = Loop.LoopSchedule.Kind;
  bool HasArrayReduction = std::ranges::count(
      Descriptor.Accesses, AccessKind::Reduction, &MemoryAccess::Kind);
  bool NeedsLoadBalancing =
      (Kind != Schedule::ScheduleKind::Block || Descriptor.MayBalance) &&
      !HasArrayReduction;
  Integer ChunksPerRank =
      Job.ThreadCount * (NeedsLoadBalancing ? ChunksPerThread : 1);
  if (OperationsPerRank)
    ChunksPerRank =
        Integer(std::clamp(*OperationsPerRank * Job.Machine.TimePerOperation /
                               Job.Machine.TimePerPlannedChunk,
                           2.0, double(ChunksPerRank)));
  // Under a cyclic schedule, each rank has iterations in every chunk.
  int ChunkMultiplier =
      Kind == Schedule::ScheduleKind::Cyclic ? 1 : ActiveRankCount;
  return int(std::min(ChunksPerRank * ChunkMultiplier, Loop.TripCount));
}

ThreadDecision ThreadPolicy::checkSize(const AccessDescriptor &Descriptor,
                                       const LoopHeader &Loop,
                                       int ActiveRankCount,
                                       std::optional<double> OperationCount,
                                       LoopHistory &History) const {
  if (Job.AlwaysDistributes || !OperationCount)
    return {countChunks(Descriptor, Loop, ActiveRankCount, std::nullopt),
            Job.AlwaysDistributes ? Forced : UnknownCost};

  const double OperationsPerRank = *OperationCount / ActiveRankCount;
  const CostModel Model(Job.Machine, Job.ThreadCount);
  CostHistory &Costs = History.Threads.Costs;
  if (!Costs.mayBeProfitable(Model, OperationsPerRank))
    return {0, TooSmall};
  if (!Costs.isPlanningAmortized(Model, OperationsPerRank,
                                 countInspectedIterations(Descriptor, Loop)))
    return {0, PlanningNotAmortized};
  return {countChunks(Descriptor, Loop, ActiveRankCount, OperationsPerRank),
          Profitable};
}

void ThreadPolicy::checkPlan(ThreadDecision &Decision, const LoopHeader &Loop,
                             const LoopPlan &Plan,
                             std::optional<double> OperationCount,
                             const PrivatizationFacts &Privatization) const {
  // Each byte of a copy takes an operation to initialize and one to combine.
  const double CopyOperationCount =
      2 * Privatization.CombinedBytes * Decision.ChunkCount;
  // Combining accumulators and rolling back a pivot store the whole write set.
  const bool StoresWriteSet = !Plan.ArrayReductions.empty() || Plan.Pivot;

  if (Plan.Dependence != DependenceResult::Independent)
    Decision = {0, Plan.Dependence == DependenceResult::Conflict
                       ? Conflict
                       : UnknownFootprint};
  else if (!Privatization.IsPossible)
    Decision = {0, NotPrivatizable};
  else if (OperationCount && !Job.AlwaysDistributes &&
           CopyOperationCount > *OperationCount)
    Decision = {0, PrivatizationTooCostly};
  else if (StoresWriteSet && mayStoreSkippedBytes(Loop, Plan) &&
           Privatization.HasProgramThreads)
    Decision = {0, ConcurrentWriter};
}

} // namespace adppg::runtime
