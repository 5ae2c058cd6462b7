#include "ThreadPlanner.h"

#include "System/Concurrency.h"
#include "Threads/Privatization.h"

namespace adppg::runtime {

static double countCombinedBytes(std::span<const PrivateRegion> Regions) {
  double ByteCount = 0;
  for (const PrivateRegion &Region : Regions)
    if (Region.Kind != PrivateRegion::RegionKind::PrivatizedArray)
      ByteCount += double(Region.Bytes.End - Region.Bytes.Begin);
  return ByteCount;
}

std::optional<DecisionReason>
ThreadPlanner::findRejectionReason(const LoopCall &Call,
                                   const LoopHeader &Loop) {
  return Policy.findRejectionReason(Call.Descriptor, Loop, [&] {
    return mayPrivatizeForThreads(Call.Descriptor, Coherence);
  });
}

ThreadTeam ThreadPlanner::planThreads(const LoopCall &Call,
                                      const LoopHeader &Loop,
                                      std::optional<double> OperationCount) {
  if (findRejectionReason(Call, Loop))
    return {};
  ThreadDecision Decision = Policy.checkSize(
      Call.Descriptor, Loop, Job.RankCount, OperationCount, Call.State.History);
  if (!Decision)
    return {};

  const LoopPlan &Plan =
      Plans.getThreadPlan(Call, Loop, OperationCount, Decision.ChunkCount);
  std::optional<std::vector<PrivateRegion>> Regions;
  if (Plan.Dependence == DependenceResult::Independent)
    Regions = findPrivateRegions(Call.Descriptor, Plan, Call.Body, Coherence);
  Policy.checkPlan(Decision, Loop, Plan, OperationCount,
                   {.IsPossible = Regions.has_value(),
                    .CombinedBytes = Regions ? countCombinedBytes(*Regions) : 0,
                    .HasProgramThreads = mayStoreSkippedBytes(Loop, Plan) &&
                                         hasProgramThreads()});
  if (!Decision || !Regions)
    return {};
  return {Decision.ChunkCount, std::move(*Regions), Plan.Pivot};
}

} // namespace adppg::runtime
