// Tests the iteration order across loops against a brute-force dependence test.
#include "Planner/BatchPhases.h"
#include "Support.h"

#include <gtest/gtest.h>

#include <map>
#include <ranges>

namespace adppg::runtime {
namespace {

using AccessRangeList = std::vector<SlidingAccessRange>;

bool hasConflict(const AccessRangeList &Left, Integer LeftPosition,
                 const AccessRangeList &Right, Integer RightPosition) {
  for (const SlidingAccessRange &A : Left)
    for (const SlidingAccessRange &B : Right)
      if ((A.IsWrite || B.IsWrite) &&
          !(A.Iterations & Interval{LeftPosition, LeftPosition + 1}).empty() &&
          !(B.Iterations & Interval{RightPosition, RightPosition + 1})
               .empty() &&
          !(A.getAccessedBytes({LeftPosition, LeftPosition + 1}) &
            B.getAccessedBytes({RightPosition, RightPosition + 1}))
               .empty())
        return true;
  return false;
}

AccessRangeList makeRandomAccessRanges(RandomGenerator &Random,
                                       Integer IterationCount) {
  AccessRangeList AccessRanges(Random(1, 3));
  for (SlidingAccessRange &AccessRange : AccessRanges) {
    Integer Begin = Random(0, 3) ? 0 : Random(0, IterationCount - 1);
    AccessRange = {{Begin, Random(0, 3) ? IterationCount
                                        : Random(Begin + 1, IterationCount)},
                   Random(0, 2) * 400 + Random(-3, 3) * 4,
                   Random(0, 2) ? 8 : Random(-2, 2) * 4,
                   Random(1, 9),
                   Random(0, 1) == 0};
  }
  return AccessRanges;
}

TEST(SlidingAccessRanges, IndependenceTestIsConservative) {
  constexpr Integer IterationCount = 12;
  RandomGenerator Random(1);
  int IndependentCount = 0;
  for (int Trial = 0; Trial < 3000; ++Trial) {
    AccessRangeList Loop = makeRandomAccessRanges(Random, IterationCount);
    if (!areIndependent(Loop, std::nullopt))
      continue;
    ++IndependentCount;
    for (Integer P = 0; P < IterationCount; ++P)
      for (Integer Q = 0; Q < P; ++Q)
        ASSERT_FALSE(hasConflict(Loop, P, Loop, Q)) << Trial;
  }
  EXPECT_GT(IndependentCount, 1000);
}

TEST(WavefrontScheduling, PreservesEveryDependence) {
  constexpr Integer IterationCount = 24;
  RandomGenerator Random(2);
  for (int Trial = 0; Trial < 300; ++Trial) {
    std::vector<AccessRangeList> Loops(Random(1, 5));
    std::vector<std::vector<bool>> HasRun(Loops.size(),
                                          std::vector<bool>(IterationCount));
    auto ExpectDependencesDone = [&](std::size_t LoopCount,
                                     const AccessRangeList &AccessRanges,
                                     Integer P) {
      for (std::size_t EarlierLoop = 0; EarlierLoop < LoopCount; ++EarlierLoop)
        for (Integer Q = 0; Q < IterationCount; ++Q)
          ASSERT_TRUE(HasRun[EarlierLoop][Q] ||
                      !hasConflict(AccessRanges, P, Loops[EarlierLoop], Q));
    };
    auto Run = [&](std::size_t LoopIndex, Interval Positions) {
      for (Integer P = Positions.Begin; P < Positions.End; ++P) {
        ASSERT_FALSE(HasRun[LoopIndex].at(P));
        ExpectDependencesDone(LoopIndex, Loops[LoopIndex], P);
        HasRun[LoopIndex][P] = true;
      }
    };
    WavefrontScheduler Scheduler;
    for (std::size_t LoopIndex = 0; LoopIndex < Loops.size(); ++LoopIndex) {
      AccessRangeList Transfer = makeRandomAccessRanges(Random, 1);
      RequiredRanges Bytes;
      Bytes.add(Transfer, {0, 1});
      Scheduler.runDependences(Bytes, Run);
      ExpectDependencesDone(LoopIndex, Transfer, 0);
      Scheduler.addLoop(Loops[LoopIndex] =
                            makeRandomAccessRanges(Random, IterationCount),
                        IntervalSet({0, IterationCount}));
    }
    Scheduler.runRemaining(Random(1, 64), Run);
    for (const std::vector<bool> &LoopHasRun : HasRun)
      ASSERT_EQ(std::ranges::count(LoopHasRun, true), IterationCount);
  }
}

TEST(WavefrontScheduling, RunsAllStencilStepsPerTile) {
  constexpr Integer N = 1000, StepCount = 8, TileSize = 10;
  FakeAddressSpace Memory;
  auto *U = Memory.addUnbackedBlock<double>(N * N),
       *V = Memory.addUnbackedBlock<double>(N * N);
  std::vector<AccessRangeList> Loops(StepCount);
  WavefrontScheduler Scheduler;
  for (AccessRangeList &AccessRanges : Loops) {
    TestLoop Loop(makeBlockSchedule(), 0, N);
    Expr J = Loop.addInnerLoop(0, N - 1);
    Loop.addRead(U, Loop.I * N + J);
    Loop.addRead(U, makeSelect(Loop.I < N - 1, Loop.I + 1, Loop.I) * N + J);
    Loop.addWrite(V, Loop.I * N + J);
    AccessRanges = Inspector(Loop.getDescriptor(), Loop.Header, Memory)
                       .computeSlidingRanges()
                       .value();
    EXPECT_TRUE(areIndependent(AccessRanges, std::nullopt));
    Scheduler.addLoop(AccessRanges = mergeSlidingRanges(AccessRanges),
                      IntervalSet({0, N}));
    std::swap(U, V);
  }
  Integer MaxRowEnd = 0;
  Scheduler.runRemaining(TileSize * 2 * N * 8, [&](std::size_t, Interval Rows) {
    MaxRowEnd = std::max(MaxRowEnd, Rows.End);
    EXPECT_LE(MaxRowEnd - Rows.Begin, TileSize + StepCount);
  });
  EXPECT_EQ(MaxRowEnd, N);
}

/// The phases of a batch, for members with equal blocks.
struct BatchPhases {
  static constexpr int ProloguePhase = -1, EpiloguePhase = -2;

  BatchPhases(std::span<const BatchedAccesses> Loops, int MemberCount) {
    const BatchIterations Prologue = findPrologue(Loops);
    std::vector<BatchIterations> LocalPhases;
    for (int Member = 0; Member < MemberCount; ++Member) {
      std::vector<Interval> Blocks;
      for (const BatchedAccesses &Loop : Loops)
        Blocks.push_back({Loop.TripCount * Member / MemberCount,
                          Loop.TripCount * (Member + 1) / MemberCount});
      LocalPhases.push_back(findLocalPhase(Loops, Prologue, Blocks));
    }
    for (std::size_t LoopIndex = 0; LoopIndex < Loops.size(); ++LoopIndex) {
      auto AssignPhase = [&](const IntervalSet &Iterations, int Phase) {
        for (Interval Positions : Iterations.getIntervals())
          for (Integer P = Positions.Begin; P < Positions.End; ++P)
            EXPECT_TRUE(Phases.emplace(std::pair(LoopIndex, P), Phase).second);
      };
      AssignPhase(Prologue[LoopIndex], ProloguePhase);
      for (int Member = 0; Member < MemberCount; ++Member)
        AssignPhase(LocalPhases[Member][LoopIndex], Member);
      AssignPhase(findEpilogue(Loops, LoopIndex, Prologue, LocalPhases),
                  EpiloguePhase);
    }
  }

  Integer countIterations(int Phase) const {
    return std::ranges::count(Phases | std::views::values, Phase);
  }

  /// { (loop, iteration) -> phase }; a local phase is its member's number.
  std::map<std::pair<std::size_t, Integer>, int> Phases;
};

TEST(BatchPhases, PreserveEveryDependence) {
  constexpr Integer IterationCount = 24;
  RandomGenerator Random(3);
  for (int Trial = 0; Trial < 300; ++Trial) {
    std::vector<BatchedAccesses> Loops(Random(1, 5));
    for (BatchedAccesses &Loop : Loops) {
      Loop = {makeRandomAccessRanges(Random, IterationCount), IterationCount};
      if (!Random(0, 3))
        Loop.Pivot = Random(0, IterationCount - 1);
    }
    const BatchPhases Batch(Loops, int(Random(1, 4)));
    ASSERT_EQ(Batch.Phases.size(), Loops.size() * IterationCount);
    for (const auto &[Earlier, EarlierPhase] : Batch.Phases)
      for (const auto &[Later, LaterPhase] : Batch.Phases)
        ASSERT_TRUE(
            Earlier.first >= Later.first || EarlierPhase == LaterPhase ||
            EarlierPhase == BatchPhases::ProloguePhase ||
            LaterPhase == BatchPhases::EpiloguePhase ||
            !hasConflict(Loops[Earlier.first].AccessRanges, Earlier.second,
                         Loops[Later.first].AccessRanges, Later.second))
            << Trial;
  }
}

constexpr Integer BatchRowCount = 200, BatchRowBytes = 64, BatchLength = 8;
constexpr Interval AllRows{0, BatchRowCount};

TEST(BatchPhases, LeaveOnlyTheWedgesOfAStencil) {
  Address Source = 1 << 20, Destination = 2 << 20;
  std::vector<BatchedAccesses> Loops;
  for (Integer Step = 0; Step < BatchLength; ++Step) {
    Loops.push_back(
        {{{AllRows, Source - BatchRowBytes, BatchRowBytes, 3 * BatchRowBytes,
           false},
          {AllRows, Destination, BatchRowBytes, BatchRowBytes, true}},
         BatchRowCount});
    std::swap(Source, Destination);
  }
  const BatchPhases Batch(Loops, /*MemberCount=*/2);
  EXPECT_EQ(Batch.countIterations(BatchPhases::ProloguePhase), 0);
  EXPECT_EQ(Batch.countIterations(BatchPhases::EpiloguePhase),
            BatchLength * (BatchLength - 1));
}

TEST(BatchPhases, SeparateOnlyThePivotRows) {
  constexpr Address Matrix = 1 << 20;
  std::vector<BatchedAccesses> Loops;
  Loops.reserve(BatchLength);
  for (Integer Pivot = 0; Pivot < BatchLength; ++Pivot)
    Loops.push_back(
        {{{AllRows, Matrix + Pivot * BatchRowBytes, 0, BatchRowBytes, false},
          {AllRows, Matrix, BatchRowBytes, BatchRowBytes, true}},
         BatchRowCount,
         Pivot});
  const BatchPhases Batch(Loops, /*MemberCount=*/2);
  EXPECT_EQ(Batch.countIterations(BatchPhases::ProloguePhase) +
                Batch.countIterations(BatchPhases::EpiloguePhase),
            BatchLength * BatchLength);
}

} // namespace
} // namespace adppg::runtime
