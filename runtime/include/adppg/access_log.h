// The instrumentation of a loop whose independence is tested as it executes.
#ifndef ADPPG_ACCESS_LOG_H
#define ADPPG_ACCESS_LOG_H

#include "values.h"

namespace adppg {
namespace detail {

/// The flags of a shadow byte that let an access skip logAccess().
constexpr unsigned char SkipsReadsFlag = 1, SkipsWritesFlag = 2;
/// The size in bytes of the largest access that tests its shadow bytes inline.
constexpr Integer MaxInlineAccessSize = 16;

/// The state of a thread's access log.
struct LogState {
  bool IsLogging;
  /// The bytes from WindowBegin on have the shadow bytes from Shadow on, up to
  /// MaxInlineAccessSize bytes beyond WindowSize.
  Unsigned WindowBegin, WindowSize;
  const unsigned char *Shadow;
  /// The number of accesses and iterations that logProgress() has counted.
  Unsigned ProgressCount;
};
// NOLINTNEXTLINE(bugprone-dynamic-static-initializers)
extern __thread LogState Log;

constexpr Unsigned ProgressCheckInterval = 1 << 24;
void checkProgress() noexcept;
void logIterationStart() noexcept;
void logAccess(const volatile void *Address, Integer Size,
               bool IsWrite) noexcept;

/// \p Uses is as for logCall(), and \p Arguments has as many elements.
void logCallArguments(const char *Uses, const Integer *Arguments) noexcept;

/// Whether all \p Size bytes at \p Shadow have \p Flag.
template <Integer Size>
ADPPG_INLINE bool haveFlag(const unsigned char *Shadow, unsigned char Flag) {
  constexpr Integer WordSize = sizeof(Unsigned);
  if constexpr (Size > WordSize) {
    return haveFlag<WordSize>(Shadow, Flag) &&
           haveFlag<Size - WordSize>(Shadow + WordSize, Flag);
  } else {
    Unsigned Flags = 0, Mask = 0;
    __builtin_memcpy(&Flags, Shadow, Size);
    __builtin_memset(&Mask, Flag, Size);
    return (Flags & Mask) == Mask;
  }
}

template <Integer Size>
ADPPG_INLINE void logAccessOnce(const volatile void *Address, bool IsWrite) {
  if constexpr (Size <= MaxInlineAccessSize)
    if (const Unsigned Offset = Unsigned(Address) - Log.WindowBegin;
        __builtin_expect(
            Offset < Log.WindowSize &&
                haveFlag<Size>(Log.Shadow + Offset,
                               IsWrite ? SkipsWritesFlag : SkipsReadsFlag),
            1))
      return;
  logAccess(Address, Size, IsWrite);
}

} // namespace detail

/// The value of the \p IsLogging arguments below. Generated code tests it once
/// for a whole loop, of which it has an instrumented and a plain version.
ADPPG_INLINE bool isLogging() {
  return __builtin_expect(detail::Log.IsLogging, 0);
}

/// Starts each iteration of the parallel loop. It may end the logging.
ADPPG_INLINE void logIterationStart() {
  if (isLogging())
    detail::logIterationStart();
}

/// Called in each iteration of a loop that may not terminate if speculative
/// execution reads a stale value.
ADPPG_INLINE void logProgress(bool IsLogging) {
  if (IsLogging &&
      ++detail::Log.ProgressCount % detail::ProgressCheckInterval == 0)
    detail::checkProgress();
}

/// A logged or checked access may be to a member of a packed struct.
template <class Type> using Unaligned [[gnu::aligned(1)]] = Type;

template <class Type>
ADPPG_INLINE Unaligned<Type> *logRead(bool IsLogging, Type *Address) {
  if (IsLogging)
    detail::logAccessOnce<sizeof(Type)>(Address, /*IsWrite=*/false);
  return Address;
}
template <class Type>
ADPPG_INLINE Unaligned<Type> *logWrite(bool IsLogging, Type *Address) {
  if (IsLogging)
    detail::logAccessOnce<sizeof(Type)>(Address, /*IsWrite=*/true);
  return Address;
}
template <class Type>
ADPPG_INLINE Unaligned<Type> *logUpdate(bool IsLogging, Type *Address) {
  return logWrite(IsLogging, logRead(IsLogging, Address));
}

/// Returns a function that logs the accesses of a C library function, and then
/// calls \p Callee. \p Uses has a letter for each argument: 'n' for a factor of
/// the byte count; 'R', 'W' or 'U' for a pointer to that many logged bytes that
/// are read, written or updated; and otherwise '-'.
template <class Function>
ADPPG_INLINE auto logCall(bool IsLogging, const char *Uses, Function Callee) {
  return [=](auto... Arguments) {
    if (IsLogging) {
      const Integer Values[] = {(Integer)Arguments...};
      detail::logCallArguments(Uses, Values);
    }
    return Callee(Arguments...);
  };
}

} // namespace adppg

#endif
