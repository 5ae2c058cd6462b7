#ifndef ADPPG_ANALYSIS_ALLOCATIONS_H
#define ADPPG_ANALYSIS_ALLOCATIONS_H

#include "adppg/Analysis/Facts.h"

namespace adppg {

/// Maps a pointer variable to the representative of its class.
using AllocationClasses = llvm::DenseMap<const Variable *, const Variable *>;

/// Finds the classes of pointer variables that hold only heap blocks which no
/// other pointer can reach: their values come from the allocator, and are
/// copied nowhere but to variables of the same class.
AllocationClasses findConfinedAllocations(const Program &Code,
                                          const Facts &Known);

} // namespace adppg

#endif
