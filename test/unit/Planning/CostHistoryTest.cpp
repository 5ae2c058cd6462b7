#include "Policy/CostHistory.h"

#include <gtest/gtest.h>

namespace adppg::runtime {
namespace {

/// Returns the number of the first call of \p Predicate that returns true, or 0
/// if none of 1000 does.
template <class Function> int countCallsUntil(const Function &Predicate) {
  for (int CallCount = 1; CallCount <= 1000; ++CallCount)
    if (Predicate())
      return CallCount;
  return 0;
}

TEST(BreakEvenPolicy, MigratesWhenTheAccumulatedBenefitReachesTheCost) {
  BreakEvenPolicy Policy;
  auto ShouldMigrate = [&] { return Policy.shouldMigrate(10, 100); };
  EXPECT_EQ(countCallsUntil(ShouldMigrate), 10);
  EXPECT_EQ(countCallsUntil(ShouldMigrate), 20);
  EXPECT_EQ(countCallsUntil(ShouldMigrate), 40);
  // A call that covers its own cost resets the backoff.
  EXPECT_TRUE(Policy.shouldMigrate(10, 10));
  EXPECT_EQ(countCallsUntil(ShouldMigrate), 10);
}

TEST(BreakEvenPolicy, CreditsHalfOfTheExpectedCallsOnce) {
  EXPECT_TRUE(BreakEvenPolicy().shouldMigrate(10, 100, /*RepeatCount=*/19));
  BreakEvenPolicy Policy;
  EXPECT_EQ(countCallsUntil([&] {
              return Policy.shouldMigrate(10, 100, /*RepeatCount=*/9);
            }),
            6);
}

TEST(BreakEvenPolicy, MigratesWithoutBenefitOnlyToAvoidALargerCost) {
  BreakEvenPolicy Policy;
  EXPECT_EQ(countCallsUntil([&] { return Policy.shouldMigrate(-10, 1); }), 0);
  EXPECT_TRUE(Policy.shouldMigrate(-10, -20));
}

/// On two ranks, a loop saves half of its time, less 1000 ns for messages.
class Amortization : public testing::Test {
protected:
  const MachineModel Machine = [] {
    MachineModel Simple;
    Simple.TimePerOperation = Simple.TimePerMigratedByte = 1;
    Simple.TimePerHop = 500;
    Simple.TimePerPlan = 8000;
    Simple.TimePerPlannedSegment = 1000;
    return Simple;
  }();
  const CostModel Model{Machine, 2};
  CostHistory Costs;
};

TEST_F(Amortization, BenefitMustExceedMessagesAndAnyNewPlan) {
  EXPECT_EQ(Model.getMinOperationCount(), 2000);
  EXPECT_FALSE(Costs.mayBeProfitable(Model, 2000));
  EXPECT_TRUE(Costs.mayBeProfitable(Model, 2001));
  Costs.recordNewPlan(Model, 2001, /*SegmentCount=*/1);
  EXPECT_FALSE(Costs.mayBeProfitable(Model, 18'000));
  EXPECT_TRUE(Costs.mayBeProfitable(Model, 18'001));
  Costs.recordPlanReuse();
  EXPECT_TRUE(Costs.mayBeProfitable(Model, 2001));
}

TEST_F(Amortization, OnlyTheDifferenceInTransferredBytesCounts) {
  EXPECT_EQ(countCallsUntil([&] {
              return Costs.shouldDistribute(Model, 4000, 7000, 2000);
            }),
            5);
}

TEST_F(Amortization, FirstPlanWaitsForTheCostOfItsInspection) {
  auto IsAmortized = [&] {
    return Costs.isPlanningAmortized(Model, 4000,
                                     /*InspectedIterationCount=*/7);
  };
  EXPECT_EQ(countCallsUntil(IsAmortized), 7);
  EXPECT_TRUE(IsAmortized());
}

TEST_F(Amortization, PlansThatAreNotReusedTakeAnEighthOfTheBenefit) {
  auto IsAmortized = [&] {
    return Costs.isPlanningAmortized(Model, 38'000, 0);
  };
  Costs.recordNewPlan(Model, 38'000, /*SegmentCount=*/100);
  EXPECT_TRUE(IsAmortized());
  Costs.recordNewPlan(Model, 38'000, /*SegmentCount=*/100);
  EXPECT_EQ(countCallsUntil(IsAmortized), 80);
}

} // namespace
} // namespace adppg::runtime
