#include "Heap.h"

#include "BlockTable.h"
#include "OvercommittedAllocation.h"
#include "SharedHeap.h"
#include "System/Interpose.h"
#include "adppg/objects.h"
#include "adppg/sequential.h"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>
#include <malloc.h>
#include <mutex>
#include <unistd.h>
#include <utility>

namespace adppg::runtime {
namespace {

constinit BlockTable Blocks;
constinit std::atomic<bool> IsTracking = true, HasReleasedBlocks = false;
constinit std::mutex ReleasedBlocksMutex;
constinit std::vector<Extent> *ReleasedBlocks = nullptr;

constexpr auto Relaxed = std::memory_order_relaxed;

/// How this process uses the shared heap.
enum class SharedHeapUse : char {
  Unmapped,
  AllThreads,    ///< Rank 0, while it shares memory.
  FreeOnly,      ///< Rank 0 afterwards.
  MemberThreads, ///< A worker: only the threads that have IsRemoteMember.
};
constinit std::atomic<SharedHeapUse> HeapUse = SharedHeapUse::Unmapped;
constinit thread_local bool IsRemoteMember = false;

bool usesSharedHeap() {
  const SharedHeapUse Use = HeapUse.load(Relaxed);
  return Use == SharedHeapUse::AllThreads ||
         (Use == SharedHeapUse::MemberThreads && IsRemoteMember);
}

bool isSharedBlock(Address Pointer) {
  return isInSharedHeap(Pointer) &&
         HeapUse.load(Relaxed) != SharedHeapUse::Unmapped;
}

/// A dangling pointer in the program must not resolve to a runtime block.
bool isRuntimeAllocation() {
  return detail::Thread.IsRootThread && !detail::Thread.CanDistribute;
}

/// Records a \p Block of the next allocator.
void *trackBlock(void *Block, std::size_t Size) {
  if (Block && IsTracking.load(Relaxed) && !isRuntimeAllocation())
    Blocks.insert(toAddress(Block), Size);
  return Block;
}

/// Allocates by \p AllocateNext, or else an overcommitted block.
template <class Allocator>
void *allocatePrivateBlock(std::size_t Size, std::size_t Alignment,
                           Allocator AllocateNext) {
  void *Block = AllocateNext();
  return trackBlock(Block ? Block : allocateOvercommitted(Size, Alignment),
                    Size);
}

/// For a block that the shared heap has refused.
template <class Allocator>
[[gnu::noinline]] void *allocateOutsideSharedHeap(std::size_t Size,
                                                  std::size_t Alignment,
                                                  Allocator AllocateNext) {
  if (IsRemoteMember) {
    errno = ENOMEM;
    return nullptr;
  }
  void *Block = allocatePrivateBlock(Size, Alignment, AllocateNext);
  if (Block)
    stopSharingMemory();
  return Block;
}

template <class Allocator>
void *allocateBlock(std::size_t Size, std::size_t Alignment, bool IsZeroed,
                    Allocator AllocateNext) {
  if (!usesSharedHeap())
    return allocatePrivateBlock(Size, Alignment, AllocateNext);
  void *Block = allocateSharedBlock(Size, Alignment, IsZeroed,
                                    isRuntimeAllocation() ? BlockTable::Free
                                                          : BlockTable::Live);
  return Block ? Block
               : allocateOutsideSharedHeap(Size, Alignment, AllocateNext);
}

constinit NextSymbol<std::size_t(void *)> NextUsableSize("malloc_usable_size");

std::size_t getBlockSize(void *Block) {
  std::size_t OvercommittedSize = getOvercommittedSize(Block);
  return OvercommittedSize ? OvercommittedSize : malloc_usable_size(Block);
}

Extent getBlockExtent(Address Start) {
  return {Start, Start + Integer(getBlockSize(toPointer(Start)))};
}

[[gnu::noinline]] void reportRelease(Address Start) {
  flushDeferredLoops();
  int SavedErrno = errno;
  std::lock_guard Lock(ReleasedBlocksMutex);
  if (!ReleasedBlocks)
    ReleasedBlocks = new std::vector<Extent>;
  ReleasedBlocks->push_back(getBlockExtent(Start));
  HasReleasedBlocks = true;
  errno = SavedErrno;
}

BlockTable::BlockState getBlockState(Address Start) {
  return isSharedBlock(Start) ? getSharedBlockState(toPointer(Start))
                              : Blocks.getState(Start);
}

/// Returns the previous state.
BlockTable::BlockState exchangeBlockState(Address Start,
                                          BlockTable::BlockState NewState) {
  return isSharedBlock(Start)
             ? std::exchange(getSharedBlockState(toPointer(Start)), NewState)
             : Blocks.exchangeState(Start, NewState);
}

/// Sets the state of \p Block, and reports its release if it was watched.
void unwatchBlock(void *Block, BlockTable::BlockState NewState) {
  Address Start = toAddress(Block);
  if (exchangeBlockState(Start, NewState) == BlockTable::Watched &&
      IsTracking.load(Relaxed))
    reportRelease(Start);
}

void releaseSharedBlock(void *Block) {
  // A worker's other threads must not write to the heap, of which rank 0 may
  // have taken a copy-on-write mapping.
  if (HeapUse.load(Relaxed) == SharedHeapUse::MemberThreads && !IsRemoteMember)
    return;
  if (getSharedBlockState(Block) == BlockTable::Watched) [[unlikely]] {
    // Only rank 0 can report the release.
    if (IsRemoteMember)
      return deferSharedBlock(Block);
    unwatchBlock(Block, BlockTable::Free);
  }
  freeSharedBlock(Block);
}

/// Returns null if \p Block must be copied to a new block instead.
void *tryReallocateShared(void *Block, std::size_t Size) {
  if (!isSharedBlock(toAddress(Block)) || !usesSharedHeap())
    return nullptr;
  if (getSharedBlockState(Block) == BlockTable::Watched) {
    if (IsRemoteMember)
      return nullptr;
    unwatchBlock(Block, BlockTable::Live);
  }
  return reallocateSharedBlock(Block, Size);
}

void *reallocateByCopy(void *Block, std::size_t Size) {
  if (Block && !Size) {
    free(Block);
    return nullptr;
  }
  void *Copy = malloc(Size);
  if (Copy && Block) {
    std::memcpy(Copy, Block, std::min(getBlockSize(Block), Size));
    free(Block);
  }
  return Copy;
}

constinit NextSymbol<void *(std::size_t)> NextMalloc("malloc"),
    NextValloc("valloc");
constinit NextSymbol<void *(std::size_t, std::size_t)> NextCalloc("calloc"),
    NextMemalign("memalign"), NextAlignedAlloc("aligned_alloc");
constinit NextSymbol<void *(void *, std::size_t)> NextRealloc("realloc");
constinit NextSymbol<int(void **, std::size_t, std::size_t)>
    NextPosixMemalign("posix_memalign");
constinit NextSymbol<void(void *)> NextFree("free");

std::optional<Extent> findLiveBlock(Address Pointer) {
  Address Start = isSharedBlock(Pointer) ? findSharedBlockStart(Pointer)
                                         : Blocks.findNearestStart(Pointer);
  if (!Start)
    return std::nullopt;
  Extent Block = getBlockExtent(Start);
  return Pointer > Block.End ? std::nullopt : std::optional(Block);
}

} // namespace

std::optional<Extent> findBlock(Address Pointer) {
  std::optional<Extent> Block = findLiveBlock(Pointer);
  if (Block)
    exchangeBlockState(Block->Begin, BlockTable::Watched);
  return Block;
}

std::vector<Extent> takeReleasedBlocks() {
  while (void *Block = takeDeferredSharedBlock())
    free(Block);
  if (!HasReleasedBlocks)
    return {};
  std::lock_guard Lock(ReleasedBlocksMutex);
  HasReleasedBlocks = false;
  return std::exchange(*ReleasedBlocks, {});
}

void stopTrackingBlocks() { IsTracking = false; }

void startSharingMemory() {
  createSharedHeap();
  HeapUse = SharedHeapUse::AllThreads;
}

void stopSharingMemory() {
  if (auto Expected = SharedHeapUse::AllThreads;
      HeapUse.compare_exchange_strong(Expected, SharedHeapUse::FreeOnly))
    closeSharedHeap();
}

bool isSharingMemory() {
  return HeapUse.load(Relaxed) == SharedHeapUse::AllThreads;
}

void useSharedHeapOnThisThread() {
  HeapUse = SharedHeapUse::MemberThreads;
  IsRemoteMember = true;
}

bool isAllocatorInterposed() {
  // A signal handler could not look this up safely.
  return NextMalloc.isResolved() && *NextUsableSize != nullptr;
}

void replaceAllocator(void *(*Allocate)(std::size_t, std::size_t),
                      void *(*Reallocate)(void *, std::size_t)) {
  stopTrackingBlocks();
  // The interrupted code may hold a lock of the shared heap.
  if (HeapUse != SharedHeapUse::Unmapped)
    HeapUse = SharedHeapUse::MemberThreads;
  NextMemalign.setDefinition(Allocate);
  NextAlignedAlloc.setDefinition(Allocate);
  NextRealloc.setDefinition(Reallocate);
  NextFree.setDefinition([](void *) {});
  NextMalloc.setDefinition(
      [](std::size_t Size) { return (*NextMemalign)(1, Size); });
  NextCalloc.setDefinition([](std::size_t Count, std::size_t Size) {
    return (*NextMemalign)(1, Count * Size);
  });
  NextPosixMemalign.setDefinition(
      [](void **Block, std::size_t Alignment, std::size_t Size) {
        *Block = (*NextMemalign)(Alignment, Size);
        return *Block ? 0 : ENOMEM;
      });
}

// These are weak, so that a program may define its own allocator.
// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

[[gnu::weak, gnu::flatten]] void *malloc(std::size_t Size) noexcept {
  return allocateBlock(Size, 1, /*IsZeroed=*/false,
                       [=] { return (*NextMalloc)(Size); });
}

[[gnu::weak]] void *calloc(std::size_t Count, std::size_t Size) noexcept {
  std::size_t TotalSize = 0;
  if (__builtin_mul_overflow(Count, Size, &TotalSize))
    return (*NextCalloc)(Count, Size);
  return allocateBlock(TotalSize, 1, /*IsZeroed=*/true,
                       [=] { return (*NextCalloc)(Count, Size); });
}

[[gnu::weak]] void *valloc(std::size_t Size) noexcept {
  return allocateBlock(Size, getpagesize(), /*IsZeroed=*/false,
                       [=] { return (*NextValloc)(Size); });
}

[[gnu::weak]] void *memalign(std::size_t Alignment, std::size_t Size) noexcept {
  return allocateBlock(Size, Alignment, /*IsZeroed=*/false,
                       [=] { return (*NextMemalign)(Alignment, Size); });
}

[[gnu::weak]] void *aligned_alloc(std::size_t Alignment,
                                  std::size_t Size) noexcept {
  return allocateBlock(Size, Alignment, /*IsZeroed=*/false,
                       [=] { return (*NextAlignedAlloc)(Alignment, Size); });
}

[[gnu::weak]] int posix_memalign(void **Block, std::size_t Alignment,
                                 std::size_t Size) noexcept {
  if (Alignment < sizeof(void *) || !std::has_single_bit(Alignment))
    return (*NextPosixMemalign)(Block, Alignment, Size);
  void *Allocated = allocateBlock(Size, Alignment, /*IsZeroed=*/false, [=] {
    void *Result = nullptr;
    return (*NextPosixMemalign)(&Result, Alignment, Size) == 0 ? Result
                                                               : nullptr;
  });
  if (!Allocated && Size)
    return ENOMEM;
  *Block = Allocated;
  return 0;
}

[[gnu::weak]] std::size_t malloc_usable_size(void *Block) noexcept {
  return isSharedBlock(toAddress(Block)) ? getSharedBlockSize(Block)
                                         : (*NextUsableSize)(Block);
}

[[gnu::weak]] void *realloc(void *Block, std::size_t Size) noexcept {
  if (getBlockState(toAddress(Block)) == BlockTable::Watched)
    acquireForWrite(Block);
  if (void *Resized = Size ? tryReallocateShared(Block, Size) : nullptr)
    return Resized;
  if (usesSharedHeap() || isSharedBlock(toAddress(Block)) ||
      getOvercommittedSize(Block))
    return reallocateByCopy(Block, Size);
  unwatchBlock(Block, BlockTable::Free);
  void *NewBlock = (*NextRealloc)(Block, Size);
  if (!NewBlock && Size && Block)
    trackBlock(Block, malloc_usable_size(Block));
  return trackBlock(NewBlock, Size);
}

// A sanitizer's or an allocator's reallocarray() would not call realloc().
[[gnu::weak]] void *reallocarray(void *Block, std::size_t Count,
                                 std::size_t Size) noexcept {
  std::size_t TotalSize = 0;
  if (!__builtin_mul_overflow(Count, Size, &TotalSize))
    return realloc(Block, TotalSize);
  errno = ENOMEM;
  return nullptr;
}

[[gnu::weak, gnu::flatten]] void free(void *Block) noexcept {
  if (isSharedBlock(toAddress(Block)))
    return releaseSharedBlock(Block);
  // It may be a block that rank 0's C library allocated before start-up.
  if (usesSharedHeap() && IsRemoteMember)
    return;
  unwatchBlock(Block, BlockTable::Free);
  // dlsym() starts by freeing the error message of the last failed call.
  if (auto *FreeFunction = NextFree.tryResolve();
      !freeOvercommitted(Block) && FreeFunction)
    FreeFunction(Block);
}
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

} // namespace adppg::runtime

adppg::ObjectExtent
adppg::findObjectExtent(const volatile void *Pointer) noexcept {
  using namespace runtime;
  auto [Begin, End] = findLiveBlock(toAddress(Pointer)).value_or(Extent());
  return {Begin, End};
}
