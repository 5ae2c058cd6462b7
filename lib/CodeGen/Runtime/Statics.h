// Code for the static variables that adppg/statics.h locates by symbol.
#ifndef ADPPG_LIB_CODEGEN_RUNTIME_STATICS_H
#define ADPPG_LIB_CODEGEN_RUNTIME_STATICS_H

#include "CodeGen/Common/CodeWriter.h"

namespace adppg {

/// \p LoopName names the adppg::Loop, whose other accesses must already be
/// described.
void emitStaticRequirements(const Context &C, const ParallelLoop &Parallel,
                            const std::string &LoopName, LineBuffer &Out);

} // namespace adppg

#endif
