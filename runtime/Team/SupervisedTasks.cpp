#include "SupervisedTasks.h"

#include "Threads/Team.h"

#include <algorithm>
#include <cerrno>

namespace adppg::runtime {

SupervisedTasks::SupervisedTasks(const LoopHeader &Loop, Address Body,
                                 Integer TaskCount, int MemberCount)
    : Supervisor(Body, MemberCount), Outputs(TaskCount),
      HasTimeout(Loop.IsSpeculative && MemberCount > 1) {}

SupervisedTasks::~SupervisedTasks() {
  if (std::ranges::none_of(Outputs, &OutputLog::hasSpilled))
    return;
  // Only the process that has opened a descriptor can close it.
  runOnTeam([this](int Member) {
    if (!Member || getRankOfMember(Member) != getRankOfMember(Member - 1))
      for (OutputLog &Log : Outputs)
        Log.closeFiles();
  });
}

void SupervisedTasks::runTask(int Member, Integer Task,
                              FunctionRef<void()> Callback) {
  const Nanoseconds StartTime = HasTimeout ? readClock() : 0;
  Outputs[Task].startCapture(Task);
  if (!Supervisor.runTask(Member, Task, Callback))
    HasIncompleteTask = true;
  OutputLog::stopCapture();
  if (!HasTimeout)
    return;
  FinishedTasks.increment();
  if (!Task)
    awaitSpeculativeTasks(readClock() - StartTime);
}

void SupervisedTasks::awaitSpeculativeTasks(Nanoseconds FirstTaskTime) {
  constexpr Integer MaxTimeRatio = 64;
  // Covers a member that the system has preempted.
  constexpr Nanoseconds MinTimeout = 250'000'000;
  const Nanoseconds Deadline =
      readClock() + MinTimeout +
      MaxTimeRatio * FirstTaskTime * std::ssize(Outputs);
  while (FinishedTasks.getValue() < std::ssize(Outputs)) {
    if (readClock() > Deadline)
      return Supervisor.abandonTasksAfter(0);
    sched_yield();
  }
}

bool SupervisedTasks::isComplete() const { return !HasIncompleteTask; }

void SupervisedTasks::replayEffects() {
  const std::optional<TaskFailure> Failure = Supervisor.getFailure();
  const Integer LastTask = Failure ? Failure->Task : std::ssize(Outputs) - 1;
  int Error = errno;
  for (OutputLog &Log : std::span(Outputs).first(LastTask + 1)) {
    const Integer Size = Log.size();
    if (!Size)
      continue;
    if (const int WriteError = replayOutput(
            {&Size, 1}, [&](int, std::span<char> Block) { Log.read(Block); },
            LastTask))
      Error = WriteError;
  }
  errno = Error;
  if (Failure)
    terminateProgram(Failure->Reason);
}

} // namespace adppg::runtime
