#include "Machine/MachineModel.h"
#include "adppg/register_tiling.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <new>

namespace adppg {

constexpr std::align_val_t CacheLineAlignment{
    runtime::MachineModel::CacheLineBytes};

RegisterTiler::RegisterTiler(const detail::IterationSet &Rows,
                             Integer First) noexcept
    : RemainingRanges(Rows, First, /*Step=*/1, /*IsSequential=*/false),
      RowRange(First + Rows.Begin, First + Rows.End - 1) {
  for (IndexRange<Integer> Range : RemainingRanges)
    if ((CountedRows += Range.end - Range.begin) >= MaxTileHeight)
      break;
}

RegisterTiler::RegisterTiler(const LoopChunk &Chunk) noexcept
    : RegisterTiler(Chunk.Iterations, Integer(Chunk.FirstIndex)) {}

RegisterTiler::RegisterTiler(Integer First, Integer End) noexcept
    : RegisterTiler({0, End - First, 0, 1, End - First}, First) {}

bool RegisterTiler::advanceRowBlock() noexcept {
  RowCount = Width = 0;
  while (RowCount < MaxBlockHeight && RemainingRanges != RemainingRanges.end())
    if (IndexRange<Integer> Range = *RemainingRanges;
        Range.begin + ConsumedRowCount < Range.end) {
      RowIndices[RowCount++] = Range.begin + ConsumedRowCount++;
    } else {
      ++RemainingRanges;
      ConsumedRowCount = 0;
    }
  return RowCount;
}

bool RegisterTiler::advancePanel(int MaxWidth) noexcept {
  if (!Width) {
    FirstColumn = std::numeric_limits<Integer>::max();
    ColumnEnd = std::numeric_limits<Integer>::min();
    for (int Slot = 0; Slot < RowCount; ++Slot)
      if (auto [Begin, End] = Columns[Slot]; Begin < End) {
        FirstColumn = std::min(FirstColumn, Begin);
        ColumnEnd = std::max(ColumnEnd, End);
      }
  }
  FirstColumn += Width;
  if (FirstColumn >= ColumnEnd)
    return false;
  Width = int(std::min<Integer>(MaxWidth, ColumnEnd - FirstColumn));
  NextSlot = 0;
  return true;
}

bool RegisterTiler::advanceTile(int Height) noexcept {
  int Count = 0;
  for (; Count < Height && NextSlot < RowCount; ++NextSlot) {
    auto [Begin, End] = Columns[NextSlot];
    Slots[Count] = NextSlot;
    LaneBegin[Count] = int(std::clamp<Integer>(Begin - FirstColumn, 0, Width));
    LaneEnd[Count] = int(std::clamp<Integer>(End - FirstColumn, 0, Width));
    Count += LaneBegin[Count] < LaneEnd[Count];
  }
  for (int PaddingRow = Count; Count && PaddingRow < Height; ++PaddingRow) {
    Slots[PaddingRow] = Slots[Count - 1];
    LaneBegin[PaddingRow] = LaneEnd[PaddingRow] = 0;
  }
  return Count;
}

void *detail::allocatePanel(Integer ByteCount) noexcept {
  return std::memset(::operator new(ByteCount, CacheLineAlignment), 0,
                     ByteCount);
}

void detail::freePanel(void *Values) noexcept {
  ::operator delete(Values, CacheLineAlignment);
}

} // namespace adppg
