#ifndef ADPPG_LIB_PLAN_EXECUTION_OFFSETPATTERNS_H
#define ADPPG_LIB_PLAN_EXECUTION_OFFSETPATTERNS_H

#include "adppg/Plan/Regions.h"

namespace adppg {

/// Returns a pattern that includes the \p Size bytes at \p Offset for all
/// values of their indices and unknowns.
OffsetPattern computeOffsetPattern(Terms &Builder, const Term *Offset,
                                   const Term *Size);

} // namespace adppg

#endif
