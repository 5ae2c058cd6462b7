#include "PlanningPolicy.h"

#include <algorithm>

namespace adppg::runtime {

constexpr Nanoseconds TimePerStep = 10;

Integer countInspectedIterations(const AccessDescriptor &Descriptor,
                                 const LoopHeader &Loop) {
  auto IsCheckedWrite = [](const MemoryAccess &Access) {
    return Access.DiagnosticName && (Access.Kind == AccessKind::Write ||
                                     Access.Kind == AccessKind::Update);
  };
  auto HasVariableBounds = [](const ExprNode &Node) {
    return Node.Operation == ExprKind::InnerIndex &&
           !(isConstant(Node.First) && isConstant(Node.Second));
  };
  // The rows of a triangular or pipelined nest are also inspected individually.
  bool NeedsInspection =
      Descriptor.ColumnIndex ||
      std::ranges::any_of(Descriptor.Accesses, IsCheckedWrite) ||
      (std::ranges::none_of(Descriptor.Nodes, isLoad) &&
       std::ranges::any_of(Descriptor.Nodes, HasVariableBounds));
  return NeedsInspection ? Loop.TripCount : 0;
}

/// The exact inspection may take as long as the loop, and the initial one 1% of
/// that.
static PlanningBudget scaleBudget(const MachineModel &Machine,
                                  std::optional<double> OperationCount) {
  constexpr double AssumedOperationCount = 1e9, MaxOperationCount = 1e15;
  constexpr Integer MaxInitialBoxCount = 1 << 15;
  double BoxCount = std::min(OperationCount.value_or(AssumedOperationCount),
                             MaxOperationCount) *
                    Machine.TimePerOperation / Machine.TimePerInspectedBox;
  const PlanningBudget MinBudget;
  return {std::clamp(Integer(BoxCount / 100), MinBudget.MaxInitialBoxCount,
                     MaxInitialBoxCount),
          std::max(Integer(BoxCount), MinBudget.MaxExactBoxCount)};
}

PlanningBudget selectPlanningBudget(const JobConfiguration &Job,
                                    const AccessDescriptor &Descriptor,
                                    const LoopHeader &Loop,
                                    std::optional<double> OperationCount,
                                    FunctionRef<bool()> HasConcurrentCode,
                                    PlanningHistory &History) {
  PlanningBudget Budget = scaleBudget(Job.Machine, OperationCount);
  Budget.FillsGaps = ++History.PlanCount > 2 &&
                     Loop.LoopSchedule.Kind == Schedule::ScheduleKind::Block &&
                     !Descriptor.PivotIndex && !Descriptor.ColumnIndex &&
                     !HasConcurrentCode();
  // A pipelined nest is known to have conflicts.
  if (Descriptor.ColumnIndex || History.BackoffCount)
    Budget.MaxExactBoxCount = 0;
  if (History.BackoffCount)
    --History.BackoffCount;
  return Budget;
}

Integer selectStepLimit(const MachineModel &Machine,
                        std::optional<Nanoseconds> TimeBudget,
                        std::optional<double> OperationCount,
                        const PlanningHistory &History) {
  constexpr double MaxTime = 1e14;
  if (TimeBudget)
    return *TimeBudget / TimePerStep;
  if (!OperationCount)
    return StepBudget::Unlimited;
  const auto Time = Nanoseconds(
      std::clamp(*OperationCount * Machine.TimePerOperation, 0.0, MaxTime));
  return (selectInspectionBudget(Time, 0) + 2 * History.AbandonedPlanningTime) /
         TimePerStep;
}

void recordNewPlan(const JobConfiguration &Job, const LoopPlan &Plan,
                   int PartitionCount, std::optional<double> OperationCount,
                   PlanningHistory &History) {
  if (Plan.IsOverBudget) {
    History.AbandonedPlanningTime = Plan.StepCount * TimePerStep;
    return History.Costs.recordWastedTime(
        double(History.AbandonedPlanningTime));
  }
  History.Costs.recordNewPlan(CostModel(Job.Machine, PartitionCount),
                              OperationCount.value_or(0),
                              Integer(Plan.Readers.getSegmentCount()) +
                                  Integer(Plan.Writers.getSegmentCount()));
  if (!Plan.AnalysisEffort.IsExactMode || Job.AlwaysDistributes)
    return;
  History.ConflictWeight = Plan.Dependence == DependenceResult::Independent
                               ? 0
                               : 2 * History.ConflictWeight + 1;
  History.BackoffCount = History.ConflictWeight / 2;
}

} // namespace adppg::runtime
