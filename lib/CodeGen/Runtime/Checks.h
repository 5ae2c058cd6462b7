// The code that a --check build adds.
#ifndef ADPPG_LIB_CODEGEN_RUNTIME_CHECKS_H
#define ADPPG_LIB_CODEGEN_RUNTIME_CHECKS_H

#include "CodeGen/Common/CodeWriter.h"

namespace adppg {

/// Wraps each access that any loop's check instruments in a call of the
/// runtime.
void instrumentAccesses(const Plan &ProgramPlan, Edits &Changes);

/// Emit the lines of the check of \p Parallel that precede and follow its
/// access descriptor, respectively. \p LoopName names its adppg::Loop.
void emitCheckDeclaration(Context &C, const ParallelLoop &Parallel,
                          const std::string &LoopName, LineBuffer &Out);
void emitCheckStart(Context &C, const ParallelLoop &Parallel,
                    const std::string &LoopName, LineBuffer &Out);

} // namespace adppg

#endif
