// Speculative execution of a loop, with validation and rollback.
//
// If subscripts cannot be computed in advance, each rank has one block of
// iterations and its own copy of the logged bytes. The result equals the
// sequential one unless a rank read a byte before writing it and an earlier
// rank wrote that byte.
#ifndef ADPPG_EXECUTOR_SPECULATION_H
#define ADPPG_EXECUTOR_SPECULATION_H

#include "Commands.h"
#include "Team/AccessLogger.h"

namespace adppg::runtime {

class SpeculativeExecution final : public AccessLogger {
public:
  /// Saves the bytes that this rank may write, and starts logging its accesses.
  /// If there are logged bytes, the shared counter must start at 0.
  SpeculativeExecution(const LoopHeader &Loop, const CommunicationPlan &Plan,
                       const ReplicaTable &Replicas);
  SpeculativeExecution(const SpeculativeExecution &) = delete;
  ~SpeculativeExecution();

  bool isLogging() const { return !AccessFlags.empty(); }
  /// Calls throwTermination() if the access is outside the logged bytes or the
  /// rank exceeds its progress limit; both suggest that it read a stale value.
  void logAccess(Address Begin, Integer Size, bool IsWrite) override;
  void checkProgress() override;
  /// Collective. If \p HasFinished on every rank and no rank depended on
  /// another's write, stores the last value of each logged byte on rank 0 and
  /// returns true. Otherwise rolls the loop back.
  bool commitOrRollBack(bool HasFinished);

private:
  /// On rank 0. Returns whether the speculation succeeded.
  bool mergeAccessLogs(bool HasFinished);

  std::vector<int> RankOrder; ///< The ranks, in iteration order.
  ScatterList LoggedBytes, RollbackBytes;
  std::vector<std::byte> SavedValues;
  /// For each logged byte: whether it was written, and whether it was read
  /// before any write.
  std::vector<std::uint8_t> AccessFlags;
  /// The first rank notifies the others when it has finished, for their
  /// timeouts.
  bool ReportsProgress;
};

} // namespace adppg::runtime

#endif
