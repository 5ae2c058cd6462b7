// Accounts for how much of their type's exponent range the partial results of
// reassociated sums and products use.
#ifndef ADPPG_FLOATINGPOINT_RANGEUSAGE_H
#define ADPPG_FLOATINGPOINT_RANGEUSAGE_H

#include "adppg/results.h"

namespace adppg::runtime {

/// Returns this rank's total of detail::addRangeUsage(), at most
/// detail::FullRange, and resets it.
Integer takeRangeUsage();

} // namespace adppg::runtime

#endif
