// The root's queue of deferred loops, which run as one batch for temporal
// blocking. A job has either batches for message-passing ranks or batches for
// its team.
#ifndef ADPPG_CONTROL_DEFERREDLOOPQUEUE_H
#define ADPPG_CONTROL_DEFERREDLOOPQUEUE_H

#include "Executor/LoopBatch.h"
#include "Policy/TemporalBlocking.h"
#include "Team/TeamBatch.h"

#include <unordered_set>

namespace adppg::runtime {

class CoherenceManager;

/// Returns the sliding access ranges of a loop that can be deferred, whatever
/// its size; otherwise none.
std::vector<SlidingAccessRange>
computeAccessRanges(const AccessDescriptor &Descriptor, const LoopHeader &Loop,
                    const LoopPlan &Plan, AddressSpace &Memory);

class DeferredLoopQueue {
public:
  explicit DeferredLoopQueue(CoherenceManager &Coherence);

  bool empty() const { return !Summary.LoopCount; }
  /// Whether a loop that does not benefit may be deferred anyway, to keep the
  /// batch intact.
  bool acceptsSmallLoop() const {
    return SmallLoopCount < DirectorySnapshots.size() - SmallLoopCount;
  }
  /// Whether a pivot iteration of the loop at \p Site has made a batch roll
  /// back.
  bool hasFailedSpeculation(const detail::LoopSite &Site) const {
    return FailedSites.contains(toAddress(&Site));
  }
  /// Whether a deferred loop may write any of \p Bytes.
  bool mayWrite(const ByteMap &Bytes) const;

  /// Flushes the loops that conflict with the new one's captured bytes. Returns
  /// whether it can be enqueued.
  bool prepareToEnqueue(const LoopPlan &Plan,
                        std::span<const SlidingAccessRange> AccessRanges);
  /// Appends the captured bytes to \p Command, which ends with \p Launch, and
  /// adds the loop. The directory must not yet show the loop's effects.
  void enqueue(ByteWriter &Command, const LoopLaunch &Launch,
               std::shared_ptr<LocalPlan> Local, bool IsProfitable);

  /// How a call is judged once its batch has run.
  struct TeamCallRecord {
    TeamBlockingPolicy *Policy;
    /// The time that the call may take in the batch without a loss.
    Nanoseconds TimeBudget;
  };
  /// Adds a loop for the team, after flushing those that it cannot run with.
  void enqueueOnTeam(const LoopHeader &Loop, const detail::BodyCall &Body,
                     const LoopPlan &Plan,
                     std::span<const SlidingAccessRange> AccessRanges,
                     TeamCallRecord Record);

  bool isFull() const;
  /// Runs the deferred loops.
  void flush();

private:
  void recordLoop(const LoopHeader &Loop, bool HasPivot,
                  std::span<const SlidingAccessRange> AccessRanges,
                  const ByteMap &Captured);
  void runRankBatch();
  void runTeamBatch();

  CoherenceManager &Coherence;
  LoopBatch PendingBatch;
  /// For each loop with a pivot, the directory before it; otherwise null.
  std::vector<Directory::State> DirectorySnapshots;
  std::size_t SmallLoopCount = 0;

  TeamBatch PendingTeamBatch;
  std::vector<TeamCallRecord> TeamCalls;
  /// The values of CapturedBytes. Members run different loops concurrently, so
  /// all of a team's loops must have captured the same values.
  std::vector<std::byte> TeamCapturedValues;

  BatchSummary Summary{};
  RequiredRanges AccessedRanges;
  /// The transient bytes whose values the deferred loops have captured.
  ByteMap CapturedBytes;
  /// The lowest captured address on the stack.
  Address LowestCapturedAddress = ByteMap::AddressLimit;
  std::unordered_set<Address> FailedSites;
};

} // namespace adppg::runtime

#endif
