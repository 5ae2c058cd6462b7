// Amortizes the costs of plans and transfers over the calls of one loop.
#ifndef ADPPG_POLICY_COSTHISTORY_H
#define ADPPG_POLICY_COSTHISTORY_H

#include "BreakEvenPolicy.h"
#include "CostModel.h"

#include <optional>

namespace adppg::runtime {

class CostHistory {
public:
  /// Whether \p OperationCount is profitable in parallel if no data has to
  /// move.
  bool mayBeProfitable(const CostModel &Model, double OperationCount) const {
    return estimateBenefit(Model, OperationCount) > 0;
  }
  /// Whether to distribute this call, given the bytes that each choice
  /// transfers.
  bool shouldDistribute(const CostModel &Model, double OperationCount,
                        Integer BytesIfDistributed, Integer BytesIfOnRoot,
                        Integer RepeatCount = 1);
  /// Accumulates this call's benefit, and returns whether the total covers the
  /// cost of planning, which grows with \p InspectedIterationCount.
  bool isPlanningAmortized(const CostModel &Model, double OperationCount,
                           Integer InspectedIterationCount);

  /// Records a plan cache miss, whose plan has byte maps of \p SegmentCount
  /// segments.
  void recordNewPlan(const CostModel &Model, double OperationCount,
                     Integer SegmentCount);
  void recordPlanReuse() { SingleUsePlanCount = 0; }
  /// Records an execution that was rolled back, or a plan that was abandoned.
  /// Either delays the next plan.
  void recordWastedTime(double Time) {
    UnamortizedTime = Time / MaxOverheadFraction;
  }
  /// Whether each of the latest plans was used only once.
  bool replansEveryCall() const { return SingleUsePlanCount > 2; }

private:
  /// The benefit of a call, less a plan if the previous call needed one.
  double estimateBenefit(const CostModel &Model, double OperationCount) const;

  BreakEvenPolicy Migration;
  /// The benefit that must still accumulate before the next plan is made.
  std::optional<double> UnamortizedTime;
  /// The plans made since one was last reused.
  Integer SingleUsePlanCount = 0;
};

} // namespace adppg::runtime

#endif
