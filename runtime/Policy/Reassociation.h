// When a loop with a floating-point sum or product is prepared for
// re-execution.
//
// Reassociation may only change rounding. If a partial result nears overflow or
// underflow, the loop is re-executed sequentially, which needs the old values
// of the bytes that it both reads and writes.

#ifndef ADPPG_POLICY_REASSOCIATION_H
#define ADPPG_POLICY_REASSOCIATION_H

#include "Machine/MachineModel.h"
#include "Planner/LoopPlan.h"

namespace adppg::runtime {

/// The state of one loop in the source.
class ReassociationPolicy {
public:
  /// Exponential backoff after range errors: returns true, and counts the call,
  /// if this execution is to be sequential from the start.
  bool takeSequentialCall();

  /// Whether to copy \p Plan.Overwritten before this execution. A copy that is
  /// expensive relative to \p OperationCount is charged to a fixed budget,
  /// unless the loop has a product or has had a range error.
  bool shouldSaveInputs(const MachineModel &Machine, const LoopPlan &Plan,
                        const LoopHeader &Loop,
                        std::optional<double> OperationCount);

  /// Whether shouldSaveInputs() may still return true for such a call.
  bool maySaveInputs(const MachineModel &Machine, const LoopHeader &Loop,
                     std::optional<double> OperationCount) const;
  /// Charges the budget for a plan that only the copy needs.
  void recordExtraPlan();

  void recordRangeError();

private:
  Integer CopyBudgetBytes = 32 << 20;
  Integer BackoffCount = 0, SequentialCallCount = 0;
};

} // namespace adppg::runtime

#endif
