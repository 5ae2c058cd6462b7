#include "TeamPolicy.h"

#include <algorithm>
#include <bit>

namespace adppg::runtime {

void TeamHistory::recordTest(bool HasSucceeded) {
  constexpr Integer MaxFailureWeight = 1 << 16;
  if (!isTestObservable())
    return;
  FailureWeight =
      HasSucceeded ? 0 : std::min(2 * FailureWeight + 1, MaxFailureWeight);
  BackoffCount = FailureWeight / 2;
}

bool TeamHistory::takeBackoffCall() {
  if (!BackoffCount)
    return false;
  --BackoffCount;
  return true;
}

static Integer selectTasksPerMember(const LoopHeader &Loop,
                                    const TeamHistory &History,
                                    const TaskCountFacts &Facts) {
  constexpr Integer MaxTaskCount = 64, MaxInspectedTaskCount = 8,
                    MaxOrderedTaskCount = 16, MinIterationsPerOrderedTask = 32;
  constexpr Nanoseconds MinTaskTime = 20'000;
  const bool RequestsBalance =
      Loop.LoopSchedule.Kind != Schedule::ScheduleKind::Block ||
      History.MayBalance;
  // The updates that a task records should stay in its cache.
  if (constexpr Integer UpdatesPerTask = 1 << 13;
      Loop.OrderedUpdateCount && !Facts.CopiesData)
    return std::clamp(Loop.TripCount / Facts.TeamSize /
                          ceilDiv(UpdatesPerTask, Loop.OrderedUpdateCount),
                      MaxInspectedTaskCount, MaxTaskCount);
  if (Facts.CopiesData || Facts.IsPipelined ||
      (Facts.IsForced && !isDynamic(Loop.LoopSchedule)) ||
      (Facts.HasCostEstimate && !RequestsBalance))
    return 1;
  // Such tasks also cost their overhead when they run in order.
  if (Loop.NeedsDeterministicOrder)
    return std::min(MaxOrderedTaskCount,
                    Loop.TripCount / Facts.TeamSize /
                        (RequestsBalance ? 2 : MinIterationsPerOrderedTask));
  const Integer Limit =
      Facts.IsInspected ? MaxInspectedTaskCount : MaxTaskCount;
  if (!Facts.ExpectedTime)
    return Limit;
  // A power of two, so that noise seldom changes the partition and its plan.
  return Integer(std::bit_floor(detail::Unsigned(
      std::min(Limit, *Facts.ExpectedTime / Facts.TeamSize / MinTaskTime))));
}

int selectTaskCount(const LoopHeader &Loop, const TeamHistory &History,
                    const TaskCountFacts &Facts) {
  return int(std::min(
      Loop.TripCount,
      Facts.TeamSize *
          std::max<Integer>(1, selectTasksPerMember(Loop, History, Facts))));
}

bool shouldProbe(const LoopHeader &Loop, const TaskCountFacts &Facts) {
  // One iteration alone then delays the loop by at most 1/16.
  constexpr Integer MinIterationsPerMember = 16;
  return Loop.AllowsUntestedTasks && !Loop.IsSequential &&
         !Loop.NeedsDeterministicOrder && !Facts.ExpectedTime &&
         (Facts.IsInspected || !Facts.HasCostEstimate) &&
         Loop.TripCount >= MinIterationsPerMember * Facts.TeamSize;
}

Nanoseconds selectInspectionBudget(std::optional<Nanoseconds> ExpectedTime,
                                   Nanoseconds TotalTime) {
  constexpr Nanoseconds MinBudget = 100'000, DefaultBudget = 4'000'000;
  return MinBudget + TotalTime / 64 +
         (ExpectedTime ? *ExpectedTime / 8 : DefaultBudget);
}

} // namespace adppg::runtime
