#ifndef ADPPG_LIB_PLAN_EXECUTION_ALIASING_H
#define ADPPG_LIB_PLAN_EXECUTION_ALIASING_H

#include "adppg/Plan/Plan.h"

namespace adppg {

/// Whether generated code can evaluate the pointer \p Base before the loop, for
/// some superset of its values.
bool isLocatable(const Term *Base);

/// For each of \p Accesses of one iteration, whether it may overlap an access
/// through another base, where one of the two writes. The accesses of scalar
/// variables have no Text. Two that are both \p IsPrivatized do not count.
std::vector<bool> findAliasedAccesses(const PlanContext &C,
                                      const Effects &Iteration,
                                      llvm::ArrayRef<Access> Accesses,
                                      const std::vector<bool> &IsPrivatized);

} // namespace adppg

#endif
