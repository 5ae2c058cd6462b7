#include "Concurrency.h"

#include "Imports.h"
#include "Interpose.h"
#include "adppg/sequential.h"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <pthread.h>
#include <threads.h>

namespace adppg::runtime {
namespace {

constinit std::atomic<int> ProgramThreadCount = 0;
thread_local bool IsProgramThread = false;
/// Sets of signal numbers. The second is valid for the members of the first.
constinit std::atomic<std::uint64_t> QueriedSignals = 0, HandledSignals = 0;

template <class Result> struct ThreadStart {
  Result (*Routine)(void *);
  void *Argument;
};

/// A thread-local object is also destroyed by pthread_exit() and cancellation.
struct ThreadLifetime {
  ~ThreadLifetime() { --ProgramThreadCount; }
};

template <class Result> Result runProgramThread(void *Allocation) {
  thread_local ThreadLifetime Lifetime;
  IsProgramThread = true;
  auto Start = *static_cast<ThreadStart<Result> *>(Allocation);
  std::free(Allocation);
  return Start.Routine(Start.Argument);
}

/// Calls \p Create with a start routine and its argument; 0 means success.
template <class Result, class Creator>
int createThread(ThreadStart<Result> Start, int OutOfMemoryStatus,
                 const Creator &Create) {
  if (!detail::Thread.CanDistribute && !IsProgramThread)
    return Create(Start.Routine, Start.Argument);
  auto *Allocation =
      static_cast<ThreadStart<Result> *>(std::malloc(sizeof Start));
  if (!Allocation)
    return OutOfMemoryStatus;
  *Allocation = Start;
  ++ProgramThreadCount;
  int Status = Create(runProgramThread<Result>, Allocation);
  if (Status != 0) {
    --ProgramThreadCount;
    std::free(Allocation);
  }
  return Status;
}

constinit NextSymbol<int(pthread_t *, const pthread_attr_t *, void *(*)(void *),
                         void *)>
    NextPthreadCreate("pthread_create");
constinit NextSymbol<int(thrd_t *, thrd_start_t, void *)>
    NextThrdCreate("thrd_create");

} // namespace

bool hasProgramThreads() {
  // For these, the C library creates threads that run the program's callbacks
  // or store to its buffers.
  constexpr std::string_view ThreadCreators[] = {
      "timer_create", "mq_notify",  "getaddrinfo_a", "aio_read",
      "aio_read64",   "lio_listio", "lio_listio64"};
  static const bool MayHaveLibraryThreads =
      std::ranges::any_of(ThreadCreators, mayImportSymbol);
  return ProgramThreadCount > 0 || MayHaveLibraryThreads;
}

bool hasSignalHandler(int Signal) {
  const std::uint64_t Bit = std::uint64_t{1} << Signal;
  if (!(QueriedSignals.load(std::memory_order_relaxed) & Bit)) {
    QueriedSignals |= Bit;
    struct sigaction Action{};
    sigaction(Signal, nullptr, &Action);
    if (Action.sa_handler == SIG_DFL || Action.sa_handler == SIG_IGN)
      HandledSignals &= ~Bit;
    else
      HandledSignals |= Bit;
  }
  return HandledSignals & Bit;
}

bool hasConcurrentCode() {
  constexpr int Signals[] = {SIGALRM, SIGVTALRM, SIGCHLD,
                             SIGIO,   SIGUSR1,   SIGUSR2};
  return hasProgramThreads() || std::ranges::any_of(Signals, hasSignalHandler);
}

void noteSignalActionChange() { QueriedSignals = 0; }

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

[[gnu::weak]] int pthread_create(pthread_t *Thread,
                                 const pthread_attr_t *Attributes,
                                 void *(*Routine)(void *),
                                 void *Argument) noexcept {
  return createThread<void *>(
      {Routine, Argument}, EAGAIN, [&](auto *Start, void *Data) {
        return (*NextPthreadCreate)(Thread, Attributes, Start, Data);
      });
}

[[gnu::weak]] int thrd_create(thrd_t *Thread, thrd_start_t Routine,
                              void *Argument) {
  return createThread<int>({Routine, Argument}, thrd_nomem,
                           [&](auto *Start, void *Data) {
                             return (*NextThrdCreate)(Thread, Start, Data);
                           });
}
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

} // namespace adppg::runtime
