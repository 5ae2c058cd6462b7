#include "BreakEvenPolicy.h"

#include <algorithm>
#include <utility>

namespace adppg::runtime {

bool BreakEvenPolicy::shouldMigrate(double Benefit, double MigrationCost,
                                    Integer RepeatCount) {
  double CallCount =
      std::exchange(IsFirstCall, false) ? double(RepeatCount + 1) / 2 : 1;
  if (MigrationCost <= Benefit) {
    AccumulatedBenefit = 0;
    BackoffFactor = 1;
    return true;
  }
  AccumulatedBenefit += std::max(0.0, Benefit) * CallCount;
  if (Benefit <= 0 || AccumulatedBenefit < MigrationCost * BackoffFactor)
    return false;
  AccumulatedBenefit = 0;
  BackoffFactor *= 2;
  return true;
}

} // namespace adppg::runtime
