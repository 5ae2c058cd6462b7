// The transition between the program's code and the root's runtime.
#ifndef ADPPG_CONTROL_RUNTIMEGUARD_H
#define ADPPG_CONTROL_RUNTIMEGUARD_H

#include "CoherenceManager.h"
#include "FloatingPoint/FloatingExceptions.h"

#include <atomic>
#include <cerrno>
#include <unistd.h>

namespace adppg::runtime {

enum class RootState { Idle, Busy, Stopped };

/// Gives the main thread exclusive use of the root's context, and preserves the
/// program's errno and floating-point exception flags.
class RuntimeGuard {
public:
  /// Flushes the deferred loops, unless \p KeepsDeferredLoops.
  [[gnu::always_inline]] explicit RuntimeGuard(CoherenceManager &Coherence,
                                               bool KeepsDeferredLoops = false)
      : Coherence(Coherence) {
    // Only another thread's exit() takes the context, and that ends this
    // thread.
    for (auto Expected = RootState::Idle;
         !State.compare_exchange_strong(Expected, RootState::Busy);)
      pause();
    // Neither free() nor a signal handler may enter the runtime again.
    detail::Thread.HasRemoteData = detail::Thread.CanDistribute = false;
    saveProgramExceptions();
    Coherence.releaseFreedBlocks(toAddress(__builtin_frame_address(0)));
    if (!KeepsDeferredLoops)
      Coherence.DeferredLoops.flush();
  }
  RuntimeGuard(const RuntimeGuard &) = delete;
  ~RuntimeGuard() {
    Coherence.collectExceptions();
    restoreProgramExceptions();
    detail::Thread.CanDistribute = true;
    detail::Thread.HasRemoteData =
        !Coherence.Ownership.isIdle() || !Coherence.DeferredLoops.empty();
    State.store(RootState::Idle, std::memory_order_release);
    errno = SavedErrno;
  }

  CoherenceManager *operator->() const { return &Coherence; }

  static inline constinit std::atomic<RootState> State = RootState::Idle;

private:
  CoherenceManager &Coherence;
  int SavedErrno = errno;
};

} // namespace adppg::runtime

#endif
