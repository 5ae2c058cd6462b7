// The tasks of a loop that may write to a stream, terminate the program or need
// a rollback. These effects take place after the loop, in task order.
#ifndef ADPPG_TEAM_SUPERVISEDTASKS_H
#define ADPPG_TEAM_SUPERVISEDTASKS_H

#include "Body/OutputLog.h"
#include "Body/TaskSupervisor.h"
#include "Sets/Partition.h"
#include "Support/Clock.h"
#include "Synchronization.h"

namespace adppg::runtime {

class SupervisedTasks {
public:
  static bool isRequired(const LoopHeader &Loop) {
    return Loop.HasOutput || Loop.NeedsRollback;
  }

  /// \p MemberCount is 1 if the tasks run in order.
  SupervisedTasks(const LoopHeader &Loop, Address Body, Integer TaskCount,
                  int MemberCount);
  SupervisedTasks(const SupervisedTasks &) = delete;
  /// Discards any output that has not been replayed.
  ~SupervisedTasks();

  /// Runs \p Callback with the task's output captured, unless an earlier task
  /// has failed. See TaskSupervisor::runTask(). Must be called for every task.
  void runTask(int Member, Integer Task, FunctionRef<void()> Callback);

  /// After all members have finished: whether every task ran to completion.
  bool isComplete() const;
  bool hasTerminated() const { return Supervisor.getFailure().has_value(); }
  /// Writes the output up to the earliest failure, and then terminates the
  /// program if there is one. A failed write sets errno.
  void replayEffects();

private:
  struct alignas(MachineModel::CacheLineBytes) TaskOutput : OutputLog {};

  /// The first task is the only one that cannot read a stale value. Abandons
  /// the others if they take far longer than its \p FirstTaskTime.
  void awaitSpeculativeTasks(Nanoseconds FirstTaskTime);

  TaskSupervisor Supervisor;
  std::vector<TaskOutput> Outputs;
  const bool HasTimeout;
  std::atomic<bool> HasIncompleteTask = false;
  /// Only if HasTimeout.
  ProgressCounter FinishedTasks;
};

} // namespace adppg::runtime

#endif
