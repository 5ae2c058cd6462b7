#ifndef ADPPG_CHECK_PRECHECK_H
#define ADPPG_CHECK_PRECHECK_H

#include "Planner/LoopPlan.h"

#include <deque>

namespace adppg::check {

/// Avoids the instrumented execution of one loop when its footprint alone
/// proves that no two iterations conflict.
class FootprintPrecheck {
public:
  /// Conservative: false if undecided. Reads none of the program's memory.
  bool provesIndependence(const runtime::AccessDescriptor &Descriptor,
                          runtime::LoopHeader Header);

private:
  std::vector<Integer> Key;
  std::deque<std::pair<std::vector<Integer>, bool>> CachedResults;
  /// The operations that ran instrumented since the last plan.
  double CheckedOperationCount = 0;
};

} // namespace adppg::check

#endif
