// Support for the body of a pipelined nest. The runtime calls the body once for
// each tile: a range of the rank's rows, each over a range of columns.
#ifndef ADPPG_PIPELINE_H
#define ADPPG_PIPELINE_H

#include "loop.h"
#include "vectorization.h"

namespace adppg {

/// The number of interleaved rows, which hides the latency of a floating
/// recurrence.
constexpr int PipelineInterleaveFactor = 4;

namespace detail {

/// A column is a value of the inner index, negated if that descends.
struct TileShape {
  /// Zero-based iteration numbers of the outer loop.
  Integer RowBegin = 0, RowEnd = 0;
  /// Row R has Width columns from ColumnBegin - Skew * R, clipped to the nest's
  /// columns.
  Integer ColumnBegin = 0, Width = 0, Skew = 0;
  Integer FirstColumn = 0, LastColumn = 0;
};

/// Columns [Begin, End) of the zero-based Row. If IsInterleaved, each following
/// row of the group runs Lag columns behind the previous one.
struct RowSegment {
  Integer Row, Begin, End, Lag;
  bool IsInterleaved;
};

/// Enumerates a tile of a rectangular nest as row segments, in an order that
/// preserves its dependences.
class TileTraversal {
public:
  explicit TileTraversal(const TileShape &Shape)
      : Shape(Shape), CurrentRow(Shape.RowBegin) {}
  /// Returns false after the last segment.
  bool getNextSegment(RowSegment &Segment) noexcept;

private:
  TileShape Shape;
  /// The first row of the current group, and the number of its segments already
  /// returned.
  Integer CurrentRow;
  int SegmentIndex = 0;
};

} // namespace detail

/// The indices of an inner loop with this \p Step, 1 or -1, in one tile.
template <class Column, int Step> struct ColumnRange {
  /// A half-open range.
  Column Begin, End;
  /// Whether this tile contains the row's first column, and its last.
  bool HasRowStart, HasRowEnd;

  ADPPG_INLINE Column getFirst(Column First) const {
    return (Step > 0 ? First > Begin : First < Begin) ? First : Begin;
  }
  /// For `columns.isBeforeEnd(j) && <the user's condition>`.
  ADPPG_INLINE bool isBeforeEnd(Column Index) const {
    return Step > 0 ? Index < End : Index > End;
  }
};

/// Iterations that may be interleaved: for each column of the first row in
/// [begin, end), one iteration of each row in the group.
template <class Row, class Column> struct InterleavedRows {
  Column begin, end, Lag;
  Row FirstRow;
  /// If false, the group has only one row.
  bool IsInterleaved;
};

/// Declared first in the body. A chunk without a tile has all the columns of
/// its rows.
template <class Row, Integer RowStep, class Column, int Step> class Tile {
public:
  ADPPG_INLINE explicit Tile(const LoopChunk &Chunk)
      : Chunk(Chunk), Shape(Chunk.Tile ? *Chunk.Tile : detail::TileShape()),
        IsUntiled(!Chunk.Tile), FirstIndex(Chunk.FirstIndex) {}

  /// For `for (auto local_range : tile.getRows())`.
  ADPPG_INLINE auto getRows() const {
    detail::IterationSet TileRows{Shape.RowBegin, Shape.RowEnd, 0, 1,
                                  Shape.RowEnd};
    return detail::RangeIterator<Row>(IsUntiled ? Chunk.Iterations : TileRows,
                                      FirstIndex, RowStep, Chunk.IsSequential);
  }

  ADPPG_INLINE ColumnRange<Column, Step> getColumns(Row Index) const {
    if (IsUntiled)
      return {getColumnIndex(-InfiniteColumn), getColumnIndex(InfiniteColumn),
              true, true};
    Integer Begin =
        Shape.ColumnBegin -
        Shape.Skew * (Integer(detail::Unsigned(Index) - FirstIndex) / RowStep);
    Integer End = Begin + Shape.Width;
    return {getColumnIndex(Begin), getColumnIndex(End),
            Begin <= Shape.FirstColumn, End > Shape.LastColumn};
  }

  /// Removes the next iterations from the tile; returns false if there are
  /// none. An untiled chunk has not been proved reorderable, so it is left to
  /// getRows().
  ADPPG_INLINE bool takeInterleavedRows(InterleavedRows<Row, Column> &Rows) {
    detail::RowSegment Segment;
    if (IsUntiled || !Traversal.getNextSegment(Segment)) {
      Shape.RowBegin = Shape.RowEnd;
      return false;
    }
    Rows = {Column(Step * Segment.Begin), Column(Step * Segment.End),
            Column(Step * Segment.Lag), Row(FirstIndex + Segment.Row * RowStep),
            Segment.IsInterleaved};
    return true;
  }

private:
  static constexpr detail::Wide InfiniteColumn = detail::Wide(1) << 65;

  ADPPG_INLINE static Column getColumnIndex(detail::Wide Position) {
    constexpr detail::IntegerLimits ColumnLimits =
        detail::getIntegerLimits<Column>();
    Position *= Step;
    return Column(Position < ColumnLimits.Low    ? ColumnLimits.Low
                  : Position > ColumnLimits.High ? ColumnLimits.High
                                                 : Position);
  }

  const LoopChunk &Chunk;
  detail::TileShape Shape;
  detail::TileTraversal Traversal{Shape};
  bool IsUntiled;
  detail::Unsigned FirstIndex;
};

} // namespace adppg

#endif
