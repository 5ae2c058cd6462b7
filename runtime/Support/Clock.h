// The clock of the measured policies.
#ifndef ADPPG_SUPPORT_CLOCK_H
#define ADPPG_SUPPORT_CLOCK_H

#include "adppg/expr.h"

#include <ctime>

namespace adppg::runtime {

/// Times are integers, so that measuring raises no floating-point exception.
using Nanoseconds = Integer;

inline Nanoseconds readClock() {
  timespec Now{};
  clock_gettime(CLOCK_MONOTONIC, &Now);
  return Now.tv_sec * 1'000'000'000 + Now.tv_nsec;
}

} // namespace adppg::runtime

#endif
