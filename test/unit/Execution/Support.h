#ifndef ADPPG_TEST_EXECUTION_SUPPORT_H
#define ADPPG_TEST_EXECUTION_SUPPORT_H

#include "Statistics/Statistics.h"
#include "adppg/collectives.h"
#include "adppg/loop.h"
#include "adppg/results.h"

#include <gtest/gtest.h>

namespace adppg {

inline const Schedule AllSchedules[] = {
    makeBlockSchedule(),     makeCyclicSchedule(),   makeCyclicSchedule(3),
    makeSelfSchedule(),      makeSelfSchedule(5),    makeGuidedSchedule(),
    makeFactoringSchedule(), makeTrapezoidSchedule()};

/// Leaves no distributed data for the next test.
class MultiRankTest : public testing::Test {
  void TearDown() override { acquireAllForWrite(); }
};

/// A loop from 0 to \p Count - 1.
class CountedLoop : public Loop {
  static auto makeSiteTag() { return ADPPG_SITE(__FILE__, __LINE__); }

public:
  explicit CountedLoop(int Count, Schedule LoopSchedule = makeBlockSchedule())
      : Loop(makeSiteTag(), LoopSchedule) {
    setIterationSpace(0, Comparison::Less, Count);
    Index = getIndex();
  }

  /// Returns whether the loop was distributed.
  template <class Lambda, class... Arguments>
  bool runInParallel(Lambda Body, Arguments &&...Values) {
    runtime::LoopStatistics &Record = runtime::getLoopStatistics(Site);
    Integer PreviousCount = Record.DistributedCallCount;
    run(Body, Values...);
    return Record.DistributedCallCount > PreviousCount;
  }

  Expr Index = 0;
};

template <class Visitor>
void forEachIteration(LoopChunk &Chunk, const Visitor &Visit) {
  for (IndexRange<int> Iterations : Chunk.getRanges<int>())
    for (int I = Iterations.begin; I != Iterations.end; ++I)
      Visit(I);
}

} // namespace adppg

#endif
