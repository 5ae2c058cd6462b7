// How a loop runs on a team: its task count, and what may depend on the clock.
//
// The grouping of a floating-point sum must be the same on every run. The tasks
// of such an order-sensitive loop therefore depend on no measurement, and the
// clock only decides whether they run concurrently or in order on one thread.
#ifndef ADPPG_POLICY_TEAMPOLICY_H
#define ADPPG_POLICY_TEAMPOLICY_H

#include "Inspector/AccessDescriptor.h"
#include "MeasuredPolicy.h"
#include "Sets/Partition.h"
#include "SpeculationHistory.h"
#include "TemporalBlocking.h"

namespace adppg::runtime {

/// What the team remembers about one loop in the source.
struct TeamHistory {
  MeasuredPolicy Timing;
  TeamBlockingPolicy Blocking;
  SpeculationHistory Speculation;
  bool IsOrderSensitive = false;
  /// Its iterations may differ in cost, by the compiler's analysis.
  bool MayBalance = false;
  /// Not even the footprint gives its cost.
  bool HasUnknownCost = false;
  /// The tasks of an order-sensitive loop may run in order without a test.
  bool MaySkipTest = false;
  /// The plan is needed for more than the dependence test.
  bool NeedsPlan = true;
  bool HasReplanned = false;
  /// Exponential backoff of an order-sensitive loop whose test fails.
  Integer FailureWeight = 0, BackoffCount = 0;
  /// The estimated time of the calls that were tested without the clock.
  Nanoseconds TotalEstimatedTime = 0;

  /// Whether a failed test changes the result, so that it must fail on every
  /// run.
  bool isTestObservable() const { return IsOrderSensitive && !MaySkipTest; }
  void recordTest(bool HasSucceeded);
  /// Returns true, and counts the call, if its test is assumed to fail.
  bool takeBackoffCall();
};

struct TaskCountFacts {
  int TeamSize = 1;
  bool HasCostEstimate = false;
  /// The sequential time of the call, if it is known.
  std::optional<Nanoseconds> ExpectedTime;
  /// Each task needs a part of a plan, or a copy of an array.
  bool IsInspected = false, CopiesData = false;
  /// Each task waits for the previous one, so they must all run concurrently.
  bool IsPipelined = false;
  /// Every member must get iterations, which load balancing does not ensure.
  bool IsForced = false;
};

/// Returns one task for each member, or several if their costs may differ.
int selectTaskCount(const LoopHeader &Loop, const TeamHistory &History,
                    const TaskCountFacts &Facts);

/// Whether to run the first iterations alone, to measure the loop.
bool shouldProbe(const LoopHeader &Loop, const TaskCountFacts &Facts);

/// Returns the time that inspecting a call may take. \p TotalTime is the time
/// of the earlier calls, over which a plan is amortized.
Nanoseconds selectInspectionBudget(std::optional<Nanoseconds> ExpectedTime,
                                   Nanoseconds TotalTime);

} // namespace adppg::runtime

#endif
