#include "Coherence/Directory.h"
#include "Support.h"
#include "adppg/pipeline.h"

#include <gtest/gtest.h>

namespace adppg::runtime {
namespace {

/// A random stencil nest, in which `a[i][j]` is computed from a few
/// neighbouring elements. The row stride may be too short, so that rows
/// overlap.
struct Stencil {
  explicit Stencil(RandomGenerator &Random)
      : RowCount(Random(2, 24)), ColumnCount(Random(1, 24)),
        RowStep(Random(0, 1) ? 1 : -1), ColumnStep(Random(0, 1) ? 1 : -1),
        RowStride(Random(0, 3) ? 32 : Random(1, 32)) {
    if (!Random(0, 3))
      std::swap(RowStride, ColumnStride);
    for (Integer Count = Random(1, 4); Count; --Count)
      Offsets.push_back(Random(-2, 2) * RowStride +
                        Random(-2, 2) * ColumnStride);
  }

  void updateCell(std::vector<detail::Unsigned> &Data, Integer Row,
                  Integer Column) const {
    Integer Index = (30 + Row * RowStep) * RowStride +
                    Column * ColumnStep * ColumnStride + Origin;
    detail::Unsigned Sum = 1;
    for (Integer Offset : Offsets)
      Sum = Sum * 31 + Data.at(Index + Offset);
    Data.at(Index) = Sum;
  }

  static constexpr Integer Origin = 1000, ElementCount = 4000;
  Integer RowCount, ColumnCount, RowStep, ColumnStep, RowStride,
      ColumnStride = 1;
  std::vector<Integer> Offsets;
};

using ArrayData = std::vector<detail::Unsigned>;

ByteMap selectRankBytes(const ByteMap &RankMap, int Rank) {
  return ByteMap().selectLabels(RankMap, [&](Label, Label RankLabel) {
    return RankSet(RankLabel).contains(Rank);
  });
}

void copyElements(const ByteMap &Set, const ArrayData &Source,
                  ArrayData &Destination, Address BaseAddress) {
  Set.forEachRange([&](Label, const StridedRange &Bytes) {
    for (Integer Run = 0; Run < Bytes.Count; ++Run) {
      Integer Index = (Bytes.Begin + Run * Bytes.Stride - BaseAddress) / 8;
      std::copy_n(&Source[Index], Bytes.Length / 8, &Destination[Index]);
    }
  });
}

void runTile(const Stencil &Nest, const PipelinePlan &Pipeline,
             Integer TileIndex, IterationSet Rows, ArrayData &LocalData) {
  const PipelinePlan::Tiling &Shape = Pipeline.Shape;
  detail::TileTraversal Segments(
      {Rows.Begin, Rows.End, Pipeline.getTileColumns(TileIndex, 0).First,
       Shape.TileWidth, Shape.Skew, Shape.ColumnSpan.First,
       Shape.ColumnSpan.Last});
  for (detail::RowSegment Segment{}; Segments.getNextSegment(Segment);)
    for (Integer LeadColumn = Segment.Begin; LeadColumn < Segment.End;
         ++LeadColumn)
      for (int RowOffset = 0;
           RowOffset < (Segment.IsInterleaved ? PipelineInterleaveFactor : 1);
           ++RowOffset)
        Nest.updateCell(LocalData, Segment.Row + RowOffset,
                        LeadColumn - RowOffset * Segment.Lag);
}

TEST(Pipelining, TiledExecutionMatchesSequentialResult) {
  RandomGenerator Random(1);
  int UnskewedCount = 0, SkewedCount = 0, RejectedCount = 0;
  for (int Trial = 0; Trial < 1500; ++Trial) {
    Stencil Nest(Random);
    int RankCount = int(Random(2, 5));
    FakeAddressSpace Heap;
    auto *Array =
        Heap.addUnbackedBlock<detail::Unsigned>(Stencil::ElementCount);
    TestLoop Loop(makeBlockSchedule(), 30, Nest.RowCount, Nest.RowStep);
    Expr J = Loop.addInnerLoop(0, (Nest.ColumnCount - 1) * Nest.ColumnStep,
                               Nest.ColumnStep);
    Expr Index =
        Loop.I * Nest.RowStride + J * Nest.ColumnStride + Stencil::Origin;
    Loop.addWrite(Array, Index);
    for (Integer Offset : Nest.Offsets)
      Loop.addRead(Array, Index + Offset);
    Loop.getDescriptor().ColumnIndex = J;
    LoopPlan Plan = Loop.buildPlan(RankCount, Heap);
    planPipeline(Loop.getDescriptor(), Loop.Header, Plan, RankCount, Heap,
                 MachineModel());
    const PipelinePlan &Pipeline = Plan.Pipeline;
    ASSERT_TRUE(Pipeline || std::max(Nest.RowStride, Nest.ColumnStride) < 32)
        << Trial;
    ++(!Pipeline             ? RejectedCount
       : Pipeline.Shape.Skew ? SkewedCount
                             : UnskewedCount);
    if (!Pipeline)
      continue;

    ArrayData Expected(Stencil::ElementCount);
    std::ranges::generate(Expected, [&] { return Random(0, 1000); });
    std::vector<ArrayData> Replicas(RankCount,
                                    ArrayData(Stencil::ElementCount));
    Replicas[0] = Expected;
    for (int Rank = 1; Rank < RankCount; ++Rank)
      copyElements(selectRankBytes(Plan.Readers, Rank), Expected,
                   Replicas[Rank], toAddress(Array));
    for (Integer Row = 0; Row < Nest.RowCount; ++Row)
      for (Integer Column = 0; Column < Nest.ColumnCount; ++Column)
        Nest.updateCell(Expected, Row, Column);
    for (Integer TileIndex = 0; TileIndex < Pipeline.Shape.TileCount;
         ++TileIndex)
      for (int Stage = 0; Stage < RankCount; ++Stage) {
        int Rank = Nest.RowStep > 0 ? Stage : RankCount - 1 - Stage;
        runTile(
            Nest, Pipeline, TileIndex,
            Pipeline.getTileRows(
                TileIndex, getStaticIterations(Loop.Header, Rank, RankCount)),
            Replicas[Rank]);
        for (const PipelineTransfer &Transfer : Pipeline.Transfers)
          if (Transfer.SourceRank == Rank)
            copyElements(Pipeline.getTransferBytes(Transfer, TileIndex),
                         Replicas[Rank], Replicas[Transfer.DestinationRank],
                         toAddress(Array));
      }
    for (int Rank = 1; Rank < RankCount; ++Rank)
      copyElements(selectRankBytes(Plan.Writers, Rank), Replicas[Rank],
                   Replicas[0], toAddress(Array));
    ASSERT_EQ(Replicas[0], Expected) << Trial;
  }
  EXPECT_GT(std::min({UnskewedCount, SkewedCount, RejectedCount}), 50);
}

} // namespace
} // namespace adppg::runtime
