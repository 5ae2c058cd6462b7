// Sets of consecutive integers. The compiler includes this header too.
#ifndef ADPPG_INTERVAL_H
#define ADPPG_INTERVAL_H

namespace adppg {

/// The integers in [Low, High]. An interval is empty, or lies strictly between
/// -Infinity and Infinity, or is unknown and then stands for every integer.
struct Interval {
  static constexpr long long Infinity = 1LL << 61;
  __extension__ using Wide = __int128;

  long long Low = -Infinity, High = Infinity;

  /// The unknown interval.
  constexpr Interval() = default;
  /// From any integer, enumeration or bool; unknown if it is out of range.
  template <class Type, class = decltype(static_cast<long long>(Type()))>
  constexpr Interval(Type Value)
      : Low(static_cast<long long>(Value)), High(Low) {
    if constexpr (sizeof(Type) >= sizeof Low)
      *this = fromBounds(Wide(Value), Wide(Value));
  }
  /// Empty if \p Low > \p High, or else unknown if either is out of range.
  static constexpr Interval fromBounds(Wide Low, Wide High) {
    Interval Result;
    if (Low > High) {
      Result.Low = 1;
      Result.High = 0;
    } else if (Low > -Infinity && High < Infinity) {
      Result.Low = static_cast<long long>(Low);
      Result.High = static_cast<long long>(High);
    }
    return Result;
  }
  static constexpr Interval makeEmpty() { return fromBounds(1, 0); }
  /// The values of an integer type of \p Size bytes.
  static constexpr Interval getTypeRange(int Size, bool IsSigned) {
    const Wide Count = Wide(1) << (8 * (Size < 8 ? Size : 8) - IsSigned);
    return fromBounds(IsSigned ? -Count : 0, Count - 1);
  }

  constexpr bool isEmpty() const { return Low > High; }
  constexpr bool isUnknown() const { return High == Infinity; }
  constexpr bool isPoint() const { return Low == High; }
  constexpr bool contains(Interval Other) const {
    return Other.isEmpty() || (Low <= Other.Low && Other.High <= High);
  }

  /// Whether conversion to an integer type of \p Size bytes changes no value.
  constexpr bool fitsInType(int Size, bool IsSigned) const {
    return !isUnknown() && (IsSigned || Low >= 0) &&
           getTypeRange(Size, IsSigned).contains(*this);
  }

  constexpr Interval intersect(Interval Other) const {
    return fromBounds(Low > Other.Low ? Low : Other.Low,
                      High < Other.High ? High : Other.High);
  }
  /// The values that are valid subscripts of an array of \p Length.
  constexpr Interval restrictToLength(Interval Length) const {
    return Length.isUnknown() ? *this
                              : intersect(fromBounds(0, Length.High - 1));
  }
  /// The smallest interval that contains both.
  constexpr Interval join(Interval Other) const {
    if (isEmpty() || Other.isEmpty())
      return isEmpty() ? Other : *this;
    return fromBounds(Low < Other.Low ? Low : Other.Low,
                      High > Other.High ? High : Other.High);
  }
  constexpr Interval negate() const { return fromBounds(-High, -Low); }
  constexpr Interval add(Interval Other) const {
    if (isEmpty() || Other.isEmpty())
      return makeEmpty();
    return isUnknown() || Other.isUnknown()
               ? Interval()
               : fromBounds(Low + Other.Low, High + Other.High);
  }
  constexpr Interval multiply(Interval Other) const {
    if (isEmpty() || Other.isEmpty())
      return makeEmpty();
    return scale(Other.Low).join(scale(Other.High));
  }

private:
  constexpr Interval scale(Wide Factor) const {
    return Factor < 0 ? fromBounds(High * Factor, Low * Factor)
                      : fromBounds(Low * Factor, High * Factor);
  }
};

/// The values of an index that goes from \p First as far as \p Last by \p Step.
constexpr Interval getIndexValues(Interval First, Interval Last,
                                  Interval Step) {
  if (First.isEmpty() || Last.isEmpty())
    return Interval::makeEmpty();
  return Step.Low > 0    ? Interval::fromBounds(First.Low, Last.High)
         : Step.High < 0 ? Interval::fromBounds(Last.Low, First.High)
                         : First.join(Last);
}

} // namespace adppg

#endif
