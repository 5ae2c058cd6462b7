// The steps of planPlainMpi.
#ifndef ADPPG_LIB_PLAN_PLAINMPI_PASSES_H
#define ADPPG_LIB_PLAN_PLAINMPI_PASSES_H

#include "Refusal.h"
#include "adppg/Plan/PlainMpi.h"

#include <variant>

namespace adppg::plain {

/// Returns the description of \p Parallel, or why it has none.
std::variant<SpmdLoop, Refusal> analyzeSpmdLoop(Context &Ctx,
                                                const ParallelLoop &Parallel);

/// Returns the spans of one variable, from the accesses at \p AccessIndices.
std::variant<ArrayFootprint, Refusal>
computeArrayFootprint(Context &Ctx, const ParallelLoop &Parallel,
                      llvm::ArrayRef<size_t> AccessIndices);

/// Selects the transfers and the run-time checks of \p Region.
RegionPlan planCommunication(const Context &Ctx, SpmdRegion Region);

/// Control flow that the workers cannot replicate.
struct ReplicationFailure {
  /// The loops in this function and its callees cannot be distributed.
  const Function *Affected;
  Refusal Cause;
};

/// Decides which ranks execute each part of \p Func, which is main or one of
/// the \p CollectiveFunctions: those from which one of \p Loops is reachable.
std::variant<ReplicatedFunction, ReplicationFailure>
replicateControlFlow(Context &Ctx, const Function &Func, const LoopTable &Loops,
                     const FunctionSet &CollectiveFunctions);

} // namespace adppg::plain

#endif
