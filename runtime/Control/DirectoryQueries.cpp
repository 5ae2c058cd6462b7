#include "DirectoryQueries.h"

#include "ChunkedGather.h"

namespace adppg::runtime {

bool DirectoryTransferQueries::exceedsRootMemory() {
  auto IsRemoteWriter = [](Label, Label WriterRanks) {
    return RankSet(WriterRanks) != RankSet::fromRank(0);
  };
  return exceedsMemoryLimit(
      ByteMap().selectLabels(Plan.Writers, IsRemoteWriter));
}

Integer DirectoryTransferQueries::countRoutedBytes() {
  return Communication.InputRoutes.getByteCount() +
         Communication.WriteBackRoutes.getByteCount();
}

Integer DirectoryTransferQueries::countInvalidatedRootBytes() {
  return Ownership.countInvalidatedRootBytes(Plan.Writers);
}

Integer DirectoryTransferQueries::countGatheredBytes() {
  return Ownership.planGatherToRoot(Plan.Readers).getByteCount();
}

bool DirectoryPartitionQueries::hasRemoteData() {
  return !Coherence.Ownership.isIdle();
}

bool DirectoryPartitionQueries::isIndependent(const LoopHeader &Loop,
                                              const ProcessGrid &Grid) {
  return getPlan(Loop, Grid).Plan.Dependence == DependenceResult::Independent;
}

Integer DirectoryPartitionQueries::countInputBytes(const LoopHeader &Loop) {
  const LoopPlan &Plan = getPlan(Loop, ProcessGrid()).Plan;
  return Coherence.Ownership.planReadTransfers(Plan.Readers).getByteCount();
}

double DirectoryPartitionQueries::estimateInputTime(const LoopHeader &Loop,
                                                    const ProcessGrid &Grid) {
  PlanInstance &Instance =
      getPlan(Loop, Grid)
          .getInstance(Coherence, /*IsDynamic=*/false, /*IsDeferred=*/false);
  if (!Instance.TransferTime)
    Instance.TransferTime = estimateTransferTime(
        Job.Machine, Instance.DirectoryUpdate.Transfers, Job.RankCount);
  return *Instance.TransferTime;
}

Integer
DirectoryPartitionQueries::countInvalidatedRootBytes(const LoopHeader &Loop,
                                                     const ProcessGrid &Grid) {
  const LoopPlan &Plan = getPlan(Loop, Grid).Plan;
  return Coherence.Ownership.countInvalidatedRootBytes(Plan.Writers);
}

} // namespace adppg::runtime
