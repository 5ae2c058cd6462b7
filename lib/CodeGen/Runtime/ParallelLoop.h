#ifndef ADPPG_LIB_CODEGEN_RUNTIME_PARALLELLOOP_H
#define ADPPG_LIB_CODEGEN_RUNTIME_PARALLELLOOP_H

#include "CodeGen/Common/CodeWriter.h"

namespace adppg {

/// Rewrites \p Parallel, a loop of the function \p Owner, as a call of the
/// runtime.
void emitParallelLoop(Context &C, const FunctionPlan &Owner,
                      const ParallelLoop &Parallel, Edits &Changes);

} // namespace adppg

#endif
