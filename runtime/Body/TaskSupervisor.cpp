#include "TaskSupervisor.h"

#include "System/Interrupts.h"
#include "Watchdog.h"

#include <algorithm>
#include <chrono>
#include <sys/syscall.h>
#include <thread>
#include <unistd.h>

namespace adppg::runtime {
namespace {

/// The task that this thread is running.
thread_local const TaskSupervisor *ActiveSupervisor = nullptr;
thread_local Integer ActiveTask = 0;

void sendInterrupt(pid_t ProcessId, pid_t ThreadId) {
  siginfo_t Info{};
  Info.si_signo = TaskSupervisor::InterruptSignal;
  Info.si_code = SI_QUEUE;
  Info.si_value.sival_int = TaskSupervisor::InterruptValue;
  syscall(SYS_rt_tgsigqueueinfo, ProcessId, ThreadId, Info.si_signo, &Info);
}

} // namespace

TaskSupervisor::TaskSupervisor(Address Body, int MemberCount)
    : BodyModule(findModuleBounds(Body)), Members(MemberCount) {
  std::fegetenv(&FloatingEnvironment);
}

bool TaskSupervisor::runTask(int Member, Integer Task,
                             FunctionRef<void()> Callback) {
  thread_local const pid_t ProcessId = getpid(),
                           ThreadId = pid_t(syscall(SYS_gettid));
  MemberState &State = Members[Member];
  State.ProcessId.store(ProcessId, std::memory_order_relaxed);
  State.ThreadId.store(ThreadId, std::memory_order_relaxed);
  // abandonTasksAfter() accesses the two variables in the opposite order, so it
  // sees every task that starts.
  State.RunningTask = Task;
  const bool IsAbandoned = Task > LastTask;
  std::optional<Termination> Reason;
  if (!IsAbandoned) {
    ActiveTask = Task;
    ActiveSupervisor = this;
    Reason = catchTermination([&] {
      InterruptScope AllowInterrupts(true);
      Callback();
    });
    ActiveSupervisor = nullptr;
  }
  State.RunningTask.store(NoTask, std::memory_order_release);
  if (!Reason)
    return !IsAbandoned;

  std::fesetenv(&FloatingEnvironment);
  if (Task <= LastTask) {
    State.Failure = {Task, *Reason};
    abandonTasksAfter(Task);
  }
  return false;
}

void TaskSupervisor::abandonTasksAfter(Integer Task) {
  for (Integer Previous = LastTask;
       Task < Previous && !LastTask.compare_exchange_weak(Previous, Task);) {
  }
  // An interrupt has no effect on a member that is in library code.
  constexpr std::chrono::microseconds RetryPeriod(200);
  for (const MemberState &State : Members)
    while (State.RunningTask > Task) {
      sendInterrupt(State.ProcessId, State.ThreadId);
      std::this_thread::sleep_for(RetryPeriod);
    }
}

bool TaskSupervisor::hasRunningTask() const {
  return std::ranges::any_of(Members, [](const MemberState &State) {
    return State.RunningTask != NoTask;
  });
}

std::optional<TaskFailure> TaskSupervisor::getFailure() const {
  for (const MemberState &State : Members)
    if (State.Failure && State.Failure->Task == LastTask)
      return State.Failure;
  return std::nullopt;
}

bool TaskSupervisor::handleInterrupt(const siginfo_t &Info,
                                     const void *Context) {
  const bool IsTimeout = Info.si_code == SI_TIMER;
  if (Info.si_signo != InterruptSignal ||
      (Info.si_code != SI_QUEUE && !IsTimeout) ||
      Info.si_value.sival_int != InterruptValue)
    return false;
  if (ActiveSupervisor &&
      (IsTimeout || ActiveTask > ActiveSupervisor->LastTask) &&
      isInterruptible(ActiveSupervisor->BodyModule, Context))
    throwTermination({Termination::Signal, SIGXCPU}, Context);
  return true;
}

} // namespace adppg::runtime
