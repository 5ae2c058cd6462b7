// A block partition of equal cost, for a loop whose iterations differ in cost.
#ifndef ADPPG_PLANNER_LOADBALANCING_H
#define ADPPG_PLANNER_LOADBALANCING_H

#include "Inspector/AccessDescriptor.h"
#include "Sets/AddressSpace.h"
#include "Sets/Partition.h"

namespace adppg::runtime {

struct BalancedPartition {
  /// Includes the cost profile by which the static partition is weighted.
  LoopHeader Loop;
  /// The reduction in the operation count of the most loaded rank.
  double SavedOperations;
};

/// Returns nullopt if equal-sized blocks are nearly balanced already, or the
/// cost is unknown.
std::optional<BalancedPartition> balanceLoad(const AccessDescriptor &Descriptor,
                                             const LoopHeader &Loop,
                                             int RankCount,
                                             AddressSpace &Memory);

} // namespace adppg::runtime

#endif
