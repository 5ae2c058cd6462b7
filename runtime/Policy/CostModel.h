// Estimates the benefit and the overheads of running a loop in parallel. The
// model reads no clock. Times are in nanoseconds.
#ifndef ADPPG_POLICY_COSTMODEL_H
#define ADPPG_POLICY_COSTMODEL_H

#include "Machine/MachineModel.h"

namespace adppg::runtime {

/// Bounds an overhead, such as plans that are not reused, relative to the time
/// of the work that it serves.
constexpr double MaxOverheadFraction = 1.0 / 8;

class CostModel {
public:
  /// For a loop that is divided among \p ParticipantCount ranks or threads.
  /// \p Machine must outlive the model.
  CostModel(const MachineModel &Machine, int ParticipantCount)
      : Machine(Machine), ParticipantCount(ParticipantCount) {}

  /// Returns the operation count at which the benefit is zero.
  double getMinOperationCount() const;
  /// Returns the time that parallel execution saves, excluding planning and
  /// data transfers.
  double estimateBenefit(double OperationCount) const;
  /// Returns the smallest chunk of a dynamic schedule, in iterations, that
  /// amortizes the chunk's overhead.
  Integer getMinChunkSize(double OperationsPerIteration) const;
  /// Returns \p OperationCount, or if that is more, the memory stall time for a
  /// footprint of \p ByteCount in units of operations.
  double addMemoryStalls(double OperationCount, Integer ByteCount) const;
  /// Returns the transfer size that costs as much as processing byte maps of
  /// \p SegmentCount segments.
  Integer convertSegmentsToBytes(Integer SegmentCount) const;

  const MachineModel &Machine;

private:
  double getBenefitPerOperation() const;

  int ParticipantCount;
};

} // namespace adppg::runtime

#endif
