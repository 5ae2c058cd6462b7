// Decides whether the threads of a rank share its iterations, and in how many
// chunks. The chunks need the same dependence test as the ranks' partitions.
// Like ExecutionPolicy, it depends only on its arguments.
#ifndef ADPPG_POLICY_THREADPOLICY_H
#define ADPPG_POLICY_THREADPOLICY_H

#include "DecisionReason.h"
#include "JobConfiguration.h"
#include "LoopHistory.h"
#include "Planner/LoopPlan.h"

namespace adppg::runtime {

struct ThreadDecision {
  explicit operator bool() const { return ChunkCount > 0; }

  /// The chunks of the whole loop, or 0 if each rank uses one thread.
  int ChunkCount = 0;
  DecisionReason Reason = DecisionReason::Profitable;
};

/// What copying a plan's private data for each chunk involves.
struct PrivatizationFacts {
  bool IsPossible = true;
  /// The bytes that each chunk must initialize and combine.
  double CombinedBytes = 0;
  /// The program has threads of its own. Needed only if mayStoreSkippedBytes().
  bool HasProgramThreads = false;
};

class ThreadPolicy {
public:
  /// \p Job must outlive the policy.
  explicit ThreadPolicy(const JobConfiguration &Job) : Job(Job) {}

  /// Rejects a loop that cannot use threads, whatever its size.
  /// \p MayPrivatize returns false if its private data certainly cannot be
  /// copied.
  std::optional<DecisionReason>
  findRejectionReason(const AccessDescriptor &Descriptor,
                      const LoopHeader &Loop,
                      FunctionRef<bool()> MayPrivatize) const;
  /// Returns the smallest chunk of a dynamic schedule that has work for each
  /// thread.
  Integer getMinChunkSize(const LoopHeader &Loop) const;

  /// Selects the chunk count, for a loop with no rejection reason.
  /// \p ActiveRankCount is the rank count, or 1 for a loop on the root.
  ThreadDecision checkSize(const AccessDescriptor &Descriptor,
                           const LoopHeader &Loop, int ActiveRankCount,
                           std::optional<double> OperationCount,
                           LoopHistory &History) const;
  /// Tests the \p Plan of the chunks. \p Privatization is needed only if they
  /// are independent.
  void checkPlan(ThreadDecision &Decision, const LoopHeader &Loop,
                 const LoopPlan &Plan, std::optional<double> OperationCount,
                 const PrivatizationFacts &Privatization) const;

private:
  int countChunks(const AccessDescriptor &Descriptor, const LoopHeader &Loop,
                  int ActiveRankCount,
                  std::optional<double> OperationsPerRank) const;

  const JobConfiguration &Job;
};

} // namespace adppg::runtime

#endif
