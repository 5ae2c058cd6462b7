// Interleaves several rows of a tile. An iteration depends on the previous
// column of its own row but not on the concurrent iterations of the other rows,
// so the processor overlaps them.
#include "RowAccesses.h"
#include "adppg/pipeline.h"

namespace adppg {

/// A group of rows runs in three phases, separated by two lines of slope Skew +
/// 1: a prologue of each row up to the first line, all rows interleaved up to
/// the second line, and an epilogue of each row.
bool detail::TileTraversal::getNextSegment(RowSegment &Segment) noexcept {
  constexpr int GroupRowCount = PipelineInterleaveFactor;
  const Integer Lag = Shape.Skew + 1;
  auto GetColumns = [&](Integer Row) {
    Integer FirstColumn = Shape.ColumnBegin - Shape.Skew * Row;
    return runtime::ColumnRange{FirstColumn, FirstColumn + Shape.Width - 1} &
           runtime::ColumnRange{Shape.FirstColumn, Shape.LastColumn};
  };
  while (CurrentRow < Shape.RowEnd) {
    // In the columns of the first row. The bounds of the other rows lie between
    // those of the first and the last row.
    runtime::ColumnRange LastRowColumns =
        GetColumns(CurrentRow + GroupRowCount - 1);
    runtime::ColumnRange CommonColumns =
        GetColumns(CurrentRow) &
        runtime::ColumnRange{LastRowColumns.First + (GroupRowCount - 1) * Lag,
                             LastRowColumns.Last + (GroupRowCount - 1) * Lag};
    if (CurrentRow + GroupRowCount > Shape.RowEnd || CommonColumns.empty()) {
      runtime::ColumnRange RowColumns = GetColumns(CurrentRow);
      Segment = {CurrentRow++, RowColumns.First, RowColumns.Last + 1, Lag,
                 /*IsInterleaved=*/false};
    } else if (SegmentIndex == GroupRowCount) {
      ++SegmentIndex;
      Segment = {CurrentRow, CommonColumns.First, CommonColumns.Last + 1, Lag,
                 /*IsInterleaved=*/true};
    } else {
      int RowOffset = SegmentIndex < GroupRowCount
                          ? SegmentIndex
                          : SegmentIndex - GroupRowCount - 1;
      runtime::ColumnRange RowColumns = GetColumns(CurrentRow + RowOffset);
      Segment = {CurrentRow + RowOffset,
                 SegmentIndex < GroupRowCount
                     ? RowColumns.First
                     : CommonColumns.Last + 1 - RowOffset * Lag,
                 SegmentIndex < GroupRowCount
                     ? CommonColumns.First - RowOffset * Lag
                     : RowColumns.Last + 1,
                 Lag,
                 /*IsInterleaved=*/false};
      if (++SegmentIndex > 2 * GroupRowCount) {
        CurrentRow += GroupRowCount;
        SegmentIndex = 0;
      }
    }
    if (Segment.Begin < Segment.End)
      return true;
  }
  return false;
}

} // namespace adppg
