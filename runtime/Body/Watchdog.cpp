#include "Watchdog.h"

#include "Collectives/Messages/Failure.h"
#include "Memory/Modules.h"
#include "System/SignalContext.h"
#include "adppg/collectives.h"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <ctime>
#include <sys/syscall.h>
#include <unistd.h>

namespace adppg::runtime {
namespace {

/// Ignored by default, and forwarded silently by debuggers.
constexpr int TimerSignal = SIGURG;
/// In nanoseconds of thread CPU time. A worker on another node may block until
/// rank 0 next polls, so rank 0 polls far more often.
constexpr long RetryPeriod = 1'000'000, RootPeriod = 10'000'000,
               WorkerPeriod = 500'000'000;

Watchdog *ActiveWatchdog = nullptr;
/// The total iteration count of all earlier loops that had a watchdog.
Integer EarlierIterationCount = 0;

/// Set if a SIGURG for the program arrived while our handler was installed.
volatile std::sig_atomic_t HasProgramSignal = false;

/// Uses the raw system call, so that hasProgramThreads() sees only the
/// program's import of timer_create().
int createTimer() {
  sigevent Event{};
  Event.sigev_notify = SIGEV_THREAD_ID;
  Event.sigev_signo = TimerSignal;
  Event._sigev_un._tid = pid_t(syscall(SYS_gettid));
  int Timer = 0;
  if (syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &Event, &Timer))
    collectives::fail("cannot create a timer");
  return Timer;
}

/// Starts a one-shot timer, or cancels it if \p Nanoseconds is 0.
void armTimer(long Nanoseconds) {
  static const int Timer = createTimer();
  itimerspec Timeout{{}, {0, Nanoseconds}};
  syscall(SYS_timer_settime, Timer, 0, &Timeout, nullptr);
}

} // namespace

Extent findModuleBounds(Address Body) {
  static const auto *Modules = new std::vector<Module>(Module::findAll());
  for (const Module &Candidate : *Modules)
    if (containsAddress(Candidate.Bounds, Body))
      return Candidate.Bounds;
  return {};
}

bool isInterruptible(const Extent &BodyModule, const void *SignalContext) {
  return InterruptScope::isAllowed() &&
         containsAddress(BodyModule, getInterruptedAddress(SignalContext));
}

Watchdog::Watchdog(const LoopChunk &CurrentChunk, Integer IterationCount,
                   Address Body, bool IsSpeculative)
    : CurrentChunk(CurrentChunk), IterationCount(IterationCount),
      BodyModule(findModuleBounds(Body)), IsSpeculative(IsSpeculative) {}

Watchdog::~Watchdog() { EarlierIterationCount += IterationCount; }

Integer Watchdog::getChunkPriority() const {
  return EarlierIterationCount + IterationCount - CurrentChunk.Iterations.Begin;
}

bool Watchdog::hasTimedOut() {
  constexpr long MaxTimeRatio = 64;
  if (IsSpeculative && !FirstRankTime && collectives::fetchAndAdd(0) > 0)
    FirstRankTime = ElapsedTime;
  return FirstRankTime && ElapsedTime / MaxTimeRatio >= FirstRankTime;
}

long Watchdog::advanceClock() {
  long Period = collectives::rank() ? WorkerPeriod : RootPeriod;
  // Doubling intervals measure FirstRankTime to within a factor of two.
  if (IsSpeculative)
    Period = std::clamp(ElapsedTime, RootPeriod, Period);
  ElapsedTime += Period;
  return Period;
}

void Watchdog::handleTimerSignal(int, siginfo_t *Info, void *Context) {
  if (Info->si_code != SI_TIMER) {
    HasProgramSignal = true;
    return;
  }
  if (!ActiveWatchdog)
    return;
  int SavedErrno = errno;
  bool IsSafe = isInterruptible(ActiveWatchdog->BodyModule, Context);
  if (IsSafe &&
      (collectives::raiseMark(0) > ActiveWatchdog->getChunkPriority() ||
       ActiveWatchdog->hasTimedOut()))
    throwTermination({Termination::Signal, SIGXCPU}, Context);
  armTimer(IsSafe ? ActiveWatchdog->advanceClock() : RetryPeriod);
  errno = SavedErrno;
}

std::optional<Termination> Watchdog::run(FunctionRef<void()> Callback) {
  // Simulated ranks share one thread, and do not run concurrently.
  if (collectives::simulated())
    return catchTermination(Callback);
  struct sigaction TimerAction{}, ProgramAction{};
  TimerAction.sa_sigaction = handleTimerSignal;
  TimerAction.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(TimerSignal, &TimerAction, &ProgramAction);
  ActiveWatchdog = this;
  sigset_t TimerSignalSet, ProgramMask;
  sigemptyset(&TimerSignalSet);
  sigaddset(&TimerSignalSet, TimerSignal);
  pthread_sigmask(SIG_UNBLOCK, &TimerSignalSet, &ProgramMask);
  armTimer(advanceClock());
  std::optional<Termination> Reason = catchTermination(Callback);
  ActiveWatchdog = nullptr;
  armTimer(0);
  pthread_sigmask(SIG_SETMASK, &ProgramMask, nullptr);
  sigaction(TimerSignal, &ProgramAction, nullptr);
  if (HasProgramSignal) {
    HasProgramSignal = false;
    kill(getpid(), TimerSignal);
  }
  if (Reason)
    collectives::raiseMark(getChunkPriority());
  return Reason;
}

} // namespace adppg::runtime
