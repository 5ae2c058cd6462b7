#ifndef ADPPG_LIB_CODEGEN_RUNTIME_STAGEDLOOP_H
#define ADPPG_LIB_CODEGEN_RUNTIME_STAGEDLOOP_H

#include "adppg/Plan/Plan.h"
#include "adppg/Source/Edits.h"

namespace adppg {

/// Adds the edits for the staged loops of \p ProgramPlan, and for their
/// callees.
void emitStagedLoops(const Plan &ProgramPlan, Edits &Changes);

} // namespace adppg

#endif
