#include "OrderedTasks.h"

#include "Policy/ScheduleSelection.h"

namespace adppg::runtime {

class OrderedTasks::TaskRecorder final : public UpdateRecorder {
public:
  TaskRecorder(OrderedTasks &Tasks, Integer Task) : Tasks(Tasks), Task(Task) {}

  char *recordUpdate(Address Target, detail::ReplayFunction Replay,
                     Integer Size) override {
    if (!Tasks.Targets.findSegment(Target, LatestSegment))
      return nullptr;
    if (Log.getBytes().size() < MaxOrderedUpdateBytes)
      return appendUpdate(Log, Target, toAddress(Replay), Size);
    applyUpdates();
    return nullptr;
  }

  /// Waits for the task's turn. Later updates are not recorded.
  void applyUpdates() {
    setUpdateRecorder(nullptr);
    Tasks.AppliedTaskCount.waitFor(Task);
    replayUpdates(Log.getBytes());
    Log.clear();
  }

private:
  OrderedTasks &Tasks;
  const Integer Task;
  ByteWriter Log;
  OrderedTargets::Segment LatestSegment{};
};

OrderedTasks::OrderedTasks(const LoopHeader &Loop,
                           std::span<const ArrayReduction> Reductions)
    : Targets(Loop, Reductions, [](Address Original) { return Original; }) {}

void OrderedTasks::runTask(Integer Task, FunctionRef<void()> Callback) {
  TaskRecorder Recorder(*this, Task);
  if (AppliedTaskCount.getValue() < Task)
    setUpdateRecorder(&Recorder);
  Callback();
  Recorder.applyUpdates();
  AppliedTaskCount.advanceTo(Task + 1);
}

} // namespace adppg::runtime
