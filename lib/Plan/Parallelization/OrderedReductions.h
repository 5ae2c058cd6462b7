#ifndef ADPPG_LIB_PLAN_PARALLELIZATION_ORDEREDREDUCTIONS_H
#define ADPPG_LIB_PLAN_PARALLELIZATION_ORDEREDREDUCTIONS_H

// --reproducible: floating-point reductions whose updates the root applies in
// iteration order. Without PlanOptions::Reproducible there are none.
#include "adppg/Plan/Plan.h"

namespace adppg {

/// Whether the scalar result \p R is an ordered reduction.
bool isOrderedReduction(const PlanContext &C, const LoopResult &R);

/// Converts each floating-point reduction of \p Parallel to a reduction in
/// memory, or returns why its order cannot be preserved.
std::optional<Rejection> planOrderedReductions(PlanContext &C,
                                               ParallelLoop &Parallel);

/// The stores of the ordered reductions of \p Parallel.
std::vector<const Access *> findOrderedReductions(const PlanContext &C,
                                                  const ParallelLoop &Parallel);

/// Whether \p Loop contains an update of any parallel loop's ordered reduction.
bool containsOrderedReduction(const Plan &ProgramPlan, const Stmt &Loop);

} // namespace adppg

#endif
