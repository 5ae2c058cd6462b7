// Which loops benefit from running in a batch, and how long a batch may grow.
#ifndef ADPPG_POLICY_TEMPORALBLOCKING_H
#define ADPPG_POLICY_TEMPORALBLOCKING_H

#include "Inspector/SlidingAccessRange.h"
#include "MeasuredPolicy.h"

#include <array>

namespace adppg::runtime {

/// Whether a rank's part of a loop exceeds its cache, while the working set of
/// an iteration does not.
bool benefitsFromTemporalBlocking(const WorkingSet &Usage, Integer TripCount,
                                  int RankCount);

struct BatchSummary {
  Integer LoopCount;
  /// The sum of the loops' WorkingSet::LiveBytes.
  Integer LiveBytes;
  Integer FirstLoopTripCount;
  bool LastLoopHasPivot;
};

/// Whether the batch should run before another loop joins it.
bool isBatchFull(const BatchSummary &Batch, int RankCount);

/// Decides whether the team defers the calls of one loop in the source. Its
/// calls are first timed without deferral. Whenever a batch is no faster than
/// that, the loop waits twice as many calls before it starts another.
class TeamBlockingPolicy {
public:
  /// Whether to try to defer the next call. Any deferrable loop joins an open
  /// batch, as running it at once would end that batch.
  bool shouldDefer(bool IsBatchOpen);

  /// Set from the properties of each call that is not deferred.
  bool IsDeferrable = false;
  /// A pivot iteration has modified memory in a batch.
  bool HasFailedPivot = false;

  /// \p Work is an operation count or a trip count.
  void recordImmediateCall(double Work, const ParallelTimes &Times);
  /// The time of a call that is not deferred; 0 if none has been recorded.
  Nanoseconds predictImmediateTime(double Work) const;
  /// The accesses of a call could not be described as sliding ranges.
  void recordUndeferrableCall() { Refusals.recordFailure(); }
  /// Whether a batch that this loop has started, or could have, saves time.
  void recordBenefit(bool IsFaster);

private:
  /// Skips exponentially more calls after each consecutive failure.
  struct Backoff {
    void recordFailure();
    /// Returns whether the current call is skipped.
    bool skipCall();

    Integer RemainingCount = 0, PreviousCount = 0;
  };
  struct TimedCall {
    double Work = 0;
    Nanoseconds Elapsed = 0;
    bool WasProfitable = false;
  };

  /// The latest first. A loop's first call may be slowed by page faults.
  std::array<TimedCall, 2> ImmediateCalls;
  Backoff Refusals, SlowBatches;
};

} // namespace adppg::runtime

#endif
