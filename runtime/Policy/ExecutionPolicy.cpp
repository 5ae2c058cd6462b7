#include "ExecutionPolicy.h"

#include "PlanningPolicy.h"
#include "ScheduleSelection.h"
#include "TemporalBlocking.h"
#include "ThreadPolicy.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace adppg::runtime {

using enum DecisionReason;

double ExecutionPolicy::getMinParallelOperationCount() const {
  if (Job.AlwaysDistributes)
    return -HUGE_VAL;
  if (!Job.HasTeam)
    return Model.getMinOperationCount();
  return double(MeasuredPolicy::MinParallelTime) / Job.Machine.TimePerOperation;
}

bool ExecutionPolicy::mayUseTeam(const ExecutionDecision &Decision) const {
  // The team's speculation would fail as that of the ranks did.
  if (Decision.Target == Placement::Sequential || Decision.Reason == Conflict ||
      Decision.Reason == RolledBack || Decision.Reason == PivotChangedData)
    return false;
  return !Job.AlwaysDistributes || Job.ThreadCount > 1 ||
         Decision.Reason == NeedsSharedMemory;
}

/// Returns why the state of the process allows neither ranks nor threads.
std::optional<DecisionReason>
ExecutionPolicy::findUnsafeStateReason(const LoopHeader &Loop,
                                       const ProcessFacts &Process) const {
  // Its extent is unknown, and it may be too small for the runtime and MPI.
  if (!Process.IsOnMainStack)
    return ForeignStack;
  if (Loop.Reassociates && Process.HasRangeTraps)
    return FloatingPointTrap;
  if (Loop.HasOutput && Process.HasUnreplayableStream)
    return UnreplayableStream;
  return std::nullopt;
}

/// Returns why this call of the loop cannot run in parallel, whatever its size.
static std::optional<DecisionReason>
findUnsupportedLoopReason(const AccessDescriptor &Descriptor,
                          const LoopHeader &Loop, const ProcessFacts &Process) {
  if (Loop.TripCount <= 1)
    return Loop.TripCount == LoopHeader::UnknownTripCount ? UnknownTripCount
                                                          : TooFewIterations;
  if (Loop.IsSequential)
    return FailedPrecondition;
  if (Process.HasFaultHandler &&
      (Descriptor.ColumnIndex || Loop.OrderedUpdateCount))
    return SignalHandler;
  if (Descriptor.PivotIndex && Loop.HasOutput)
    return PivotWithOutput;
  if (!Process.IsBodyOnWorkers)
    return BodyNotOnWorkers;
  return std::nullopt;
}

ExecutionDecision
ExecutionPolicy::screenLoop(const AccessDescriptor &Descriptor,
                            const LoopHeader &Loop, const ProcessFacts &Process,
                            LoopHistory &History) const {
  ExecutionDecision Decision(Loop);
  // A handler must run on the root's main thread, and see the sequential state.
  if (Process.HasFaultHandler) {
    Decision.RootLoop.NeedsRollback = Decision.Loop.NeedsRollback = true;
    Decision.RootLoop.IsDeferrable = Decision.Loop.IsDeferrable = false;
  }
  Decision.Loop.LoopSchedule =
      selectSupportedSchedule(Descriptor, Loop, Job.RankCount);
  Decision.HasNewStep =
      std::exchange(History.PreviousStep, Loop.Step) != Loop.Step;

  if (auto UnsafeState = findUnsafeStateReason(Loop, Process)) {
    Decision.place(Placement::Sequential, *UnsafeState);
    Decision.Gather = GatherScope::AllData;
  } else if (auto Unsupported =
                 findUnsupportedLoopReason(Descriptor, Loop, Process)) {
    Decision.place(Placement::Sequential, *Unsupported);
  } else if (!Job.AlwaysDistributes &&
             History.Reassociation.takeSequentialCall()) {
    Decision.place(Placement::Sequential, RangeErrorBackoff);
  }
  return Decision;
}

/// Sets the chunk size, the operation count of a thread, and whether the loop
/// may be deferred.
void ExecutionPolicy::adjustToSize(ExecutionDecision &Decision,
                                   const SizeFacts &Size) const {
  LoopHeader &Loop = Decision.Loop;
  if (Size.OperationsPerIteration && !Job.AlwaysDistributes &&
      isDynamic(Loop.LoopSchedule))
    Loop.LoopSchedule = enlargeChunks(
        Loop.LoopSchedule,
        std::min(Model.getMinChunkSize(*Size.OperationsPerIteration),
                 Loop.TripCount / Job.RankCount));
  Decision.OperationsPerThread = Decision.OperationCount;
  if (Size.MayUseThreads) {
    Loop.LoopSchedule = enlargeChunks(Loop.LoopSchedule,
                                      ThreadPolicy(Job).getMinChunkSize(Loop));
    if (Decision.OperationsPerThread)
      *Decision.OperationsPerThread /= Job.ThreadCount;
  }
  Loop.IsDeferrable &= !Size.MayUseThreads && !Loop.SetsErrno &&
                       !Job.GathersAfterLoops &&
                       !isDynamic(Loop.LoopSchedule) && !Size.HasFailedInBatch;
}

/// Whether distributing a small loop may cost less than gathering its data.
bool ExecutionPolicy::shouldRunAtData(const ExecutionDecision &Decision,
                                      const AccessDescriptor &Descriptor,
                                      const SizeFacts &Size,
                                      const CostHistory &Costs) const {
  constexpr double MinSizeFraction = 1.0 / 16;
  return Size.HasRemoteData && !Costs.replansEveryCall() &&
         !countInspectedIterations(Descriptor, Decision.Loop) &&
         Decision.OperationsPerThread >
             Model.getMinOperationCount() * MinSizeFraction;
}

void ExecutionPolicy::checkSize(ExecutionDecision &Decision,
                                const AccessDescriptor &Descriptor,
                                const SizeFacts &Size,
                                LoopHistory &History) const {
  if (Size.OperationsPerIteration)
    Decision.OperationCount =
        *Size.OperationsPerIteration * double(Decision.Loop.TripCount);
  if (Decision.Loop.RequiresSharedMemory)
    return Decision.placeOnRoot(NeedsSharedMemory);
  adjustToSize(Decision, Size);
  if (Job.AlwaysDistributes)
    return Decision.place(Placement::Distributed, Forced);
  if (!Decision.OperationsPerThread)
    return Decision.place(Placement::Distributed, UnknownCost);

  CostHistory &Costs = History.Ranks.Costs;
  const double OperationCount = *Decision.OperationsPerThread;
  const bool IsSmall = !Costs.mayBeProfitable(Model, OperationCount);
  // Skip the profitability test for a small deferrable loop: running it on the
  // root would flush the deferred-loop queue and end temporal blocking.
  if (IsSmall && Decision.Loop.IsDeferrable && Size.BatchAcceptsSmallLoop)
    return Decision.place(Placement::Distributed, JoinsBatch);

  Decision.TestsProfitability = true;
  if (IsSmall && shouldRunAtData(Decision, Descriptor, Size, Costs)) {
    Decision.place(Placement::Distributed, DataIsRemote);
  } else if (IsSmall) {
    Decision.placeOnRoot(TooSmall);
  } else if (!Costs.isPlanningAmortized(
                 Model, OperationCount,
                 countInspectedIterations(Descriptor, Decision.Loop))) {
    // Computing its footprint would cost as much as a plan.
    Decision.Gather = GatherScope::AllData;
    Decision.placeOnRoot(PlanningNotAmortized);
  }
}

void ExecutionPolicy::checkDependences(ExecutionDecision &Decision,
                                       const LoopPlan &Plan) {
  if (Plan.IsOverBudget)
    return Decision.placeOnRoot(PlanningNotAmortized);
  if (Plan.Dependence == DependenceResult::UnknownFootprint)
    return Decision.place(Placement::Sequential, UnknownFootprint);
  if (Plan.Dependence == DependenceResult::Independent)
    return;
  if (Plan.Pipeline) {
    Decision.IsPipelined = true;
    return;
  }
  Decision.ConflictingAccess = Plan.ConflictingAccess;
  Decision.place(Placement::Sequential, Conflict);
}

void ExecutionPolicy::checkHazards(ExecutionDecision &Decision,
                                   const LoopPlan &Plan,
                                   const PlanHazards &Hazards) {
  if (Hazards.HasMissingLocale)
    return Decision.placeOnRoot(MissingLocale);
  if (Hazards.AccessesStreamBuffer)
    return Decision.placeOnRoot(StreamBufferAccess);
  if (!mayStoreSkippedBytes(Decision.Loop, Plan))
    return;
  if (Hazards.WritesProtectedMemory)
    return Decision.placeOnRoot(ProtectedWriteBack);
  if (Hazards.HasConcurrentCode)
    return Decision.placeOnRoot(ConcurrentWriter);
}

bool ExecutionPolicy::shouldComputeAccessRanges(
    const ExecutionDecision &Decision, const LoopHistory &History) {
  constexpr Integer MaxAttemptCount = 8;
  return Decision.Loop.IsDeferrable &&
         History.UndeferrablePlanCount < MaxAttemptCount;
}

void ExecutionPolicy::recordAccessRanges(
    std::span<const SlidingAccessRange> AccessRanges, LoopHistory &History) {
  History.UndeferrablePlanCount =
      AccessRanges.empty() ? History.UndeferrablePlanCount + 1 : 0;
}

std::optional<DecisionReason> ExecutionPolicy::findDeferralReason(
    const ExecutionDecision &Decision,
    std::span<const SlidingAccessRange> AccessRanges,
    bool BatchAcceptsSmallLoop, const LoopHistory &History) const {
  if (!Decision.Loop.IsDeferrable || AccessRanges.empty())
    return std::nullopt;
  // On a network, deferral hides two latencies of a loop whose pivot changes in
  // each call: the command's and the previous pivot's.
  if (!Job.Machine.IsSingleNode && History.Ranks.Costs.replansEveryCall())
    return HidesLatency;
  if (benefitsFromTemporalBlocking(WorkingSet(AccessRanges),
                                   Decision.Loop.TripCount, Job.RankCount))
    return TemporalBlocking;
  if (Job.AlwaysDistributes || BatchAcceptsSmallLoop)
    return JoinsBatch;
  return std::nullopt;
}

TransferCost ExecutionPolicy::estimateTransferCost(
    const ExecutionDecision &Decision, const LoopPlan &Plan,
    TransferQueries &Transfers, const CostHistory &Costs) const {
  Integer BytesIfDistributed = Transfers.countRoutedBytes();
  for (const ArrayReduction &Reduction : Plan.ArrayReductions)
    BytesIfDistributed += 2 * Reduction.Bytes.getByteCount();
  // The root receives each rank's access log and values, and merges them byte
  // by byte.
  constexpr Integer CostPerLoggedByte = 8;
  BytesIfDistributed +=
      CostPerLoggedByte * Job.RankCount * Plan.Logged.getByteCount();
  // The results of a small loop are most likely used where its inputs were.
  if (Costs.mayBeProfitable(Model, *Decision.OperationsPerThread))
    BytesIfDistributed += Transfers.countInvalidatedRootBytes();
  BytesIfDistributed +=
      Model.convertSegmentsToBytes(Integer(Plan.Writers.getSegmentCount()));
  return {BytesIfDistributed, Transfers.countGatheredBytes(),
          Plan.Readers.getByteCount() + Plan.Writers.getByteCount()};
}

void ExecutionPolicy::checkTransfers(ExecutionDecision &Decision,
                                     const AccessDescriptor &Descriptor,
                                     const LoopPlan &Plan,
                                     TransferQueries &Transfers,
                                     std::optional<TransferCost> &CachedCost,
                                     LoopHistory &History) const {
  if (!Decision.TestsProfitability)
    return;
  if (Plan.Pipeline && !Plan.Pipeline.Shape.IsProfitable)
    return Decision.placeOnRoot(UnprofitablePipeline);
  CostHistory &Costs = History.Ranks.Costs;
  if (!CachedCost) {
    // Running on the root would allocate memory there that only the workers
    // need.
    if (Transfers.exceedsRootMemory()) {
      if (Decision.Target == Placement::Distributed)
        Decision.Reason = ExceedsRootMemory;
      return;
    }
    CachedCost = estimateTransferCost(Decision, Plan, Transfers, Costs);
  }
  double OperationCount = Model.addMemoryStalls(*Decision.OperationsPerThread,
                                                CachedCost->FootprintBytes);
  if (!Costs.shouldDistribute(
          Model, OperationCount, CachedCost->BytesIfDistributed,
          CachedCost->BytesIfOnRoot, Descriptor.RepeatCount))
    Decision.placeOnRoot(TransfersNotAmortized);
}

bool ExecutionPolicy::shouldSaveInputs(const ExecutionDecision &Decision,
                                       const LoopPlan &Plan,
                                       LoopHistory &History) const {
  return Decision.Loop.Reassociates &&
         History.Reassociation.shouldSaveInputs(
             Job.Machine, Plan, Decision.Loop, Decision.OperationCount);
}

void ExecutionPolicy::recordOutcome(ExecutionDecision &Decision,
                                    const AccessDescriptor &Descriptor,
                                    const ExecutionOutcome &Outcome,
                                    LoopHistory &History) const {
  if (!Outcome.IsAborted)
    return;
  if (!Outcome.HasReplicas)
    return Decision.placeOnRoot(ReplicaAllocationFailed);
  if (Outcome.HasRangeError)
    return Decision.place(Placement::Sequential, RangeError);
  if (!Outcome.IsRolledBack)
    return Decision.placeOnRoot(PivotChangedData);

  if (Decision.TestsProfitability)
    History.Ranks.Costs.recordWastedTime(*Decision.OperationsPerThread *
                                         Job.Machine.TimePerOperation);
  auto Logged = std::ranges::find(Descriptor.Accesses, AccessKind::Logged,
                                  &MemoryAccess::Kind);
  if (Logged == Descriptor.Accesses.end())
    return Decision.placeOnRoot(RolledBack);
  Decision.ConflictingAccess = Logged->DiagnosticName;
  Decision.placeOnRoot(Conflict);
}

} // namespace adppg::runtime
