// Abandons tasks of a loop on a team. The iterations after one that terminates
// the program would not run sequentially, so they may fault or never finish, as
// may a speculative iteration that has read a stale value.
//
// While no task fails, a task costs a sigsetjmp() and no system call.
#ifndef ADPPG_BODY_TASKSUPERVISOR_H
#define ADPPG_BODY_TASKSUPERVISOR_H

#include "BodyScope.h"
#include "Machine/MachineModel.h"
#include "Memory/Heap.h"

#include <atomic>
#include <cfenv>
#include <csignal>
#include <limits>
#include <vector>

namespace adppg::runtime {

/// A task that called exit() or abort(), faulted, or called throwTermination().
struct TaskFailure {
  Integer Task;
  Termination Reason;
};

/// Supervises one execution of a loop, whose tasks are identified by numbers
/// that increase in iteration order.
class TaskSupervisor {
public:
  /// Every team member has a handler for the fault signals, and blocks none.
  static constexpr int InterruptSignal = SIGABRT;
  /// The si_value that distinguishes an interrupt from the program's signals. A
  /// timer that sends it makes the running task fail with SIGXCPU.
  static constexpr int InterruptValue = 0x61647067;

  /// On rank 0's main thread. \p Body is the address of the loop's body.
  TaskSupervisor(Address Body, int MemberCount);

  /// Runs \p Callback on the calling \p Member, unless \p Task has been
  /// abandoned. If it fails, abandons all later tasks. Returns whether it ran
  /// to completion. No destructor runs in the frames of a \p Callback that does
  /// not.
  bool runTask(int Member, Integer Task, FunctionRef<void()> Callback);
  /// On any member, outside runTask(). Keeps the tasks after \p Task from
  /// starting, interrupts those that are running, and waits until they stop.
  void abandonTasksAfter(Integer Task);
  /// Whether any member is in runTask().
  bool hasRunningTask() const;

  /// After all members have finished: the earliest task that failed. All tasks
  /// before it are complete, unless abandonTasksAfter() was called for one.
  std::optional<TaskFailure> getFailure() const;

  /// For a signal handler. Returns whether a supervisor sent the signal, unless
  /// it abandons this thread's task.
  static bool handleInterrupt(const siginfo_t &Info, const void *Context);

private:
  static constexpr Integer NoTask = std::numeric_limits<Integer>::min();

  struct alignas(MachineModel::FalseSharingBytes) MemberState {
    std::atomic<Integer> RunningTask = NoTask;
    /// Valid while a task is running.
    std::atomic<pid_t> ProcessId = 0, ThreadId = 0;
    std::optional<TaskFailure> Failure;
  };

  /// The code that may be interrupted.
  Extent BodyModule;
  /// A signal handler starts with the default environment.
  std::fenv_t FloatingEnvironment;
  std::vector<MemberState> Members;
  /// Later tasks have been abandoned.
  std::atomic<Integer> LastTask = std::numeric_limits<Integer>::max();
};

} // namespace adppg::runtime

#endif
