// Stands in for C's <stdatomic.h>, which C++17 lacks. The macros expand as
// Clang's do, since a use of one may have been written out.
#ifndef ADPPG_STDATOMIC_H
#define ADPPG_STDATOMIC_H

#pragma GCC system_header

#include "atomic.h"

#include <stddef.h>
#include <stdint.h>

// NOLINTBEGIN: C dictates these names.
typedef bool atomic_bool;
typedef char atomic_char;
typedef signed char atomic_schar;
typedef unsigned char atomic_uchar;
typedef short atomic_short;
typedef unsigned short atomic_ushort;
typedef int atomic_int;
typedef unsigned atomic_uint;
typedef long atomic_long;
typedef unsigned long atomic_ulong;
typedef long long atomic_llong;
typedef unsigned long long atomic_ullong;
typedef __CHAR16_TYPE__ atomic_char16_t;
typedef __CHAR32_TYPE__ atomic_char32_t;
typedef __WCHAR_TYPE__ atomic_wchar_t;
#define ADPPG_ATOMIC_PAIR(Name)                                                \
  typedef Name atomic_##Name;                                                  \
  typedef u##Name atomic_u##Name;
ADPPG_ATOMIC_PAIR(int_least8_t)
ADPPG_ATOMIC_PAIR(int_least16_t)
ADPPG_ATOMIC_PAIR(int_least32_t)
ADPPG_ATOMIC_PAIR(int_least64_t)
ADPPG_ATOMIC_PAIR(int_fast8_t)
ADPPG_ATOMIC_PAIR(int_fast16_t)
ADPPG_ATOMIC_PAIR(int_fast32_t)
ADPPG_ATOMIC_PAIR(int_fast64_t)
ADPPG_ATOMIC_PAIR(intptr_t)
ADPPG_ATOMIC_PAIR(intmax_t)
#undef ADPPG_ATOMIC_PAIR
typedef size_t atomic_size_t;
typedef ptrdiff_t atomic_ptrdiff_t;
typedef struct atomic_flag {
  bool _Value;
} atomic_flag;

typedef enum memory_order {
  memory_order_relaxed,
  memory_order_consume,
  memory_order_acquire,
  memory_order_release,
  memory_order_acq_rel,
  memory_order_seq_cst,
} memory_order;

#define ATOMIC_FLAG_INIT {0}
#define ATOMIC_VAR_INIT(value) (value)
#define kill_dependency(value) (value)
#define atomic_thread_fence(order) __atomic_thread_fence(order)
#define atomic_signal_fence(order) __atomic_signal_fence(order)
#define atomic_is_lock_free(at) __atomic_always_lock_free(sizeof *(at), 0)

#define __c11_atomic_init(at, value) ((void)(*(at) = (value)))
#define __c11_atomic_load(at, order) adppg::makeAtomic(*(at)).load()
#define __c11_atomic_store(at, value, order)                                   \
  ((void)(adppg::makeAtomic(*(at)) = (value)))
#define __c11_atomic_compare_exchange_strong(at, expected, value, ...)         \
  adppg::makeAtomic(*(at)).compareExchange(expected, value)
#define __c11_atomic_compare_exchange_weak __c11_atomic_compare_exchange_strong
#define __c11_atomic_exchange(at, value, order)                                \
  adppg::makeAtomic(*(at)).exchange(value)
#define __c11_atomic_fetch_add(at, value, order)                               \
  adppg::makeAtomic(*(at)).fetchAdd(value)
#define __c11_atomic_fetch_sub(at, value, order)                               \
  adppg::makeAtomic(*(at)).fetchSubtract(value)
#define __c11_atomic_fetch_and(at, value, order)                               \
  adppg::makeAtomic(*(at)).fetchAnd(value)
#define __c11_atomic_fetch_or(at, value, order)                                \
  adppg::makeAtomic(*(at)).fetchOr(value)
#define __c11_atomic_fetch_xor(at, value, order)                               \
  adppg::makeAtomic(*(at)).fetchXor(value)

#define atomic_init __c11_atomic_init
#define atomic_load(...) __c11_atomic_load(__VA_ARGS__, 0)
#define atomic_load_explicit __c11_atomic_load
#define atomic_store(...) __c11_atomic_store(__VA_ARGS__, 0)
#define atomic_store_explicit __c11_atomic_store
#define atomic_exchange(...) __c11_atomic_exchange(__VA_ARGS__, 0)
#define atomic_exchange_explicit __c11_atomic_exchange
#define atomic_compare_exchange_strong(...)                                    \
  __c11_atomic_compare_exchange_strong(__VA_ARGS__, 0)
#define atomic_compare_exchange_strong_explicit                                \
  __c11_atomic_compare_exchange_strong
#define atomic_compare_exchange_weak(...)                                      \
  __c11_atomic_compare_exchange_weak(__VA_ARGS__, 0)
#define atomic_compare_exchange_weak_explicit __c11_atomic_compare_exchange_weak
#define atomic_fetch_add(...) __c11_atomic_fetch_add(__VA_ARGS__, 0)
#define atomic_fetch_add_explicit __c11_atomic_fetch_add
#define atomic_fetch_sub(...) __c11_atomic_fetch_sub(__VA_ARGS__, 0)
#define atomic_fetch_sub_explicit __c11_atomic_fetch_sub
#define atomic_fetch_and(...) __c11_atomic_fetch_and(__VA_ARGS__, 0)
#define atomic_fetch_and_explicit __c11_atomic_fetch_and
#define atomic_fetch_or(...) __c11_atomic_fetch_or(__VA_ARGS__, 0)
#define atomic_fetch_or_explicit __c11_atomic_fetch_or
#define atomic_fetch_xor(...) __c11_atomic_fetch_xor(__VA_ARGS__, 0)
#define atomic_fetch_xor_explicit __c11_atomic_fetch_xor
#define atomic_flag_test_and_set(at) atomic_exchange(&(at)->_Value, 1)
#define atomic_flag_test_and_set_explicit(at, order)                           \
  atomic_flag_test_and_set(at)
#define atomic_flag_clear(at) atomic_store(&(at)->_Value, 0)
#define atomic_flag_clear_explicit(at, order) atomic_flag_clear(at)
// NOLINTEND

#endif
