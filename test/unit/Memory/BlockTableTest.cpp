#include "Memory/BlockTable.h"

#include <gtest/gtest.h>

namespace adppg::runtime {
namespace {

TEST(BlockTable, FindsBlocksAt48BitAddresses) {
  static BlockTable Table;
  // Where Linux on AArch64 puts the heap and the mappings.
  constexpr Address SmallBlock = 0xaaaa'd000'12a0,
                    LargeBlock = 0xffff'7000'0010;
  Table.insert(SmallBlock, 100);
  Table.insert(LargeBlock, 1 << 30);
  EXPECT_EQ(Table.findNearestStart(SmallBlock + 99), SmallBlock);
  EXPECT_EQ(Table.findNearestStart(LargeBlock + (1 << 30) - 1), LargeBlock);
  EXPECT_EQ(Table.getState(SmallBlock - (Address(1) << 47)), BlockTable::Free);
  EXPECT_EQ(Table.exchangeState(SmallBlock, BlockTable::Free),
            BlockTable::Live);
  EXPECT_EQ(Table.findNearestStart(SmallBlock + 99), 0);
  EXPECT_EQ(Table.findNearestStart(BlockTable::AddressLimit), 0);
}

} // namespace
} // namespace adppg::runtime
