#include "Dispatcher.h"

#include "DirectoryQueries.h"
#include "HazardDetection.h"
#include "Statistics/Statistics.h"

#include <cstdio>

namespace adppg::runtime {

/// Each rank has its own standard streams.
static void dropStandardStreams(AccessDescriptor &Descriptor) {
  std::erase_if(Descriptor.Scalars, [](const ScalarVariable &Variable) {
    return Variable.Begin == toAddress(&stdout) ||
           Variable.Begin == toAddress(&stderr) ||
           Variable.Begin == toAddress(&stdin);
  });
}

DispatchResult Dispatcher::dispatchLoop(AccessDescriptor &Descriptor,
                                        const LoopHeader &Loop,
                                        std::optional<Nanoseconds> MeasuredTime,
                                        const detail::BodyCall &Body,
                                        detail::ResultStack &Results) {
  dropStandardStreams(Descriptor);
  const LoopCall Call{Descriptor, Body, getSiteState(*Body.Site)};
  ExecutionDecision Decision = decideWithoutPlan(Call, Loop, MeasuredTime);
  if (Decision.isOnRoot())
    return prepareRootCall(Call, Decision, /*Plan=*/nullptr);

  CachedPlan &Entry = decideWithPlan(Call, Decision);
  if (Decision.isOnRoot())
    return prepareRootCall(Call, Decision, &Entry.Plan);

  deferOrFlush(Call, Decision, Entry);
  PlanInstance &Instance = decideWithTransfers(Call, Decision, Entry);
  if (Decision.isOnRoot())
    return prepareRootCall(Call, Decision, &Entry.Plan);

  ExecutionResult Result =
      distributeLoop(Call, Decision, Entry, Instance, Results);
  if (Decision.isOnRoot())
    return prepareRootCall(Call, Decision, &Entry.Plan);
  return finishDistributedCall(Call, Decision, Result);
}

ExecutionDecision
Dispatcher::decideWithoutPlan(const LoopCall &Call, const LoopHeader &Loop,
                              std::optional<Nanoseconds> MeasuredTime) {
  Streams = findStreams(Call.Descriptor, Loop, Call.Body, Coherence);
  LoopHistory &History = Call.State.History;
  ProcessFacts Process =
      inspectProcess(Coherence.KnownObjects, Loop, Call.Body, Streams);
  ExecutionDecision Decision =
      Policy.screenLoop(Call.Descriptor, Loop, Process, History);
  if (Decision.isOnRoot())
    return Decision;
  SizeFacts Size = collectSizeFacts(Call, Decision.Loop);
  if (!Size.OperationsPerIteration && MeasuredTime)
    Size.OperationsPerIteration = double(*MeasuredTime) /
                                  Job.Machine.TimePerOperation /
                                  double(Loop.TripCount);
  Policy.checkSize(Decision, Call.Descriptor, Size, History);
  return Decision;
}

SizeFacts Dispatcher::collectSizeFacts(const LoopCall &Call,
                                       const LoopHeader &Loop) {
  const Expr &Cost = Call.Descriptor.Cost;
  SizeFacts Size;
  Size.OperationsPerIteration =
      isConstant(Cost)
          ? Cost.Value
          : Inspector(Call.Descriptor, Loop, Coherence).estimateValue(Cost);
  Size.MayUseThreads =
      Job.ThreadCount > 1 && !Threads.findRejectionReason(Call, Loop);
  // These come last, as the others may fetch data and so flush the queue.
  Size.HasRemoteData = !Coherence.Ownership.isIdle();
  Size.BatchAcceptsSmallLoop = Coherence.DeferredLoops.acceptsSmallLoop();
  Size.HasFailedInBatch =
      Loop.IsDeferrable &&
      Coherence.DeferredLoops.hasFailedSpeculation(*Call.Body.Site);
  return Size;
}

CachedPlan &Dispatcher::decideWithPlan(const LoopCall &Call,
                                       ExecutionDecision &Decision) {
  if (Call.Descriptor.MayBalance || !Call.Descriptor.GridIndices.empty()) {
    DirectoryPartitionQueries Candidates(Job, Coherence, Plans, Call,
                                         Decision.OperationsPerThread);
    selectPartition(Job, Decision, Call.Descriptor, Coherence, Candidates,
                    Call.State.History);
  }
  CachedPlan &Entry = Plans.getRankPlan(
      Call, Decision.Loop, Decision.OperationsPerThread, Decision.Grid);
  ExecutionPolicy::checkDependences(Decision, Entry.Plan);
  if (Decision.isOnRoot())
    return Entry;

  PlanHazards Hazards =
      Locale.synchronize(Coherence)
          ? findPlanHazards(Decision.Loop, Entry.Plan, Streams)
          : PlanHazards{.HasMissingLocale = true};
  ExecutionPolicy::checkHazards(Decision, Entry.Plan, Hazards);
  return Entry;
}

void Dispatcher::deferOrFlush(const LoopCall &Call, ExecutionDecision &Decision,
                              CachedPlan &Entry) {
  DeferredLoopQueue &Queue = Coherence.DeferredLoops;
  LoopHistory &History = Call.State.History;
  const bool AcceptsSmallLoop = Queue.acceptsSmallLoop();
  if (!Entry.AccessRanges &&
      ExecutionPolicy::shouldComputeAccessRanges(Decision, History)) {
    Entry.AccessRanges = computeAccessRanges(Call.Descriptor, Decision.Loop,
                                             Entry.Plan, Coherence);
    ExecutionPolicy::recordAccessRanges(*Entry.AccessRanges, History);
  }
  if (Entry.AccessRanges) {
    auto Reason = Policy.findDeferralReason(Decision, *Entry.AccessRanges,
                                            AcceptsSmallLoop, History);
    if (Reason && Queue.prepareToEnqueue(Entry.Plan, *Entry.AccessRanges))
      return Decision.place(Placement::Deferred, *Reason);
  }
  Queue.flush();
}

PlanInstance &Dispatcher::decideWithTransfers(const LoopCall &Call,
                                              ExecutionDecision &Decision,
                                              CachedPlan &Entry) {
  const LoopPlan &Plan = Entry.Plan;
  Launcher.prepareLaunch(Call, Decision, Entry.IsWritable);
  // Before the transfers are derived, as planning threads may fetch data.
  if (Job.ThreadCount > 1)
    Launcher.setThreadTeam(
        Threads.planThreads(Call, Decision.Loop, Decision.OperationCount));
  PlanInstance &Instance =
      Entry.getInstance(Coherence, isDynamic(Decision.Loop.LoopSchedule),
                        Decision.Target == Placement::Deferred);
  DirectoryTransferQueries Transfers(Coherence.Ownership, Plan,
                                     Instance.Local->Plan);
  Policy.checkTransfers(Decision, Call.Descriptor, Plan, Transfers,
                        Instance.Cost, Call.State.History);
  return Instance;
}

ExecutionResult Dispatcher::distributeLoop(const LoopCall &Call,
                                           ExecutionDecision &Decision,
                                           CachedPlan &Entry,
                                           PlanInstance &Instance,
                                           detail::ResultStack &Results) {
  LoopHistory &History = Call.State.History;
  const LoopPlan &Plan = Entry.Plan;
  const bool HasReplicas = Entry.createReplicas(Coherence);
  const bool SavesInputs =
      HasReplicas && Policy.shouldSaveInputs(Decision, Plan, History);
  ExecutionResult Result =
      HasReplicas
          ? Launcher.launchLoop(Call, Decision, Instance, SavesInputs, Results)
          : ExecutionResult{.IsAborted = true};
  Policy.recordOutcome(Decision, Call.Descriptor,
                       {Result.IsAborted, Result.IsRolledBack,
                        Result.HasRangeError, HasReplicas},
                       History);
  if (!Result.IsAborted)
    Launcher.commitLoop(Call, Plan, Instance, Result);
  Entry.dropTemporaryReplicas(Coherence);
  return Result;
}

DispatchResult
Dispatcher::finishDistributedCall(const LoopCall &Call,
                                  const ExecutionDecision &Decision,
                                  const ExecutionResult &Result) {
  detail::LoopSite &Site = *Call.Body.Site;
  if (Launcher.hasThreadTeam())
    ++getLoopStatistics(Site).ThreadedCallCount;
  Coherence.resetGatherCount();
  // A deferred loop is counted when its batch runs.
  if (Decision.Target == Placement::Distributed)
    recordDistributedCall(Site, Decision.Loop, Result.Chunks, Decision.Grid);
  else if (Coherence.DeferredLoops.isFull())
    Coherence.DeferredLoops.flush();
  if (Job.GathersAfterLoops)
    Coherence.acquireAllForWrite();
  return {.WasDistributed = true,
          .ProgramTermination = Result.PendingTermination,
          .OutputError = Result.OutputError,
          .SequentialTime = Result.BodyTime * Job.RankCount *
                            (Launcher.hasThreadTeam() ? Job.ThreadCount : 1)};
}

DispatchResult Dispatcher::prepareRootCall(const LoopCall &Call,
                                           const ExecutionDecision &Decision,
                                           const LoopPlan *Plan) {
  Call.warnOnce(Decision.Reason, Decision.ConflictingAccess);
  if (Plan)
    Coherence.acquireFootprint(*Plan);
  else if (Decision.Gather == GatherScope::Footprint)
    Coherence.acquireFootprint(Call.Descriptor, Decision.Loop,
                               {.FillsGaps = Decision.HasNewStep});
  else
    Coherence.acquireAllForWrite();
  return {.MayUseTeam = Policy.mayUseTeam(Decision)};
}

} // namespace adppg::runtime
