#include "RangeUsage.h"

#include <algorithm>
#include <atomic>

namespace adppg {

static constinit std::atomic<Integer> RangeUsage = 0;

void detail::addRangeUsage(Integer Usage) noexcept {
  RangeUsage.fetch_add(Usage, std::memory_order_relaxed);
}

Integer runtime::takeRangeUsage() {
  Integer Usage = RangeUsage.load(std::memory_order_relaxed);
  RangeUsage.store(0, std::memory_order_relaxed);
  return std::min(Usage, detail::FullRange);
}

} // namespace adppg
