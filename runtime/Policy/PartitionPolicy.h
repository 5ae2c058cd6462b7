// Chooses balanced blocks or a process grid in place of even blocks. Either
// must amortize redistributing the data that other loops have left on the
// ranks.
#ifndef ADPPG_POLICY_PARTITIONPOLICY_H
#define ADPPG_POLICY_PARTITIONPOLICY_H

#include "ExecutionDecision.h"
#include "JobConfiguration.h"
#include "LoopHistory.h"

namespace adppg::runtime {

/// Properties of a candidate partition of one call. Each query but the first
/// may plan the loop.
class PartitionQueries {
public:
  virtual bool hasRemoteData() = 0;
  virtual bool isIndependent(const LoopHeader &Loop,
                             const ProcessGrid &Grid) = 0;
  /// The bytes that the ranks lack for \p Loop in one dimension.
  virtual Integer countInputBytes(const LoopHeader &Loop) = 0;
  /// The time of the transfers before the body, in nanoseconds.
  virtual double estimateInputTime(const LoopHeader &Loop,
                                   const ProcessGrid &Grid) = 0;
  /// The bytes that the root holds, and that the writes would invalidate.
  virtual Integer countInvalidatedRootBytes(const LoopHeader &Loop,
                                            const ProcessGrid &Grid) = 0;

protected:
  ~PartitionQueries() = default;
};

/// Sets the cost profile of \p Decision.Loop or \p Decision.Grid, for a loop
/// that has passed ExecutionPolicy::checkSize().
void selectPartition(const JobConfiguration &Job, ExecutionDecision &Decision,
                     const AccessDescriptor &Descriptor, AddressSpace &Memory,
                     PartitionQueries &Candidates, LoopHistory &History);

} // namespace adppg::runtime

#endif
