// Interrupts ranks that may never finish. The iterations after one that
// terminated the program would not run sequentially and may be infinite loops,
// as may a speculative iteration that has read a stale value.
#ifndef ADPPG_BODY_WATCHDOG_H
#define ADPPG_BODY_WATCHDOG_H

#include "BodyScope.h"
#include "Memory/Heap.h"
#include "System/Interrupts.h"

#include <csignal>

namespace adppg::runtime {

/// Returns the bounds of the executable or library that contains \p Body.
Extent findModuleBounds(Address Body);
/// Whether a signal handler may jump out of the code at \p SignalContext. Code
/// outside \p BodyModule may hold a lock or be modifying the heap.
bool isInterruptible(const Extent &BodyModule, const void *SignalContext);

/// Every rank must construct one for the same execution of a loop.
class Watchdog {
public:
  /// \p CurrentChunk refers to the chunk that this rank is running.
  Watchdog(const LoopChunk &CurrentChunk, Integer IterationCount, Address Body,
           bool IsSpeculative);
  Watchdog(const Watchdog &) = delete;
  ~Watchdog();

  /// As catchTermination(), but also interrupts \p Callback if an earlier chunk
  /// has terminated the program on another rank.
  std::optional<Termination> run(FunctionRef<void()> Callback);

private:
  static void handleTimerSignal(int, siginfo_t *, void *Context);
  /// The value for collectives::raiseMark(). It is greater for a later loop
  /// and, within a loop, for an earlier chunk.
  Integer getChunkPriority() const;

  /// Whether this rank has used far more CPU time than the rank with the first
  /// iterations, the only one that cannot have read a stale value.
  bool hasTimedOut();
  /// Returns the CPU time until the next check, in nanoseconds.
  long advanceClock();

  const LoopChunk &CurrentChunk;
  Integer IterationCount;
  Extent BodyModule;
  bool IsSpeculative;
  /// CPU nanoseconds from the start to the next check, and to the check that
  /// found the first rank finished.
  long ElapsedTime = 0, FirstRankTime = 0;
};

} // namespace adppg::runtime

#endif
