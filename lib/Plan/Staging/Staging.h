#ifndef ADPPG_LIB_PLAN_STAGING_STAGING_H
#define ADPPG_LIB_PLAN_STAGING_STAGING_H

#include "adppg/Analysis/PointsToGraph.h"
#include "adppg/Plan/Plan.h"

namespace adppg {

/// Plans the staged execution of the loops of one file.
class StagingPlanner {
public:
  explicit StagingPlanner(PlanContext &C) : C(C) {}

  /// Nothing if \p Loop, a loop of \p B, has no costly part that can run ahead.
  std::optional<StagedLoop> tryStaging(const Block &B, const Stmt &Loop);

private:
  PlanContext &C;
  std::optional<PointsToGraph> WholeFile; ///< Computed at its first use.
};

} // namespace adppg

#endif
