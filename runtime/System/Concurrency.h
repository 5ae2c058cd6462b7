// Detects program code that may run, and store to memory, during a loop.

#ifndef ADPPG_SYSTEM_CONCURRENCY_H
#define ADPPG_SYSTEM_CONCURRENCY_H

namespace adppg::runtime {

/// Whether a thread is alive that the program created with pthread_create() or
/// thrd_create(), or may have been created for it by the C library. Threads of
/// the runtime and of MPI do not count.
bool hasProgramThreads();

/// Whether the program has a handler for \p Signal.
bool hasSignalHandler(int Signal);
/// Whether hasProgramThreads(), or the program has a handler for a signal after
/// which programs continue: those of timers, child processes, asynchronous I/O
/// and the user.
bool hasConcurrentCode();
/// Makes the two functions above query the actions again. Async-signal-safe.
void noteSignalActionChange();

} // namespace adppg::runtime

#endif
