#include "TaskTimeout.h"

#include "Body/TaskSupervisor.h"

#include <sys/syscall.h>
#include <unistd.h>

namespace adppg::runtime {
namespace {

/// Uses the raw system call, so that hasProgramThreads() sees only the
/// program's import of timer_create(). Returns -1 on failure.
int createThreadTimer() {
  sigevent Event{};
  Event.sigev_notify = SIGEV_THREAD_ID;
  Event.sigev_signo = TaskSupervisor::InterruptSignal;
  Event.sigev_value.sival_int = TaskSupervisor::InterruptValue;
  Event._sigev_un._tid = pid_t(syscall(SYS_gettid));
  int Timer = -1;
  syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &Event, &Timer);
  return Timer;
}

/// A \p Timeout of 0 cancels the timer. Returns whether it exists.
bool setThreadTimer(Nanoseconds Timeout) {
  // An interrupt has no effect on a thread that is in library code.
  constexpr Nanoseconds RetryPeriod = 1'000'000, Second = 1'000'000'000;
  thread_local const int Timer = createThreadTimer();
  const itimerspec Times{{0, RetryPeriod},
                         {Timeout / Second, Timeout % Second}};
  return syscall(SYS_timer_settime, Timer, 0, &Times, nullptr) == 0;
}

} // namespace

TaskTimeout::TaskTimeout(Nanoseconds Timeout)
    : IsArmed(setThreadTimer(Timeout)) {}

TaskTimeout::~TaskTimeout() { setThreadTimer(0); }

} // namespace adppg::runtime
