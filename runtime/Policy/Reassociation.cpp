#include "Reassociation.h"

#include <algorithm>

namespace adppg::runtime {

bool ReassociationPolicy::takeSequentialCall() {
  if (!SequentialCallCount)
    return false;
  --SequentialCallCount;
  return true;
}

/// The plan that a copy needs costs about as much as copying this many bytes.
constexpr Integer PlanBytes = 1 << 16;

/// The bytes that a call can copy in a small fraction of its time.
static double getCheapByteCount(const MachineModel &Machine,
                                const LoopHeader &Loop,
                                std::optional<double> OperationCount) {
  constexpr double MaxCopyFraction = 1.0 / 32;
  // A loop of unknown cost has data-dependent inner loops.
  constexpr double AssumedIterationCost = 256;
  return MaxCopyFraction * Machine.TimePerOperation /
         Machine.TimePerCopiedByte *
         OperationCount.value_or(AssumedIterationCost * double(Loop.TripCount));
}

bool ReassociationPolicy::maySaveInputs(
    const MachineModel &Machine, const LoopHeader &Loop,
    std::optional<double> OperationCount) const {
  return Loop.ReassociatesProduct || BackoffCount || CopyBudgetBytes > 0 ||
         getCheapByteCount(Machine, Loop, OperationCount) >= PlanBytes;
}

void ReassociationPolicy::recordExtraPlan() { CopyBudgetBytes -= PlanBytes; }

bool ReassociationPolicy::shouldSaveInputs(
    const MachineModel &Machine, const LoopPlan &Plan, const LoopHeader &Loop,
    std::optional<double> OperationCount) {
  Integer ByteCount = Plan.OverwrittenSharedBytes;
  if (Loop.ReassociatesProduct || BackoffCount ||
      double(ByteCount) <= getCheapByteCount(Machine, Loop, OperationCount))
    return true;
  if (ByteCount > CopyBudgetBytes)
    return false;
  CopyBudgetBytes -= ByteCount;
  return true;
}

void ReassociationPolicy::recordRangeError() {
  constexpr Integer MaxBackoffCount = 1 << 20;
  BackoffCount = std::min(2 * BackoffCount + 1, MaxBackoffCount);
  SequentialCallCount = BackoffCount;
}

} // namespace adppg::runtime
