// A lock-free two-level table of the start addresses of heap blocks.
#ifndef ADPPG_MEMORY_BLOCKTABLE_H
#define ADPPG_MEMORY_BLOCKTABLE_H

#include "Support/Address.h"

#include <atomic>
#include <cerrno>
#include <sys/mman.h>

namespace adppg::runtime {

/// Give it static storage: it occupies megabytes and never frees its leaves.
class BlockTable {
public:
  /// A Watched block is live, and its release must be reported.
  enum BlockState : char { Free, Live, Watched };

  /// The end of user space: AArch64 has 48 bits of it, and x86-64 has 47. Linux
  /// maps memory beyond that only on request.
  static constexpr Address AddressLimit = Address(1) << 48;

  /// Marks the block at \p Start as Live. Ignores a block that is not 16-byte
  /// aligned.
  void insert(Address Start, std::size_t Size) {
    if (Start % Granule)
      return;
    if (Leaf *Node = findLeaf(Start); Node || (Node = createLeaf(Start))) {
      Node->States[Start % LeafSpan / Granule].store(Live, Relaxed);
      if (Size >= LargeSize)
        insertLarge(*Node, Start, Integer(Size));
    }
  }

  BlockState getState(Address Start) const {
    Leaf *Node = findLeaf(Start);
    return Node ? Node->States[Start % LeafSpan / Granule].load(Relaxed) : Free;
  }

  /// Returns the previous state. Concurrent calls for one block are not
  /// allowed.
  BlockState exchangeState(Address Start, BlockState NewState) {
    Leaf *Node = findLeaf(Start);
    if (!Node || Start % Granule)
      return Free;
    std::atomic<BlockState> &Entry = Node->States[Start % LeafSpan / Granule];
    BlockState OldState = Entry.load(Relaxed);
    Entry.store(NewState, Relaxed);
    return OldState;
  }

  /// Returns the nearest start at or below \p Pointer of a block that could
  /// contain it, or 0.
  Address findNearestStart(Address Pointer) const {
    if (Pointer <= 0 || Pointer >= AddressLimit)
      return 0;
    // An allocator may round a block up, but not to twice its size.
    for (Address Start = Pointer - Pointer % Granule;
         Start > Pointer - 2 * LargeSize; Start -= Granule)
      if (getState(Start) != Free)
        return Start;
    for (Address Probe = Pointer;
         Probe > 0 && Probe > Pointer - 2 * MaxSize.load(Relaxed);
         Probe -= LargeSize)
      if (Leaf *Node = findLeaf(Probe))
        if (Address Start =
                Node->LargeStarts[Probe % LeafSpan / LargeSize].load(Relaxed);
            Start <= Pointer && getState(Start) != Free)
          return Start;
    return 0;
  }

private:
  static constexpr Integer Granule = 16, LargeSize = 1 << 16,
                           LeafSpan = 1 << 28;
  static constexpr auto Relaxed = std::memory_order_relaxed;

  /// The blocks that start in one range of LeafSpan addresses. Only the pages
  /// near those starts are touched.
  struct Leaf {
    std::atomic<BlockState> States[LeafSpan / Granule];
    /// For each LargeSize bytes, the last large block to start in them.
    std::atomic<Address> LargeStarts[LeafSpan / LargeSize];
  };

  Leaf *findLeaf(Address Pointer) const {
    return Pointer > 0 && Pointer < AddressLimit
               ? std::atomic_ref(Leaves[Pointer / LeafSpan]).load(Relaxed)
               : nullptr;
  }

  [[gnu::noinline]] Leaf *createLeaf(Address Pointer) {
    if (Pointer <= 0 || Pointer >= AddressLimit)
      return nullptr;
    int SavedErrno = errno;
    void *Pages = mmap(nullptr, sizeof(Leaf), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    Leaf *Expected = nullptr;
    if (Pages != MAP_FAILED &&
        !std::atomic_ref(Leaves[Pointer / LeafSpan])
             .compare_exchange_strong(Expected, static_cast<Leaf *>(Pages)))
      munmap(Pages, sizeof(Leaf));
    errno = SavedErrno;
    return findLeaf(Pointer);
  }

  [[gnu::noinline]] void insertLarge(Leaf &Node, Address Start, Integer Size) {
    Node.LargeStarts[Start % LeafSpan / LargeSize].store(Start, Relaxed);
    for (Integer CurrentMax = MaxSize.load(Relaxed);
         CurrentMax < Size &&
         !MaxSize.compare_exchange_weak(CurrentMax, Size);) {
    }
  }

  /// Accessed atomically. An array of so many std::atomic objects would exceed
  /// Clang's limit on constant evaluation.
  mutable Leaf *Leaves[AddressLimit / LeafSpan] = {};
  std::atomic<Integer> MaxSize = 0;
};

} // namespace adppg::runtime

#endif
