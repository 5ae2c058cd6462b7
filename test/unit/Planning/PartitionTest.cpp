#include "Support.h"

#include <climits>
#include <gtest/gtest.h>

namespace adppg::runtime {
namespace {

using IntegerList = std::vector<Integer>;

IntegerList getChunkSizes(Schedule LoopSchedule, Integer Count, int RankCount) {
  ChunkSequence Sequence(LoopSchedule, Count, RankCount);
  IntegerList Sizes;
  for (IterationSet Chunk;
       !isEmpty(Chunk = Sequence.getChunk(std::ssize(Sizes)));)
    Sizes.push_back(Chunk.End - Chunk.Begin);
  return Sizes;
}

TEST(Partition, DynamicSchedulesMatchPublishedChunkSizes) {
  EXPECT_EQ(getChunkSizes(makeGuidedSchedule(), 1000, 4),
            (IntegerList{250, 188, 141, 106, 79, 59, 45, 33, 25, 19, 14,
                         11,  8,   6,   4,   3,  3,  2,  1,  1,  1,  1}));
  IntegerList FactoringSizes;
  for (Integer Size : {125, 62, 32, 16, 8, 4, 2, 1})
    FactoringSizes.insert(FactoringSizes.end(), 4, Size);
  EXPECT_EQ(getChunkSizes(makeFactoringSchedule(), 1000, 4), FactoringSizes);
  IntegerList TrapezoidSizes;
  for (Integer Size = 88; Size >= 12; Size -= 4)
    TrapezoidSizes.push_back(Size);
  EXPECT_EQ(getChunkSizes(makeTrapezoidSchedule(88, 12), 1000, 4),
            TrapezoidSizes);
  EXPECT_EQ(getChunkSizes(makeSelfSchedule(4), 10, 4), (IntegerList{4, 4, 2}));
  EXPECT_EQ(getChunkSizes(makeSelfSchedule(LLONG_MAX), 10, 4), IntegerList{10});
}

TEST(Partition, StaticSchedulesCoverEachIterationOnce) {
  RandomGenerator Random(1);
  for (int Case = 0; Case < 2000; ++Case) {
    Integer Step = Random(1, 4) * (Random(0, 1) ? 1 : -1),
            ChunkSize = Random(1, 5);
    bool IsCyclic = Random(0, 2);
    LoopHeader Loop{IsCyclic ? makeCyclicSchedule(ChunkSize)
                             : makeBlockSchedule(),
                    Random(-30, 30), Step, Random(5, 60)};
    int RankCount = int(Random(1, 7));
    IntegerList ExecutionCounts(Loop.TripCount);
    for (int Rank = 0; Rank < RankCount; ++Rank) {
      IterationSet LocalIterations = getStaticIterations(Loop, Rank, RankCount);
      IntegerList IterationNumbers = listIterations(LocalIterations);
      ASSERT_EQ(countIterations(LocalIterations), std::ssize(IterationNumbers));
      for (Integer Iteration : IterationNumbers) {
        ++ExecutionCounts.at(Iteration);
        Integer NormalizedIndex = floorDiv(
            Integer(Loop.FirstIndex) + Iteration * Step, std::abs(Step));
        ASSERT_TRUE(!IsCyclic || floorMod(floorDiv(NormalizedIndex, ChunkSize),
                                          RankCount) == Rank);
      }
      Integer Begin = Random(0, 60), End = Random(0, 60);
      std::erase_if(IterationNumbers, [&](Integer Iteration) {
        return Iteration < Begin || Iteration >= End;
      });
      ASSERT_EQ(listIterations(clipIterations(LocalIterations, Begin, End)),
                IterationNumbers);
    }
    ASSERT_EQ(ExecutionCounts, IntegerList(Loop.TripCount, 1));
  }
}

TEST(Partition, TripCountMatchesSequentialExecution) {
  constexpr detail::IntegerLimits ByteLimits =
      detail::getIntegerLimits<unsigned char>();
  constexpr detail::IntegerLimits IntLimits = detail::getIntegerLimits<int>();
  RandomGenerator Random(2);
  for (int Case = 0; Case < 5000; ++Case) {
    Integer First = Random(0, 255), Bound = Random(-5, 260),
            Step = Random(-3, 3);
    auto Predicate = Comparison(Random(0, 4));
    auto IsConditionTrue = [&](Integer I) {
      return std::array{I<Bound, I <= Bound, I> Bound, I >= Bound,
                        I != Bound}[int(Predicate)];
    };
    Integer ExpectedTripCount = 0;
    for (Integer I = First; ExpectedTripCount >= 0 && IsConditionTrue(I);)
      ExpectedTripCount =
          (I += Step) < 0 || I > 255 || !Step ? -1 : ExpectedTripCount + 1;
    ASSERT_EQ(detail::computeTripCount(First, Predicate, Wide(Bound), Step,
                                       ByteLimits, IntLimits),
              ExpectedTripCount);
  }
  EXPECT_EQ(detail::computeTripCount(0, Comparison::Less, 9.5L, 1, IntLimits,
                                     IntLimits),
            10);
  EXPECT_EQ(detail::computeTripCount(0, Comparison::LessEqual, 9.5L, 1,
                                     IntLimits, IntLimits),
            10);
  EXPECT_EQ(detail::computeTripCount(0, Comparison::Less, 1e30L, 1, IntLimits,
                                     IntLimits),
            LoopHeader::UnknownTripCount);
}

} // namespace
} // namespace adppg::runtime
