// Sequential code that only reads an array in index order needs just one chunk
// of it on the root at a time.
#ifndef ADPPG_LIB_PLAN_RESIDENCY_CHUNKEDGATHERS_H
#define ADPPG_LIB_PLAN_RESIDENCY_CHUNKEDGATHERS_H

#include "adppg/Plan/Plan.h"

namespace adppg {

struct ChunkedGatherLoop {
  LoopForm Form;
  /// Its accesses are unconditional, and valid for the whole loop.
  Effects Iteration;
};

/// Matches \p Loop, which contains no parallel loop, if it can run as
/// consecutive index ranges and reads an array that may be large.
std::optional<ChunkedGatherLoop>
matchChunkedGather(Context &C, const Function &Owner, const Stmt &Loop);

/// The call of fwrite in \p S whose buffer is \p A, if that may be large. Such
/// a call can gather its own data.
const Expr *findChunkedWriteCall(const Context &C, const Stmt &S,
                                 const Access &A);

/// The read-only functions that use a chunked gather and are called only by \p
/// Callers, outside any loop. They should gather their own data.
std::vector<const Function *>
findChunkedGatherCallees(Context &C, const FunctionSet &Callers);

} // namespace adppg

#endif
