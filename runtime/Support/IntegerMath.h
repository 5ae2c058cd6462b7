// Wide integers, and integer division with a chosen rounding.
#ifndef ADPPG_SUPPORT_INTEGERMATH_H
#define ADPPG_SUPPORT_INTEGERMATH_H

#include "adppg/expr.h"

namespace adppg::runtime {

using detail::Wide;

/// floorDiv, ceilDiv and floorMod require \p Divisor > 0.
inline Integer floorDiv(Integer Value, Integer Divisor) {
  return Value / Divisor - (Value % Divisor < 0);
}
inline Integer ceilDiv(Integer Value, Integer Divisor) {
  return Value / Divisor + (Value % Divisor > 0);
}
inline Integer floorMod(Integer Value, Integer Divisor) {
  Integer Remainder = Value % Divisor;
  return Remainder < 0 ? Remainder + Divisor : Remainder;
}

} // namespace adppg::runtime

#endif
