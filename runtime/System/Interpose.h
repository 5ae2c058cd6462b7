// Access to the original definition of an interposed function.
#ifndef ADPPG_SYSTEM_INTERPOSE_H
#define ADPPG_SYSTEM_INTERPOSE_H

#include <atomic>
#include <dlfcn.h>

namespace adppg::runtime {

/// The RTLD_NEXT definition of a symbol: the C library's, or that of a
/// preloaded allocator or sanitizer. Usable before any constructor has run.
template <class Function> class NextSymbol {
public:
  constexpr explicit NextSymbol(const char *Name) : Name(Name) {}

  Function *operator*() {
    Function *Definition = CachedDefinition.load(std::memory_order_relaxed);
    if (!Definition) [[unlikely]] {
      Definition = reinterpret_cast<Function *>(dlsym(RTLD_NEXT, Name));
      // RTLD_NEXT fails in a worker's image of rank 0's executable. Rank 0
      // could not use the worker's definition, so it is not cached.
      if (!Definition)
        return reinterpret_cast<Function *>(dlsym(RTLD_DEFAULT, Name));
      CachedDefinition.store(Definition, std::memory_order_relaxed);
    }
    return Definition;
  }

  /// Like operator*, for a function that dlsym() itself calls: returns null
  /// while the lookup is in progress.
  Function *tryResolve() {
    if (Function *Definition = CachedDefinition.load(std::memory_order_relaxed))
        [[likely]]
      return Definition;
    return IsLookupStarted.test_and_set() ? nullptr : **this;
  }

  bool isResolved() const { return CachedDefinition.load() != nullptr; }
  /// Makes \p Replacement the next definition.
  void setDefinition(Function *Replacement) { CachedDefinition = Replacement; }

private:
  const char *Name;
  std::atomic_flag IsLookupStarted;
  std::atomic<Function *> CachedDefinition = nullptr;
};

} // namespace adppg::runtime

#endif
