#include "Support.h"

#include <gtest/gtest.h>

namespace adppg::runtime {
namespace {

constexpr Address MinAddress = -700, MaxAddress = 2500;

/// A ByteMap and a reference array with the same labels.
struct MapWithReference {
  ByteMap Map;
  std::vector<Label> Reference = std::vector<Label>(MaxAddress - MinAddress);
};

MapWithReference makeRandomLattice(RandomGenerator &Random) {
  Address Begin = Random(-300, 300), End = Begin + Random(1, 9);
  Label Value = Random(1, 3);
  MapWithReference Result{{Begin, End, Value}};
  std::fill(&Result.Reference[Begin - MinAddress],
            &Result.Reference[End - MinAddress], Value);
  for (Integer LevelCount = Random(0, 3); LevelCount; --LevelCount) {
    Integer Stride = Random(0, 3) ? End - Begin + Random(0, 7) : Random(1, 40);
    Integer Count = std::min(Random(1, 30), (2000 - End) / Stride + 1);
    Result.Map = Result.Map.repeatWithStride(Stride, Count);
    for (Address Byte = End - 1; Byte >= Begin; --Byte)
      for (Integer Copy = 1;
           Result.Reference[Byte - MinAddress] && Copy < Count; ++Copy)
        Result.Reference[Byte + Copy * Stride - MinAddress] = Value;
    End += (Count - 1) * Stride;
  }
  return Result;
}

TEST(ByteMap, MatchesReferenceArray) {
  for (unsigned Seed = 0; Seed < 300; ++Seed) {
    RandomGenerator Random(Seed);
    MapWithReference Subject = makeRandomLattice(Random);
    for (int Step = 0; Step < 8; ++Step) {
      MapWithReference Other = makeRandomLattice(Random);
      ASSERT_EQ(expandLabels(Other.Map, MinAddress, MaxAddress),
                Other.Reference)
          << Seed;
      auto Combiner = [Salt = Random(0, 3)](Label Left, Label Right) {
        return (Left + Right + Salt) % 4;
      };
      bool UseSelect = !Random(0, 4), ExpectedIntersects = false;
      for (std::size_t I = 0; I < Subject.Reference.size(); ++I) {
        Label &ExpectedLabel = Subject.Reference[I];
        ExpectedIntersects |= ExpectedLabel && Other.Reference[I];
        ExpectedLabel = Other.Reference[I]
                            ? Combiner(ExpectedLabel, Other.Reference[I])
                        : UseSelect ? 0
                                    : ExpectedLabel;
      }
      ASSERT_EQ(Subject.Map.intersects(Other.Map), ExpectedIntersects) << Seed;
      if (UseSelect)
        Subject.Map = Subject.Map.selectLabels(Other.Map, Combiner);
      else
        Subject.Map.updateLabels(Other.Map, Combiner);
      ASSERT_EQ(expandLabels(Subject.Map, MinAddress, MaxAddress),
                Subject.Reference)
          << Seed;
    }

    Integer Distance = Random(-200, 200);
    ByteWriter Writer;
    Subject.Map.shiftBy(Distance).serialize(Writer);
    ByteReader Reader(Writer.getBytes());
    ASSERT_EQ(expandLabels(ByteMap::deserialize(Reader), MinAddress + Distance,
                           MaxAddress + Distance),
              Subject.Reference)
        << Seed;
  }
}

TEST(ByteMap, CyclicHalvesAreCompactAndCoalesce) {
  constexpr Integer Count = 50'000'000;
  ByteMap Even = ByteMap(0, 8).repeatWithStride(16, Count);
  EXPECT_EQ(Even.getSegmentCount(), 2U);
  EXPECT_EQ(Even.getByteCount(), 8 * Count);
  EXPECT_FALSE(Even.intersects(Even.shiftBy(8)));
  Even.insertAll(Even.shiftBy(8));
  EXPECT_EQ(Even, ByteMap(0, 16 * Count));
}

TEST(ByteMap, CoalescesAfterEachRowIsRelabelled) {
  ByteMap Rows = ByteMap(8, 72).repeatWithStride(80, 1000);
  for (Address Row = 0; Row < 80'000; Row += 80) {
    Rows.insertAll({Row + 8, Row + 72, 2});
    Rows.insertAll({Row + 8, Row + 72, 1});
    ASSERT_LE(Rows.getSegmentCount(), 8U) << Row;
  }
}

TEST(RankSet, SupportsHighRanks) {
  RankSet SparseSet =
      RankSet::fromRank(3) | RankSet::fromRank(511) | RankSet::fromRank(64);
  EXPECT_EQ(SparseSet.getRanks(), (std::vector{3, 64, 511}));
  EXPECT_TRUE(SparseSet.contains(511));
  EXPECT_FALSE(SparseSet.contains(512));
  EXPECT_EQ(SparseSet - RankSet::fromRank(64) - RankSet::fromRank(511),
            RankSet::fromRank(3));
  EXPECT_EQ((RankSet::makeAll(512) - SparseSet).size(), 509);
  EXPECT_EQ(RankSet::makeAll(64) | SparseSet,
            RankSet::makeAll(65) | RankSet::fromRank(511));
}

TEST(RankSet, EqualSetsHaveEqualLabels) {
  for (int Count : {29, 30, 31, 16383, 16384, 100000}) {
    RankSet FullSet = RankSet::makeAll(Count),
            LastRank = RankSet::fromRank(Count - 1);
    EXPECT_EQ(FullSet.size(), Count);
    EXPECT_EQ(FullSet - LastRank, RankSet::makeAll(Count - 1));
    EXPECT_EQ(FullSet - RankSet::makeAll(Count - 1), LastRank);
    EXPECT_EQ((FullSet - RankSet::fromRank(7)) | RankSet::fromRank(7), FullSet);
    EXPECT_EQ(LastRank.getLowestRank(), Count - 1);
    EXPECT_FALSE(FullSet.contains(Count));
  }
}

} // namespace
} // namespace adppg::runtime
