#include "BodyScope.h"

#include "System/Interrupts.h"
#include "adppg/recurrences.h"

#include <csetjmp>
#include <csignal>
#include <cstdlib>
#include <unistd.h>
#include <utility>

namespace adppg {

__thread detail::ThreadState detail::Thread;

void detail::abortSpeculation() noexcept {
  runtime::throwTermination({runtime::Termination::Signal, SIGABRT});
}

namespace runtime {
namespace {

thread_local const BodyScope *OutermostScope = nullptr;
thread_local sigjmp_buf *ActiveJumpBuffer = nullptr;
thread_local Termination PendingTermination;

} // namespace

BodyScope::BodyScope(const detail::LoopSite &Site, bool IsParallel)
    : Site(Site), IsParallel(IsParallel),
      SavedState(std::exchange(detail::Thread, {})) {
  if (!OutermostScope)
    OutermostScope = this;
}

BodyScope::~BodyScope() {
  detail::Thread = SavedState;
  if (OutermostScope == this)
    OutermostScope = nullptr;
}

const BodyScope *BodyScope::getOutermost() { return OutermostScope; }

void BodyScope::abandonAll() {
  if (OutermostScope)
    detail::Thread = std::exchange(OutermostScope, nullptr)->SavedState;
}

std::optional<Termination> catchTermination(FunctionRef<void()> Callback) {
  // The frames that siglongjmp() skips own no resources: they hold only C code
  // and loop results.
  sigjmp_buf JumpBuffer;
  sigjmp_buf *const OuterJumpBuffer = ActiveJumpBuffer;
  const BodyScope *const SavedScope = OutermostScope;
  const detail::ThreadState SavedState = detail::Thread;
  const InterruptScope RestoreInterrupts(InterruptScope::isAllowed());
  // Saving the signal mask would cost a system call.
  if (sigsetjmp(JumpBuffer, /*savesigs=*/0)) {
    ActiveJumpBuffer = OuterJumpBuffer;
    OutermostScope = SavedScope;
    detail::Thread = SavedState;
    return PendingTermination;
  }
  ActiveJumpBuffer = &JumpBuffer;
  Callback();
  ActiveJumpBuffer = OuterJumpBuffer;
  return std::nullopt;
}

void throwTermination(Termination Reason, const void *SignalContext) {
  sigjmp_buf *JumpBuffer = std::exchange(ActiveJumpBuffer, nullptr);
  if (!JumpBuffer)
    return;
  PendingTermination = Reason;
  if (SignalContext)
    pthread_sigmask(SIG_SETMASK,
                    &static_cast<const ucontext_t *>(SignalContext)->uc_sigmask,
                    nullptr);
  siglongjmp(*JumpBuffer, 1);
}

void terminateProgram(Termination Request) {
  acquireAllForWrite();
  switch (Request.Kind) {
  case Termination::Exit:
    std::exit(Request.Value);
  case Termination::QuickExit:
    std::quick_exit(Request.Value);
  case Termination::ImmediateExit:
    _exit(Request.Value);
  case Termination::Signal:
    if (Request.Value != SIGABRT)
      std::raise(Request.Value);
  }
  std::abort();
}

} // namespace runtime
} // namespace adppg
