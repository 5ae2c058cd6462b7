#include "Memory/SharedHeap.h"
#include "Memory/Prefaulter.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <random>
#include <span>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace adppg::runtime {
namespace {

constexpr std::size_t MiB = 1 << 20;

class SharedHeapTest : public testing::Test {
  void SetUp() override {
    if (getSharedFileDescriptor() >= 0)
      return;
    if (!createSharedFile())
      GTEST_SKIP() << "the shared arena cannot be mapped";
    createSharedHeap();
  }
};

char *allocateBytes(std::size_t Size, std::size_t Alignment = 1,
                    bool IsZeroed = false) {
  return static_cast<char *>(
      allocateSharedBlock(Size, Alignment, IsZeroed, BlockTable::Live));
}

std::size_t getResidentBytes() {
  struct stat Status{};
  fstat(getSharedFileDescriptor(), &Status);
  return Status.st_blocks * 512;
}

bool isFilledWith(std::span<const char> Bytes, char Value) {
  return std::ranges::count(Bytes, Value) == std::ssize(Bytes);
}

/// Allocates, resizes and frees blocks at random, exchanging them with other
/// callers through \p Slots. A block holds its size and then a fill byte.
/// Returns false if a block is corrupted.
bool exerciseHeap(std::span<std::atomic<char *>> Slots, unsigned Seed) {
  constexpr std::size_t Prefix = sizeof(std::size_t);
  std::mt19937 Random(Seed);
  for (int Step = 0; Step < 10000; ++Step) {
    const std::size_t Size = Prefix + Random() % (8 << Random() % 16);
    std::atomic<char *> &Slot = Slots[Random() % Slots.size()];
    char *Block = Slot.exchange(nullptr);
    std::size_t KeptSize = Size, OldSize = 0;
    if (!Block) {
      Block = allocateBytes(Size, 1 << Random() % 10, /*IsZeroed=*/true);
    } else {
      std::memcpy(&OldSize, Block, Prefix);
      KeptSize = std::min(Size, OldSize);
      Block = static_cast<char *>(reallocateSharedBlock(Block, Size));
    }
    if (!isFilledWith({Block + Prefix, Block + KeptSize}, char(OldSize)))
      return false;
    std::memset(Block, char(Size), Size);
    std::memcpy(Block, &Size, Prefix);
    if (char *Freed = Random() % 3 ? Slot.exchange(Block) : Block)
      freeSharedBlock(Freed);
  }
  return true;
}

TEST_F(SharedHeapTest, FindsEachBlockFromItsFirstByteToItsEnd) {
  for (std::size_t Size = 0; Size < 3 * MiB; Size += 1 + Size / 16)
    for (std::size_t Alignment : {1, 64, 4096, 1 << 17}) {
      char *Block = allocateBytes(Size, Alignment);
      const Address Start = toAddress(Block);
      const std::size_t UsableSize = getSharedBlockSize(Block);
      ASSERT_EQ(Start % std::max<std::size_t>(Alignment, 16), 0U);
      ASSERT_GE(UsableSize, Size);
      for (std::size_t Offset : {std::size_t(0), Size / 2, UsableSize})
        ASSERT_EQ(findSharedBlockStart(toAddress(Block + Offset)), Start);
      freeSharedBlock(Block);
      ASSERT_EQ(findSharedBlockStart(Start), 0);
    }
}

TEST_F(SharedHeapTest, RefusesBlocksLargerThanMemory) {
  EXPECT_EQ(allocateBytes(std::size_t(1) << 46), nullptr);
  EXPECT_EQ(allocateBytes(~std::size_t(0)), nullptr);
  EXPECT_EQ(allocateBytes(1, ~std::size_t(0)), nullptr);
  char *Block = allocateBytes(MiB);
  EXPECT_EQ(reallocateSharedBlock(Block, ~std::size_t(0)), nullptr);
  freeSharedBlock(Block);
}

TEST_F(SharedHeapTest, ZeroedBlocksStaySparse) {
  for (int Round = 0; Round < 2; ++Round) {
    const std::size_t Before = getResidentBytes();
    char *Block = allocateBytes(256 * MiB, 1, /*IsZeroed=*/true);
    EXPECT_LT(getResidentBytes(), Before + MiB);
    EXPECT_EQ(std::exchange(Block[100 * MiB], 1), 0);
    freeSharedBlock(Block);
  }
}

TEST_F(SharedHeapTest, LargeBlocksReuseTheMemoryOfSmallOnes) {
  std::vector<char *> Blocks(8 * MiB / 32);
  for (char *&Block : Blocks)
    Block = allocateBytes(24);
  std::ranges::for_each(Blocks, freeSharedBlock);
  const std::size_t Before = getResidentBytes();
  freeSharedBlock(std::memset(allocateBytes(4 * MiB), 1, 4 * MiB));
  EXPECT_LT(getResidentBytes(), Before + MiB);
}

TEST_F(SharedHeapTest, InterleavedGrowthRarelyMovesBlocks) {
  void *Blocks[] = {allocateBytes(MiB / 8), allocateBytes(MiB / 8)};
  int MoveCount = 0;
  for (std::size_t Size = MiB / 8; Size < 8 * MiB; Size += 4096)
    for (void *&Block : Blocks) {
      void *Resized = reallocateSharedBlock(Block, Size);
      MoveCount += std::exchange(Block, Resized) != Resized;
    }
  EXPECT_LE(MoveCount, 8);
  std::ranges::for_each(Blocks, freeSharedBlock);
}

TEST_F(SharedHeapTest, PrefaulterFollowsOnlyDenseStores) {
  constexpr std::size_t Size = 64 * MiB;
  char *Block = allocateBytes(Size, 1, /*IsZeroed=*/true);
  if (madvise(Block - toAddress(Block) % getpagesize(), 1,
              MADV_POPULATE_WRITE) != 0)
    GTEST_SKIP() << "the kernel has no MADV_POPULATE_WRITE";
  Prefaulter Pages;
  Pages.populateAhead();
  const std::size_t Before = getResidentBytes();
  for (std::size_t Offset = Size / 2; Offset < Size; Offset += MiB) {
    Block[Offset] = 1;
    Pages.populateAhead();
  }
  EXPECT_LT(getResidentBytes(), Before + MiB / 4);
  for (std::size_t Offset = 0; Offset < 4 * MiB; Offset += MiB / 16) {
    std::memset(Block + Offset, 1, MiB / 16);
    Pages.populateAhead();
  }
  EXPECT_GT(getResidentBytes(), Before + 4 * MiB + MiB / 4);
  EXPECT_LT(getResidentBytes(), Before + 12 * MiB);
  EXPECT_TRUE(isFilledWith({Block, 4 * MiB}, 1));
  freeSharedBlock(Block);
}

TEST_F(SharedHeapTest, DoubleFreeAborts) {
  char *Block = allocateBytes(100);
  freeSharedBlock(Block);
  EXPECT_DEATH(freeSharedBlock(Block), "invalid or freed pointer");
}

TEST_F(SharedHeapTest, ThreadsAndProcessesExchangeBlocks) {
  constexpr std::size_t SlotCount = 200;
  const std::span Slots(reinterpret_cast<std::atomic<char *> *>(allocateBytes(
                            SlotCount * sizeof(char *), 1, /*IsZeroed=*/true)),
                        SlotCount);
  // A new thread has no cached slots, which the child would also own.
  auto RunOnNewThread = [&](unsigned Seed, bool &IsIntact) {
    return std::jthread([&, Seed] { IsIntact = exerciseHeap(Slots, Seed); });
  };
  bool IsIntact[2] = {};
  const pid_t Child = fork();
  {
    const std::jthread Threads[] = {RunOnNewThread(Child ? 0 : 2, IsIntact[0]),
                                    RunOnNewThread(Child ? 1 : 3, IsIntact[1])};
  }
  if (Child == 0)
    _exit(!IsIntact[0] || !IsIntact[1]);
  int Status = -1;
  waitpid(Child, &Status, 0);
  EXPECT_TRUE(IsIntact[0] && IsIntact[1]);
  EXPECT_EQ(Status, 0);
}

} // namespace
} // namespace adppg::runtime
