// A pool allocator for the many short vectors that planning creates per loop.
// Without it, malloc takes a sixth of the planning time.
#ifndef ADPPG_SUPPORT_POOLALLOCATOR_H
#define ADPPG_SUPPORT_POOLALLOCATOR_H

#include <cstddef>
#include <new>
#include <utility>
#include <vector>

namespace adppg::runtime {

/// Keeps freed arrays of up to BlockCapacity elements on a free list. Not
/// thread-safe: only the planning thread may use it.
template <class T> struct PoolAllocator {
  using value_type = T;
  static constexpr std::size_t BlockCapacity = 8;

  T *allocate(std::size_t Count) {
    if (Count <= BlockCapacity && FreeList)
      return reinterpret_cast<T *>(std::exchange(FreeList, FreeList->Next));
    return static_cast<T *>(::operator new(
        (Count < BlockCapacity ? BlockCapacity : Count) * sizeof(T)));
  }
  void deallocate(T *Array, std::size_t Count) {
    if (Count <= BlockCapacity)
      FreeList = new (Array) FreeBlock{FreeList};
    else
      ::operator delete(Array);
  }
  bool operator==(const PoolAllocator &) const = default;

  PoolAllocator() = default;
  template <class OtherType> PoolAllocator(const PoolAllocator<OtherType> &) {}

private:
  struct FreeBlock {
    FreeBlock *Next;
  };
  // Hidden visibility, so that simulated ranks do not share the list.
  [[gnu::visibility("hidden")]] static inline FreeBlock *FreeList = nullptr;
};

template <class T> using ShortVector = std::vector<T, PoolAllocator<T>>;

} // namespace adppg::runtime

#endif
