// A deterministic limit on the work of inspection and planning.
#ifndef ADPPG_INSPECTOR_STEPBUDGET_H
#define ADPPG_INSPECTOR_STEPBUDGET_H

#include "Sets/ByteMap.h"

#include <limits>

namespace adppg::runtime {

/// Counts steps of about 10 ns. The operations on ByteMaps during its lifetime
/// count too.
class StepBudget {
public:
  static constexpr Integer Unlimited = std::numeric_limits<Integer>::max();
  /// The steps for one box, for one followed pointer, and for one segment that
  /// a ByteMap operation produces.
  static constexpr Integer StepsPerBox = 40, StepsPerPointer = 8,
                           StepsPerSegment = 2;
  /// The elements of an index array that one step scans.
  static constexpr Integer IndicesPerStep = 8;

  explicit StepBudget(Integer MaxStepCount = Unlimited)
      : MaxStepCount(MaxStepCount) {}

  Integer getStepCount() const {
    return ChargedStepCount + StepsPerSegment * getSegmentTotal() -
           SegmentStepsAtStart;
  }
  bool isExhausted() const { return getStepCount() > MaxStepCount; }
  /// Adds \p StepCount steps. Returns whether their work may be done.
  bool chargeSteps(Integer StepCount) {
    ChargedStepCount += StepCount;
    return !isExhausted();
  }
  /// Calls \p Work without counting its ByteMap operations.
  void runUncharged(FunctionRef<void()> Work) {
    const Integer StepCount = getStepCount();
    Work();
    ChargedStepCount -= getStepCount() - StepCount;
  }

private:
  static Integer getSegmentTotal() {
    return ByteMap::getProducedSegmentCount();
  }

  Integer MaxStepCount, ChargedStepCount = 0;
  Integer SegmentStepsAtStart = StepsPerSegment * getSegmentTotal();
};

} // namespace adppg::runtime

#endif
