#include "CostHistory.h"

namespace adppg::runtime {

double CostHistory::estimateBenefit(const CostModel &Model,
                                    double OperationCount) const {
  return Model.estimateBenefit(OperationCount) -
         (SingleUsePlanCount ? Model.Machine.TimePerPlan : 0);
}

bool CostHistory::shouldDistribute(const CostModel &Model,
                                   double OperationCount,
                                   Integer BytesIfDistributed,
                                   Integer BytesIfOnRoot, Integer RepeatCount) {
  double MigrationTime = double(BytesIfDistributed - BytesIfOnRoot) *
                         Model.Machine.TimePerMigratedByte;
  return Migration.shouldMigrate(estimateBenefit(Model, OperationCount),
                                 MigrationTime, RepeatCount);
}

bool CostHistory::isPlanningAmortized(const CostModel &Model,
                                      double OperationCount,
                                      Integer InspectedIterationCount) {
  double FirstPlanTime =
      double(InspectedIterationCount) * Model.Machine.TimePerPlannedSegment;
  UnamortizedTime = UnamortizedTime.value_or(FirstPlanTime) -
                    estimateBenefit(Model, OperationCount);
  if (*UnamortizedTime > 0)
    return false;
  UnamortizedTime = 0;
  return true;
}

void CostHistory::recordNewPlan(const CostModel &Model, double OperationCount,
                                Integer SegmentCount) {
  // Only a plan that is replaced without being reused is charged.
  double PlanningTime =
      double(SegmentCount) * Model.Machine.TimePerPlannedSegment;
  if (SingleUsePlanCount++ &&
      PlanningTime >
          Model.Machine.TimePerPlan + estimateBenefit(Model, OperationCount))
    UnamortizedTime = PlanningTime / MaxOverheadFraction;
}

} // namespace adppg::runtime
