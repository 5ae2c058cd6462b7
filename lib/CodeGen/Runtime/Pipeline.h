#ifndef ADPPG_LIB_CODEGEN_RUNTIME_PIPELINE_H
#define ADPPG_LIB_CODEGEN_RUNTIME_PIPELINE_H

#include "CodeGen/Common/CodeWriter.h"

namespace adppg {

/// Makes the body of a pipelined loop run one tile of the chunk named \p
/// ChunkName, and adds its prologue to \p Out. Returns the range of the rows
/// that remain for the user's loop.
std::string emitPipelineTile(const NamePrinter &Names,
                             const ParallelLoop &Parallel,
                             const std::string &ChunkName, LineBuffer &Out,
                             Edits &Changes);

} // namespace adppg

#endif
