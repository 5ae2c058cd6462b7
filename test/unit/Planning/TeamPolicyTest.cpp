#include "Policy/TeamPolicy.h"

#include <gtest/gtest.h>

namespace adppg::runtime {
namespace {

using Action = MeasuredPolicy::Action;

/// The times of one simulated call.
struct SimulatedCall {
  double Work;
  Nanoseconds SequentialTime;
  ParallelTimes Parallel;
};

struct SimulatedLoop {
  /// Returns the total time of \p CallCount calls.
  Nanoseconds runCalls(const SimulatedCall &Call, int CallCount) {
    Nanoseconds TotalTime = 0;
    for (int Index = 0; Index < CallCount; ++Index) {
      const Action Selected =
          Policy.selectAction(SizeClass::fromWork(Call.Work));
      if (Selected == Action::TryParallel)
        Policy.recordParallelCall(Call.Parallel);
      else if (Selected == Action::RunTimed)
        Policy.recordSequentialCall(Call.SequentialTime);
      TimedCallCount += Selected != Action::RunUntimed;
      TotalTime += Selected == Action::TryParallel ? Call.Parallel.Elapsed
                                                   : Call.SequentialTime;
    }
    return TotalTime;
  }
  double measureSpeedup(const SimulatedCall &Call, int CallCount) {
    return double(Call.SequentialTime) * CallCount /
           double(runCalls(Call, CallCount));
  }

  MeasuredPolicy Policy;
  int TimedCallCount = 0;
};

constexpr SimulatedCall ProfitableCall{1000, 100'000, {51'000, 100'000}};

TEST(MeasuredPolicy, ProfitableLoopStaysParallel) {
  EXPECT_GT(SimulatedLoop().measureSpeedup(ProfitableCall, 1000), 1.9);
}

TEST(MeasuredPolicy, OverheadOfAnySizeCostsAFewPercent) {
  for (const Nanoseconds Overhead : {6'000, 50'000, 1'000'000, 20'000'000})
    EXPECT_GT(SimulatedLoop().measureSpeedup(
                  {1000, 10'000, {5'000 + Overhead, 10'000}}, 200'000),
              0.95)
        << Overhead;
}

TEST(MeasuredPolicy, FailingTestBacksOff) {
  const ParallelTimes Failure{
      .Elapsed = 3'000'000, .Busy = 1'000'000, .WasParallel = false};
  EXPECT_GT(SimulatedLoop().measureSpeedup({1000, 1'000'000, Failure}, 1000),
            0.95);
}

TEST(MeasuredPolicy, FailuresOfOneSizeDelayAttemptsAtOthers) {
  const ParallelTimes Failure{
      .Elapsed = 30'000'000, .Busy = 1'000'000, .WasParallel = false};
  SimulatedLoop Loop;
  Nanoseconds TotalTime = 0;
  for (int Log = 20; Log > 0; --Log)
    TotalTime += Loop.runCalls({double(1 << Log), 1'000'000, Failure}, 1);
  EXPECT_LT(TotalTime, 20'000'000 + 30'000'000);
}

TEST(MeasuredPolicy, CalibrationDetectsThreadsThatSlowEachOther) {
  EXPECT_GT(SimulatedLoop().measureSpeedup(
                {1000, 1'000'000, {2'000'000, 4'000'000}}, 1000),
            0.9);
}

TEST(MeasuredPolicy, TinyCallsAreRarelyTimed) {
  SimulatedLoop Loop;
  Loop.runCalls({4, 100, {1'000, 100}}, 10'000);
  EXPECT_LT(Loop.TimedCallCount, 1300);
}

TEST(MeasuredPolicy, SizesAreJudgedSeparately) {
  SimulatedLoop Loop;
  Nanoseconds LargeTime = 0;
  for (int Round = 0; Round < 1000; ++Round) {
    LargeTime += Loop.runCalls(ProfitableCall, 1);
    Loop.runCalls({40, 4'000, {6'000, 4'000}}, 10);
  }
  EXPECT_LT(LargeTime, 1000 * 55'000);
}

TEST(MeasuredPolicy, LoopRecoversFromADescheduledThread) {
  SimulatedLoop Loop;
  Loop.runCalls(ProfitableCall, 1000);
  Loop.runCalls({1000, 100'000, {4'000'000, 100'000}}, 1);
  EXPECT_GT(Loop.measureSpeedup(ProfitableCall, 100), 1.8);
}

TEST(MeasuredPolicy, SlowFirstCallDoesNotEndAnAttempt) {
  SimulatedLoop Loop;
  Loop.runCalls({1000, 100'000, {4'000'000, 100'000}}, 1);
  EXPECT_GT(Loop.measureSpeedup(ProfitableCall, 100), 1.8);
}

TEST(MeasuredPolicy, TinyLoopThatGrowsBecomesParallel) {
  SimulatedLoop Loop;
  Loop.runCalls({1000, 100, {1'000, 100}}, 1000);
  EXPECT_GT(Loop.measureSpeedup(ProfitableCall, 2000), 1.8);
}

TEST(TeamPolicy, TasksOfAFloatingSumIgnoreMeasurements) {
  LoopHeader Loop{makeBlockSchedule(), 0, 1, 100'000};
  Loop.NeedsDeterministicOrder = Loop.AllowsUntestedTasks = true;
  const int Expected = selectTaskCount(Loop, {}, {4});
  EXPECT_GT(Expected, 4);
  for (const Nanoseconds Time : {100, 1'000'000, 1'000'000'000})
    for (const bool IsInspected : {false, true})
      EXPECT_EQ(selectTaskCount(Loop, {}, {4, false, Time, IsInspected}),
                Expected);
  EXPECT_FALSE(shouldProbe(Loop, {4}));
}

TEST(TeamPolicy, OnlyLongIrregularLoopsGetSeveralTasksForEachMember) {
  const LoopHeader Loop{makeBlockSchedule(), 0, 1, 100'000};
  EXPECT_EQ(selectTaskCount(Loop, {}, {4, true, 1'000'000'000}), 4);
  EXPECT_EQ(selectTaskCount(Loop, {}, {4, false, 10'000}), 4);
  EXPECT_GT(selectTaskCount(Loop, {}, {4, false, 1'000'000'000}), 32);
}

TEST(TeamPolicy, FewIterationsAreNotProbed) {
  LoopHeader Loop{makeBlockSchedule(), 0, 1, 4};
  Loop.AllowsUntestedTasks = true;
  EXPECT_FALSE(shouldProbe(Loop, {2}));
  Loop.TripCount = 1000;
  EXPECT_TRUE(shouldProbe(Loop, {2}));
}

} // namespace
} // namespace adppg::runtime
