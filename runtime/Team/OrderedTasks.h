// Applies the floating-point updates of a team's tasks in iteration order.
//
// A task whose predecessors have all finished applies its updates directly. Any
// other records them, and applies them when its turn comes.
#ifndef ADPPG_TEAM_ORDEREDTASKS_H
#define ADPPG_TEAM_ORDEREDTASKS_H

#include "Reductions/UpdateLog.h"
#include "Synchronization.h"

namespace adppg::runtime {

class OrderedTasks {
public:
  OrderedTasks(const LoopHeader &Loop,
               std::span<const ArrayReduction> Reductions);

  /// Runs \p Callback as \p Task, and returns once its updates are applied.
  /// Must be called for every task, and tasks must start in order.
  void runTask(Integer Task, FunctionRef<void()> Callback);

private:
  class TaskRecorder;

  const OrderedTargets Targets;
  ProgressCounter AppliedTaskCount;
};

} // namespace adppg::runtime

#endif
