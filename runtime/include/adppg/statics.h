// Static variables that a loop's callees use, but that are not in scope at the
// loop. They are found in the symbol table. A file is identified by its name
// without directory or extension.
#ifndef ADPPG_STATICS_H
#define ADPPG_STATICS_H

#include "loop.h"

namespace adppg {

/// A static variable of a function, or of another file.
class HiddenStatic {
public:
  HiddenStatic(const char *File, const char *Name, Integer Size) noexcept;

  /// Makes the loop at \p Location run sequentially, with one warning, if the
  /// variable was not found.
  void requireFound(Loop &TargetLoop, const char *Location) noexcept;

  /// This rank's instance of the variable, or a zero-filled substitute of equal
  /// size.
  void *Address = nullptr;

private:
  const char *Name;
  bool IsFound = false, HasWarned = false;
};

namespace detail {
bool areLibraryFunctions(const char *Location, const char *Names) noexcept;
} // namespace detail

/// Makes the loop at \p Location run sequentially, with one warning, if the
/// executable replaces or wraps one of the C library's functions in \p Names,
/// which are separated by spaces.
ADPPG_INLINE void requireLibraryFunctions(Loop &TargetLoop,
                                          const char *Location,
                                          const char *Names) {
  if (TargetLoop.needsFootprint())
    TargetLoop.addPrecondition(detail::areLibraryFunctions(Location, Names));
}

/// Whether the executable refers to signgam, which each call of lgamma sets.
bool isSigngamReferenced() noexcept;

/// One loop's calls of functions that have no visible definition, but are
/// declared pure or const.
class PureCalls {
public:
  /// \p File contains the loop; the callees cannot access its statics.
  constexpr PureCalls(const char *Location, const char *File,
                      const char *Callee)
      : Location(Location), File(File), Callee(Callee) {}

  /// Records that every iteration reads all other variables of the program. If
  /// a callee could read more than that, makes the loop run sequentially, with
  /// one warning.
  void describePureReads(Loop &TargetLoop) noexcept {
    describeReads(TargetLoop, nullptr);
  }
  /// Like describePureReads(), for const callees. They may read tables, but not
  /// the variables that \p Written point into, which the loop itself modifies.
  template <class... Types>
  void describeConstReads(Loop &TargetLoop, Types *...Written) noexcept {
    const volatile void *const Excluded[] = {Written..., this};
    describeReads(TargetLoop, Excluded, sizeof...(Written));
  }
  /// Makes the loop run sequentially, with one warning, if \p Argument is an
  /// address.
  void checkIntegerArgument(Loop &TargetLoop, Integer Argument) noexcept;

private:
  /// \p Excluded is null for pure callees.
  void describeReads(Loop &TargetLoop, const volatile void *const *Excluded,
                     int ExcludedCount = 0) noexcept;

  const char *Location, *File, *Callee;
  bool HasWarned = false;
};

} // namespace adppg

#endif
