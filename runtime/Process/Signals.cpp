#include "Signals.h"

#include "Body/OutputLog.h"
#include "Body/TaskSupervisor.h"
#include "LoadedObject.h"
#include "Memory/Sanitizers.h"
#include "System/Concurrency.h"
#include "System/Interpose.h"
#include "System/SignalContext.h"
#include "Threads/ThreadPool.h"
#include "adppg/collectives.h"

#include <algorithm>
#include <cstdlib>
#include <sys/mman.h>
#include <unistd.h>
#include <utility>

namespace adppg::process {
namespace {

using Action = struct sigaction;
using HandlerSetter = runtime::NextSymbol<sighandler_t(int, sighandler_t)>;

constexpr int FatalSignals[] = {
    SIGHUP,  SIGINT,  SIGQUIT, SIGILL,    SIGTRAP, SIGABRT, SIGBUS,
    SIGFPE,  SIGUSR1, SIGSEGV, SIGUSR2,   SIGPIPE, SIGALRM, SIGTERM,
    SIGXCPU, SIGXFSZ, SIGPROF, SIGVTALRM, SIGIO,   SIGPWR,  SIGSYS};

constinit runtime::NextSymbol<int(int, const Action *, Action *)>
    Sigaction("sigaction");
constinit HandlerSetter BsdSignal("signal"), SysvSignal("__sysv_signal");
constinit runtime::NextSymbol<void()> Abort("abort");
constinit runtime::NextSymbol<void(const char *, const char *, unsigned,
                                   const char *)>
    AssertFail("__assert_fail");

/// Its children leave signals to the kernel.
pid_t CatchingProcess = 0;
bool IsWorkerProcess = false;
void (*TerminateJob)(int, bool) = nullptr;
const LoadedObject *Executable = nullptr;
/// What the program has set, where the kernel's action is dispatchSignal().
Action ProgramActions[NSIG];

/// The signal whose handler this thread entered last and has not returned from.
thread_local int HandledSignal = 0;

void dispatchSignal(int Signal, siginfo_t *Info, void *Context);

bool isDispatcher(sighandler_t Handler) {
  return reinterpret_cast<void *>(Handler) ==
         reinterpret_cast<void *>(dispatchSignal);
}

bool isCaught(int Signal) {
  return CatchingProcess && std::ranges::count(FatalSignals, Signal) > 0;
}

/// Makes \p Requested the program's action for \p Signal.
void installAction(int Signal, Action Requested) {
  if (getpid() == CatchingProcess && !isDispatcher(Requested.sa_handler)) {
    ProgramActions[Signal] = Requested;
    if (Requested.sa_handler == SIG_DFL)
      Requested.sa_flags = SA_ONSTACK | SA_NODEFER | SA_RESTART;
    if (Requested.sa_handler != SIG_IGN) {
      Requested.sa_sigaction = dispatchSignal;
      Requested.sa_flags = (Requested.sa_flags | SA_SIGINFO) & ~SA_RESETHAND;
    }
  }
  setKernelAction(Signal, &Requested, nullptr);
}

/// Takes the kernel's current action for \p Signal as the program's.
void adoptKernelAction(int Signal) {
  Action Current{};
  setKernelAction(Signal, nullptr, &Current);
  installAction(Signal, Current);
}

sighandler_t setHandler(HandlerSetter &Setter, int Signal,
                        sighandler_t Handler) {
  runtime::noteSignalActionChange();
  sighandler_t Old = (*Setter)(Signal, Handler);
  if (!isCaught(Signal))
    return Old;
  if (isDispatcher(Old))
    Old = ProgramActions[Signal].sa_handler;
  adoptKernelAction(Signal);
  return Old;
}

/// Whether a handler of the fault in \p Context can gather the data first. A
/// library may hold a lock, and the program's signal stack may be small.
bool canGatherInHandler(const void *Context) {
  constexpr std::size_t MinStackBytes = 1 << 16;
  stack_t Stack{};
  sigaltstack(nullptr, &Stack);
  return (!(Stack.ss_flags & SS_ONSTACK) || Stack.ss_size >= MinStackBytes) &&
         Executable->containsAddress(
             runtime::toPointer(runtime::getInterruptedAddress(Context)));
}

void dispatchSignal(int Signal, siginfo_t *Info, void *Context) {
  if (runtime::TaskSupervisor::handleInterrupt(*Info, Context))
    return;
  const Action Requested = ProgramActions[Signal];
  const bool IsRank = getpid() == CatchingProcess;
  const bool IsFromLauncher =
      Info->si_code == SI_USER && Info->si_pid == getppid();
  if (IsRank && isFaultSignal(Signal) && !IsFromLauncher)
    runtime::throwTermination({runtime::Termination::Signal, Signal}, Context);

  if (Requested.sa_handler == SIG_DFL) {
    if (!IsRank) {
      forceSignalHandler(Signal, SIG_DFL);
      std::raise(Signal);
    } else if (!IsWorkerProcess || !IsFromLauncher || Signal == SIGTERM) {
      // Rank 0 gets a launcher's other signals too, and may handle them.
      TerminateJob(Signal, IsFromLauncher);
    }
    return;
  }

  if (Requested.sa_flags & SA_RESETHAND)
    installAction(Signal, {});
  if (isFaultSignal(Signal) && hasRemoteData() && canGatherInHandler(Context))
    acquireAllForRead();
  const int Interrupted = std::exchange(HandledSignal, Signal);
  if (Requested.sa_flags & SA_SIGINFO)
    Requested.sa_sigaction(Signal, Info, Context);
  else
    Requested.sa_handler(Signal);
  HandledSignal = Interrupted;
}

/// Whether a handler is running, which may have interrupted the allocator. One
/// that has left by siglongjmp no longer blocks its signal.
bool isInSignalHandler() {
  sigset_t Blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &Blocked);
  return HandledSignal && sigismember(&Blocked, HandledSignal);
}

/// The program's handler of SIGABRT may read any data, and may jump out.
void gatherBeforeAbort() {
  if (!CatchingProcess || getpid() != CatchingProcess ||
      !runtime::hasSignalHandler(SIGABRT) || isInSignalHandler())
    return;
  if (const auto *ActiveBody = runtime::BodyScope::getOutermost();
      ActiveBody && !ActiveBody->IsParallel)
    runtime::BodyScope::abandonAll();
  acquireAllForWrite();
}

/// A stack overflow leaves no room on the stack itself. This one is mapped, as
/// AddressSanitizer unmaps it when the thread ends.
void installSignalStack() {
  constexpr std::size_t StackBytes = 1 << 18;
  stack_t Stack{mmap(nullptr, StackBytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
                0, StackBytes};
  if (Stack.ss_sp != MAP_FAILED)
    sigaltstack(&Stack, nullptr);
}

void unblockSignal(int Signal) {
  sigset_t Signals;
  sigemptyset(&Signals);
  sigaddset(&Signals, Signal);
  pthread_sigmask(SIG_UNBLOCK, &Signals, nullptr);
}

} // namespace

int setKernelAction(int Signal, const Action *New, Action *Old) {
  return (*Sigaction)(Signal, New, Old);
}

void resolveSignalFunctions() {
  *Sigaction;
  *BsdSignal;
  *SysvSignal;
  *Abort;
  *AssertFail;
}

void catchFatalSignals(bool IsWorker, void (*Terminate)(int, bool)) {
  CatchingProcess = getpid();
  IsWorkerProcess = IsWorker;
  TerminateJob = Terminate;
  Executable = new LoadedObject(LoadedObject::findAll().front());
  installSignalStack();
  // A library's constructor may have installed a handler, which is for rank 0.
  // AddressSanitizer's would end one rank, and not the job.
  for (int Signal : FatalSignals)
    if (isFaultSignal(Signal) &&
        (IsWorker || (runtime::hasRedZones() && collectives::size() > 1)))
      installAction(Signal, {});
    else
      adoptKernelAction(Signal);
}

bool isFaultSignal(int Signal) {
  return std::ranges::count(runtime::FaultSignals, Signal) > 0;
}

void forceSignalHandler(int Signal, void (*Handler)(int)) {
  Action Forced{};
  Forced.sa_handler = Handler;
  setKernelAction(Signal, &Forced, nullptr);
  unblockSignal(Signal);
}

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

[[gnu::weak]] int sigaction(int Signal, const Action *New,
                            Action *Old) noexcept {
  if (New)
    runtime::noteSignalActionChange();
  if (!isCaught(Signal))
    return setKernelAction(Signal, New, Old);
  Action Current{};
  setKernelAction(Signal, nullptr, &Current);
  if (isDispatcher(Current.sa_handler))
    Current = ProgramActions[Signal];
  if (New)
    installAction(Signal, *New);
  if (Old)
    *Old = Current;
  return 0;
}

[[gnu::weak]] sighandler_t signal(int Signal, sighandler_t Handler) noexcept {
  return setHandler(BsdSignal, Signal, Handler);
}

/// What signal() is in a strict ISO C mode.
[[gnu::weak]] sighandler_t __sysv_signal(int Signal,
                                         sighandler_t Handler) noexcept {
  return setHandler(SysvSignal, Signal, Handler);
}

/// If the program's handler returns, the C library's abort() would restore the
/// kernel's default action.
[[gnu::weak]] void abort() noexcept {
  gatherBeforeAbort();
  if (CatchingProcess && getpid() == CatchingProcess) {
    unblockSignal(SIGABRT);
    std::raise(SIGABRT);
    TerminateJob(SIGABRT, /*IsFromLauncher=*/false);
  }
  (*Abort)();
  __builtin_unreachable();
}

/// The C library's own does not call the abort() above.
[[gnu::weak]] void __assert_fail(const char *Assertion, const char *File,
                                 unsigned Line, const char *Function) noexcept {
  runtime::captureFailedAssertion(Assertion, File, Line, Function);
  gatherBeforeAbort();
  (*AssertFail)(Assertion, File, Line, Function);
  __builtin_unreachable();
}
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

} // namespace adppg::process
