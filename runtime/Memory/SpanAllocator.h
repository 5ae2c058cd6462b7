// The lower level of the shared heap, which divides an address range into spans
// of whole units. All of its state is in that range, so that every process that
// maps the range can use it.
#ifndef ADPPG_MEMORY_SPANALLOCATOR_H
#define ADPPG_MEMORY_SPANALLOCATOR_H

#include "Heap.h"

#include <atomic>
#include <cstdint>
#include <sched.h>

namespace adppg::runtime {

/// A mutex that works across processes.
class SpinLock {
public:
  void lock() {
    constexpr int SpinCount = 1000;
    while (IsLocked.exchange(true, std::memory_order_acquire))
      for (int Count = 0; IsLocked.load(std::memory_order_relaxed);)
        if (Count < SpinCount)
          ++Count;
        else
          sched_yield();
  }
  void unlock() { IsLocked.store(false, std::memory_order_release); }

private:
  std::atomic<bool> IsLocked = false;
};

/// The record of a run of consecutive units.
struct alignas(64) Span {
  static constexpr Integer UnitBytes = 1 << 16;

  /// A free span is Clean if it reads as zero, and otherwise Dirty.
  enum class SpanState : char { Unused, Clean, Dirty, Allocated } State;
  std::uint32_t UnitCount;
  Address Begin;
  /// A span is in at most one SpanList.
  Span *Previous, *Next;

  /// The remaining members belong to the user of an allocated span.
  std::uint16_t SizeClass, SlotCount, InitializedSlotCount, UsedSlotCount;
  void *FreeSlots;
  /// The only block of a span without slots.
  Extent Block;

  Address getEnd() const { return Begin + UnitCount * UnitBytes; }
};

struct SpanList {
  void insert(Span &Element);
  void erase(Span &Element);

  Span *First = nullptr;
};

/// Thread-safe. Freed spans keep their memory, so that reuse takes no page
/// faults, until the heap has to grow or they exceed a limit.
class SpanAllocator {
public:
  /// \p Range must read as zero, and be aligned to a unit.
  SpanAllocator(Extent Range, Integer MaxDirtyBytes);

  /// Returns null if the range is exhausted or close() has been called. Sets
  /// \p IsZero to whether the span reads as zero. Only if \p MayDiscard is
  /// memory returned to the kernel.
  Span *allocate(Integer Size, bool MayDiscard, bool &IsZero);
  void deallocate(Span &Freed, bool MayDiscard);
  /// Extends \p Allocated to at least \p Size bytes if free units follow it.
  bool tryExtend(Span &Allocated, Integer Size);

  /// Returns the allocated span that contains \p Pointer, or null.
  Span *findSpan(Address Pointer) const;
  /// Likewise, if there is such a span.
  Span &getSpan(Address Pointer) const {
    return Records[RecordIndices[getUnitIndex(Pointer)]];
  }
  /// The addresses that have ever been allocated.
  Extent getUsedRange() const { return {Units.Begin, Top}; }

  /// Makes all later allocations fail, and unmaps the addresses never used.
  void close();

private:
  static constexpr int BinCount = 32;

  Integer getUnitIndex(Address Pointer) const {
    return (Pointer - Units.Begin) / Span::UnitBytes;
  }
  Span *findAnySpan(Address Pointer) const;
  SpanList &getBin(const Span &Free);
  Span *findFreeSpan(Span::SpanState State, Integer UnitCount);
  Span &createSpan(Address Begin, Integer UnitCount);
  void mapUnits(const Span &Owner, Address Begin);
  void insertFreeSpan(Span &Free, Span::SpanState State);
  void eraseFreeSpan(Span &Free);
  void takeUnits(Span &Free, Integer UnitCount);
  bool raiseTop(Integer UnitCount);
  void discardDirtySpans();

  /// A span's record has the index of its first unit.
  Span *Records;
  /// The index of the record for each unit of an allocated span, and for the
  /// first and last unit of a free one. Other entries are stale.
  std::uint32_t *RecordIndices;
  Extent Units;
  const Integer MaxDirtyBytes;

  alignas(128) SpinLock Mutex;
  bool IsClosed = false;
  std::atomic<Address> Top;
  Integer DirtyBytes = 0;
  /// Indexed by the logarithm of the unit count.
  SpanList CleanBins[BinCount], DirtyBins[BinCount];
};

} // namespace adppg::runtime

#endif
