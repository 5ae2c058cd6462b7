#ifndef ADPPG_LIB_CODEGEN_RUNTIME_CHUNKEDGATHER_H
#define ADPPG_LIB_CODEGEN_RUNTIME_CHUNKEDGATHER_H

#include "CodeGen/Common/CodeWriter.h"

namespace adppg {

/// Rewrites the sequential loop of \p Gather to gather and process its data one
/// chunk at a time.
void emitChunkedGather(Context &C, const GatherPoint &Gather, Edits &Changes);

} // namespace adppg

#endif
