// The reduction updates that rank 0 applies in source order under
// --reproducible.
#ifndef ADPPG_LIB_CODEGEN_RUNTIME_ORDEREDREDUCTIONS_H
#define ADPPG_LIB_CODEGEN_RUNTIME_ORDEREDREDUCTIONS_H

#include "CodeGen/Common/CodeWriter.h"

namespace adppg {

/// Rewrites each such update as an adppg::OrderedUpdate. Must precede the edits
/// of the enclosing loops.
void emitOrderedReductions(const Plan &ProgramPlan, Edits &Changes);

} // namespace adppg

#endif
