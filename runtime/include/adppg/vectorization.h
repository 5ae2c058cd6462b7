// Support for vectorized loops. Generated code may reorder iterations only if a
// run-time check shows the arrays to be as disjoint as the dependence analysis
// assumed.
#ifndef ADPPG_VECTORIZATION_H
#define ADPPG_VECTORIZATION_H

#include "loop.h"

// ADPPG_VECTORIZE_SHORT is for a loop that is only a few vectors long.
#ifdef __clang__
#define ADPPG_VECTORIZE _Pragma("clang loop vectorize(assume_safety)")
#define ADPPG_VECTORIZE_SHORT _Pragma("clang loop unroll(full)")
#define ADPPG_UNROLL _Pragma("clang loop unroll_count(8)")
#define ADPPG_NO_UNROLL
#define ADPPG_VECTOR_OPTIONS
#define ADPPG_VECTOR_OPTIONS_WITH_CALLS
#else
#define ADPPG_VECTORIZE _Pragma("GCC ivdep")
#define ADPPG_VECTORIZE_SHORT _Pragma("GCC ivdep") _Pragma("GCC unroll 4")
#define ADPPG_UNROLL _Pragma("GCC unroll 8")
#define ADPPG_NO_UNROLL _Pragma("GCC unroll 1")
// If-converted lanes evaluate both branches, which changes no value.
#define ADPPG_VECTOR_OPTIONS                                                   \
  __attribute__((optimize("no-trapping-math", "vect-cost-model=dynamic",       \
                          "unswitch-loops")))
// gcc inlines no floating-point function whose -ftrapping-math differs.
#define ADPPG_VECTOR_OPTIONS_WITH_CALLS                                        \
  __attribute__((optimize("vect-cost-model=dynamic", "unswitch-loops")))
#endif

namespace adppg {

/// The integers in [Low, High], with interval arithmetic.
struct ValueRange {
  Integer Low, High;

  constexpr ValueRange(Integer Value) : Low(Value), High(Value) {}
  constexpr ValueRange(Integer Low, Integer High) : Low(Low), High(High) {}
  constexpr bool isEmpty() const { return Low > High; }
  constexpr bool hasMultipleValues() const { return Low < High; }
};

constexpr ValueRange makeRange(ValueRange First, ValueRange Last) {
  return {First.Low, Last.High};
}
constexpr ValueRange operator|(ValueRange Left, ValueRange Right) {
  return {Left.Low < Right.Low ? Left.Low : Right.Low,
          Left.High > Right.High ? Left.High : Right.High};
}
constexpr ValueRange operator+(ValueRange Left, ValueRange Right) {
  return {Left.Low + Right.Low, Left.High + Right.High};
}
constexpr ValueRange operator-(ValueRange Left, ValueRange Right) {
  return {Left.Low - Right.High, Left.High - Right.Low};
}
constexpr ValueRange operator*(ValueRange Left, ValueRange Right) {
  return ValueRange(Left.Low * Right.Low) | Left.Low * Right.High |
         Left.High * Right.Low | Left.High * Right.High;
}

/// The addresses of \p Size bytes at each of \p Offsets from \p Base.
inline ValueRange getAddressRange(const void *Base, ValueRange Offsets,
                                  Integer Size) {
  return Offsets + reinterpret_cast<Integer>(Base) + ValueRange(0, Size - 1);
}
constexpr bool areDisjoint(ValueRange Left, ValueRange Right) {
  return Left.High < Right.Low || Right.High < Left.Low;
}
/// Whether \p Size bytes at each of \p Offsets lie in a row of \p Stride bytes.
constexpr bool fitsInRow(ValueRange Offsets, Integer Size, ValueRange Stride) {
  return Offsets.Low >= 0 && Offsets.High + Size <= Stride.Low;
}

template <class Type> constexpr bool fitsInType(ValueRange Values) {
  constexpr bool IsSigned = detail::isSigned<Type>();
  constexpr Integer Count = Integer(1) << (8 * sizeof(Type) - IsSigned);
  return Values.Low >= (IsSigned ? -Count : 0) && Values.High < Count;
}

/// The value of \p Type that is nearest to \p Value.
template <class Type, class WiderType>
constexpr Type saturate(WiderType Value) {
  constexpr detail::IntegerLimits Limits = detail::getIntegerLimits<Type>();
  constexpr WiderType Min = Limits.Low, Max = Limits.High;
  return Type(Value < Min ? Min : Value > Max ? Max : Value);
}

/// \p Size bytes at each of \p Offsets, in the rows whose pointers are at the
/// byte offsets \p Entries in \p Table.
class IndirectRows {
public:
  const void *Table;
  ValueRange Entries, Bytes;

  IndirectRows(const void *Table, ValueRange Entries, ValueRange Offsets,
               Integer Size)
      : Table(Table), Entries(Entries),
        Bytes(Offsets + ValueRange(0, Size - 1)) {}
  /// Absolute addresses, with no pointer table.
  IndirectRows(ValueRange Addresses)
      : Table(nullptr), Entries(0), Bytes(Addresses) {}
  IndirectRows operator|(const IndirectRows &Other) const {
    return {Table, Entries | Other.Entries, Bytes | Other.Bytes, 1};
  }
};

namespace detail {
struct RowAccess {
  IndirectRows Rows;
  bool IsWritten;
};
bool areRowsDisjoint(const RowAccess *Accesses, int Count) noexcept;
} // namespace detail

inline detail::RowAccess makeRowWrite(IndirectRows Rows) {
  return {Rows, true};
}
inline detail::RowAccess makeRowRead(IndirectRows Rows) {
  return {Rows, false};
}
/// Whether no written row overlaps another row. Also false if the rows are too
/// short to amortize the test.
template <class... AccessTypes> bool areRowsDisjoint(AccessTypes... Arguments) {
  const detail::RowAccess Accesses[] = {Arguments...};
  return detail::areRowsDisjoint(Accesses, sizeof...(Arguments));
}

constexpr Integer getMaximum(Integer Left, Integer Right) {
  return Left > Right ? Left : Right;
}

/// Whether a triangular nest of \p TripCount iterations should run blocked on
/// the root, and not with its inner reductions distributed. If so, acquires \p
/// Objects for writing, or all data if there are none.
template <class... Pointers>
bool shouldTileOnRoot(Integer TripCount, Pointers... Objects) {
  // Above this, a reduction is long enough to distribute, and the matrix may
  // fill a node's memory.
  constexpr Integer MaxTripCount = 1 << 14;
  if (detail::MinParallelOperationCount < 0 || TripCount > MaxTripCount)
    return false;
  if constexpr (sizeof...(Objects) == 0)
    acquireAllForWrite();
  (acquireForWrite(Objects), ...);
  return true;
}

/// The end of the subrange of [Begin, End) that starts at \p Begin, if
/// iteration \p SplitIndex forms a subrange of its own.
constexpr Integer getNextSplitPoint(Integer Begin, Integer End,
                                    Integer SplitIndex) {
  return SplitIndex < Begin || SplitIndex >= End
             ? End
             : SplitIndex + (SplitIndex == Begin);
}

/// The end of the iterations to peel from [Begin, End), so that the rest start
/// at a cache line of the array at \p Offset bytes from \p Base. Returns \p End
/// if the range is aligned or short.
template <class Type>
ADPPG_INLINE Integer getAlignedSplitPoint(Integer Begin, Integer End,
                                          const void *Base, Integer Offset) {
  constexpr Integer Size = sizeof(Type), CacheLineSize = 64,
                    MinTripCount = 48 * CacheLineSize / Size;
  Integer Address = reinterpret_cast<Integer>(Base) + Offset + Begin * Size;
  Integer PeelCount = (-Address & (CacheLineSize - 1)) / Size;
  return PeelCount && End - Begin >= MinTripCount ? Begin + PeelCount : End;
}

/// Returns \p First, and prefetches each array PrefetchDistance bytes past that
/// element.
template <class Index, class... Elements>
ADPPG_INLINE Index prefetchArrays(Index First, const Elements *...Arrays) {
  constexpr Integer PrefetchDistance = 2048;
  (__builtin_prefetch(reinterpret_cast<const char *>(Arrays) +
                      Integer(First) * Integer(sizeof *Arrays) +
                      PrefetchDistance),
   ...);
  return First;
}

// A member of a packed struct may have any address.
template <class Type>
ADPPG_INLINE Type loadAtOffset(const void *Base, Integer Offset) {
  using UnalignedType __attribute__((aligned(1))) = Type;
  return *reinterpret_cast<const UnalignedType *>(
      static_cast<const char *>(Base) + Offset);
}
template <class Type>
ADPPG_INLINE void storeAtOffset(const void *Base, Integer Offset, Type Value) {
  using UnalignedType __attribute__((aligned(1))) = Type;
  *reinterpret_cast<UnalignedType *>(
      static_cast<char *>(const_cast<void *>(Base)) + Offset) = Value;
}

/// For an element that the loop may not have assigned, and that may not be
/// writable.
template <class Type>
ADPPG_INLINE void storeIfChanged(const void *Base, Integer Offset, Type Value) {
  if (__builtin_memcmp(static_cast<const char *>(Base) + Offset, &Value,
                       sizeof Value) != 0)
    storeAtOffset(Base, Offset, Value);
}

/// Scalar replacement: `*selectReplacement(replacement, &a[i])` is the user's
/// lvalue, except in a tile that shadows `replacement` with its own copy of the
/// element.
struct NoReplacement {};
template <class Type>
ADPPG_INLINE Type *selectReplacement(const NoReplacement &, Type *Original) {
  return Original;
}
template <class ReplacementType, class Type>
ADPPG_INLINE ReplacementType *selectReplacement(ReplacementType &Replacement,
                                                Type *) {
  return &Replacement;
}

} // namespace adppg

#endif
