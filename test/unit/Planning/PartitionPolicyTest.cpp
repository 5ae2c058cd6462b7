#include "Policy/PartitionPolicy.h"
#include "Support.h"

#include <gtest/gtest.h>

namespace adppg::runtime {
namespace {

struct FakeCandidates final : PartitionQueries {
  bool hasRemoteData() override { return HasRemoteData; }
  bool isIndependent(const LoopHeader &, const ProcessGrid &) override {
    return IsIndependent;
  }
  Integer countInputBytes(const LoopHeader &Loop) override {
    return isBalanced(Loop) ? BytesIfBalanced : 0;
  }
  double estimateInputTime(const LoopHeader &,
                           const ProcessGrid &Grid) override {
    return Grid ? TimeIfGrid : 0;
  }
  Integer countInvalidatedRootBytes(const LoopHeader &,
                                    const ProcessGrid &) override {
    return 0;
  }

  bool HasRemoteData = false, IsIndependent = true;
  Integer BytesIfBalanced = 0;
  double TimeIfGrid = 0;
};

class PartitionSelection : public testing::Test {
protected:
  ExecutionDecision decideCall(TestLoop &Loop) {
    ExecutionDecision Decision(Loop.Header);
    Decision.Loop.IsDeferrable = true;
    Decision.OperationsPerThread = 1e8;
    selectPartition(Job, Decision, Loop.getDescriptor(), Memory, Candidates,
                    History);
    return Decision;
  }

  JobConfiguration Job{.RankCount = 4, .GridRowSizes = {1, 2, 4}};
  FakeAddressSpace Memory;
  FakeCandidates Candidates;
  LoopHistory History;
};

TEST_F(PartitionSelection, BalancedBlocksMustAmortizeRedistribution) {
  TestLoop Triangle(makeBlockSchedule(), 0, 10'000);
  Triangle.getDescriptor().Cost = Triangle.I;
  Triangle.getDescriptor().MayBalance = true;
  Candidates.BytesIfBalanced = 100 << 20;
  EXPECT_TRUE(isBalanced(decideCall(Triangle).Loop));

  Candidates.HasRemoteData = true;
  int CallCount = 1;
  while (CallCount < 100 && !isBalanced(decideCall(Triangle).Loop))
    ++CallCount;
  EXPECT_GT(CallCount, 5);
  EXPECT_LT(CallCount, 100);
}

TEST_F(PartitionSelection, GridMustAmortizeRedistribution) {
  // Two iterations leave half of the ranks idle.
  TestLoop Nest(makeBlockSchedule(), 0, 2);
  Nest.getDescriptor().GridIndices = {Nest.addInnerLoop(0, 999)};
  ExecutionDecision Decision = decideCall(Nest);
  EXPECT_TRUE(Decision.Grid);
  EXPECT_FALSE(Decision.Loop.IsDeferrable);

  Candidates.TimeIfGrid = 1e8;
  int CallCount = 1;
  while (CallCount < 100 && !decideCall(Nest).Grid)
    ++CallCount;
  EXPECT_GT(CallCount, 5);
  EXPECT_LT(CallCount, 100);
}

TEST_F(PartitionSelection, ForcedGridMustStillBeIndependent) {
  TestLoop Nest(makeBlockSchedule(), 0, 1000);
  Nest.getDescriptor().GridIndices = {Nest.addInnerLoop(0, 999)};
  EXPECT_FALSE(decideCall(Nest).Grid);
  Job.ForcedGridShape = {2, 2};
  EXPECT_EQ(decideCall(Nest).Grid.getShape(), (GridShape{4, 1}));
  Candidates.IsIndependent = false;
  EXPECT_FALSE(decideCall(Nest).Grid);
}

} // namespace
} // namespace adppg::runtime
