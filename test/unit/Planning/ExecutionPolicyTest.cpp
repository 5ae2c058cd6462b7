#include "Policy/ExecutionPolicy.h"
#include "Policy/PlanningPolicy.h"
#include "Policy/TemporalBlocking.h"

#include <gtest/gtest.h>

namespace adppg::runtime {
namespace {

using enum DecisionReason;
using enum Placement;
using ScheduleKind = Schedule::ScheduleKind;

struct FakeTransfers final : TransferQueries {
  bool exceedsRootMemory() override { return ExceedsMemory; }
  Integer countRoutedBytes() override {
    ++QueryCount;
    return RoutedBytes;
  }
  Integer countInvalidatedRootBytes() override { return 0; }
  Integer countGatheredBytes() override { return GatheredBytes; }

  bool ExceedsMemory = false;
  Integer RoutedBytes = 0, GatheredBytes = 0;
  int QueryCount = 0;
};

/// The default inputs describe a large, independent loop on two ranks.
class Execution : public testing::Test {
protected:
  /// Takes one call through the steps, as the dispatcher does.
  ExecutionDecision decideCall() {
    const ExecutionPolicy Policy(Job);
    ExecutionDecision Decision =
        Policy.screenLoop(Descriptor, Loop, Process, History);
    if (!Decision.isOnRoot())
      Policy.checkSize(Decision, Descriptor, Size, History);
    if (!Decision.isOnRoot())
      ExecutionPolicy::checkDependences(Decision, Plan);
    if (!Decision.isOnRoot())
      ExecutionPolicy::checkHazards(Decision, Plan, Hazards);
    if (Decision.isOnRoot())
      return Decision;
    if (auto Reason = Policy.findDeferralReason(
            Decision, AccessRanges, Size.BatchAcceptsSmallLoop, History))
      Decision.place(Deferred, *Reason);
    Policy.checkTransfers(Decision, Descriptor, Plan, Transfers, CachedCost,
                          History);
    if (!Decision.isOnRoot())
      Policy.recordOutcome(Decision, Descriptor, Outcome, History);
    return Decision;
  }

  using Choice = std::pair<Placement, DecisionReason>;
  Choice getChoice() {
    ExecutionDecision Decision = decideCall();
    return {Decision.Target, Decision.Reason};
  }

  /// Returns the number of the first call that leaves the root, or 0 if none of
  /// 10000 does.
  int countCallsUntilDistributed() {
    for (int CallCount = 1; CallCount <= 10'000; ++CallCount)
      if (!decideCall().isOnRoot())
        return CallCount;
    return 0;
  }

  /// Makes the loop deferrable, with a write of \p RowBytes new bytes in each
  /// iteration.
  void makeDeferrable(Integer RowBytes) {
    Loop.IsDeferrable = true;
    AccessRanges = {{{0, Loop.TripCount}, 0, RowBytes, RowBytes, true}};
  }

  void addAccess(AccessKind Kind, const char *DiagnosticName) {
    Descriptor.Accesses.push_back({.Kind = Kind,
                                   .Location = {BasePointer(nullptr), 0, 1},
                                   .Condition = 1,
                                   .DiagnosticName = DiagnosticName});
  }

  JobConfiguration Job{.RankCount = 2};
  AccessDescriptor Descriptor;
  LoopHeader Loop{makeBlockSchedule(), 0, 1, /*TripCount=*/1000};
  ProcessFacts Process;
  SizeFacts Size{.OperationsPerIteration = 10'000};
  LoopPlan Plan;
  PlanHazards Hazards;
  std::vector<SlidingAccessRange> AccessRanges;
  FakeTransfers Transfers;
  std::optional<TransferCost> CachedCost;
  ExecutionOutcome Outcome;
  LoopHistory History;
};

TEST_F(Execution, DistributesLargeLoopsAndThoseOfUnknownCost) {
  EXPECT_EQ(getChoice(), Choice(Distributed, Profitable));
  Size.OperationsPerIteration.reset();
  EXPECT_EQ(getChoice(), Choice(Distributed, UnknownCost));
}

TEST_F(Execution, AlwaysDistributesSkipsProfitabilityButNotSafety) {
  Job.AlwaysDistributes = true;
  Size.OperationsPerIteration = 1;
  Transfers.RoutedBytes = 1 << 30;
  EXPECT_EQ(getChoice(), Choice(Distributed, Forced));
  Plan.Dependence = DependenceResult::Conflict;
  EXPECT_EQ(getChoice(), Choice(Sequential, Conflict));
}

TEST_F(Execution, ForeignStackGathersAllData) {
  Process.IsOnMainStack = false;
  EXPECT_EQ(getChoice(), Choice(Sequential, ForeignStack));
  EXPECT_EQ(decideCall().Gather, GatherScope::AllData);
}

TEST_F(Execution, TrapsMatterOnlyForReassociation) {
  Process.HasRangeTraps = true;
  EXPECT_EQ(decideCall().Target, Distributed);
  Loop.Reassociates = true;
  EXPECT_EQ(getChoice(), Choice(Sequential, FloatingPointTrap));
}

TEST_F(Execution, UnreplayableStreamKeepsALoopSequential) {
  Loop.HasOutput = Process.HasUnreplayableStream = true;
  EXPECT_EQ(getChoice(), Choice(Sequential, UnreplayableStream));
}

TEST_F(Execution, UnsupportedLoopsRunSequentially) {
  // Each reason takes precedence over those before it.
  Process.IsBodyOnWorkers = false;
  EXPECT_EQ(getChoice(), Choice(Sequential, BodyNotOnWorkers));
  Descriptor.PivotIndex = 0;
  Loop.HasOutput = true;
  EXPECT_EQ(getChoice(), Choice(Sequential, PivotWithOutput));
  Loop.IsSequential = true;
  EXPECT_EQ(getChoice(), Choice(Sequential, FailedPrecondition));
  Loop.TripCount = 1;
  EXPECT_EQ(getChoice(), Choice(Sequential, TooFewIterations));
  Loop.TripCount = LoopHeader::UnknownTripCount;
  EXPECT_EQ(getChoice(), Choice(Sequential, UnknownTripCount));
}

TEST_F(Execution, FaultHandlerRequiresRollback) {
  Process.HasFaultHandler = true;
  makeDeferrable(8000);
  ExecutionDecision Decision = decideCall();
  EXPECT_EQ(Decision.Target, Distributed);
  EXPECT_TRUE(Decision.Loop.NeedsRollback);
  EXPECT_TRUE(Decision.RootLoop.NeedsRollback);
  Loop.OrderedUpdateCount = 1;
  EXPECT_EQ(getChoice(), Choice(Sequential, SignalHandler));
}

TEST_F(Execution, RangeErrorBacksOff) {
  Outcome = {.IsAborted = true, .HasRangeError = true};
  EXPECT_EQ(getChoice(), Choice(Sequential, RangeError));
  History.Reassociation.recordRangeError();
  Outcome = {};
  EXPECT_EQ(getChoice(), Choice(Sequential, RangeErrorBackoff));
  EXPECT_EQ(getChoice(), Choice(Distributed, Profitable));
}

TEST_F(Execution, SizeThresholdIsTheOneThatGeneratedCodeTests) {
  Loop.TripCount = 1024;
  const double Threshold = ExecutionPolicy(Job).getMinParallelOperationCount();
  Size.OperationsPerIteration = Threshold / 1024;
  EXPECT_EQ(getChoice(), Choice(RootThreads, TooSmall));
  Size.OperationsPerIteration = Threshold / 1024 + 1;
  EXPECT_EQ(getChoice(), Choice(Distributed, Profitable));
  // The ranks must also be faster than the root's threads.
  Job.ThreadCount = 4;
  Size.MayUseThreads = true;
  EXPECT_EQ(getChoice(), Choice(RootThreads, TooSmall));
}

TEST_F(Execution, SlowNetworkRaisesTheThreshold) {
  Size.OperationsPerIteration = 100;
  EXPECT_EQ(getChoice(), Choice(Distributed, Profitable));
  Job.Machine = MachineModel::createForNetwork(/*MicrosecondsPerMessage=*/50,
                                               /*MicrosecondsPerByte=*/0.01,
                                               /*PortCount=*/1, Job.RankCount);
  EXPECT_EQ(getChoice(), Choice(RootThreads, TooSmall));
}

TEST_F(Execution, SmallLoopRunsAtItsDataIfGatheringCostsMore) {
  Size = {.OperationsPerIteration = 10, .HasRemoteData = true};
  EXPECT_EQ(getChoice(), Choice(RootThreads, TransfersNotAmortized));
  CachedCost.reset();
  Transfers.GatheredBytes = 1 << 20;
  EXPECT_EQ(getChoice(), Choice(Distributed, DataIsRemote));
  Size.OperationsPerIteration = 1;
  EXPECT_EQ(getChoice(), Choice(RootThreads, TooSmall));
}

TEST_F(Execution, InspectedWritesMustAmortizeTheirPlan) {
  Size.OperationsPerIteration = 1000;
  addAccess(AccessKind::Write, "a");
  ExecutionDecision Decision = decideCall();
  EXPECT_EQ(Decision.Reason, PlanningNotAmortized);
  EXPECT_EQ(Decision.Gather, GatherScope::AllData);
  EXPECT_GT(countCallsUntilDistributed(), 1);
}

TEST_F(Execution, TransfersAreAmortizedWithBackoff) {
  Transfers.RoutedBytes = 100 << 20;
  const double Benefit =
      CostModel(Job.Machine, Job.RankCount).estimateBenefit(1e7);
  const double BreakEvenCallCount =
      double(Transfers.RoutedBytes) * Job.Machine.TimePerMigratedByte / Benefit;
  EXPECT_NEAR(countCallsUntilDistributed(), BreakEvenCallCount, 1);
  EXPECT_NEAR(countCallsUntilDistributed(), 2 * BreakEvenCallCount, 1);
  EXPECT_EQ(getChoice(), Choice(RootThreads, TransfersNotAmortized));
  EXPECT_EQ(Transfers.QueryCount, 1);
}

TEST_F(Execution, ExpectedRepeatsAmortizeTransfersAtOnce) {
  Transfers.RoutedBytes = 100 << 20;
  Descriptor.RepeatCount = 1000;
  EXPECT_EQ(getChoice(), Choice(Distributed, Profitable));
}

TEST_F(Execution, RootMemoryLimitOverridesTransferCost) {
  Transfers.RoutedBytes = 1 << 30;
  Transfers.ExceedsMemory = true;
  EXPECT_EQ(getChoice(), Choice(Distributed, ExceedsRootMemory));
}

TEST_F(Execution, DependencesPreventRanksAndThreads) {
  Plan.Dependence = DependenceResult::UnknownFootprint;
  EXPECT_EQ(getChoice(), Choice(Sequential, UnknownFootprint));
  Plan.Dependence = DependenceResult::Conflict;
  Plan.ConflictingAccess = "a";
  EXPECT_EQ(getChoice(), Choice(Sequential, Conflict));
  EXPECT_STREQ(decideCall().ConflictingAccess, "a");
}

TEST_F(Execution, PipelineResolvesConflictsOnlyForRanks) {
  Plan.Dependence = DependenceResult::Conflict;
  Plan.Pipeline.Shape.TileCount = 4;
  EXPECT_EQ(getChoice(), Choice(Sequential, UnprofitablePipeline));
  Plan.Pipeline.Shape.IsProfitable = true;
  EXPECT_EQ(getChoice(), Choice(Distributed, Profitable));
}

TEST_F(Execution, HazardsLeaveTheRootsThreads) {
  Hazards.HasConcurrentCode = true;
  EXPECT_EQ(decideCall().Target, Distributed);
  // Each reason takes precedence over those before it.
  Loop.HasConditionalWrites = true;
  EXPECT_EQ(getChoice(), Choice(RootThreads, ConcurrentWriter));
  Hazards.WritesProtectedMemory = true;
  EXPECT_EQ(getChoice(), Choice(RootThreads, ProtectedWriteBack));
  Hazards.AccessesStreamBuffer = true;
  EXPECT_EQ(getChoice(), Choice(RootThreads, StreamBufferAccess));
  Hazards.HasMissingLocale = true;
  EXPECT_EQ(getChoice(), Choice(RootThreads, MissingLocale));
}

TEST_F(Execution, AbortedExecutionRunsOnTheRoot) {
  Outcome.HasReplicas = false;
  Outcome.IsAborted = true;
  EXPECT_EQ(getChoice(), Choice(RootThreads, ReplicaAllocationFailed));
  Outcome.HasReplicas = true;
  EXPECT_EQ(getChoice(), Choice(RootThreads, PivotChangedData));
  Outcome.IsRolledBack = true;
  EXPECT_EQ(getChoice(), Choice(RootThreads, RolledBack));
  EXPECT_EQ(getChoice(), Choice(RootThreads, PlanningNotAmortized));
}

TEST_F(Execution, RollbackNamesTheLoggedAccess) {
  addAccess(AccessKind::Logged, "seen");
  Outcome = {.IsAborted = true, .IsRolledBack = true};
  ExecutionDecision Decision = decideCall();
  EXPECT_EQ(Decision.Reason, Conflict);
  EXPECT_STREQ(Decision.ConflictingAccess, "seen");
}

TEST_F(Execution, DefersLoopsThatExceedThePrivateCache) {
  makeDeferrable(8);
  EXPECT_EQ(getChoice(), Choice(Distributed, Profitable));
  makeDeferrable(8000);
  EXPECT_EQ(getChoice(), Choice(Deferred, TemporalBlocking));
}

TEST_F(Execution, SomeLoopsAreNeverDeferred) {
  makeDeferrable(8000);
  for (bool *Restriction : {&Loop.SetsErrno, &Job.GathersAfterLoops,
                            &Size.MayUseThreads, &Size.HasFailedInBatch}) {
    *Restriction = true;
    EXPECT_EQ(decideCall().Target, Distributed);
    *Restriction = false;
  }
  Loop.LoopSchedule = makeGuidedSchedule();
  EXPECT_EQ(decideCall().Target, Distributed);
}

TEST_F(Execution, SmallLoopJoinsABatch) {
  makeDeferrable(8);
  Size.OperationsPerIteration = 1;
  EXPECT_EQ(getChoice(), Choice(RootThreads, TooSmall));
  Size.BatchAcceptsSmallLoop = true;
  EXPECT_EQ(getChoice(), Choice(Deferred, JoinsBatch));
}

TEST_F(Execution, DeferralHidesNetworkLatencyOfChangingPlans) {
  makeDeferrable(8);
  for (int PlanCount = 0; PlanCount < 3; ++PlanCount)
    recordNewPlan(Job, Plan, Job.RankCount, 1e7, History.Ranks);
  EXPECT_EQ(decideCall().Target, Distributed);
  Job.Machine.IsSingleNode = false;
  EXPECT_EQ(getChoice(), Choice(Deferred, HidesLatency));
}

TEST_F(Execution, StopsComputingAccessRangesAfterEightFailures) {
  makeDeferrable(8);
  const ExecutionDecision Decision = decideCall();
  for (int FailureCount = 0; FailureCount < 8; ++FailureCount) {
    EXPECT_TRUE(ExecutionPolicy::shouldComputeAccessRanges(Decision, History));
    ExecutionPolicy::recordAccessRanges({}, History);
  }
  EXPECT_FALSE(ExecutionPolicy::shouldComputeAccessRanges(Decision, History));
}

TEST_F(Execution, EnlargesCheapChunksToAMultiple) {
  Loop.LoopSchedule = makeSelfSchedule(3);
  Size.OperationsPerIteration = 1000;
  ExecutionDecision Decision = decideCall();
  EXPECT_EQ(Decision.Loop.LoopSchedule.FirstChunkSize, 33);
  EXPECT_EQ(Decision.RootLoop.LoopSchedule.FirstChunkSize, 3);
  Job.AlwaysDistributes = true;
  EXPECT_EQ(decideCall().Loop.LoopSchedule.FirstChunkSize, 3);
}

TEST_F(Execution, ReplacesUnsupportedDynamicSchedules) {
  Loop.LoopSchedule = makeSelfSchedule(5);
  Descriptor.PivotIndex = 0;
  const Schedule Selected = decideCall().Loop.LoopSchedule;
  EXPECT_EQ(Selected.Kind, ScheduleKind::Cyclic);
  EXPECT_EQ(Selected.FirstChunkSize, 5);
  Loop.IsSpeculative = true;
  EXPECT_EQ(decideCall().Loop.LoopSchedule.Kind, ScheduleKind::Block);
}

TEST_F(Execution, ExactInspectionBacksOffAfterTrueConflicts) {
  Plan.Dependence = DependenceResult::Conflict;
  std::string Modes;
  for (int PlanCount = 0; PlanCount < 8; ++PlanCount) {
    PlanningBudget Budget = selectPlanningBudget(
        Job, Descriptor, Loop, 1e7, [] { return false; }, History.Ranks);
    Plan.AnalysisEffort.IsExactMode = Budget.MaxExactBoxCount > 0;
    Modes += Plan.AnalysisEffort.IsExactMode ? 'E' : '-';
    recordNewPlan(Job, Plan, Job.RankCount, 1e7, History.Ranks);
  }
  EXPECT_EQ(Modes, "EE-E---E");
}

TEST(Batch, IsLimitedByLoopCountCacheAndHalos) {
  BatchSummary Batch{.LoopCount = 8,
                     .LiveBytes = 0,
                     .FirstLoopTripCount = 1000,
                     .LastLoopHasPivot = false};
  EXPECT_FALSE(isBatchFull(Batch, /*RankCount=*/2));
  EXPECT_TRUE(isBatchFull(Batch, /*RankCount=*/4));
  Batch.LiveBytes = MachineModel::SharedCacheBytes + 1;
  EXPECT_TRUE(isBatchFull(Batch, /*RankCount=*/2));
  Batch = {.LoopCount = 32};
  EXPECT_TRUE(isBatchFull(Batch, /*RankCount=*/2));
}

TEST(Warning, StatesTheOutcomeAndTheReason) {
  EXPECT_FALSE(hasWarning(TooSmall, nullptr));
  EXPECT_FALSE(hasWarning(Conflict, nullptr));
  EXPECT_TRUE(hasWarning(Conflict, "a"));
  EXPECT_EQ(formatWarning(Conflict, "a"),
            "loop runs sequentially: its iterations conflict on 'a'");
  EXPECT_TRUE(hasWarning(MissingLocale, nullptr));
  EXPECT_EQ(formatWarning(MissingLocale, nullptr),
            "loop runs on rank 0: its locale is not installed for every rank");
}

} // namespace
} // namespace adppg::runtime
