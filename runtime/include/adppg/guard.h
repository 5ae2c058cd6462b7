// Independence guards: compiled tests that prove, before one execution of a
// loop, that no iteration accesses a byte that another writes.
#ifndef ADPPG_GUARD_H
#define ADPPG_GUARD_H

#include "interval.h"
#include "loop.h"

namespace adppg {
namespace detail {
class GuardState;
/// Never traps: a result that is undefined or out of range is unknown.
Interval applyToIntervals(ExprKind Operation, Interval Left,
                          Interval Right) noexcept;
} // namespace detail

// The operators are calls, which the C++ compiler handles faster than inlined
// overflow tests.
#define ADPPG_OPERATOR(Symbol, Kind)                                           \
  inline Interval operator Symbol(Interval Left, Interval Right) {             \
    return detail::applyToIntervals(detail::ExprKind::Kind, Left, Right);      \
  }
ADPPG_OPERATOR(+, Add)
ADPPG_OPERATOR(-, Subtract)
ADPPG_OPERATOR(*, Multiply)
ADPPG_OPERATOR(/, Divide)
ADPPG_OPERATOR(%, Remainder)
ADPPG_OPERATOR(<<, ShiftLeft)
ADPPG_OPERATOR(>>, ShiftRight)
ADPPG_OPERATOR(&, BitAnd)
ADPPG_OPERATOR(|, BitOr)
ADPPG_OPERATOR(^, BitXor)
ADPPG_OPERATOR(<, Less)
ADPPG_OPERATOR(==, Equal)
ADPPG_OPERATOR(&&, And)
ADPPG_OPERATOR(||, Or)
#undef ADPPG_OPERATOR
inline Interval operator>(Interval Left, Interval Right) {
  return Right < Left;
}
inline Interval operator<=(Interval Left, Interval Right) {
  return (Right < Left) == Interval(0);
}
inline Interval operator>=(Interval Left, Interval Right) {
  return Right <= Left;
}
inline Interval operator!=(Interval Left, Interval Right) {
  return (Left == Right) == Interval(0);
}

/// As getIndexValues().
Interval getInnerIndex(Interval First, Interval Last,
                       Interval Step = 1) noexcept;
/// C's `Condition ? TrueValue : FalseValue`.
Interval selectInterval(Interval Condition, Interval TrueValue,
                        Interval FalseValue) noexcept;
/// The values of \p Subscript that are valid for an array of \p Length.
Interval restrictSubscript(Interval Subscript, Interval Length) noexcept;
/// \p Values converted to an integer type, wrapping as C does.
template <class Type> Interval wrapInterval(Interval Values) {
  return detail::applyToIntervals(detail::isSigned<Type>()
                                      ? detail::ExprKind::WrapSigned
                                      : detail::ExprKind::WrapUnsigned,
                                  Values, int(8 * sizeof(Type)));
}

/// The values of a pointer: one address, or the rows of a table.
enum class RowSetId : int {};

/// In each of Rows, the entries at byte Offset + IndexStride * i + Stride * k,
/// for each index i of the loop and each k of Positions.
struct TableEntries {
  RowSetId Rows;
  Interval Offset = 0, IndexStride = 0, Stride = 0, Positions = 0;
};

/// One evaluation of a guard. It loads only from readable memory, and fails if
/// it cannot find a pointer that it needs. Only the root's main thread may
/// construct one, and only one at a time.
class IndependenceGuard {
public:
  /// An exclusive access must not overlap a write even within one iteration,
  /// nor any access if it is a write itself.
  enum AccessMode {
    ReadMode,
    WriteMode,
    ExclusiveReadMode,
    ExclusiveWriteMode
  };

  ADPPG_INLINE explicit IndependenceGuard(const Loop &Guarded)
      : State(resetState(Guarded.Header.FirstIndex, Guarded.Header.Step,
                         Guarded.Header.TripCount)) {}

  /// The loop's indices, or the selected one.
  Interval getIndex() const noexcept;

  RowSetId addPointer(const volatile void *Pointer) noexcept;
  /// \p Pointer is not the end of one array that another follows.
  RowSetId addArrayStart(const volatile void *Pointer) noexcept;
  RowSetId addVariable(const volatile void *Address, Integer Size) noexcept;
  /// The pointers in \p Entries.
  RowSetId loadRows(const TableEntries &Entries) noexcept;
  /// The addresses \p Base + \p Scale * x, for each integer x in \p Entries.
  template <class Type>
  RowSetId loadIndexedRows(RowSetId Base, Interval Scale,
                           const TableEntries &Entries) {
    return loadIndexedRows(Base, Scale, Entries, sizeof(Type),
                           detail::isSigned<Type>());
  }
  /// The range of the integers in \p Entries. With \p IsDeferred it is unknown
  /// until needsRetry() has returned true.
  template <class Type>
  Interval loadRange(const TableEntries &Entries, bool IsDeferred = false) {
    return loadRange(Entries, IsDeferred, sizeof(Type),
                     detail::isSigned<Type>());
  }

  /// The iteration with index i accesses \p Size bytes at \p Offset + \p
  /// IndexStride * i in each of \p Rows. Accesses with the same positive \p
  /// Group are not compared with each other.
  IndependenceGuard &addAccess(AccessMode Mode, int Group, RowSetId Rows,
                               Interval Offset, Interval Size,
                               Interval IndexStride = 0) noexcept;
  /// Repeats the latest access at \p Stride * k, for each k of \p Positions.
  IndependenceGuard &addDimension(Interval Stride, Interval Positions) noexcept;
  /// Fails unless \p Values are all within the range of \p Type.
  template <class Type> void requireNoWrap(Interval Values) {
    requireNoWrap(Values, sizeof(Type), detail::isSigned<Type>());
  }

  /// Selects each iteration in turn, and returns false after the last. Every
  /// iteration must add the same sequence of accesses, without dimensions.
  bool selectNextIteration() noexcept;

  /// Whether the guard fails but has deferred a load. The caller must then
  /// describe the accesses again.
  bool needsRetry() noexcept;
  /// Whether the accesses are proved independent.
  bool holds() noexcept;

private:
  static detail::GuardState &resetState(detail::Wide FirstIndex, Integer Step,
                                        Integer TripCount) noexcept;
  RowSetId loadIndexedRows(RowSetId Base, Interval Scale,
                           const TableEntries &Entries, int Size,
                           bool IsSigned) noexcept;
  Interval loadRange(const TableEntries &Entries, bool IsDeferred, int Size,
                     bool IsSigned) noexcept;
  void requireNoWrap(Interval Values, int Size, bool IsSigned) noexcept;

  detail::GuardState &State;
};

} // namespace adppg

#endif
