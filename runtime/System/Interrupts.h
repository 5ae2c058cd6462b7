// Whether a signal handler may abandon the code that a thread is running, by
// jumping out of it.
#ifndef ADPPG_SYSTEM_INTERRUPTS_H
#define ADPPG_SYSTEM_INTERRUPTS_H

#include <atomic>

namespace adppg::runtime {

/// Allows or forbids interruption of this thread during its lifetime. It is
/// allowed only in a loop body. Runtime code that a body calls must forbid it
/// while it holds a lock or modifies state that outlives the body.
class InterruptScope {
public:
  explicit InterruptScope(bool AllowsInterrupts) : WasAllowed(isAllowed()) {
    setAllowed(AllowsInterrupts);
  }
  InterruptScope(const InterruptScope &) = delete;
  ~InterruptScope() { setAllowed(WasAllowed); }

  static bool isAllowed() { return IsAllowed.load(std::memory_order_relaxed); }

private:
  static void setAllowed(bool Value) {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    IsAllowed.store(Value, std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }

  static inline constinit thread_local std::atomic<bool> IsAllowed = false;
  bool WasAllowed;
};

} // namespace adppg::runtime

#endif
