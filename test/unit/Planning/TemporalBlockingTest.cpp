// Tests when a team defers a loop, with made-up times.
#include "Policy/TemporalBlocking.h"

#include <gtest/gtest.h>

namespace adppg::runtime {
namespace {

constexpr double CallWork = 1e6;

TeamBlockingPolicy makeTimedPolicy(const ParallelTimes &Times) {
  TeamBlockingPolicy Policy;
  Policy.IsDeferrable = true;
  Policy.recordImmediateCall(CallWork, Times);
  Policy.recordImmediateCall(CallWork, Times);
  return Policy;
}

Integer countSkippedCalls(TeamBlockingPolicy &Policy) {
  Integer Count = 0;
  while (!Policy.shouldDefer(/*IsBatchOpen=*/false))
    ++Count;
  return Count;
}

TEST(TeamBlocking, StartsOnlyAfterLongProfitableCalls) {
  EXPECT_TRUE(makeTimedPolicy({500'000, 950'000}).shouldDefer(false));
  EXPECT_FALSE(makeTimedPolicy({500'000, 520'000}).shouldDefer(false));
  EXPECT_FALSE(makeTimedPolicy({5'000, 9'500}).shouldDefer(false));
}

TEST(TeamBlocking, ShortLoopJoinsAnOpenBatch) {
  TeamBlockingPolicy Policy = makeTimedPolicy({500, 500, 0, false});
  EXPECT_TRUE(Policy.shouldDefer(/*IsBatchOpen=*/true));
  Policy.HasFailedPivot = true;
  EXPECT_FALSE(Policy.shouldDefer(/*IsBatchOpen=*/true));
}

TEST(TeamBlocking, BacksOffExponentially) {
  TeamBlockingPolicy Policy = makeTimedPolicy({500'000, 950'000});
  Policy.recordBenefit(false);
  const Integer FirstCount = countSkippedCalls(Policy);
  EXPECT_GT(FirstCount, 0);
  Policy.recordBenefit(false);
  EXPECT_EQ(countSkippedCalls(Policy), 2 * FirstCount);
  Policy.recordBenefit(true);
  EXPECT_EQ(countSkippedCalls(Policy), 0);
}

TEST(TeamBlocking, PredictsFromTheFasterCall) {
  TeamBlockingPolicy Policy = makeTimedPolicy({500'000, 950'000});
  Policy.recordImmediateCall(CallWork, {900'000, 950'000});
  EXPECT_EQ(Policy.predictImmediateTime(CallWork / 2), 250'000);
}

} // namespace
} // namespace adppg::runtime
