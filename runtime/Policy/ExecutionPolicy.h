// Decides where each call of a parallel loop runs, and why.
//
// The policy uses neither MPI nor the state of the process: its results depend
// only on its arguments, and it changes only the decision and the history that
// it is given. It works in steps of increasing cost. The caller collects the
// inputs of a step only while the decision is not
// ExecutionDecision::isOnRoot():
//
//   screenLoop           the loop's header and the state of the process
//   checkSize            the cost estimate, and where the data is
//   (PartitionPolicy)    candidate plans
//   checkDependences     the plan
//   checkHazards         the plan's conflicts with the state of the process
//   findDeferralReason   the sliding access ranges
//   checkTransfers       the transfers from the current state of the directory
//   recordOutcome        the result of the execution
#ifndef ADPPG_POLICY_EXECUTIONPOLICY_H
#define ADPPG_POLICY_EXECUTIONPOLICY_H

#include "ExecutionDecision.h"
#include "Inspector/SlidingAccessRange.h"
#include "JobConfiguration.h"
#include "LoopHistory.h"
#include "Planner/LoopPlan.h"

namespace adppg::runtime {

struct ProcessFacts {
  bool IsOnMainStack = true;
  /// Workers lack the libraries that the program loads with dlopen().
  bool IsBodyOnWorkers = true;
  /// The program handles SIGFPE or, for a loop with output, SIGABRT.
  bool HasFaultHandler = false;
  /// Overflow, underflow or invalid operations trap. Needed only for a loop
  /// that reassociates.
  bool HasRangeTraps = false;
  /// The loop may write to a stream whose output a worker cannot capture.
  bool HasUnreplayableStream = false;
};

struct SizeFacts {
  /// Empty if the cost is unknown.
  std::optional<double> OperationsPerIteration;
  /// Each rank may run the loop on several threads.
  bool MayUseThreads = false;
  bool HasRemoteData = false;
  /// The deferred loops would rather take a loop that does not benefit than be
  /// flushed.
  bool BatchAcceptsSmallLoop = false;
  /// The loop's pivot iteration has made a batch roll back.
  bool HasFailedInBatch = false;
};

/// What makes a plan with independent iterations unsafe to distribute.
struct PlanHazards {
  bool HasMissingLocale = false;
  bool AccessesStreamBuffer = false;
  /// The write set has read-only or shared memory. This and the next are needed
  /// only if mayStoreSkippedBytes().
  bool WritesProtectedMemory = false;
  /// Another thread or a signal handler of the program may run during the loop.
  bool HasConcurrentCode = false;
};

/// The bytes that a plan transfers from one state of the directory. Each query
/// takes time in proportion to the plan's size.
class TransferQueries {
public:
  /// Whether the bytes that workers would write exceed the root's memory limit.
  virtual bool exceedsRootMemory() = 0;
  /// The bytes sent before and after the body, if the loop is distributed.
  virtual Integer countRoutedBytes() = 0;
  /// The bytes that the root holds, and that distributed writes would
  /// invalidate.
  virtual Integer countInvalidatedRootBytes() = 0;
  /// The bytes to gather, if the loop runs on the root.
  virtual Integer countGatheredBytes() = 0;

protected:
  ~TransferQueries() = default;
};

/// What checkTransfers() derives from TransferQueries.
struct TransferCost {
  /// These include other overheads, as bytes of equal cost.
  Integer BytesIfDistributed, BytesIfOnRoot;
  /// The bytes that the loop reads plus those that it writes.
  Integer FootprintBytes;
};

/// How a distributed execution ended.
struct ExecutionOutcome {
  /// It had no effect, and the root must run the loop.
  bool IsAborted = false;
  /// The cause, if it was not the pivot iteration.
  bool IsRolledBack = false, HasRangeError = false, HasReplicas = true;
};

class ExecutionPolicy {
public:
  /// \p Job must outlive the policy.
  explicit ExecutionPolicy(const JobConfiguration &Job)
      : Job(Job), Model(Job.Machine, Job.RankCount) {}

  /// Returns the operation count up to which no loop runs in parallel, whatever
  /// its history. Generated code tests it.
  double getMinParallelOperationCount() const;
  /// Whether to offer a call that \p Decision places on the root to its team.
  bool mayUseTeam(const ExecutionDecision &Decision) const;

  /// Selects a supported schedule, and rejects a loop that must run
  /// sequentially.
  ExecutionDecision screenLoop(const AccessDescriptor &Descriptor,
                               const LoopHeader &Loop,
                               const ProcessFacts &Process,
                               LoopHistory &History) const;

  /// Enlarges dynamic chunks, and rejects a loop that does not justify a plan.
  void checkSize(ExecutionDecision &Decision,
                 const AccessDescriptor &Descriptor, const SizeFacts &Size,
                 LoopHistory &History) const;

  static void checkDependences(ExecutionDecision &Decision,
                               const LoopPlan &Plan);
  static void checkHazards(ExecutionDecision &Decision, const LoopPlan &Plan,
                           const PlanHazards &Hazards);

  /// Whether to compute the sliding access ranges of a plan that has none. If
  /// so, the caller reports the result to recordAccessRanges().
  static bool shouldComputeAccessRanges(const ExecutionDecision &Decision,
                                        const LoopHistory &History);
  static void
  recordAccessRanges(std::span<const SlidingAccessRange> AccessRanges,
                     LoopHistory &History);
  /// Returns why the loop should be deferred, or nothing. \p AccessRanges is
  /// empty if it cannot be. If the batch can take the loop, the caller changes
  /// its placement.
  std::optional<DecisionReason>
  findDeferralReason(const ExecutionDecision &Decision,
                     std::span<const SlidingAccessRange> AccessRanges,
                     bool BatchAcceptsSmallLoop,
                     const LoopHistory &History) const;

  /// Rejects a loop whose benefit has not amortized its transfers. \p
  /// CachedCost saves the queries for later calls with the same plan and
  /// directory state.
  void checkTransfers(ExecutionDecision &Decision,
                      const AccessDescriptor &Descriptor, const LoopPlan &Plan,
                      TransferQueries &Transfers,
                      std::optional<TransferCost> &CachedCost,
                      LoopHistory &History) const;

  /// Whether the ranks save the inputs that a re-execution after a range error
  /// needs.
  bool shouldSaveInputs(const ExecutionDecision &Decision, const LoopPlan &Plan,
                        LoopHistory &History) const;

  /// Places a loop whose execution was aborted on the root.
  void recordOutcome(ExecutionDecision &Decision,
                     const AccessDescriptor &Descriptor,
                     const ExecutionOutcome &Outcome,
                     LoopHistory &History) const;

private:
  std::optional<DecisionReason>
  findUnsafeStateReason(const LoopHeader &Loop,
                        const ProcessFacts &Process) const;
  void adjustToSize(ExecutionDecision &Decision, const SizeFacts &Size) const;
  bool shouldRunAtData(const ExecutionDecision &Decision,
                       const AccessDescriptor &Descriptor,
                       const SizeFacts &Size, const CostHistory &Costs) const;
  TransferCost estimateTransferCost(const ExecutionDecision &Decision,
                                    const LoopPlan &Plan,
                                    TransferQueries &Transfers,
                                    const CostHistory &Costs) const;

  const JobConfiguration &Job;
  const CostModel Model;
};

} // namespace adppg::runtime

#endif
