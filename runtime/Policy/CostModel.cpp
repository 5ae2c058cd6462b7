#include "CostModel.h"

#include <algorithm>
#include <bit>

namespace adppg::runtime {

double CostModel::getBenefitPerOperation() const {
  return Machine.TimePerOperation * (ParticipantCount - 1) / ParticipantCount;
}

double CostModel::getMinOperationCount() const {
  return Machine.TimePerHop * std::bit_width(unsigned(ParticipantCount)) /
         getBenefitPerOperation();
}

double CostModel::estimateBenefit(double OperationCount) const {
  return (OperationCount - getMinOperationCount()) * getBenefitPerOperation();
}

Integer CostModel::getMinChunkSize(double OperationsPerIteration) const {
  return Integer(
      Machine.TimePerDynamicChunk / MaxOverheadFraction /
      (std::max(OperationsPerIteration, 1.0) * Machine.TimePerOperation));
}

double CostModel::addMemoryStalls(double OperationCount,
                                  Integer ByteCount) const {
  // A footprint counts an updated byte both as read and as written, so one of
  // twice the private cache's size may still fit.
  constexpr Integer StallFreeBytes = 2 * MachineModel::PrivateCacheBytes;
  return std::max(OperationCount, double(ByteCount - StallFreeBytes) *
                                      Machine.TimePerStreamedByte /
                                      Machine.TimePerOperation);
}

Integer CostModel::convertSegmentsToBytes(Integer SegmentCount) const {
  return Integer(double(SegmentCount) * Machine.TimePerTransferredSegment /
                 Machine.TimePerMigratedByte);
}

} // namespace adppg::runtime
