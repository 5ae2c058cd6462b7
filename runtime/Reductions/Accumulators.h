// Array reductions: each rank accumulates into its own copy of the array, and
// the copies are reduced to rank 0.
#ifndef ADPPG_REDUCTIONS_ACCUMULATORS_H
#define ADPPG_REDUCTIONS_ACCUMULATORS_H

#include "FloatingPoint/FloatingStatus.h"
#include "Memory/ReplicaTable.h"
#include "Planner/LoopPlan.h"

namespace adppg::runtime {

/// Sets a worker's accumulators to the identity element. Call before the body.
void initializeAccumulators(const LoopHeader &Loop,
                            std::span<const ArrayReduction> Reductions,
                            const ReplicaTable &Replicas);
/// Collective; call after the body. Small accumulators of any types share one
/// message, which also carries \p Status unless it is null.
void reduceAccumulators(const LoopHeader &Loop,
                        std::span<const ArrayReduction> Reductions,
                        const ReplicaTable &Replicas, FloatingStatus *Status);

} // namespace adppg::runtime

#endif
