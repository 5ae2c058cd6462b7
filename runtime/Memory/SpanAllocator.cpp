#include "SpanAllocator.h"

#include "SharedFile.h"
#include "Support/IntegerMath.h"

#include <algorithm>
#include <bit>
#include <mutex>
#include <sys/mman.h>

namespace adppg::runtime {

using SpanState = Span::SpanState;

static Address roundUpToUnit(Address Pointer) {
  return ceilDiv(Pointer, Span::UnitBytes) * Span::UnitBytes;
}

static int getBinIndex(Integer UnitCount) {
  return int(std::bit_width(std::uint64_t(UnitCount))) - 1;
}

void SpanList::insert(Span &Element) {
  Element.Previous = nullptr;
  Element.Next = First;
  if (First)
    First->Previous = &Element;
  First = &Element;
}

void SpanList::erase(Span &Element) {
  (Element.Previous ? Element.Previous->Next : First) = Element.Next;
  if (Element.Next)
    Element.Next->Previous = Element.Previous;
}

SpanAllocator::SpanAllocator(Extent Range, Integer MaxDirtyBytes)
    : Records(toPointer<Span>(Range.Begin)), MaxDirtyBytes(MaxDirtyBytes) {
  const Integer UnitCount = Range.getSize() / Span::UnitBytes;
  RecordIndices =
      toPointer<std::uint32_t>(roundUpToUnit(toAddress(Records + UnitCount)));
  Units = {roundUpToUnit(toAddress(RecordIndices + UnitCount)), Range.End};
  Top = Units.Begin;
}

Span *SpanAllocator::findAnySpan(Address Pointer) const {
  if (!containsAddress(getUsedRange(), Pointer))
    return nullptr;
  Span &Candidate = getSpan(Pointer);
  return Candidate.State != SpanState::Unused &&
                 containsAddress({Candidate.Begin, Candidate.getEnd()}, Pointer)
             ? &Candidate
             : nullptr;
}

Span *SpanAllocator::findSpan(Address Pointer) const {
  Span *Found = findAnySpan(Pointer);
  return Found && Found->State == SpanState::Allocated ? Found : nullptr;
}

SpanList &SpanAllocator::getBin(const Span &Free) {
  return (Free.State == SpanState::Dirty
              ? DirtyBins
              : CleanBins)[getBinIndex(Free.UnitCount)];
}

Span *SpanAllocator::findFreeSpan(SpanState State, Integer UnitCount) {
  // Only the first bin may have spans that are too small.
  constexpr int MaxProbeCount = 16;
  const SpanList *Bins = State == SpanState::Dirty ? DirtyBins : CleanBins;
  for (int Index = getBinIndex(UnitCount); Index < BinCount; ++Index) {
    Span *Candidate = Bins[Index].First;
    for (int Count = 0; Candidate && Count < MaxProbeCount;
         ++Count, Candidate = Candidate->Next)
      if (Candidate->UnitCount >= UnitCount)
        return Candidate;
  }
  return nullptr;
}

Span &SpanAllocator::createSpan(Address Begin, Integer UnitCount) {
  return Records[getUnitIndex(Begin)] = {SpanState::Allocated,
                                         std::uint32_t(UnitCount), Begin};
}

/// Makes the units of \p Owner from \p Begin on refer to it.
void SpanAllocator::mapUnits(const Span &Owner, Address Begin) {
  std::fill(RecordIndices + getUnitIndex(Begin),
            RecordIndices + getUnitIndex(Owner.getEnd()), &Owner - Records);
}

/// Coalesces \p Free with its neighbours that are in the same \p State.
void SpanAllocator::insertFreeSpan(Span &Free, SpanState State) {
  Span *Merged = &Free;
  if (Span *After = findAnySpan(Free.getEnd());
      After && After->State == State) {
    eraseFreeSpan(*After);
    Free.UnitCount += After->UnitCount;
  }
  if (Span *Before = findAnySpan(Free.Begin - 1);
      Before && Before->State == State) {
    eraseFreeSpan(*Before);
    Before->UnitCount += Free.UnitCount;
    Free.State = SpanState::Unused;
    Merged = Before;
  }
  Merged->State = State;
  RecordIndices[getUnitIndex(Merged->Begin)] =
      RecordIndices[getUnitIndex(Merged->getEnd() - 1)] = Merged - Records;
  getBin(*Merged).insert(*Merged);
  if (State == SpanState::Dirty)
    DirtyBytes += Merged->UnitCount * Span::UnitBytes;
}

void SpanAllocator::eraseFreeSpan(Span &Free) {
  getBin(Free).erase(Free);
  if (Free.State == SpanState::Dirty)
    DirtyBytes -= Free.UnitCount * Span::UnitBytes;
  Free.State = SpanState::Unused;
}

/// Removes the first \p UnitCount units of \p Free from the free spans.
void SpanAllocator::takeUnits(Span &Free, Integer UnitCount) {
  const SpanState State = Free.State;
  eraseFreeSpan(Free);
  if (Free.UnitCount > UnitCount)
    insertFreeSpan(createSpan(Free.Begin + UnitCount * Span::UnitBytes,
                              Free.UnitCount - UnitCount),
                   State);
}

bool SpanAllocator::raiseTop(Integer UnitCount) {
  if (UnitCount > (Units.End - Top) / Span::UnitBytes)
    return false;
  Top += UnitCount * Span::UnitBytes;
  return true;
}

void SpanAllocator::discardDirtySpans() {
  for (const SpanList &Bin : DirtyBins)
    while (Span *Free = Bin.First) {
      if (discardPages({Free->Begin, Free->getEnd()}) != 0)
        return;
      eraseFreeSpan(*Free);
      insertFreeSpan(*Free, SpanState::Clean);
    }
}

Span *SpanAllocator::allocate(Integer Size, bool MayDiscard, bool &IsZero) {
  // Bounds what freed spans add to the peak memory.
  constexpr Integer MaxDirtyBytesOnGrowth = 32 << 20;
  const Integer UnitCount = ceilDiv(Size, Span::UnitBytes);
  const std::lock_guard Lock(Mutex);
  if (IsClosed)
    return nullptr;
  Span *Free = findFreeSpan(SpanState::Dirty, UnitCount);
  IsZero = !Free;
  if (!Free && MayDiscard && DirtyBytes > MaxDirtyBytesOnGrowth)
    discardDirtySpans();
  if (!Free)
    Free = findFreeSpan(SpanState::Clean, UnitCount);
  const Address Begin = Free ? Free->Begin : Top.load();
  if (Free)
    takeUnits(*Free, UnitCount);
  else if (!raiseTop(UnitCount))
    return nullptr;
  Span &Allocated = createSpan(Begin, UnitCount);
  mapUnits(Allocated, Begin);
  return &Allocated;
}

void SpanAllocator::deallocate(Span &Freed, bool MayDiscard) {
  const std::lock_guard Lock(Mutex);
  insertFreeSpan(Freed, SpanState::Dirty);
  if (MayDiscard && DirtyBytes > MaxDirtyBytes)
    discardDirtySpans();
}

bool SpanAllocator::tryExtend(Span &Allocated, Integer Size) {
  const Integer ExtraCount =
      ceilDiv(Size, Span::UnitBytes) - Allocated.UnitCount;
  if (ExtraCount <= 0)
    return true;
  const Address OldEnd = Allocated.getEnd();
  const std::lock_guard Lock(Mutex);
  if (Span *After = findAnySpan(OldEnd); After &&
                                         After->State != SpanState::Allocated &&
                                         After->UnitCount >= ExtraCount)
    takeUnits(*After, ExtraCount);
  else if (IsClosed || OldEnd != Top || !raiseTop(ExtraCount))
    return false;
  Allocated.UnitCount += ExtraCount;
  mapUnits(Allocated, OldEnd);
  return true;
}

void SpanAllocator::close() {
  const std::lock_guard Lock(Mutex);
  IsClosed = true;
  auto UnmapTail = [](Address Begin, Address End) {
    munmap(toPointer(roundUpToUnit(Begin)), End - roundUpToUnit(Begin));
  };
  const Integer UnitCount = getUnitIndex(Top);
  UnmapTail(toAddress(Records + UnitCount), toAddress(RecordIndices));
  UnmapTail(toAddress(RecordIndices + UnitCount), Units.Begin);
  UnmapTail(Top, Units.End);
}

} // namespace adppg::runtime
