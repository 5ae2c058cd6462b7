// Square roots that can be vectorized in a program that may read errno.
#ifndef ADPPG_SQRT_H
#define ADPPG_SQRT_H

#include "expr.h"

#ifndef __clang__
// This removes gcc's branch to the library, as -fno-math-errno would, but only
// for these spellings.
extern "C" double __builtin_sqrt(double) noexcept __attribute__((__const__));
extern "C" float __builtin_sqrtf(float) noexcept __attribute__((__const__));
#endif

namespace adppg {
namespace detail {
/// Sets errno to EDOM.
void setDomainError() noexcept;
} // namespace detail

/// Shadows sqrt or sqrtf in a loop body where nothing else sets errno, and sets
/// it at the end of the scope.
template <class Type> class DeferredSqrt {
public:
  ADPPG_INLINE ~DeferredSqrt() {
    if (HasError)
      detail::setDomainError();
  }

  ADPPG_INLINE Type operator()(Type Value) {
    HasError |= Value < 0 ? -1 : 0;
    if constexpr (sizeof(Type) == sizeof(float))
      return __builtin_sqrtf(Value);
    else
      return __builtin_sqrt(Value);
  }

private:
  /// A mask, which a vector comparison yields without a conversion.
  Integer HasError = 0;
};

} // namespace adppg

#endif
