// The state of a thread while it runs a loop body, and non-local exits from a
// body.
#ifndef ADPPG_BODY_BODYSCOPE_H
#define ADPPG_BODY_BODYSCOPE_H

#include "Support/FunctionRef.h"
#include "adppg/loop.h"

#include <optional>

namespace adppg::runtime {

/// A cause of program termination.
struct Termination {
  enum TerminationKind { Exit, QuickExit, ImmediateExit, Signal } Kind;
  /// The exit status or the signal number.
  int Value;
};

/// Marks the calling thread as executing a loop body. During its lifetime,
/// nested loops run sequentially and sequential code gathers no data.
class BodyScope {
public:
  /// \p IsParallel is true if other ranks or threads are running the same loop.
  BodyScope(const detail::LoopSite &Site, bool IsParallel);
  BodyScope(const BodyScope &) = delete;
  ~BodyScope();

  /// Returns this thread's outermost scope, or null.
  static const BodyScope *getOutermost();
  /// Restores the thread's state when the body will never return.
  static void abandonAll();

  const detail::LoopSite &Site;
  const bool IsParallel;

private:
  detail::ThreadState SavedState;
};

/// Runs \p Callback. If it would terminate the program, returns the cause
/// instead, and restores the thread's body state.
std::optional<Termination> catchTermination(FunctionRef<void()> Callback);
/// Jumps to this thread's active catchTermination(). Returns if there is none.
/// A signal handler must pass its third argument as \p SignalContext.
void throwTermination(Termination Reason, const void *SignalContext = nullptr);
/// On rank 0's main thread, performs a termination that has been caught.
[[noreturn]] void terminateProgram(Termination Request);

} // namespace adppg::runtime

#endif
