// The threads of one rank, provided by OpenMP, and the creation of the team's
// threads.
#ifndef ADPPG_THREADS_THREADPOOL_H
#define ADPPG_THREADS_THREADPOOL_H

#include "Support/FunctionRef.h"
#include "adppg/expr.h"

#include <functional>
#include <sched.h>

namespace adppg::runtime {

/// Collective. Determines getThreadCount(). Threads are created on first use.
void initializeThreadCount();
/// The same on every rank: rank 0's OMP_NUM_THREADS, or else the minimum number
/// of cores available to a rank.
int getThreadCount();

/// Main thread only. Calls \p Callback for each index below \p Count, on any
/// thread, in the caller's floating-point environment. \p Callback must not use
/// MPI. A thread's first index is its thread number, for cache affinity across
/// calls.
void forEachOnThreads(Integer Count, FunctionRef<void(Integer)> Callback);

/// Raises those of the floating-point \p Exceptions whose flags are clear.
void raiseNewExceptions(int Exceptions);

/// False if threads outnumber cores, or OMP_WAIT_POLICY is `passive`.
bool mayThreadsSpin();
/// The place to which OMP_PROC_BIND binds this rank's thread \p ThreadNumber,
/// or an empty set.
cpu_set_t getThreadCores(int ThreadNumber);
/// Starts a helper thread that runs \p Routine on
/// \p Cores unless that is empty. If it \p RunsLoops, its stack is as large as
/// the main thread's may become.
void startHelperThread(std::function<void()> Routine, const cpu_set_t &Cores,
                       bool RunsLoops = true);

/// For a signal handler. On a helper thread, raises \p Signal on the main
/// thread, which alone may use MPI to terminate the job, and never returns. The
/// main thread then enters the helper's loop body scope, for the fault report.
void forwardSignalToMainThread(int Signal);

} // namespace adppg::runtime

#endif
