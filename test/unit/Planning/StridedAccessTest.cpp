// Compares the GCD and interval test with an enumeration of the bytes.
#include "adppg/strided_access.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

namespace adppg {
namespace {

struct SmallAccess {
  int Offset, Size, IndexStride, InnerStride, InnerCount;

  StridedAccess getPattern(Interval Indices) const {
    StridedAccess Pattern;
    Pattern.Offsets = getByteOffsets(Size).add(Offset);
    Pattern.Indices = Indices;
    Pattern.setIndexStride(IndexStride);
    Pattern.addDimension(InnerStride, Interval::fromBounds(0, InnerCount - 1));
    return Pattern;
  }

  std::set<int> listBytes(int Index) const {
    std::set<int> Bytes;
    for (int Inner = 0; Inner < InnerCount; ++Inner)
      for (int Byte = 0; Byte < Size; ++Byte)
        Bytes.insert(Offset + IndexStride * Index + InnerStride * Inner + Byte);
    return Bytes;
  }
};

bool shareByte(const std::set<int> &Left, const std::set<int> &Right) {
  return std::ranges::any_of(Left,
                             [&](int Byte) { return Right.contains(Byte); });
}

TEST(StridedAccessTest, MissesNoConflict) {
  std::mt19937 Generator(1);
  auto Draw = [&](int Low, int High) {
    return std::uniform_int_distribution(Low, High)(Generator);
  };
  auto DrawAccess = [&] {
    return SmallAccess{Draw(-20, 20), Draw(0, 3), Draw(-9, 9), Draw(-30, 30),
                       Draw(0, 3)};
  };
  int IndependentCount = 0, ProvedCount = 0;
  for (int Trial = 0; Trial < 20'000; ++Trial) {
    const SmallAccess Left = DrawAccess();
    SmallAccess Right = DrawAccess();
    if (Trial % 4)
      Right.IndexStride = Left.IndexStride;
    const int First = Draw(-4, 4), Step = Draw(1, 3),
              Last = First + Step * Draw(0, 3);
    const bool IncludesSameIteration = Trial % 3 == 0;
    bool HasConflict = false;
    for (int Index = First; Index <= Last; Index += Step)
      for (int Other = First; Other <= Last; Other += Step)
        HasConflict |= (IncludesSameIteration || Index != Other) &&
                       shareByte(Left.listBytes(Index), Right.listBytes(Other));
    const Interval Indices = Interval::fromBounds(First, Last);
    const bool MayConflict = Left.getPattern(Indices).mayConflict(
        Right.getPattern(Indices), Trial % 2 ? Step : -Step,
        IncludesSameIteration);
    ASSERT_TRUE(MayConflict || !HasConflict) << "in trial " << Trial;
    IndependentCount += !HasConflict;
    ProvedCount += !MayConflict;
  }
  EXPECT_GT(ProvedCount, IndependentCount * 3 / 4);
}

TEST(StridedAccessTest, OverflowMakesAnIntervalUnknown) {
  const Interval Large = 1LL << 60;
  EXPECT_TRUE(Large.add(Large).isUnknown());
  EXPECT_TRUE(Large.multiply(Large).isUnknown());
  EXPECT_TRUE(Large.multiply(-16).isUnknown());
  EXPECT_TRUE(Interval(~0ULL).isUnknown());
  EXPECT_TRUE(Interval().add(Large.negate()).isUnknown());
}

} // namespace
} // namespace adppg
