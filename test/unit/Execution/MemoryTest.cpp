#include "Support.h"

#include <algorithm>
#include <numeric>
#include <random>
#include <sys/mman.h>
#include <thread>

// Variables in namespace adppg would count as the runtime's own.
constexpr int Size = 600;
static int StaticArray[Size];
static thread_local int ThreadArray[Size];

namespace adppg {
namespace {

using Memory = MultiRankTest;

/// `Destination[I * Stride] = 3 * Source[I] + I`. Returns whether the loop was
/// distributed.
bool runTripleLoop(int *Destination, const int *Source, int Count,
                   int Stride = 1,
                   Schedule LoopSchedule = makeBlockSchedule()) {
  CountedLoop TestLoop(Count, LoopSchedule);
  TestLoop.addRead(Source, TestLoop.Index);
  TestLoop.addWrite(Destination, TestLoop.Index * Stride);
  return TestLoop.runInParallel(
      [](LoopChunk &Chunk, int *Destination, const int *Source, int Stride) {
        forEachIteration(Chunk, [&](int I) {
          Destination[I * Stride] = (3 * Source[I] + I) % 9973;
        });
      },
      Destination, Source, Stride);
}

void runTripleSequentially(int *Destination, const int *Source, int Count,
                           int Stride = 1) {
  for (int I = 0; I < Count; ++I)
    Destination[I * Stride] = (3 * Source[I] + I) % 9973;
}

TEST_F(Memory, RandomLoopsAndStatementsOnEveryKindOfStorage) {
  int Scoped[Size] = {}, Unscoped[Size];
  StackObjectScope Scope(Scoped, sizeof Scoped);
  std::vector<int> SmallBlock(Size), LargeBlock(1 << 20);
  auto *Mapped = static_cast<int *>(mmap(nullptr, 4096, PROT_READ | PROT_WRITE,
                                         MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  int *Arrays[] = {
      Scoped,      Unscoped, SmallBlock.data(), &LargeBlock[900'000],
      StaticArray, Mapped,   ThreadArray};
  std::vector<std::vector<int>> Expected;
  for (int *Array : Arrays) {
    std::iota(Array, Array + Size, 0);
    Expected.emplace_back(Array, Array + Size);
  }

  std::mt19937 Random(1);
  auto GetRandomBelow = [&](std::size_t Bound) {
    return int(Random() % Bound);
  };
  for (int Step = 0; Step < 1500; ++Step) {
    int Destination = GetRandomBelow(std::size(Arrays)),
        Source = GetRandomBelow(std::size(Arrays));
    // Few distinct loops, so that cached plans run with many directory states.
    int Count = 40 + 60 * GetRandomBelow(2), Stride = 1 + GetRandomBelow(2),
        Offset = 150 * GetRandomBelow(3);
    bool WasDistributed =
        runTripleLoop(Arrays[Destination] + Offset, Arrays[Source] + 100, Count,
                      Stride, AllSchedules[GetRandomBelow(Step < 700 ? 2 : 8)]);
    runTripleSequentially(&Expected[Destination][Offset],
                          &Expected[Source][100], Count, Stride);
    ASSERT_TRUE(WasDistributed || Destination == Source) << Step;

    int Element = GetRandomBelow(Size);
    if (GetRandomBelow(4) == 0) {
      SequentialFootprint().addUpdate(Arrays[Source], Element);
      ASSERT_EQ(++Arrays[Source][Element], ++Expected[Source][Element]) << Step;
    }
    if (GetRandomBelow(12) == 0) {
      acquireForRead(Arrays[Destination] + Size);
      ASSERT_EQ(std::vector(Arrays[Destination], Arrays[Destination] + Size),
                Expected[Destination])
          << Step;
    }
  }
  munmap(Mapped, 4096);
}

TEST_F(Memory, RepeatedLoopSendsOnlyItsCommand) {
  std::vector<int> Source(100'000, 1), Destination(Source.size());
  auto MeasureBytesSent = [&] {
    std::uint64_t PreviousBytes = collectives::traffic().Bytes;
    runTripleLoop(Destination.data(), Source.data(), int(Destination.size()));
    return collectives::traffic().Bytes - PreviousBytes;
  };
  EXPECT_GE(MeasureBytesSent(), 200'000U);
  EXPECT_LT(MeasureBytesSent(), 500U * collectives::size());
  acquireForWrite(Source.data());
  EXPECT_GE(MeasureBytesSent(), 200'000U);
}

TEST_F(Memory, FreeDropsReplicasAndReallocGathers) {
  std::vector<int> Expected(Size);
  for (int Repetition = 0; Repetition < 6; ++Repetition) {
    auto *Block = static_cast<int *>(std::malloc(sizeof(int) * Size));
    std::fill_n(Block, Size, Repetition);
    std::ranges::fill(Expected, Repetition);
    ASSERT_TRUE(runTripleLoop(Block, Block, Size));
    runTripleSequentially(Expected.data(), Expected.data(), Size);
    if (Repetition % 2) {
      void *Reallocated = std::realloc(Block, 1 << 20);
      Block = static_cast<int *>(Reallocated);
      EXPECT_EQ(std::vector(Block, Block + Size), Expected);
    }
    if (Repetition < 3)
      std::free(Block);
    else
      std::thread(std::free, Block).join();
  }
}

TEST_F(Memory, LoopOnNonMainThreadRunsSequentially) {
  int Values[] = {1, 1, 1};
  std::thread([&] { EXPECT_FALSE(runTripleLoop(Values, Values, 3)); }).join();
  EXPECT_EQ(Values[2], 5);
}

TEST_F(Memory, ChangedIndicesAndRowsAreInspectedAgain) {
  constexpr int Count = 30;
  std::vector<std::vector<long>> Storage(Count, std::vector<long>(Count));
  std::vector<long *> Rows;
  Rows.reserve(Count);
  for (auto &Row : Storage)
    Rows.push_back(Row.data());
  int Columns[Count];
  std::iota(Columns, Columns + Count, 0);
  auto Expected = Storage;

  for (int Repetition = 0; Repetition < 8; ++Repetition) {
    CountedLoop TestLoop(Count);
    BasePointer Row =
        TestLoop.loadPointer(getElementRange(Rows.data(), TestLoop.Index));
    TestLoop.addUpdate(getByteRange(
        Row,
        TestLoop.loadInteger<int>(getElementRange(Columns, TestLoop.Index)) * 8,
        8));
    ASSERT_TRUE(TestLoop.runInParallel(
        [](LoopChunk &Chunk, long **Rows, int(&Columns)[Count]) {
          forEachIteration(Chunk, [&](int I) { Rows[I][Columns[I]] += I + 1; });
        },
        Rows.data(), Columns));
    for (int I = 0; I < Count; ++I)
      Expected[Repetition < 5 ? I : Count - 1 - I][Columns[I]] += I + 1;
    if (Repetition == 2)
      std::reverse(Columns, Columns + Count);
    if (Repetition == 4) {
      acquireForWrite(Rows.data());
      std::ranges::reverse(Rows);
    }
  }
  acquireAllForRead();
  EXPECT_EQ(Storage, Expected);
}

TEST_F(Memory, PivotThatModifiesMemoryRunsSequentially) {
  for (int Pivot : {0, 5}) {
    std::vector<int> Values(20, 1), Expected = Values;
    Values[7] = Expected[7] = Pivot;
    CountedLoop TestLoop(20);
    TestLoop.addRead(Values.data(), 7);
    TestLoop.addUpdate(Values.data(), TestLoop.Index);
    TestLoop.setPivotIteration(7);
    EXPECT_EQ(TestLoop.runInParallel(
                  [](LoopChunk &Chunk, int *Values) {
                    forEachIteration(
                        Chunk, [&](int I) { Values[I] += Values[7] + I - 7; });
                  },
                  Values.data()),
              Pivot == 0);
    for (int I = 0; I < 20; ++I)
      Expected[I] += Expected[7] + I - 7;
    acquireAllForRead();
    EXPECT_EQ(Values, Expected);
  }
}

TEST_F(Memory, LastprivateArraysAndArrayReductions) {
  for (Schedule LoopSchedule : AllSchedules) {
    std::vector<int> Temporary(3, -1), Counts(5, 100), Maxima(5, 52);
    CountedLoop TestLoop(57, LoopSchedule);
    TestLoop.addPrivateArray(
        getElementRange(Temporary.data(), TestLoop.addInnerLoop(0, 1)),
        /*IsLastPrivate=*/true);
    TestLoop.addArrayReduction<ReductionOp::Add, int>(
        getElementRange(Counts.data(), makeUnknown()));
    TestLoop.addArrayReduction<ReductionOp::Max, int>(
        getElementRange(Maxima.data(), TestLoop.Index % 5));
    EXPECT_TRUE(TestLoop.runInParallel(
        [](LoopChunk &Chunk, int *Temporary, int *Counts, int *Maxima) {
          forEachIteration(Chunk, [&](int I) {
            Temporary[0] = I;
            Temporary[1] = I % 5;
            ++Counts[Temporary[1]];
            Maxima[I % 5] = std::max(Maxima[I % 5], Temporary[0]);
          });
        },
        Temporary.data(), Counts.data(), Maxima.data()));
    acquireAllForRead();
    EXPECT_EQ(Temporary, (std::vector{56, 1, -1}));
    EXPECT_EQ(Counts, (std::vector{112, 112, 111, 111, 111}));
    EXPECT_EQ(Maxima, (std::vector{55, 56, 52, 53, 54}));
  }
}

TEST_F(Memory, SmallLoopRunsOnRoot) {
  CountedLoop TestLoop(10);
  TestLoop.setIterationCost(5);
  EXPECT_FALSE(TestLoop.runInParallel([](LoopChunk &) {}));
}

} // namespace
} // namespace adppg
