// Describing the data of which each task of a team needs its own copy, and the
// data to save for a rollback.
//
// A region is the memory that the body reaches from one variable or pointer.
// The runtime redirects that pointer to a task's copy, so the body is the same
// for the copies as for the original.
#ifndef ADPPG_REGIONS_H
#define ADPPG_REGIONS_H

#include "loop.h"

namespace adppg {

/// What the iterations do with some bytes of a region.
enum class ByteUse {
  Read,        ///< They only read them.
  Write,       ///< No two iterations access the same byte.
  Scratch,     ///< Each writes them before reading them; then they are dead.
  LastPrivate, ///< Likewise, but the last iteration's values are kept.
  Scalar,      ///< An assigned variable, whose result has a tracker.
  Logged,      ///< They are accessed through logRead() and logWrite().
  SharedLink,  ///< Pointers that must keep pointing to the original data.
  Link,        ///< Pointers to another region.
  Saved,       ///< The originals are written, and restored by a rollback.
  Reduction,   ///< They are only updated with one operator.
};

/// The offsets 0, Stride, ..., (Count - 1) * Stride. An unknown Count stands
/// for all multiples of Stride, of either sign.
struct OffsetDimension {
  Expr Stride = 0, Count = 1;
};

/// Size bytes at Offset plus one offset of each dimension, as far as they lie
/// in the region's object. No expression may depend on a loop index.
struct BytePattern {
  BytePattern(Expr Size, Expr Offset) : Size(Size), Offset(Offset) {}
  template <int Count>
  BytePattern(Expr Size, Expr Offset, const OffsetDimension (&Used)[Count])
      : Size(Size), Offset(Offset) {
    for (int Index = 0; Index < Count; ++Index)
      Dimensions[Index] = Used[Index];
  }

  Expr Size, Offset;
  OffsetDimension Dimensions[MaxPatternDimensionCount];
};

namespace detail {

/// Makes the calling thread's references to a static variable refer to the
/// bytes at this displacement from it.
using StaticBinder = void (*)(Integer Displacement);

namespace {
/// The displacement is not visible to other files and its address is never
/// taken, so the C++ compiler can hoist its loads out of loops.
template <int VariableId> struct StaticCopy {
  static inline __thread Integer Displacement = 0;
  static void bind(Integer NewDisplacement) { Displacement = NewDisplacement; }
};
} // namespace

constexpr int NoArgument = -1;

void clearRegions(bool ForbidsInitialization, bool ComparesPointers) noexcept;
/// Each returns the index of the new region.
int addRootRegion(BasePointer Base, int ArgumentIndex, StaticBinder) noexcept;
int addLinkedRegion(int Parent, const BytePattern &Links,
                    bool IsRedirected) noexcept;
void addRegionBytes(int RegionIndex, ByteUse, const BytePattern &,
                    const ArrayReducer *, const char *Name) noexcept;

/// Whether this thread runs a task that must not execute a lazy initialization.
extern __thread bool ForbidsInitialization;
[[noreturn]] void abortInitialization() noexcept;

} // namespace detail

/// `*locateStatic<Id>(&x)` is the running task's copy of the static variable x,
/// or x itself outside the tasks of a loop that privatizes it.
template <int VariableId, class Type>
static ADPPG_INLINE Type *locateStatic(Type *Original) {
  const Integer Displacement = detail::StaticCopy<VariableId>::Displacement;
  // gcc keeps the alias information of pointer arithmetic. Clang and
  // __builtin_dynamic_object_size() would take the result to be out of bounds.
#if defined(__clang__) || _FORTIFY_SOURCE + 0 > 2
  return (Type *)((Integer)Original + Displacement);
#else
  return (Type *)((const volatile char *)Original + Displacement);
#endif
}

/// Precedes code that initializes static data on first use, and that the
/// loop's analysis therefore ignores. In a task it causes a rollback.
ADPPG_INLINE void beginLazyInitialization() {
  if (detail::ForbidsInitialization)
    detail::abortInitialization();
}

class Region {
public:
  explicit Region(int Index) : Index(Index) {}

  /// \p Use is neither Link nor Reduction. \p Name is for the warning about a
  /// conflict on Logged bytes.
  void addBytes(ByteUse Use, const BytePattern &Bytes,
                const char *Name = nullptr) const {
    detail::addRegionBytes(Index, Use, Bytes, nullptr, Name);
  }
  template <ReductionOp Operation, class Type>
  void addReduction(const BytePattern &Elements) const {
    static constexpr auto Reducer = detail::makeArrayReducer<Operation, Type>();
    detail::addRegionBytes(Index, ByteUse::Reduction, Elements, &Reducer,
                           nullptr);
  }
  /// The memory that the pointers in \p Links point into. With \p
  /// IsRedirected, which this region must be too, a task's copies of the
  /// pointers point into its copy of that memory.
  Region addPointees(const BytePattern &Links, bool IsRedirected) const {
    return Region(detail::addLinkedRegion(Index, Links, IsRedirected));
  }

private:
  int Index;
};

/// The regions of the call whose Loop::needsRegions() has just returned true.
class RegionTable {
public:
  /// \p ForbidsInitialization enables beginLazyInitialization(). With \p
  /// ComparesPointers, no argument but a region's may point into its object.
  RegionTable(bool ForbidsInitialization, bool ComparesPointers) {
    detail::clearRegions(ForbidsInitialization, ComparesPointers);
  }

  /// A region that the body reaches through its pointer or reference parameter
  /// \p ArgumentIndex, counted from 0 after the chunk.
  Region addArgument(BasePointer Base, int ArgumentIndex) const {
    return Region(detail::addRootRegion(Base, ArgumentIndex, nullptr));
  }
  /// A variable that the body reaches through locateStatic<VariableId>().
  /// Always inlined, as VariableId is unique only within one file.
  template <int VariableId>
  ADPPG_INLINE Region addStatic(BasePointer Base) const {
    return Region(detail::addRootRegion(Base, detail::NoArgument,
                                        detail::StaticCopy<VariableId>::bind));
  }
  /// A region that is not redirected, and so has only Saved bytes.
  Region addShared(BasePointer Base) const {
    return Region(detail::addRootRegion(Base, detail::NoArgument, nullptr));
  }
};

} // namespace adppg

#endif
