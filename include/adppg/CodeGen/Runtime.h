#ifndef ADPPG_CODEGEN_RUNTIME_H
#define ADPPG_CODEGEN_RUNTIME_H

#include "adppg/Plan/Plan.h"
#include "adppg/Source/Edits.h"

namespace adppg {

/// Appends the edits that implement \p ProgramPlan on the runtime library. The
/// dialect's edits must already be in \p Changes.
void emitPlan(const Plan &ProgramPlan, Edits &Changes);

} // namespace adppg

#endif
