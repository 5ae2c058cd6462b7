// C's operators on intervals.
#include "Inspector/AccessDescriptor.h"
#include "adppg/guard.h"

#include <algorithm>
#include <bit>

namespace adppg {
namespace {
using detail::ExprKind;

Interval makeCondition(bool MayBeFalse, bool MayBeTrue) {
  return Interval::fromBounds(!MayBeFalse, MayBeTrue);
}

bool mayBeZero(Interval Values) { return Values.contains(0); }
bool mayBeNonZero(Interval Values) { return Values.Low || Values.High; }

Interval divideIntervals(Interval Dividend, Interval Divisor) {
  if (Dividend.isUnknown() || mayBeZero(Divisor))
    return {};
  auto [Low, High] =
      std::minmax({Dividend.Low / Divisor.Low, Dividend.Low / Divisor.High,
                   Dividend.High / Divisor.Low, Dividend.High / Divisor.High});
  return Interval::fromBounds(Low, High);
}

Interval computeRemainders(Interval Dividend, Interval Divisor) {
  if (Divisor.isUnknown() || !mayBeNonZero(Divisor))
    return {};
  const Integer Limit = std::max(Divisor.High, -Divisor.Low) - 1;
  return Dividend.join(0).intersect(Interval::fromBounds(-Limit, Limit));
}

Interval shiftInterval(ExprKind Operation, Interval Values, Interval Amounts) {
  if (Values.isUnknown() || !Interval::fromBounds(0, 60).contains(Amounts))
    return {};
  if (Operation == ExprKind::ShiftLeft)
    return Values.multiply(
        Interval::fromBounds(1LL << Amounts.Low, 1LL << Amounts.High));
  return Interval::fromBounds(
      std::min(Values.Low >> Amounts.Low, Values.Low >> Amounts.High),
      std::max(Values.High >> Amounts.Low, Values.High >> Amounts.High));
}

Interval applyBitwiseOperation(ExprKind Operation, Interval Left,
                               Interval Right) {
  if (Operation == ExprKind::BitAnd && (Left.Low >= 0 || Right.Low >= 0))
    return (Left.Low >= 0 ? Left : Right).join(0);
  if (Left.Low < 0 || Right.Low < 0)
    return {};
  return Interval::fromBounds(
      0, std::bit_ceil(detail::Unsigned(Left.High | Right.High) + 1) - 1);
}

Interval wrapToBitCount(Interval Values, Integer BitCount, bool IsSigned) {
  const int Size = int(BitCount / 8);
  return Values.fitsInType(Size, IsSigned)
             ? Values
             : Interval::getTypeRange(Size, IsSigned);
}
} // namespace

Interval detail::applyToIntervals(ExprKind Operation, Interval Left,
                                  Interval Right) noexcept {
  if (Left.isEmpty() || Right.isEmpty())
    return Interval::makeEmpty();
  if (Left.isPoint() && Right.isPoint()) {
    const auto Folded = runtime::foldConstants(Operation, Left.Low, Right.Low);
    return Folded ? Interval(*Folded) : Interval();
  }
  switch (Operation) {
  case ExprKind::Add:
    return Left.add(Right);
  case ExprKind::Subtract:
    return Left.add(Right.negate());
  case ExprKind::Multiply:
    return Left.multiply(Right);
  case ExprKind::Divide:
    return divideIntervals(Left, Right);
  case ExprKind::Remainder:
    return computeRemainders(Left, Right);
  case ExprKind::ShiftLeft:
  case ExprKind::ShiftRight:
    return shiftInterval(Operation, Left, Right);
  case ExprKind::BitAnd:
  case ExprKind::BitOr:
  case ExprKind::BitXor:
    return applyBitwiseOperation(Operation, Left, Right);
  case ExprKind::Less:
    return makeCondition(Left.High >= Right.Low, Left.Low < Right.High);
  case ExprKind::Equal:
    return makeCondition(true, !Left.intersect(Right).isEmpty());
  case ExprKind::And:
    return makeCondition(mayBeZero(Left) || mayBeZero(Right),
                         mayBeNonZero(Left) && mayBeNonZero(Right));
  case ExprKind::Or:
    return makeCondition(mayBeZero(Left) && mayBeZero(Right),
                         mayBeNonZero(Left) || mayBeNonZero(Right));
  case ExprKind::WrapSigned:
  case ExprKind::WrapUnsigned:
    return wrapToBitCount(Left, Right.Low, Operation == ExprKind::WrapSigned);
  default:
    return {};
  }
}

Interval getInnerIndex(Interval First, Interval Last, Interval Step) noexcept {
  return getIndexValues(First, Last, Step);
}

Interval selectInterval(Interval Condition, Interval TrueValue,
                        Interval FalseValue) noexcept {
  if (Condition.isPoint())
    return Condition.Low ? TrueValue : FalseValue;
  return TrueValue.join(FalseValue);
}

Interval restrictSubscript(Interval Subscript, Interval Length) noexcept {
  return Subscript.restrictToLength(Length);
}

} // namespace adppg
