// Answers the policies' questions about transfers, from the root's directory.
#ifndef ADPPG_CONTROL_DIRECTORYQUERIES_H
#define ADPPG_CONTROL_DIRECTORYQUERIES_H

#include "PlanProvider.h"
#include "Policy/ExecutionPolicy.h"
#include "Policy/PartitionPolicy.h"

namespace adppg::runtime {

class DirectoryTransferQueries final : public TransferQueries {
public:
  DirectoryTransferQueries(const Directory &Ownership, const LoopPlan &Plan,
                           const CommunicationPlan &Communication)
      : Ownership(Ownership), Plan(Plan), Communication(Communication) {}

  bool exceedsRootMemory() override;
  Integer countRoutedBytes() override;
  Integer countInvalidatedRootBytes() override;
  Integer countGatheredBytes() override;

private:
  const Directory &Ownership;
  const LoopPlan &Plan;
  const CommunicationPlan &Communication;
};

class DirectoryPartitionQueries final : public PartitionQueries {
public:
  DirectoryPartitionQueries(const JobConfiguration &Job,
                            CoherenceManager &Coherence, PlanProvider &Plans,
                            const LoopCall &Call,
                            std::optional<double> OperationCount)
      : Job(Job), Coherence(Coherence), Plans(Plans), Call(Call),
        OperationCount(OperationCount) {}

  bool hasRemoteData() override;
  bool isIndependent(const LoopHeader &Loop, const ProcessGrid &Grid) override;
  Integer countInputBytes(const LoopHeader &Loop) override;
  double estimateInputTime(const LoopHeader &Loop,
                           const ProcessGrid &Grid) override;
  Integer countInvalidatedRootBytes(const LoopHeader &Loop,
                                    const ProcessGrid &Grid) override;

private:
  CachedPlan &getPlan(const LoopHeader &Loop, const ProcessGrid &Grid) {
    return Plans.getRankPlan(Call, Loop, OperationCount, Grid);
  }

  const JobConfiguration &Job;
  CoherenceManager &Coherence;
  PlanProvider &Plans;
  const LoopCall &Call;
  std::optional<double> OperationCount;
};

} // namespace adppg::runtime

#endif
