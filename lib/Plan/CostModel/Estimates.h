// Static estimates of execution counts. A wrong estimate affects only speed.
#ifndef ADPPG_LIB_PLAN_COSTMODEL_ESTIMATES_H
#define ADPPG_LIB_PLAN_COSTMODEL_ESTIMATES_H

#include "adppg/Analysis/Effects.h"

namespace adppg {

/// The trip count of a loop, if constants determine it, including constants
/// passed as arguments.
std::optional<double> estimateTripCount(const Context &C, const LoopForm &Form);
/// How often the loops around \p S, and around the calls of its function \p
/// Owner, execute it. Saturates at a few hundred.
int64_t estimateExecutionCount(const Context &C, const Function &Owner,
                               const Stmt &S);

} // namespace adppg

#endif
