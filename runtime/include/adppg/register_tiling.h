// Register tiling of a nest like a matrix product. The traversal visits blocks
// of rows, for each block the packed panels of columns, and for each panel the
// tiles of rows that have columns in it.
#ifndef ADPPG_REGISTER_TILING_H
#define ADPPG_REGISTER_TILING_H

#include "vectorization.h"

namespace adppg {

/// Four rows of this many accumulators fit in the vector registers, with their
/// operands.
template <class Type>
inline constexpr int PanelWidth =
#if defined(__AVX512F__)
    4 * 64
#elif defined(__AVX__)
    3 * 32
#elif defined(__aarch64__)
    4 * 16
#else
    3 * 16
#endif
    / sizeof(Type);

class RegisterTiler {
public:
  /// Up to MaxBlockHeight rows reuse each packed panel.
  static constexpr int MaxBlockHeight = 512, MaxTileHeight = 4;

  explicit RegisterTiler(const LoopChunk &Chunk) noexcept;
  RegisterTiler(Integer First, Integer End) noexcept;

  bool hasFullTile() const { return CountedRows >= MaxTileHeight; }
  ValueRange getRowRange() const { return RowRange; }
  /// Whether the inner loops are long enough, and a panel fits in the caches.
  static bool isProfitable(ValueRange Columns, ValueRange Reduction) {
    constexpr Integer MinLength = 8, MaxDepth = 1 << 14;
    // A larger count has wrapped, from a bound near the least Integer.
    constexpr Integer MaxColumnCount = Integer(1) << 48;
    Integer ColumnCount = Columns.High - Columns.Low + 1;
    Integer Depth = Reduction.High - Reduction.Low + 1;
    return ColumnCount >= MinLength && ColumnCount <= MaxColumnCount &&
           Depth >= MinLength && Depth <= MaxDepth;
  }

  bool advanceRowBlock() noexcept;
  /// Sets the columns [First, Last] of the row in \p Slot. Required for each
  /// slot before advancePanel().
  void setRowColumns(int Slot, Integer First, Integer Last) {
    Columns[Slot] = {First, Last + 1};
  }
  bool advancePanel(int MaxWidth) noexcept;
  bool advanceTile(int Height) noexcept;
  /// Maps a padding lane to the panel's last column.
  int clampLane(int Lane) const { return Lane < Width ? Lane : Width - 1; }

  /// The current block: the index of the row in each slot.
  int RowCount = 0;
  Integer RowIndices[MaxBlockHeight];
  /// The current panel: its first column and its column count.
  Integer FirstColumn = 0;
  int Width = 0;
  /// The current tile: each row's slot, and its lanes [LaneBegin, LaneEnd).
  /// Padding rows repeat the last row, with no lanes.
  int Slots[MaxTileHeight], LaneBegin[MaxTileHeight], LaneEnd[MaxTileHeight];

private:
  RegisterTiler(const detail::IterationSet &Rows, Integer First) noexcept;

  struct ColumnExtent {
    Integer Begin, End;
  };
  detail::RangeIterator<Integer> RemainingRanges;
  /// The consumed rows of the first of RemainingRanges.
  Integer ConsumedRowCount = 0;
  /// The constructor stops counting rows once it has a full tile.
  Integer CountedRows = 0, ColumnEnd = 0;
  ValueRange RowRange = 0;
  int NextSlot = 0;
  ColumnExtent Columns[MaxBlockHeight];
};

namespace detail {
/// Zeroed, and aligned to a cache line.
void *allocatePanel(Integer ByteCount) noexcept;
void freePanel(void *) noexcept;
} // namespace detail

/// For each iteration of the reduction loop, one operand's values in a panel's
/// columns.
template <class Type, int Width> class PackedPanel {
public:
  explicit PackedPanel(int Depth)
      : Values(static_cast<Type (*)[Width]>(
            detail::allocatePanel(Depth * sizeof *Values))) {}
  PackedPanel(const PackedPanel &) = delete;
  PackedPanel &operator=(const PackedPanel &) = delete;
  ADPPG_INLINE ~PackedPanel() { detail::freePanel(Values); }

  ADPPG_INLINE Type (&operator[](int DepthIndex) const)[Width] {
    return Values[DepthIndex];
  }

private:
  Type (*const Values)[Width];
};

} // namespace adppg

#endif
