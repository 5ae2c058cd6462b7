// When to pay a one-time cost for a benefit that may or may not recur.
#ifndef ADPPG_POLICY_BREAKEVENPOLICY_H
#define ADPPG_POLICY_BREAKEVENPOLICY_H

#include "adppg/expr.h"

namespace adppg::runtime {

/// Break-even policy for data migration: shouldMigrate() returns true once the
/// benefit accumulated over rejected calls reaches MigrationCost *
/// BackoffFactor.
class BreakEvenPolicy {
public:
  /// \p Benefit is that of one call. The first call accumulates the benefit of
  /// half of the \p RepeatCount calls that are expected.
  bool shouldMigrate(double Benefit, double MigrationCost,
                     Integer RepeatCount = 1);

private:
  double AccumulatedBenefit = 0;
  /// Doubles with each migration whose cost exceeds the benefit of one call.
  double BackoffFactor = 1;
  bool IsFirstCall = true;
};

} // namespace adppg::runtime

#endif
