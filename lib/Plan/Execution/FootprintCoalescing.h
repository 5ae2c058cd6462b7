#ifndef ADPPG_LIB_PLAN_EXECUTION_FOOTPRINTCOALESCING_H
#define ADPPG_LIB_PLAN_EXECUTION_FOOTPRINTCOALESCING_H

#include "adppg/Plan/Footprint.h"

namespace adppg {

/// Replaces the \p Entries that differ only by constant offsets, such as the
/// members of a structure or the statements of an unrolled loop, by one entry
/// for each contiguous range. The described bytes do not change.
void coalesceEntries(Terms &Builder, llvm::ArrayRef<Access> Accesses,
                     std::vector<FootprintEntry> &Entries);

} // namespace adppg

#endif
