// Floating updates that take effect in the sequential order, for
// --reproducible. A worker computes their operands, and rank 0 applies them.
#ifndef ADPPG_ORDERED_UPDATE_H
#define ADPPG_ORDERED_UPDATE_H

#include "call.h"

namespace adppg {
namespace detail {

/// Applies an update, and returns the end of its operands.
using ReplayFunction = const char *(*)(void *Target, const char *Operands);

/// True on a worker while it runs a loop with ordered updates.
// NOLINTNEXTLINE(bugprone-dynamic-static-initializers)
extern __thread bool IsDeferringUpdates;
/// Returns a buffer of \p Size bytes for an update's operands; null if \p
/// Target is not a reduction of the loop, as when a callee also updates a
/// private variable.
char *deferUpdate(const void *Target, ReplayFunction, Integer Size) noexcept;

} // namespace detail

/// `OrderedUpdate<update>{x, y, &sum}` means `update(&sum, x, y)`. Braces
/// evaluate the operands from left to right, as the C compiler does those of an
/// update.
template <auto Update> struct OrderedUpdate;
template <class Type, class... Operands, void (*Update)(Type *, Operands...)>
struct OrderedUpdate<Update> {
  ADPPG_INLINE OrderedUpdate(Operands... Values, Type *Target) {
    using namespace detail;
    if (char *Buffer =
            __builtin_expect(IsDeferringUpdates, 0)
                ? deferUpdate(Target, replayUpdate, (sizeof(Operands) + ...))
                : nullptr)
      (ArgumentCodec<Operands>::writeValue(Buffer, Values), ...);
    else
      Update(Target, Values...);
  }

private:
  OrderedUpdate(Type *Target, const char *&, Operands... Values) {
    Update(Target, Values...);
  }
  static const char *replayUpdate(void *Target, const char *Buffer) {
    OrderedUpdate{static_cast<Type *>(Target), Buffer,
                  detail::ArgumentCodec<Operands>::readValue(Buffer)...};
    return Buffer;
  }
};

} // namespace adppg

#endif
