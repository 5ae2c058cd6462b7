// C's operators on linear forms.
#include "Box.h"

#include <algorithm>
#include <bit>
#include <cstdint>

namespace adppg::runtime {

/// The operand to record as the cause of an approximation: \p Left unless it is
/// constant.
static LinearForm selectNonConstant(const LinearForm &Left,
                                    const LinearForm &Right) {
  return Left.isConstant() ? Right : Left;
}

LinearForm Box::testAtLeast(const LinearForm &Value, Integer Bound) {
  if (Value.isAtLeast(Bound) || Value.isBelow(Bound))
    return Value.isAtLeast(Bound);
  if (Value.isBounded())
    recordUndecided(
        {UndecidedPredicate::Threshold, Value, Bound, /*IsCheap=*/true});
  return makeInterval(0, 1, 0);
}

LinearForm Box::testZero(const LinearForm &Value) {
  if (Value.isConstant())
    return !Value.getConstant();
  if (Value.isAtLeast(1) || Value.isBelow(0) ||
      Value.getConstant() % Value.getGranularity())
    return 0;
  // Called only to record the threshold; the comparison is never decided here.
  testAtLeast(Value, Value.isAtLeast(0) ? 1 : 0);
  return makeInterval(0, 1, 0);
}

LinearForm Box::testNonZero(const LinearForm &Value) {
  if (Value.isConstant())
    return Value.getConstant() != 0;
  return LinearForm(1) - testZero(Value);
}

LinearForm Box::joinValues(const LinearForm &Left, const LinearForm &Right) {
  LinearForm Difference = Right - Left;
  if (Difference.isConstant())
    return Left.addScaled(makeInterval(0, 1, 0), Difference.getConstant());
  if (!Difference.isBounded())
    return makeUnknown(Difference);
  Integer Low = std::min(Left.getMin(), Right.getMin());
  Integer High = std::max(Left.getMax(), Right.getMax());
  Integer MinDifference = std::min<Integer>(0, Difference.getMin());
  Integer MaxDifference = std::max<Integer>(0, Difference.getMax());
  if (MaxDifference - MinDifference < (High - Low) / 4)
    return Left + makeInterval(MinDifference, MaxDifference, 0);
  return makeInterval(Low, High, 0);
}

LinearForm Box::restrictToRange(const LinearForm &Value, const LinearForm &Low,
                                const LinearForm &High) {
  if (testAtLeast(Value - Low, 0).isAtLeast(1) &&
      testAtLeast(High - Value, 0).isAtLeast(1))
    return Value;
  LinearForm Width = High - Low;
  if (!Width.isBounded())
    return makeUnknown(Width);
  IsExact = false;
  return Low + makeInterval(0, Width.getMax(), Width);
}

LinearForm Box::multiplyForms(const LinearForm &Left, const LinearForm &Right) {
  if (Left.isConstant() || Right.isConstant())
    return Left.isConstant() ? Right * Left.getConstant()
                             : Left * Right.getConstant();
  // Fixing the smaller factor makes the product linear.
  if (!Left.isBounded() || !Right.isBounded())
    return makeUnknown(Left.isBounded() ? Left : Right);
  bool IsLeftSmaller =
      Left.getMax() - Left.getMin() < Right.getMax() - Right.getMin();
  recordUndecided({UndecidedPredicate::Value, IsLeftSmaller ? Left : Right});
  auto [Low, High] = std::minmax({Wide(Left.getMin()) * Right.getMin(),
                                  Wide(Left.getMin()) * Right.getMax(),
                                  Wide(Left.getMax()) * Right.getMin(),
                                  Wide(Left.getMax()) * Right.getMax()});
  return makeInterval(Low, High, IsLeftSmaller ? Right : Left);
}

Box::DivisionResult Box::floorDivide(const LinearForm &Value, Integer Divisor) {
  if (!Value.isBounded())
    return {makeUnknown(0), makeInterval(0, Divisor - 1, 0)};
  LinearForm ExactQuotient = Value.divideExactTerms(Divisor);
  LinearForm Residual = Value.addScaled(ExactQuotient, -Divisor);
  if (!Residual.isBounded())
    return {makeUnknown(Value), makeInterval(0, Divisor - 1, Value)};
  Integer Low = floorDiv(Residual.getMin(), Divisor);
  Integer High = floorDiv(Residual.getMax(), Divisor);
  if (Low == High)
    return {ExactQuotient + Low, Residual.addScaled(Low, -Divisor)};

  constexpr Integer MaxCheapSplitCount = 4;
  if (High - Low >= MaxCheapSplitCount && Divisor <= MaxCheapSplitCount)
    recordUndecided(
        {UndecidedPredicate::Residue, Residual, Divisor, /*IsCheap=*/true});
  else
    recordUndecided({UndecidedPredicate::Threshold, Residual,
                     (Low + (High - Low + 1) / 2) * Divisor,
                     /*IsCheap=*/High - Low < MaxCheapSplitCount});
  return {ExactQuotient + makeInterval(Low, High, 0),
          makeInterval(0, Divisor - 1, 0)};
}

Box::DivisionResult Box::truncatingDivide(const LinearForm &Value,
                                          const LinearForm &Divisor) {
  constexpr Integer MaxDivisor = Integer(1) << 60;
  if (Divisor.isConstant() && Divisor.getConstant() &&
      Divisor.isAtLeast(-MaxDivisor) && Divisor.isBelow(MaxDivisor)) {
    Integer DivisorSign = Divisor.getConstant() > 0 ? 1 : -1;
    for (Integer ValueSign : {1, -1})
      if (LinearForm Magnitude = Value * ValueSign; Magnitude.isAtLeast(0)) {
        DivisionResult Result =
            floorDivide(Magnitude, Divisor.getConstant() * DivisorSign);
        return {Result.Quotient * (ValueSign * DivisorSign),
                Result.Remainder * ValueSign};
      }
    testAtLeast(Value, 0);
  }

  LinearForm Cause = selectNonConstant(Divisor, Value);
  Wide MaxAbsValue = Wide(1) << 64, MaxAbsDivisor = MaxAbsValue;
  if (Value.isBounded())
    MaxAbsValue = std::max(Wide(Value.getMax()), -Wide(Value.getMin()));
  if (Divisor.isBounded())
    MaxAbsDivisor = std::max(Wide(Divisor.getMax()), -Wide(Divisor.getMin()));
  Wide MaxAbsRemainder = std::min(MaxAbsValue, MaxAbsDivisor - 1);
  bool IsNonNegative = Value.isAtLeast(0);
  IsExact = false;
  DivisionResult Result{0, makeInterval(IsNonNegative ? 0 : -MaxAbsRemainder,
                                        MaxAbsRemainder, Cause)};
  if (Value.isBounded() && Divisor.isAtLeast(1))
    Result.Quotient = makeInterval(std::min(Value.getMin() / Divisor.getMin(),
                                            Value.getMin() / Divisor.getMax()),
                                   std::max(Value.getMax() / Divisor.getMin(),
                                            Value.getMax() / Divisor.getMax()),
                                   Cause);
  else
    Result.Quotient = makeInterval(-MaxAbsValue, MaxAbsValue, Cause);
  return MaxAbsDivisor ? Result
                       : DivisionResult{makeUnknown(0), makeUnknown(0)};
}

LinearForm Box::applyShift(ExprKind Operation, const LinearForm &Value,
                           const LinearForm &Amount) {
  if (!Amount.isAtLeast(0) || !Amount.isBelow(60))
    return makeUnknown(Amount);
  Integer MinScale = Integer(1) << Amount.getMin(),
          MaxScale = Integer(1) << Amount.getMax();
  if (Operation == ExprKind::ShiftLeft)
    return multiplyForms(Value, makeInterval(MinScale, MaxScale, Amount));
  if (Amount.isConstant())
    return floorDivide(Value, MinScale).Quotient;
  if (!Value.isBounded())
    return makeUnknown(Amount);
  return makeInterval(std::min(floorDiv(Value.getMin(), MinScale),
                               floorDiv(Value.getMin(), MaxScale)),
                      std::max(floorDiv(Value.getMax(), MinScale),
                               floorDiv(Value.getMax(), MaxScale)),
                      Amount);
}

LinearForm Box::applyBitwise(ExprKind Operation, const LinearForm &Left,
                             const LinearForm &Right) {
  if (Left.isConstant() && !Right.isConstant())
    return applyBitwise(Operation, Right, Left);
  if (Right.isConstant() && Right.isAtLeast(0) &&
      Right.isBelow(Integer(1) << 60)) {
    // Only the bits up to the constant's highest set bit are affected.
    Integer Mask = Right.getConstant();
    auto Modulus = Integer(std::bit_ceil(std::uint64_t(Mask) + 1));
    if (Modulus <= 4 ||
        (Operation == ExprKind::BitAnd && Modulus == Mask + 1)) {
      auto [HighBits, LowBits] = floorDivide(Left, Modulus);
      if (Operation == ExprKind::BitAnd && Modulus == Mask + 1)
        return LowBits;
      if (LowBits.isConstant())
        return LinearForm(
                   *foldConstants(Operation, LowBits.getConstant(), Mask))
            .addScaled(HighBits, Operation == ExprKind::BitAnd ? 0 : Modulus);
    }
  }

  LinearForm Cause = selectNonConstant(Left, Right);
  if (!Left.isAtLeast(0) || !Right.isAtLeast(0)) {
    if (Operation != ExprKind::BitAnd ||
        !(Left.isAtLeast(0) || Right.isAtLeast(0)))
      return makeUnknown(Cause);
    return makeInterval(0, Left.isAtLeast(0) ? Left.getMax() : Right.getMax(),
                        Cause);
  }
  // The bits above those that vary are known.
  auto VaryingBits =
      Integer(std::bit_ceil(std::uint64_t((Left.getMin() ^ Left.getMax()) |
                                          (Right.getMin() ^ Right.getMax())) +
                            1)) -
      1;
  Integer Low =
      *foldConstants(Operation, Left.getMin(), Right.getMin()) & ~VaryingBits;
  Integer High = Low | VaryingBits;
  if (Operation == ExprKind::BitAnd)
    High = std::min({High, Left.getMax(), Right.getMax()});
  return makeInterval(Low, High, Cause);
}

LinearForm Box::wrapToWidth(const LinearForm &Value, Integer BitCount,
                            bool IsSigned) {
  if (BitCount >= 64)
    return IsSigned || testAtLeast(Value, 0).isAtLeast(1) ? Value
                                                          : makeUnknown(0);
  Integer Modulus = Integer(1) << BitCount, Low = IsSigned ? -Modulus / 2 : 0;
  if (Value.isAtLeast(Low) && Value.isBelow(Low + Modulus))
    return Value;
  return floorDivide(Value - Low, Modulus).Remainder + Low;
}

LinearForm Box::applyOperation(ExprKind Operation, const LinearForm &Left,
                               const LinearForm &Right) {
  if (Left.isConstant() && Right.isConstant()) {
    auto Folded =
        foldConstants(Operation, Left.getConstant(), Right.getConstant());
    return Folded ? *Folded : makeUnknown(0);
  }
  auto CheckOverflow = [&](const LinearForm &Result) {
    bool HasOverflowed =
        !Result.isBounded() && Left.isBounded() && Right.isBounded();
    return HasOverflowed ? makeUnknown(selectNonConstant(Left, Right)) : Result;
  };
  switch (Operation) {
  case ExprKind::Add:
    return CheckOverflow(Left + Right);
  case ExprKind::Subtract:
    return CheckOverflow(Left - Right);
  case ExprKind::Multiply:
    return CheckOverflow(multiplyForms(Left, Right));
  case ExprKind::Divide:
    return CheckOverflow(truncatingDivide(Left, Right).Quotient);
  case ExprKind::Remainder:
    return CheckOverflow(truncatingDivide(Left, Right).Remainder);
  case ExprKind::ShiftLeft:
  case ExprKind::ShiftRight:
    return CheckOverflow(applyShift(Operation, Left, Right));
  case ExprKind::BitAnd:
  case ExprKind::BitOr:
  case ExprKind::BitXor:
    return CheckOverflow(applyBitwise(Operation, Left, Right));
  case ExprKind::Less:
    return testAtLeast(CheckOverflow(Right - Left), 1);
  case ExprKind::Equal:
    return testZero(CheckOverflow(Right - Left));
  case ExprKind::WrapSigned:
  case ExprKind::WrapUnsigned:
    return CheckOverflow(wrapToWidth(Left, Right.getConstant(),
                                     Operation == ExprKind::WrapSigned));
  default:
    return makeUnknown(0);
  }
}

} // namespace adppg::runtime
