// Type traits and bit-level inspection of the program's values. Nothing here
// raises a floating-point exception.

#ifndef ADPPG_VALUES_H
#define ADPPG_VALUES_H

#include "expr.h"

namespace adppg {
namespace detail {

template <class Type> struct RemoveVolatile {
  using Result = Type;
};
template <class Type>
struct RemoveVolatile<volatile Type> : RemoveVolatile<Type> {};

/// Whether a type is real or complex floating, by the compiler's type classes.
/// From g++ 14 on, the operand may be a type, as `Type()` would be.
template <class Type>
constexpr bool IsReal = __builtin_classify_type(Type{}) == 8;
template <class Type>
constexpr bool IsComplex = __builtin_classify_type(Type{}) == 9;
template <class Type>
constexpr bool IsFloating = IsReal<Type> || IsComplex<Type>;

// NOLINTNEXTLINE(bugprone-sizeof-expression): it may well be a pointer.
template <class Type> constexpr Integer SizeOf = sizeof(Type);

template <class Type> ADPPG_INLINE Type loadUnaligned(const void *Source) {
  struct Bytes {
    char Data[SizeOf<Type>];
  } Copy;
  __builtin_memcpy(&Copy, Source, sizeof Copy);
  return __builtin_bit_cast(Type, Copy);
}

/// The size of a real type, or of each component of a complex one.
template <class Type>
constexpr int ComponentSize = sizeof(Type) / (IsComplex<Type> ? 2 : 1);

/// Whether each component of \p Type is an x87 value: 10 bytes, and 6 of
/// padding.
template <class Type> ADPPG_INLINE bool isX87Format() {
  if constexpr (IsFloating<Type> && ComponentSize<Type> == 16) {
    const Type Unit = 1;
    return loadUnaligned<unsigned short>((const char *)&Unit + 8) == 0x3fff;
  } else {
    return false;
  }
}

/// Compares the representations of two values of \p Type, ignoring padding.
template <class Type>
ADPPG_INLINE bool haveEqualBits(const void *Left, const void *Right) {
  bool AreEqual = true;
  for (int Offset = 0; Offset < SizeOf<Type>; Offset += ComponentSize<Type>)
    AreEqual &= !__builtin_memcmp(
        (const char *)Left + Offset, (const char *)Right + Offset,
        isX87Format<Type>() ? 10 : ComponentSize<Type>);
  return AreEqual;
}

/// Base-2 logarithms are fixed-point numbers with this many fraction bits.
constexpr int LogFractionBits = 20;

/// The IEEE 754 parameters of a floating type's components.
template <class Type> struct FloatingFormat {
  static constexpr int Size = ComponentSize<Type>;
  static constexpr int ExponentBits = Size == 2   ? 5
                                      : Size == 4 ? 8
                                      : Size == 8 ? 11
                                                  : 15;
  static constexpr Integer MaxLog = ((Integer(1) << (ExponentBits - 1)) - 1)
                                    << LogFractionBits;
  /// An upper bound on the precision, as a logarithm.
  static constexpr Integer PrecisionLog = Integer(8 * Size - ExponentBits)
                                          << LogFractionBits;
};

/// Approximates log2 of the larger component's magnitude by its exponent and
/// leading fraction bits. Zero gives -MaxLog; infinity and NaN exceed MaxLog.
template <class Type> ADPPG_INLINE Integer getLogMagnitude(Type Value) {
  using Format = FloatingFormat<Type>;
  constexpr int WordSize = Format::Size < 8 ? Format::Size : 8;
  const auto *Bytes = (const char *)&Value;
  Unsigned Largest = 0;
  for (int Offset = 0; Offset < SizeOf<Type>; Offset += Format::Size) {
    // The exponent is aligned with the top of the word, and the sign dropped.
    Unsigned Word = 0;
    __builtin_memcpy(&Word, Bytes + Offset + Format::Size - WordSize, WordSize);
    if (isX87Format<Type>())
      Word = Word << 49 | loadUnaligned<Unsigned>(Bytes + Offset) << 1 >>
                              Format::ExponentBits;
    else
      Word <<= 65 - 8 * WordSize;
    Largest = Word > Largest ? Word : Largest;
  }
  return Integer(Largest >> (64 - Format::ExponentBits - LogFractionBits)) -
         Format::MaxLog;
}

} // namespace detail
} // namespace adppg

#endif
