#include "Support.h"

#include <cerrno>
#include <cfenv>
#include <cmath>
#include <random>

namespace adppg {
namespace {

using Results = MultiRankTest;

long StaticSum;

TEST_F(Results, ReducesUnderEverySchedule) {
  for (Schedule LoopSchedule : AllSchedules)
    for (int Count : {0, 1, 3, 100}) {
      long double Sum = 0.5;
      double Zero = -0.0;
      int Unmodified = 5, Last = -1, Latest = -1;
      bool Any = false;
      StaticSum = 7;
      CountedLoop TestLoop(Count, LoopSchedule);
      TestLoop.addScalarWrite(StaticSum);
      TestLoop.requireDeterministicOrder();
      bool WasDistributed = TestLoop.runInParallel(
          [](LoopChunk &Chunk, long double Sum, double Zero, int Unmodified,
             bool Any, int Last, int Latest) {
            auto SumResult = trackReduction<ReductionOp::Add>(Chunk, Sum);
            auto ZeroResult = trackReduction<ReductionOp::Add>(Chunk, Zero);
            auto UnmodifiedResult =
                trackReduction<ReductionOp::And>(Chunk, Unmodified);
            auto AnyResult = trackReduction<ReductionOp::Or>(Chunk, Any);
            auto LastResult = trackLastValue(Chunk, Last);
            auto LatestResult = trackLastAssigned(Chunk, Latest);
            auto StaticResult =
                trackReduction<ReductionOp::Add>(Chunk, StaticSum);
            forEachIteration(Chunk, [&](int I) {
              Sum += I;
              Zero += -0.0;
              Any = Any || I == 71;
              Last = 2 * I;
              if (I % 30 == 2)
                LatestResult.recordAssignment(I), Latest = I;
              StaticSum += I;
            });
          },
          Sum, Zero, Unmodified, Any, Last, Latest);
      TestLoop.storeResults(Sum, Zero, Unmodified, Any, Last, Latest,
                            StaticSum);
      int Total = Count * (Count - 1) / 2;
      EXPECT_EQ(WasDistributed, Count > 1);
      EXPECT_EQ(Sum, 0.5 + Total);
      EXPECT_TRUE(std::signbit(Zero));
      EXPECT_EQ(Unmodified, 5);
      EXPECT_EQ(Any, Count > 71);
      EXPECT_EQ(Last, Count ? 2 * Count - 2 : -1);
      EXPECT_EQ(Latest, Count == 100 ? 92 : Count == 3 ? 2 : -1);
      EXPECT_EQ(StaticSum, 7 + Total);
    }
}

struct MinMaxState {
  double Minimum = 3, Maximum = 1, NanMinimum = 2;
  int MinIndex = -1, MaxIndex = -1;
};

void findMinAndMax(LoopChunk &Chunk, const double *Values, MinMaxState State) {
  auto MinResult = trackMinMax<adppg::Comparison::Less>(Chunk, State.Minimum,
                                                        State.MinIndex);
  auto MaxResult = trackMinMax<adppg::Comparison::GreaterEqual>(
      Chunk, State.Maximum, State.MaxIndex);
  auto NanResult =
      trackMinMax<adppg::Comparison::LessEqual, true>(Chunk, State.NanMinimum);
  forEachIteration(Chunk, [&](int I) {
    double Value = Values[I];
    if (Value < State.Minimum)
      MinResult.recordAssignment(I), State.Minimum = Value, State.MinIndex = I;
    if (Value >= State.Maximum)
      MaxResult.recordAssignment(I), State.Maximum = Value, State.MaxIndex = I;
    State.NanMinimum = State.NanMinimum < NanResult.recordCandidate(I, Value)
                           ? State.NanMinimum
                           : Value;
  });
}

TEST_F(Results, MinMaxTiesAndNaNsMatchSequentialOrder) {
  std::mt19937 Random(1);
  for (int Repetition = 0; Repetition < 25; ++Repetition) {
    std::vector<double> Values(2 + Random() % 30);
    MinMaxState Expected;
    for (int I = 0; double &Value : Values) {
      Value = Random() % 9 ? double(Random() % 6) : NAN;
      if (Value < Expected.Minimum)
        Expected.Minimum = Value, Expected.MinIndex = I;
      if (Value >= Expected.Maximum)
        Expected.Maximum = Value, Expected.MaxIndex = I;
      Expected.NanMinimum =
          Expected.NanMinimum < Value ? Expected.NanMinimum : Value;
      ++I;
    }
    for (Schedule LoopSchedule : AllSchedules) {
      MinMaxState Actual;
      CountedLoop TestLoop(int(Values.size()), LoopSchedule);
      TestLoop.addRead(Values.data(), TestLoop.Index);
      TestLoop.requireDeterministicOrder();
      EXPECT_TRUE(TestLoop.runInParallel(findMinAndMax, Values.data(), Actual));
      TestLoop.storeResults(Actual.Minimum, Actual.MinIndex, Actual.Maximum,
                            Actual.MaxIndex, Actual.NanMinimum);
      EXPECT_EQ(Actual.MinIndex, Expected.MinIndex);
      EXPECT_EQ(Actual.MaxIndex, Expected.MaxIndex);
      EXPECT_EQ(std::to_string(Actual.NanMinimum),
                std::to_string(Expected.NanMinimum));
    }
  }
}

TEST_F(Results, DynamicSumIsBitwiseReproducible) {
  auto ComputeSum = [] {
    float Total = 0;
    CountedLoop TestLoop(3000, makeSelfSchedule(7));
    TestLoop.requireDeterministicOrder();
    TestLoop.runInParallel(
        [](LoopChunk &Chunk, float Total) {
          auto Result = trackReduction<ReductionOp::Add>(Chunk, Total);
          forEachIteration(Chunk,
                           [&](int I) { Total += std::sin(float(I)) * 1e4F; });
        },
        Total);
    TestLoop.storeResults(Total);
    return Total;
  };
  float FirstSum = ComputeSum();
  for (int Repetition = 0; Repetition < 10; ++Repetition)
    EXPECT_EQ(ComputeSum(), FirstSum);
}

TEST_F(Results, WorkersInheritRoundingModeAndReportErrno) {
  std::fesetround(FE_UPWARD);
  bool RoundsUpward = true;
  CountedLoop TestLoop(40, makeCyclicSchedule());
  TestLoop.enableErrnoTracking();
  TestLoop.runInParallel(
      [](LoopChunk &Chunk, bool RoundsUpward) {
        auto Result = trackReduction<ReductionOp::And>(Chunk, RoundsUpward);
        RoundsUpward = RoundsUpward && std::fegetround() == FE_UPWARD;
        forEachIteration(Chunk, [](int I) {
          if (I == 10 || I == 21)
            errno = I;
        });
      },
      RoundsUpward);
  int Error = errno;
  TestLoop.storeResults(RoundsUpward);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(Error, 21);
  EXPECT_TRUE(RoundsUpward);
}

TEST_F(Results, SpilledOutputIsReplayedInOrder) {
  constexpr int LineCount = 600, Width = 20'000;
  for (Schedule LoopSchedule : {makeCyclicSchedule(), makeGuidedSchedule()}) {
    std::FILE *File = std::tmpfile();
    CountedLoop TestLoop(LineCount, LoopSchedule);
    TestLoop.setHasOutput();
    EXPECT_TRUE(TestLoop.runInParallel(
        [](LoopChunk &Chunk, std::FILE *File) {
          forEachIteration(
              Chunk, [&](int I) { std::fprintf(File, "%*d\n", Width, I); });
        },
        File));
    EXPECT_EQ(std::ftell(File), LineCount * (Width + 1));
    ASSERT_EQ(std::fseek(File, 0, SEEK_SET), 0);
    for (int I = 0, Actual = -1; I < LineCount; ++I)
      ASSERT_TRUE(std::fscanf(File, "%d", &Actual) == 1 && Actual == I) << I;
    std::fclose(File);
  }
}

} // namespace
} // namespace adppg
