#include "MeasuredPolicy.h"

#include "Support/IntegerMath.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

namespace adppg::runtime {

constexpr int ClassesPerOctave = 4, MaxOctave = 50;
/// This fraction of a loop's time amortizes its debt.
constexpr Integer RepaymentDivisor = 32;
/// The credit of a new attempt, and the most that gains can raise it to.
constexpr Nanoseconds TrialCredit = 400'000, MaxCredit = 4'000'000;
/// One call takes at most this much credit, so an attempt ends only after
/// several losses. A single one may be due to a thread that was asleep or
/// descheduled, or to page faults.
constexpr Nanoseconds MaxChargePerCall = TrialCredit / 8;
/// The uncharged losses that end an attempt too, unless calls are long.
constexpr Nanoseconds MaxExcessLoss = 12'000'000;

SizeClass SizeClass::fromWork(double Work) {
  // The exponent and the first two bits of the significand.
  constexpr int DiscardedBitCount = 50, Bias = 1023 * ClassesPerOctave;
  const auto LeadingBits =
      int(std::bit_cast<std::int64_t>(Work) >> DiscardedBitCount);
  return {std::clamp(LeadingBits - Bias, 0, MaxOctave * ClassesPerOctave)};
}

Integer SizeClass::scaleWork(Integer Scale) const {
  const Wide Product =
      Wide(Scale) * (ClassesPerOctave + Index % ClassesPerOctave)
      << Index / ClassesPerOctave;
  return Integer(std::min(Product / ClassesPerOctave, Wide(1) << 60));
}

Nanoseconds MeasuredPolicy::predictTime() const {
  return CurrentSize.scaleWork(RecordedTime) / RecordedSize.scaleWork(1);
}

MeasuredPolicy::Action MeasuredPolicy::selectAction(SizeClass Size) {
  if (std::exchange(CurrentSize, Size).Index != Size.Index)
    Current = &Classes[Size.Index];
  ClassHistory &History = *Current;
  if (History.UntimedCallCount) {
    --History.UntimedCallCount;
    return Action::RunUntimed;
  }
  if (History.SequentialTime && *History.SequentialTime < MinParallelTime)
    return Action::RunTimed;
  if (History.Credit > 0)
    return History.IsCalibrating ? Action::RunTimed : Action::TryParallel;
  if (Debt > History.SequentialTime.value_or(predictTime()) / RepaymentDivisor)
    return Action::RunTimed;
  History.Credit = TrialCredit;
  return Action::TryParallel;
}

void MeasuredPolicy::recordTime(Nanoseconds SequentialTime) {
  constexpr int MaxUntimedCallCount = 7;
  Current->SequentialTime = RecordedTime = SequentialTime;
  RecordedSize = CurrentSize;
  TotalTime += SequentialTime;
  Debt = std::max<Nanoseconds>(0, Debt - SequentialTime / RepaymentDivisor);
  if (SequentialTime < MinParallelTime)
    Current->UntimedCallCount = MaxUntimedCallCount;
}

void MeasuredPolicy::recordSequentialCall(Nanoseconds Elapsed) {
  constexpr Integer MinEfficiency = 32, MaxEfficiency = 256;
  ClassHistory &History = *Current;
  History.IsCalibrating = false;
  if (const Nanoseconds Busy = std::exchange(History.PreviousBusyTime, 0))
    History.Efficiency = std::clamp(MaxEfficiency * Elapsed / Busy,
                                    MinEfficiency, MaxEfficiency);
  recordTime(Elapsed);
}

/// A sequential call forgoes one call's gain, so they become rarer. Loops on
/// many threads, which gain more, wait longer for the first.
void MeasuredPolicy::scheduleCalibration(const ParallelTimes &Times) {
  constexpr Integer CallsPerSpeedup = 12, IntervalGrowth = 4;
  ClassHistory &History = *Current;
  History.PreviousBusyTime =
      std::min(std::exchange(History.LatestBusyTime, Times.Busy), Times.Busy);
  if (!History.ParallelCallCount++)
    History.NextCalibration =
        CallsPerSpeedup * (1 + Times.Busy / (Times.Elapsed + 1));
  History.IsCalibrating = History.ParallelCallCount >= History.NextCalibration;
  if (History.IsCalibrating)
    History.NextCalibration *= IntervalGrowth;
}

void MeasuredPolicy::recordParallelCall(const ParallelTimes &Times) {
  // The code after the loop misses in the cache where another thread wrote, so
  // a marginal gain is none.
  constexpr Integer MarginDivisor = 8;
  constexpr int MaxFailureCount = 4;
  ClassHistory &History = *Current;
  Nanoseconds SequentialTime = Times.Busy, Gain = Times.Busy - Times.Elapsed;
  if (Times.WasParallel) {
    SequentialTime = Times.Busy * History.Efficiency / 256;
    Gain = SequentialTime - SequentialTime / MarginDivisor - Times.Elapsed;
    scheduleCalibration(Times);
  }
  Debt += Times.Setup;
  Gain += Times.Setup;
  // A failed test is no accident.
  const Nanoseconds Charge =
      Times.WasParallel ? std::min(-Gain, MaxChargePerCall) : -Gain;
  History.Credit = std::min(History.Credit - Charge, MaxCredit);
  History.ExcessLoss = std::max<Nanoseconds>(
      0, History.ExcessLoss - Gain - std::max<Nanoseconds>(Charge, 0));
  if (History.Credit == MaxCredit)
    History.FailureCount = 0;
  if (History.Credit <= 0 ||
      History.ExcessLoss > std::max(MaxExcessLoss, SequentialTime / 2)) {
    Debt += (TrialCredit + std::exchange(History.ExcessLoss, 0) +
             std::max<Nanoseconds>(-History.Credit, 0))
            << History.FailureCount;
    History.Credit = 0;
    History.FailureCount = std::min(History.FailureCount + 1, MaxFailureCount);
    History.IsCalibrating = false;
  }
  recordTime(SequentialTime);
}

} // namespace adppg::runtime
