#include "SharedHeap.h"

#include "SpanAllocator.h"
#include "Support/IntegerMath.h"
#include "System/Interrupts.h"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <new>
#include <pthread.h>
#include <sys/sysinfo.h>
#include <tuple>
#include <unistd.h>
#include <utility>

namespace adppg::runtime {
namespace {

/// Precedes every block. In a slot, a copy also precedes the alignment padding.
struct BlockHeader {
  /// The bytes of alignment padding in the slot.
  std::uint32_t Padding;
  std::uint16_t SizeClass;
  BlockTable::BlockState State;
  bool IsAllocated;
};

BlockHeader &getHeader(const void *Block) {
  return toPointer<BlockHeader>(toAddress(Block))[-1];
}

/// A free slot's first word links it into a list.
void *&getNextSlot(void *Slot) { return *static_cast<void **>(Slot); }

constexpr std::size_t MinBlockAlignment = 16;

// A size class is a stride: the size of a slot and its header. Strides are the
// multiples of 16 up to 1 KiB, and then eight for each power of two.
constexpr int LinearClassCount = 64, ClassesPerPower = 8;
constexpr std::size_t MinStride = 32, MaxLinearStride = 1 << 10,
                      MaxSlotSize = (1 << 16) - sizeof(BlockHeader);
/// The class of a block that has a span to itself.
constexpr int LargeClass = 0;

constexpr int getSizeClass(std::size_t Size) {
  const std::size_t Last = std::max(Size + sizeof(BlockHeader), MinStride) - 1;
  if (Last < MaxLinearStride)
    return int(Last / MinBlockAlignment) + 1;
  const int Power = int(std::bit_width(Last / MaxLinearStride)) - 1;
  return LinearClassCount + (Power - 1) * ClassesPerPower + 1 +
         int((Last >> Power) / (MaxLinearStride / ClassesPerPower));
}

constexpr Integer getStride(int SizeClass) {
  if (SizeClass <= LinearClassCount)
    return SizeClass * Integer(MinBlockAlignment);
  const int Index = SizeClass - LinearClassCount;
  return (ClassesPerPower + Index % ClassesPerPower) *
             Integer(MaxLinearStride / ClassesPerPower)
         << Index / ClassesPerPower;
}

constexpr int SizeClassCount = getSizeClass(MaxSlotSize) + 1;

/// The number of slots that move between a thread and the heap at once.
int getBatchSize(int SizeClass) {
  return int(std::clamp<Integer>((16 << 10) / getStride(SizeClass), 2, 128));
}

struct HeapState {
  HeapState(Extent Range, Integer MemoryBytes)
      : MemoryBytes(MemoryBytes),
        Spans(Range, std::min<Integer>(MemoryBytes / 8, 1 << 30)) {}

  /// As the kernel does, the heap refuses any one block that is larger.
  const Integer MemoryBytes;
  SpanAllocator Spans;
  std::atomic<void *> DeferredBlocks = nullptr;
  std::atomic<unsigned> LargeBlockCount = 0;
  struct alignas(128) {
    SpinLock Mutex;
    /// The spans that have a free slot.
    SpanList Available;
  } Classes[SizeClassCount];
};
static_assert(sizeof(HeapState) <= Span::UnitBytes);

HeapState &getHeap() { return *toPointer<HeapState>(SharedArena.Begin); }

constinit bool IsHeapOwner = false;
constinit std::atomic<bool> IsHeapClosed = false;
/// The end of the addresses that the owner's core dump includes.
constinit std::atomic<Address> DumpEnd = 0;

struct SlotCache {
  void *First;
  /// The slots that may be added before a batch is returned to the heap.
  int SpareCapacity;
  bool IsInitialized;
};
constinit thread_local SlotCache SlotCaches[SizeClassCount] = {};

/// For code that takes locks. Preserves errno, and defers interrupts.
class SlowPathScope {
public:
  SlowPathScope() = default;
  SlowPathScope(const SlowPathScope &) = delete;
  ~SlowPathScope() { errno = SavedErrno; }

private:
  InterruptScope BlockInterrupts{false};
  int SavedErrno = errno;
};

void includeInCoreDump(Address End) {
  constexpr Integer StepBytes = 16 << 20;
  if (!IsHeapOwner || End <= DumpEnd)
    return;
  const Address Begin = getHeap().Spans.getUsedRange().Begin;
  DumpEnd = End + StepBytes;
  madvise(toPointer(Begin), End + StepBytes - Begin, MADV_DODUMP);
}

Span *allocateSpan(Integer Size, bool &IsZero) {
  Span *Allocated = getHeap().Spans.allocate(Size, IsHeapOwner, IsZero);
  if (Allocated)
    includeInCoreDump(Allocated->getEnd());
  return Allocated;
}

Address getSlotAddress(const Span &Owner, Integer Index) {
  return Owner.Begin + Integer(MinBlockAlignment) +
         Index * getStride(Owner.SizeClass);
}

bool isFull(const Span &Owner) {
  return Owner.UsedSlotCount == Owner.SlotCount;
}

/// The caller holds the lock of \p SizeClass. Returns null on failure.
void *takeSlot(int SizeClass) {
  constexpr Integer MinSlotCount = 8;
  SpanList &Available = getHeap().Classes[SizeClass].Available;
  if (!Available.First) {
    bool IsZero = false;
    Span *Allocated = allocateSpan(MinSlotCount * getStride(SizeClass), IsZero);
    if (!Allocated)
      return nullptr;
    Allocated->SizeClass = SizeClass;
    Allocated->SlotCount =
        (Allocated->getEnd() - getSlotAddress(*Allocated, 0)) /
        getStride(SizeClass);
    Available.insert(*Allocated);
  }
  Span &Owner = *Available.First;
  void *Slot = Owner.FreeSlots;
  if (Slot) {
    Owner.FreeSlots = getNextSlot(Slot);
  } else {
    Slot = toPointer(getSlotAddress(Owner, Owner.InitializedSlotCount++));
    getHeader(Slot) = {};
  }
  ++Owner.UsedSlotCount;
  if (isFull(Owner))
    Available.erase(Owner);
  return Slot;
}

/// The caller holds the lock of the slot's size class.
void returnSlot(void *Slot) {
  Span &Owner = getHeap().Spans.getSpan(toAddress(Slot));
  SpanList &Available = getHeap().Classes[Owner.SizeClass].Available;
  if (isFull(Owner))
    Available.insert(Owner);
  getNextSlot(Slot) = std::exchange(Owner.FreeSlots, Slot);
  if (--Owner.UsedSlotCount > 0)
    return;
  Available.erase(Owner);
  getHeap().Spans.deallocate(Owner, IsHeapOwner);
}

void returnSlots(int SizeClass, int Count) {
  const SlowPathScope Scope;
  SlotCache &Cache = SlotCaches[SizeClass];
  const std::lock_guard Lock(getHeap().Classes[SizeClass].Mutex);
  for (; Count > 0 && Cache.First; --Count, ++Cache.SpareCapacity)
    returnSlot(std::exchange(Cache.First, getNextSlot(Cache.First)));
}

/// Runs when a thread exits.
void flushSlotCaches(void *) {
  for (int SizeClass = 0; SizeClass < SizeClassCount && !IsHeapClosed;
       ++SizeClass)
    if (SlotCaches[SizeClass].First)
      returnSlots(SizeClass, std::numeric_limits<int>::max());
}

void initializeSlotCache(int SizeClass) {
  static const pthread_key_t ExitKey = [] {
    pthread_key_t Key{};
    pthread_key_create(&Key, flushSlotCaches);
    return Key;
  }();
  SlotCache &Cache = SlotCaches[SizeClass];
  if (std::exchange(Cache.IsInitialized, true))
    return;
  Cache.SpareCapacity += 2 * getBatchSize(SizeClass);
  pthread_setspecific(ExitKey, SlotCaches);
}

/// Returns false if the cache is still empty.
[[gnu::noinline]] bool refillSlotCache(int SizeClass) {
  const SlowPathScope Scope;
  initializeSlotCache(SizeClass);
  SlotCache &Cache = SlotCaches[SizeClass];
  const std::lock_guard Lock(getHeap().Classes[SizeClass].Mutex);
  // Appending keeps new slots in ascending order of address.
  void **Tail = &Cache.First;
  for (int Count = getBatchSize(SizeClass); Count > 0 && !*Tail; --Count)
    if ((*Tail = takeSlot(SizeClass))) {
      Tail = &(getNextSlot(*Tail) = nullptr);
      --Cache.SpareCapacity;
    }
  return Cache.First != nullptr;
}

[[gnu::noinline]] void trimSlotCache(int SizeClass) {
  if (SlotCaches[SizeClass].IsInitialized)
    returnSlots(SizeClass, getBatchSize(SizeClass));
  else
    initializeSlotCache(SizeClass);
}

/// \p Capacity is the size to which the block can grow in place.
[[gnu::noinline]] void *allocateLargeBlock(std::size_t Size,
                                           std::size_t Capacity,
                                           std::size_t Alignment, bool IsZeroed,
                                           BlockTable::BlockState State) {
  constexpr Integer MaxMemsetBytes = 32 << 20;
  constexpr unsigned LineBytes = 64, LinesPerPage = 64, LineStep = 17;
  HeapState &Heap = getHeap();
  if (std::max(Size, Alignment) > std::size_t(Heap.MemoryBytes))
    return nullptr;
  const SlowPathScope Scope;
  // Arrays at equal offsets in their pages would compete for cache sets.
  const Integer Offset =
      LineBytes * (1 + Heap.LargeBlockCount++ * LineStep % LinesPerPage);
  bool IsZero = false;
  Span *Owner = allocateSpan(Offset + Integer(Alignment + Capacity), IsZero);
  if (!Owner)
    return nullptr;
  const Address Begin =
      ceilDiv(Owner->Begin + Offset, Integer(Alignment)) * Integer(Alignment);
  void *Block = toPointer(Begin);
  if (IsZeroed && !IsZero &&
      (Size <= MaxMemsetBytes || !IsHeapOwner ||
       discardPages({Owner->Begin, Owner->getEnd()}) != 0))
    std::memset(Block, 0, Size);
  getHeader(Block) = {0, LargeClass, State, /*IsAllocated=*/true};
  Owner->Block = {Begin, Begin + Integer(Size)};
  return Block;
}

[[gnu::noinline]] void freeLargeBlock(void *Block) {
  const SlowPathScope Scope;
  Span &Owner = getHeap().Spans.getSpan(toAddress(Block));
  if (!IsHeapClosed)
    return getHeap().Spans.deallocate(Owner, IsHeapOwner);
  Owner.Block = {};
  munmap(toPointer(Owner.Begin), Owner.getEnd() - Owner.Begin);
}

/// Fails where a new block would save most of the memory.
bool tryResizeBlock(void *Block, std::size_t Size) {
  const std::size_t OldSize = getSharedBlockSize(Block);
  if (Size < OldSize / 2 && OldSize > MinStride)
    return false;
  if (getHeader(Block).SizeClass != LargeClass)
    return Size <= OldSize;
  if (Size > std::size_t(getHeap().MemoryBytes))
    return false;
  const SlowPathScope Scope;
  Span &Owner = getHeap().Spans.getSpan(toAddress(Block));
  const Address End = Owner.Block.Begin + Integer(Size);
  // A pointer to the end of the block must be in its span.
  if (!getHeap().Spans.tryExtend(Owner, End + 1 - Owner.Begin))
    return false;
  includeInCoreDump(Owner.getEnd());
  Owner.Block.End = End;
  return true;
}

[[noreturn, gnu::noinline]] void reportInvalidFree() {
  constexpr std::string_view Message = "free(): invalid or freed pointer\n";
  std::ignore = write(STDERR_FILENO, Message.data(), Message.size());
  std::abort();
}

} // namespace

void createSharedHeap() {
  struct sysinfo System{};
  sysinfo(&System);
  new (&getHeap()) HeapState(
      {SharedArena.Begin + Span::UnitBytes, SharedArena.End},
      Integer((System.totalram + System.totalswap) * System.mem_unit));
  IsHeapOwner = true;
}

void closeSharedHeap() {
  if (IsHeapOwner && !IsHeapClosed.exchange(true))
    getHeap().Spans.close();
}

void *allocateSharedBlock(std::size_t Size, std::size_t Alignment,
                          bool IsZeroed, BlockTable::BlockState State) {
  if (Alignment > std::size_t(SharedArena.getSize())) [[unlikely]]
    return nullptr;
  Alignment = Alignment <= MinBlockAlignment ? MinBlockAlignment
                                             : std::bit_ceil(Alignment);
  const std::size_t MaxPadding = Alignment - MinBlockAlignment;
  // A span also has room for the end pointer, and for deferSharedBlock()'s
  // link.
  if (MaxPadding > MaxSlotSize || Size > MaxSlotSize - MaxPadding) [[unlikely]]
    return allocateLargeBlock(Size, Size + sizeof(void *), Alignment, IsZeroed,
                              State);
  const int SizeClass = getSizeClass(Size + MaxPadding);
  SlotCache &Cache = SlotCaches[SizeClass];
  if (!Cache.First && !refillSlotCache(SizeClass)) [[unlikely]]
    return nullptr;
  void *Slot = std::exchange(Cache.First, getNextSlot(Cache.First));
  ++Cache.SpareCapacity;
  const auto Padding = std::uint32_t(-toAddress(Slot) & MaxPadding);
  void *Block = toPointer(toAddress(Slot) + Padding);
  getHeader(Block) = getHeader(Slot) = {Padding, std::uint16_t(SizeClass),
                                        State, /*IsAllocated=*/true};
  return IsZeroed ? std::memset(Block, 0, Size) : Block;
}

void freeSharedBlock(void *Block) {
  BlockHeader &Header = getHeader(Block);
  if (!Header.IsAllocated || Header.SizeClass >= SizeClassCount) [[unlikely]]
    reportInvalidFree();
  const int SizeClass = Header.SizeClass;
  void *Slot = toPointer(toAddress(Block) - Header.Padding);
  Header = getHeader(Slot) = {};
  if (SizeClass == LargeClass) [[unlikely]]
    return freeLargeBlock(Block);
  if (IsHeapClosed.load(std::memory_order_relaxed)) [[unlikely]]
    return;
  SlotCache &Cache = SlotCaches[SizeClass];
  getNextSlot(Slot) = Cache.First;
  // A signal handler that jumps out must leave a valid list.
  std::atomic_signal_fence(std::memory_order_release);
  Cache.First = Slot;
  if (--Cache.SpareCapacity < 0) [[unlikely]]
    trimSlotCache(SizeClass);
}

void *reallocateSharedBlock(void *Block, std::size_t Size) {
  if (IsHeapClosed)
    return nullptr;
  if (tryResizeBlock(Block, Size))
    return Block;
  const BlockTable::BlockState State = getSharedBlockState(Block);
  // Spare addresses take no memory, and keep repeated growth linear in time.
  void *Copy = Size > MaxSlotSize
                   ? allocateLargeBlock(Size, 4 * Size, MinBlockAlignment,
                                        /*IsZeroed=*/false, State)
                   : allocateSharedBlock(Size, 1, /*IsZeroed=*/false, State);
  if (!Copy)
    return nullptr;
  std::memcpy(Copy, Block, std::min(Size, getSharedBlockSize(Block)));
  freeSharedBlock(Block);
  return Copy;
}

std::size_t getSharedBlockSize(const void *Block) {
  const BlockHeader &Header = getHeader(Block);
  if (Header.SizeClass == LargeClass)
    return getHeap().Spans.getSpan(toAddress(Block)).Block.getSize();
  return getStride(Header.SizeClass) - sizeof Header - Header.Padding;
}

BlockTable::BlockState &getSharedBlockState(void *Block) {
  return getHeader(Block).State;
}

Address findSharedBlockStart(Address Pointer) {
  const Span *Owner = getHeap().Spans.findSpan(Pointer);
  if (!Owner)
    return 0;
  Address Start = Owner->Block.Begin;
  if (Owner->SizeClass != LargeClass) {
    const Integer Index =
        (Pointer - getSlotAddress(*Owner, 0)) / getStride(Owner->SizeClass);
    if (Index >= Owner->InitializedSlotCount)
      return 0;
    Start = getSlotAddress(*Owner, Index);
    Start += getHeader(toPointer(Start)).Padding;
  }
  return Start && Start <= Pointer &&
                 getHeader(toPointer(Start)).State != BlockTable::Free
             ? Start
             : 0;
}

void deferSharedBlock(void *Block) {
  std::atomic<void *> &First = getHeap().DeferredBlocks;
  getNextSlot(Block) = First;
  while (!First.compare_exchange_weak(getNextSlot(Block), Block)) {
  }
}

void *takeDeferredSharedBlock() {
  if (!IsHeapOwner)
    return nullptr;
  std::atomic<void *> &First = getHeap().DeferredBlocks;
  void *Block = First;
  while (Block && !First.compare_exchange_weak(Block, getNextSlot(Block))) {
  }
  return Block;
}

} // namespace adppg::runtime
