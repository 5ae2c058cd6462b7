// Decides from measured times whether a loop is faster in parallel.
//
// A parallel call is credited with the time that it saved, and charged with all
// of its overheads. When the credit is exhausted, the loss becomes a debt, and
// the loop runs sequentially until a small fraction of that time has repaid it.
// Failed attempts therefore cost at most that fraction of the sequential time.
#ifndef ADPPG_POLICY_MEASUREDPOLICY_H
#define ADPPG_POLICY_MEASUREDPOLICY_H

#include "Support/Clock.h"

#include <map>
#include <optional>

namespace adppg::runtime {

/// Calls of one loop whose work differs by less than about 20%.
struct SizeClass {
  /// \p Work is an operation count or a trip count.
  static SizeClass fromWork(double Work);
  /// Returns the approximate work, times \p Scale.
  Integer scaleWork(Integer Scale) const;

  /// Four times the binary logarithm of the work.
  int Index = 0;
};

/// The times of a call that was meant to run in parallel.
struct ParallelTimes {
  /// From the start of the call to its end, including every overhead.
  Nanoseconds Elapsed = 0;
  /// The time in the loop's body, summed over all threads.
  Nanoseconds Busy = 0;
  /// The part of Elapsed that later calls are not expected to repeat.
  Nanoseconds Setup = 0;
  /// If false, a test failed and the call ran sequentially.
  bool WasParallel = true;
};

/// The state of one loop in the source.
class MeasuredPolicy {
public:
  /// A shorter call cannot repay waking and joining the other threads.
  static constexpr Nanoseconds MinParallelTime = 3000;

  /// After Action::RunUntimed, this many more calls need not be reported.
  static constexpr Integer SkipCount = 63;

  enum class Action : char {
    RunUntimed, ///< Sequentially; the call is too short to be worth timing.
    RunTimed,   ///< Sequentially, followed by recordSequentialCall().
    TryParallel ///< Followed by one of the two record functions.
  };
  Action selectAction(SizeClass Size);

  /// The sequential time of the current call, if calls of its size have run.
  std::optional<Nanoseconds> getExpectedTime() const {
    return Current->SequentialTime;
  }
  /// The sequential time of all recorded calls.
  Nanoseconds getTotalTime() const { return TotalTime; }

  void recordSequentialCall(Nanoseconds Elapsed);
  /// For a call whose profitability the cost model of messages has decided.
  void recordDistributedCall(Nanoseconds SequentialTime) {
    recordTime(SequentialTime);
  }
  void recordParallelCall(const ParallelTimes &Times);

private:
  struct ClassHistory {
    std::optional<Nanoseconds> SequentialTime;
    /// Positive while calls of this size run in parallel.
    Nanoseconds Credit = 0;
    /// The losses that were not charged to Credit, less later gains.
    Nanoseconds ExcessLoss = 0;
    /// Consecutive attempts that ended in debt. Each doubles the next debt.
    int FailureCount = 0;
    int UntimedCallCount = 0;
    /// Threads slow each other down, so their summed time overstates the
    /// sequential time. A sequential call measures the ratio, in 1/256.
    Integer Efficiency = 256;
    /// The lesser of the last two, as either may have been interrupted.
    Nanoseconds PreviousBusyTime = 0, LatestBusyTime = 0;
    Integer ParallelCallCount = 0, NextCalibration = 0;
    bool IsCalibrating = false;
  };

  void recordTime(Nanoseconds SequentialTime);
  Nanoseconds predictTime() const;
  void scheduleCalibration(const ParallelTimes &Times);

  std::map<int, ClassHistory> Classes;
  ClassHistory *Current = nullptr;
  SizeClass CurrentSize{-1}, RecordedSize;
  Nanoseconds RecordedTime = 0, TotalTime = 0, Debt = 0;
};

} // namespace adppg::runtime

#endif
