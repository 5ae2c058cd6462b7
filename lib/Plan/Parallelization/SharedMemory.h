// A pointer that a loop stores, frees or leaves in a variable is valid only in
// the root's address space. Threads that share it can still run the loop.
#ifndef ADPPG_LIB_PLAN_PARALLELIZATION_SHAREDMEMORY_H
#define ADPPG_LIB_PLAN_PARALLELIZATION_SHAREDMEMORY_H

#include "adppg/Plan/Plan.h"

namespace adppg {

/// Sets RequiresSharedMemory if the pointers of \p Parallel need it, or returns
/// why it must run sequentially. Its variables must be classified.
std::optional<Rejection> checkPointerUses(const PlanContext &C,
                                          ParallelLoop &Parallel);

/// Why the privatization or rollback of \p Parallel would be visible through
/// its pointers, or its reads cannot be tested, if so. Its dependences must be
/// computed.
std::optional<Rejection>
checkSharedMemoryExecution(PlanContext &C, const ParallelLoop &Parallel);

} // namespace adppg

#endif
