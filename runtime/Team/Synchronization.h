// Waiting for another team member, which may be in another process.
#ifndef ADPPG_TEAM_SYNCHRONIZATION_H
#define ADPPG_TEAM_SYNCHRONIZATION_H

#include "Machine/MachineModel.h"

#include <atomic>
#include <sched.h>

namespace adppg::runtime {

/// A count that only increases. Memory operations that precede an increase are
/// visible to a member that has waited for it.
class alignas(MachineModel::FalseSharingBytes) ProgressCounter {
public:
  /// Only if no other member increases this counter.
  void advanceTo(Integer Value) {
    Count.store(Value, std::memory_order_release);
  }
  void increment() { Count.fetch_add(1, std::memory_order_release); }
  Integer getValue() const { return Count.load(std::memory_order_acquire); }

  /// Spins and then yields, in case the awaited member needs this core. Returns
  /// the count, which is at least \p Value.
  Integer waitFor(Integer Value) const {
    constexpr Integer MaxSpinCount = 1 << 13;
    for (Integer PollCount = 0;; ++PollCount) {
      if (const Integer Current = getValue(); Current >= Value)
        return Current;
      if (PollCount > MaxSpinCount)
        sched_yield();
    }
  }

private:
  std::atomic<Integer> Count = 0;
};

} // namespace adppg::runtime

#endif
