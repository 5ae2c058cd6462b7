#include "Termination.h"

#include "Control/Root.h"
#include "Descriptors.h"
#include "EmergencyHeap.h"
#include "MpiExitHandlers.h"
#include "Signals.h"
#include "Threads/ThreadPool.h"
#include "adppg/collectives.h"
#include "adppg/transport.h"

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <new>
#include <sys/syscall.h>
#include <tuple>
#include <unistd.h>

// In a program that is built with --coverage or -fprofile-generate.
extern "C" [[gnu::weak]] void __gcov_dump(), __gcov_exit();

namespace adppg::process {
namespace {

using runtime::BodyScope;
using runtime::Termination;

pid_t RankProcess = 0;
/// Kept here, as a fault may come after the rank has left the job.
int Rank = 0;
/// strsignal() is not async-signal-safe.
const char *SignalDescriptions[SIGSYS + 1];
std::terminate_handler PreviousTerminateHandler = nullptr;

/// Prints \p Description with this rank, and with the loop that it is in.
void reportFault(const char *Description) {
  // A signal may come from within malloc, which a stream would call again.
  char Text[PATH_MAX];
  if (const BodyScope *ActiveBody = BodyScope::getOutermost())
    std::snprintf(
        Text, sizeof Text, "%s:%d: error: %s on rank %d in this loop\n",
        ActiveBody->Site.File, ActiveBody->Site.Line, Description, Rank);
  else
    std::snprintf(Text, sizeof Text, "adppg: error: %s on rank %d\n",
                  Description, Rank);
  std::ignore = write(STDERR_FILENO, Text, std::strlen(Text));
}

/// Ends the process with \p Status if an orderly termination does not finish.
void setTerminationTimeout(int Status) {
  constexpr unsigned TimeoutSeconds = 5;
  static int TimeoutStatus = 0;
  TimeoutStatus = Status;
  forceSignalHandler(SIGALRM, [](int) { endProcess(TimeoutStatus); });
  alarm(TimeoutSeconds);
}

void stopJob(int Status, bool MayBlock) {
  releasePrivateDescriptors();
  if (!isRootProcess() || !runtime::stopRoot(MayBlock))
    collectives::abort(Status);
  runMpiExitHandlers();
}

void terminateBySignal(int Signal, bool IsFromLauncher) {
  // What a shell shows for a death by this signal.
  const int Status = 128 + Signal;
  const bool IsFault = isFaultSignal(Signal);
  // A launcher terminates all ranks if one fails.
  if (IsFromLauncher && Signal == SIGTERM)
    endProcess(Status);
  if (IsFault)
    runtime::forwardSignalToMainThread(Signal);
  forceSignalHandler(Signal, IsFault ? SIG_DFL : SIG_IGN);
  setTerminationTimeout(Status);
  if (BodyScope::getOutermost() || Signal != SIGABRT)
    reportFault(SignalDescriptions[Signal]);
  if (rlimit Core{};
      IsFault && getrlimit(RLIMIT_CORE, &Core) == 0 && Core.rlim_cur > 0)
    std::raise(Signal);
  // MPI allocates, and the signal may have interrupted the allocator.
  if (switchToEmergencyHeap() || IsFault)
    stopJob(Status, /*MayBlock=*/false);
  endProcess(Status);
}

/// Without a launcher, the signal itself ends the process.
void raiseWithDefaultAction(int Signal, bool) {
  forceSignalHandler(Signal, SIG_DFL);
  std::raise(Signal);
}

[[noreturn]] void handleUncaughtException() {
  try {
    if (const std::exception_ptr Thrown = std::current_exception())
      std::rethrow_exception(Thrown);
  } catch (const std::bad_alloc &) {
    reportFault("out of memory");
    collectives::abort(EXIT_FAILURE);
  } catch (...) {
    PreviousTerminateHandler();
  }
  PreviousTerminateHandler();
  std::abort();
}

} // namespace

void registerRank(bool CatchesFaults) {
  RankProcess = getpid();
  Rank = collectives::rank();
  if (!CatchesFaults) {
    // A fault in one task must not end the process before the earlier tasks.
    if (!collectives::simulated() && runtime::getThreadCount() > 1)
      catchFatalSignals(/*IsWorker=*/false, raiseWithDefaultAction);
    return;
  }
  for (int Signal = 1; Signal <= SIGSYS; ++Signal)
    SignalDescriptions[Signal] = strsignal(Signal);
  PreviousTerminateHandler = std::set_terminate(handleUncaughtException);
  catchFatalSignals(/*IsWorker=*/Rank > 0, terminateBySignal);
}

bool isRootProcess() { return Rank == 0 && getpid() == RankProcess; }

void endProcess(int Status) {
  for (;;)
    syscall(SYS_exit_group, Status);
}

void leaveJob(int Status) {
  if (isRootProcess())
    stopJob(Status, /*MayBlock=*/!BodyScope::getOutermost());
}

void finishWorker() {
  // Only __gcov_dump covers shared libraries too, but it must be asked for.
  if (auto *WriteProfile = __gcov_dump ? __gcov_dump : __gcov_exit)
    WriteProfile();
  releasePrivateDescriptors();
  collectives::finish();
  runMpiExitHandlers();
}

void stopWorkers() {
  // A child of vfork() shares rank 0's memory.
  if (isRootProcess())
    acquireAllForWrite();
  leaveJob(EXIT_FAILURE);
}

void prepareToTerminate(Termination Request) {
  if (getpid() != RankProcess)
    return;
  // The call is MPI's own, so no exit handler may run or use MPI again.
  if (transport::getBackend().isAborting())
    endProcess(Request.Value);
  runtime::throwTermination(Request);
  if (Request.Kind == Termination::ImmediateExit) {
    // A signal handler may be the caller. So may a thread of MPI's, once the
    // launcher and the workers have gone.
    if (!switchToEmergencyHeap() || syscall(SYS_gettid) != RankProcess)
      setTerminationTimeout(Request.Value);
  }
  if (const BodyScope *ActiveBody = BodyScope::getOutermost();
      ActiveBody && !ActiveBody->IsParallel) {
    // Exit handlers may read anything.
    BodyScope::abandonAll();
    acquireAllForWrite();
  }
}

} // namespace adppg::process
