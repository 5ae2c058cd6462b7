// How much effort the plan of a loop may take.
#ifndef ADPPG_POLICY_PLANNINGPOLICY_H
#define ADPPG_POLICY_PLANNINGPOLICY_H

#include "JobConfiguration.h"
#include "LoopHistory.h"
#include "Planner/LoopPlan.h"

namespace adppg::runtime {

/// Returns the number of iterations whose writes are inspected individually.
Integer countInspectedIterations(const AccessDescriptor &Descriptor,
                                 const LoopHeader &Loop);

/// Returns the budget for a new plan of \p Loop, and counts that plan in
/// \p History. \p HasConcurrentCode returns whether another thread or a signal
/// handler of the program may run during the loop.
PlanningBudget selectPlanningBudget(const JobConfiguration &Job,
                                    const AccessDescriptor &Descriptor,
                                    const LoopHeader &Loop,
                                    std::optional<double> OperationCount,
                                    FunctionRef<bool()> HasConcurrentCode,
                                    PlanningHistory &History);

/// Records the cost and the result of a new plan for \p PartitionCount ranks or
/// chunks.
void recordNewPlan(const JobConfiguration &Job, const LoopPlan &Plan,
                   int PartitionCount, std::optional<double> OperationCount,
                   PlanningHistory &History);

/// Returns the limit on all work of a plan: \p TimeBudget if there is one, and
/// otherwise a part of this call's time, which doubles with each plan that has
/// exceeded it.
Integer selectStepLimit(const MachineModel &Machine,
                        std::optional<Nanoseconds> TimeBudget,
                        std::optional<double> OperationCount,
                        const PlanningHistory &History);

} // namespace adppg::runtime

#endif
