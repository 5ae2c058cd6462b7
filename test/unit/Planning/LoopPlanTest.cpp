// Plans complete loops for many ranks in one process.
#include "Coherence/Directory.h"
#include "Support.h"

#include <algorithm>
#include <climits>
#include <gtest/gtest.h>
#include <numeric>

namespace adppg::runtime {
namespace {

class Planning : public testing::Test {
protected:
  /// Commits \p Loop to the directory, and returns the byte count that ranks
  /// receive.
  Integer commitLoop(TestLoop &Loop, int RankCount) {
    LoopPlan Plan = Loop.buildPlan(RankCount, Memory);
    EXPECT_EQ(Plan.Dependence, DependenceResult::Independent);
    Directory::Transition Prepared =
        CoherenceDirectory.prepareTransition(Plan, /*ShouldCache=*/false);
    CoherenceDirectory.commitTransition(Plan, Prepared);
    Integer ReceivedBytes = 0;
    Prepared.Transfers.forEachRange(
        [&](Label RouteLabel, const StridedRange &Bytes) {
          ReceivedBytes += Bytes.getByteCount() *
                           Route::fromLabel(RouteLabel).Destinations.size();
        });
    return ReceivedBytes;
  }

  FakeAddressSpace Memory;
  Directory CoherenceDirectory;
};

TEST_F(Planning, StencilTransfersOnlyHalos) {
  constexpr Integer N = 20'000;
  constexpr int RankCount = 100;
  auto *U = Memory.addUnbackedBlock<double>(N * N),
       *V = Memory.addUnbackedBlock<double>(N * N);
  for (int Step = 0; Step < 5; ++Step, std::swap(U, V)) {
    TestLoop Loop(makeBlockSchedule(), 1, N - 2);
    Expr Index = Loop.I * N + Loop.addInnerLoop(1, N - 2);
    for (Integer Offset : {-N, N, -1LL, 1LL})
      Loop.addRead(U, Index + Offset);
    Loop.addWrite(V, Index);
    if (Integer ReceivedBytes = commitLoop(Loop, RankCount); Step > 1) {
      EXPECT_EQ(ReceivedBytes, 2 * (RankCount - 1) * (N - 2) * 8);
    }
  }
  EXPECT_LT(CoherenceDirectory.getHolders().getSegmentCount(), 30U * RankCount);
}

TEST_F(Planning, ProcessGridTransfersSmallerHalosThanBlocks) {
  constexpr Integer N = 802, GridExtent = 8;
  auto *U = Memory.addUnbackedBlock<double>(N * N),
       *V = Memory.addUnbackedBlock<double>(N * N);
  for (int Step = 0; Step < 4; ++Step, std::swap(U, V)) {
    TestLoop Loop(makeBlockSchedule(), 1, N - 2);
    Expr J = Loop.addInnerLoop(1, N - 2);
    for (Integer Offset : {-N, N, -1LL, 1LL})
      Loop.addRead(U, Loop.I * N + J + Offset);
    Loop.addWrite(V, Loop.I * N + J);
    detail::addGridAxis(Loop.getDescriptor(), J);
    EXPECT_FALSE(ProcessGrid::create(Loop.getDescriptor(), {GridExtent, 2}));
    Loop.GridShape = ProcessGrid::create(Loop.getDescriptor(), {GridExtent, 1})
                         .value_or(ProcessGrid());
    if (Integer ReceivedBytes = commitLoop(Loop, GridExtent * GridExtent);
        Step > 1) {
      EXPECT_EQ(ReceivedBytes, 4 * (GridExtent - 1) * (N - 2) * 8);
    }
  }
}

TEST_F(Planning, ComputesReadersAndWritersOfEachByte) {
  constexpr Integer Size = 4000, Middle = Size / 2;
  auto *Array = Memory.addUnbackedBlock<char>(Size);
  for (unsigned Seed = 0; Seed < 2000; ++Seed) {
    RandomGenerator Random(Seed);
    int RankCount = int(Random(3, 6));
    TestLoop Loop(Random(0, 1) ? makeBlockSchedule()
                               : makeCyclicSchedule(Random(1, 3)),
                  Random(-9, 9), Random(2, 45), Random(0, 1) ? 1 : -1);
    Integer Pivot = Random(0, 1) ? -1 : Random(0, Loop.Header.TripCount - 1);
    if (Pivot >= 0)
      detail::setPivotIteration(Loop.getDescriptor(),
                                Integer(Loop.Header.FirstIndex) +
                                    Pivot * Loop.Header.Step);
    std::vector<Label> ExpectedReaders(Size), ExpectedWriters(Size);
    const Integer Slopes[] = {0, Random(-12, 12), Random(-12, 12)};
    for (Integer Remaining = Random(1, 4); Remaining; --Remaining) {
      Integer Slope = Slopes[Random(0, 2)], First = Middle + Random(-8, 8);
      Integer Length = Random(1, 5), Stride = Random(1, 2);
      bool IsWrite = Random(0, 1);
      Expr Index =
          Loop.I * Slope + Loop.addInnerLoop(0, Length - 1) * Stride + First;
      IsWrite ? Loop.addWrite(Array, Index) : Loop.addRead(Array, Index);
      for (int Rank = 0; Rank < RankCount; ++Rank)
        for (Integer P :
             listIterations(getStaticIterations(Loop.Header, Rank, RankCount)))
          for (Integer K = 0; K < Length; ++K) {
            Integer I = Integer(Loop.Header.FirstIndex) + P * Loop.Header.Step;
            (IsWrite && P != Pivot
                 ? ExpectedWriters
                 : ExpectedReaders)[I * Slope + K * Stride + First] |=
                (P == Pivot ? RankSet::makeAll(RankCount)
                            : RankSet::fromRank(Rank))
                    .getLabel();
          }
    }
    LoopPlan Plan = Loop.buildPlan(RankCount, Memory);
    Address Begin = toAddress(Array);
    ASSERT_EQ(expandLabels(Plan.Readers, Begin, Begin + Size), ExpectedReaders)
        << Seed;
    ASSERT_EQ(expandLabels(Plan.Writers, Begin, Begin + Size), ExpectedWriters)
        << Seed;
  }
}

TEST_F(Planning, ShortestPathsTransferOnlyThePivotRow) {
  constexpr Integer N = 60;
  int *D = Memory.addUnbackedBlock<int>(N * N);
  for (Integer K = 0; K < N; ++K) {
    TestLoop Loop(makeBlockSchedule(), 0, N);
    Expr J = Loop.addInnerLoop(0, N - 1);
    Loop.addRead(D, K * N + J);
    Loop.addUpdate(D, Loop.I * N + J);
    EXPECT_EQ(Loop.buildPlan(4, Memory).Dependence, DependenceResult::Conflict);
    detail::setPivotIteration(Loop.getDescriptor(), K);
    EXPECT_EQ(commitLoop(Loop, 4), 3 * N * 4 + (K ? 0 : 45 * N * 4));
  }
}

TEST_F(Planning, ShrinkingCyclicLoopTransfersOnlyThePivotRow) {
  constexpr Integer N = 90;
  auto *A = Memory.addUnbackedBlock<double>(N * N);
  for (Integer K = 0; K < N - 3; ++K) {
    TestLoop Loop(makeCyclicSchedule(), K + 1, N - K - 1);
    Expr J = Loop.addInnerLoop(K, N - 1);
    Loop.addRead(A, K * N + J);
    Loop.addUpdate(A, Loop.I * N + J);
    EXPECT_EQ(commitLoop(Loop, 3), 2 * (N - K) * 8 + (K ? 0 : 60 * N * 8));
  }
}

TEST_F(Planning, PeriodicNeighboursAreSingleElements) {
  constexpr Integer N = 1'000'000'000;
  auto *A = Memory.addUnbackedBlock<float>(N);
  TestLoop Fill(makeBlockSchedule(), 0, N);
  Fill.addWrite(A, Fill.I);
  EXPECT_EQ(commitLoop(Fill, 8), 0);
  TestLoop Loop(makeBlockSchedule(), 0, N);
  Loop.addRead(A, (Loop.I + N - 1) % N);
  Loop.addRead(A, makeSelect(Loop.I == N - 1, 0, Loop.I + 1));
  EXPECT_EQ(commitLoop(Loop, 8), 16 * 4);
}

TEST_F(Planning, SparseRowsReceiveOnlyReferencedEntries) {
  std::vector<int> RowStarts{0, 2, 3, 5, 6},
      ColumnIndices{0, 9, 5, 900, 100, 500};
  auto *X = Memory.addUnbackedBlock<double>(1000);
  Memory.addBlock(RowStarts);
  Memory.addBlock(ColumnIndices);
  TestLoop Loop(makeBlockSchedule(), 0, 4);
  Expr K = Loop.addInnerLoop(
      Loop.loadInteger<int>(getElementRange(RowStarts.data(), Loop.I)),
      Loop.loadInteger<int>(getElementRange(RowStarts.data(), Loop.I + 1)) - 1);
  Loop.addRead(X,
               Loop.loadInteger<int>(getElementRange(ColumnIndices.data(), K)));
  EXPECT_EQ(commitLoop(Loop, 2), 3 * 4 + 3 * 4 + 3 * 8);
}

TEST_F(Planning, ScatterIsIndependentOnlyIfItsIndicesDiffer) {
  std::vector<short> IndexArray(500);
  std::iota(IndexArray.begin(), IndexArray.end(), 0);
  std::ranges::shuffle(IndexArray, std::mt19937(3));
  Memory.addBlock(IndexArray);
  int *A = Memory.addUnbackedBlock<int>(500);
  for (Schedule LoopSchedule :
       {makeBlockSchedule(), makeCyclicSchedule(), makeGuidedSchedule()}) {
    TestLoop Loop(LoopSchedule, 0, 500);
    Expr Index =
        Loop.loadInteger<short>(getElementRange(IndexArray.data(), Loop.I));
    detail::setDiagnosticName(Loop.getDescriptor(), "a");
    Loop.addWrite(A, Index);
    EXPECT_EQ(Loop.buildPlan(3, Memory).Dependence,
              DependenceResult::Independent);
    short Original = std::exchange(IndexArray[499], IndexArray[0]);
    EXPECT_STREQ(Loop.buildPlan(3, Memory).ConflictingAccess, "a");
    IndexArray[499] = Original;
  }
}

TEST_F(Planning, IndicesWrittenByTheLoopAreUnknown) {
  std::vector<int> IndexArray{0, 1, 2, 3};
  int *A = Memory.addUnbackedBlock<int>(4),
      *Indices = Memory.addBlock(IndexArray);
  TestLoop Loop(makeBlockSchedule(), 0, 4);
  Loop.addWrite(A, Loop.loadInteger<int>(getElementRange(Indices, Loop.I)));
  EXPECT_EQ(Loop.buildPlan(2, Memory).Dependence,
            DependenceResult::Independent);
  Loop.addWrite(Indices, Loop.I);
  EXPECT_EQ(Loop.buildPlan(2, Memory).Dependence, DependenceResult::Conflict);
}

TEST_F(Planning, RedBlackSweepIsIndependentAndCompact) {
  constexpr Integer N = 10'000;
  auto *U = Memory.addUnbackedBlock<double>(N * N);
  TestLoop Loop(makeBlockSchedule(), 1, N - 2);
  Expr J = Loop.addInnerLoop(1, N - 2), Red = (Loop.I + J) % 2 == 0;
  for (Integer Offset : {-N, N, -1LL, 1LL})
    Loop.addRead(U, Loop.I * N + J + Offset, Red);
  Loop.addWrite(U, Loop.I * N + J, Red);
  commitLoop(Loop, 3);
  EXPECT_EQ(commitLoop(Loop, 3), 0);
  EXPECT_LT(CoherenceDirectory.getHolders().getSegmentCount(), 100U);
}

TEST_F(Planning, DynamicChunksMustAllBeIndependent) {
  int *A = Memory.addUnbackedBlock<int>(4000);
  auto TestDependence = [&](Schedule LoopSchedule, Integer Distance) {
    TestLoop Loop(LoopSchedule, 0, 1000);
    Loop.addWrite(A, Loop.I);
    Loop.addRead(A, Loop.I ^ Distance);
    return Loop.buildPlan(2, Memory).Dependence;
  };
  EXPECT_EQ(TestDependence(makeSelfSchedule(4), 3),
            DependenceResult::Independent);
  EXPECT_EQ(TestDependence(makeSelfSchedule(2), 3), DependenceResult::Conflict);
  EXPECT_EQ(TestDependence(makeSelfSchedule(), 512),
            DependenceResult::Conflict);
  EXPECT_EQ(TestDependence(makeGuidedSchedule(), 2048),
            DependenceResult::Independent);
}

TEST_F(Planning, CursorCoversAccessedFieldsOfAllListNodes) {
  struct ListNode {
    double ReadField, UnreadField;
    ListNode *Next;
  };
  std::vector<ListNode> Pool(10);
  for (int I = 0; I < 6; I += 2)
    Pool[I].Next = &Pool[I + 2];
  TestLoop Loop(makeBlockSchedule(), 0, 8);
  BasePointer Cursor = Loop.createCursor();
  Loop.addPointsTo(Cursor, Memory.addBlock(Pool));
  Loop.addPointsTo(Cursor, Loop.loadPointer(getByteRange(
                               Cursor, offsetof(ListNode, Next), 8)));
  Loop.addRead(getByteRange(Cursor, 0, 8));
  EXPECT_EQ(commitLoop(Loop, 2), 4 * 16);
  Loop.addUpdate(getByteRange(Cursor, offsetof(ListNode, Next), 8));
  EXPECT_EQ(Loop.buildPlan(2, Memory).Dependence,
            DependenceResult::UnknownFootprint);
}

TEST_F(Planning, OutOfBoundsBasePointerHasUnknownFootprint) {
  auto *AdjacentArray = Memory.addUnbackedBlock<double>(100);
  TestLoop Loop(makeBlockSchedule(), 1, 50);
  Loop.addWrite(AdjacentArray + 100, Loop.I);
  EXPECT_EQ(Loop.buildPlan(2, Memory).Dependence,
            DependenceResult::UnknownFootprint);
}

TEST_F(Planning, UndefinedArithmeticWidensToTheWholeObject) {
  char *A = Memory.addUnbackedBlock<char>(1000);
  TestLoop Loop(makeBlockSchedule(), 0, 10);
  Expr I = Loop.I;
  for (Expr Index :
       {I / 0, I % (I - I), I * LLONG_MAX, I << 99, Expr(LLONG_MIN) / -1,
        Expr(ULLONG_MAX), makeUnknown() - I}) {
    Loop.getDescriptor().Accesses.clear();
    Loop.addRead(A, Index);
    EXPECT_EQ(
        CoherenceDirectory.planReadTransfers(Loop.buildPlan(2, Memory).Readers)
            .getByteCount(),
        1000);
  }
}

} // namespace
} // namespace adppg::runtime
