#ifndef ADPPG_LIB_CODEGEN_RUNTIME_GUARD_H
#define ADPPG_LIB_CODEGEN_RUNTIME_GUARD_H

#include "CodeGen/Common/CodeWriter.h"

namespace adppg {

/// Emits the independence guard of \p Parallel, if it has one, for the
/// adppg::Loop named \p LoopName.
void emitIndependenceGuard(const Context &C, const ParallelLoop &Parallel,
                           const std::string &LoopName, LineBuffer &Out);

} // namespace adppg

#endif
