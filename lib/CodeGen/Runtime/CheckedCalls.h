#ifndef ADPPG_LIB_CODEGEN_RUNTIME_CHECKEDCALLS_H
#define ADPPG_LIB_CODEGEN_RUNTIME_CHECKEDCALLS_H

#include "adppg/Plan/Plan.h"

namespace adppg {

/// Emits the test before each GatherPoint::CheckedCall, and registers the
/// functions that pass it.
void emitCheckedCalls(const Plan &ProgramPlan, Edits &Changes);

} // namespace adppg

#endif
