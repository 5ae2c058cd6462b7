#include "Policy/Reassociation.h"
#include "FloatingPoint/RangeUsage.h"

#include <cmath>
#include <gtest/gtest.h>

namespace adppg::runtime {
namespace {

template <class Type> Integer addAndTakeRangeUsage(Type Left, Type Right) {
  detail::reduceElements<ReductionOp::Add, Type>(&Left, &Right, 1, nullptr);
  return takeRangeUsage();
}

TEST(Reassociation, LogMagnitudeIsTheExponentOfAPowerOfTwo) {
  constexpr Integer Unit = 1 << detail::LogFractionBits;
  EXPECT_EQ(detail::getLogMagnitude(-8.0F), 3 * Unit);
  EXPECT_EQ(detail::getLogMagnitude(0.25), -2 * Unit);
  EXPECT_EQ(detail::getLogMagnitude(0x1p9000L), 9000 * Unit);
  EXPECT_EQ(detail::getLogMagnitude(1.5L), Unit / 2);
}

TEST(Reassociation, OnlySumsNearOverflowReportRangeUsage) {
  EXPECT_EQ(addAndTakeRangeUsage(0x1p969, 0.0), 0);
  EXPECT_EQ(addAndTakeRangeUsage(0x1p970, 0.0), detail::FullRange);
  EXPECT_EQ(addAndTakeRangeUsage(1.0F, 0x1p103F), detail::FullRange);
  EXPECT_EQ(addAndTakeRangeUsage(1.0F, NAN), detail::FullRange);
  // -0.0 is the identity, held by an element that the chunk did not update.
  EXPECT_EQ(addAndTakeRangeUsage(NAN, -0.0F), 0);
}

TEST(Reassociation, SkipsExpensiveInputCopiesUntilRangeError) {
  LoopPlan Plan;
  Plan.OverwrittenSharedBytes = 20 << 20;
  LoopHeader Loop{makeBlockSchedule(), 0, 1, /*TripCount=*/1000};
  const MachineModel Machine;
  ReassociationPolicy Policy;
  EXPECT_TRUE(Policy.shouldSaveInputs(Machine, Plan, Loop, 1e6));
  EXPECT_FALSE(Policy.shouldSaveInputs(Machine, Plan, Loop, 1e6));
  EXPECT_TRUE(Policy.shouldSaveInputs(Machine, Plan, Loop, 1e9));
  Policy.recordRangeError();
  EXPECT_TRUE(Policy.takeSequentialCall());
  EXPECT_FALSE(Policy.takeSequentialCall());
  EXPECT_TRUE(Policy.shouldSaveInputs(Machine, Plan, Loop, 1e6));
}

} // namespace
} // namespace adppg::runtime
