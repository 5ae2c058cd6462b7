#include "Policy/ThreadPolicy.h"

#include <gtest/gtest.h>

namespace adppg::runtime {
namespace {

using enum DecisionReason;

/// The default inputs describe a large, independent loop on two ranks of four
/// threads.
class Threading : public testing::Test {
protected:
  ThreadDecision decideCall() {
    const ThreadPolicy Policy(Job);
    if (auto Reason = Policy.findRejectionReason(Descriptor, Loop,
                                                 [&] { return MayPrivatize; }))
      return {0, *Reason};
    ThreadDecision Decision = Policy.checkSize(Descriptor, Loop, Job.RankCount,
                                               OperationCount, History);
    if (Decision)
      Policy.checkPlan(Decision, Loop, Plan, OperationCount, Privatization);
    return Decision;
  }

  /// Returns nothing if the loop uses threads.
  std::optional<DecisionReason> findRejection() {
    ThreadDecision Decision = decideCall();
    return Decision ? std::nullopt : std::optional(Decision.Reason);
  }

  JobConfiguration Job{.RankCount = 2, .ThreadCount = 4};
  AccessDescriptor Descriptor;
  LoopHeader Loop{makeBlockSchedule(), 0, 1, /*TripCount=*/1000};
  std::optional<double> OperationCount = 1e7;
  bool MayPrivatize = true;
  LoopPlan Plan;
  PrivatizationFacts Privatization;
  LoopHistory History;
};

TEST_F(Threading, ChunkCountFollowsTheSchedule) {
  EXPECT_EQ(decideCall().ChunkCount, 8);
  Loop.LoopSchedule = makeCyclicSchedule();
  EXPECT_EQ(decideCall().ChunkCount, 32);
  Loop.LoopSchedule = makeGuidedSchedule();
  EXPECT_EQ(decideCall().ChunkCount, 64);
}

TEST_F(Threading, ChunkCountIsLimitedByWorkAndIterations) {
  Descriptor.MayBalance = true;
  OperationCount =
      2 * 10 * Job.Machine.TimePerPlannedChunk / Job.Machine.TimePerOperation;
  EXPECT_EQ(decideCall().ChunkCount, 20);
  Loop.TripCount = 3;
  EXPECT_EQ(decideCall().ChunkCount, 3);
}

TEST_F(Threading, RejectsUnsupportedLoops) {
  // Each reason takes precedence over those before it.
  MayPrivatize = false;
  EXPECT_EQ(findRejection(), NotPrivatizable);
  Loop.HasOutput = true;
  EXPECT_EQ(findRejection(), UnsupportedByThreads);
  Job.ThreadCount = 1;
  EXPECT_EQ(findRejection(), SingleThread);
}

TEST_F(Threading, RejectsSmallLoopsUnlessForced) {
  OperationCount = 1000;
  EXPECT_EQ(findRejection(), TooSmall);
  Job.AlwaysDistributes = true;
  EXPECT_EQ(findRejection(), std::nullopt);
}

TEST_F(Threading, ChunksMustBeIndependentAndPrivatizable) {
  Privatization.IsPossible = false;
  EXPECT_EQ(findRejection(), NotPrivatizable);
  Plan.Dependence = DependenceResult::Conflict;
  EXPECT_EQ(findRejection(), Conflict);
}

TEST_F(Threading, PrivateCopiesMayCostAsMuchAsTheLoop) {
  Privatization.CombinedBytes = 1e7 / 2 / 8;
  EXPECT_EQ(findRejection(), std::nullopt);
  ++Privatization.CombinedBytes;
  EXPECT_EQ(findRejection(), PrivatizationTooCostly);
}

TEST_F(Threading, PivotRollbackMustNotRaceWithProgramThreads) {
  Loop.HasConditionalWrites = Privatization.HasProgramThreads = true;
  EXPECT_EQ(findRejection(), std::nullopt);
  Plan.Pivot = 0;
  EXPECT_EQ(findRejection(), ConcurrentWriter);
}

} // namespace
} // namespace adppg::runtime
