// One call of a parallel loop on the root, and the state of that loop.
#ifndef ADPPG_CONTROL_LOOPCALL_H
#define ADPPG_CONTROL_LOOPCALL_H

#include "PlanCache.h"
#include "Policy/DecisionReason.h"
#include "Policy/LoopHistory.h"

namespace adppg::runtime {

/// What the root keeps for one loop in the source.
struct SiteState {
  LoopHistory History;
  PlanCache RankPlans{LoadTracking::Watchpoint},
      ThreadPlans{LoadTracking::Watchpoint},
      TeamPlans{LoadTracking::Comparison};
  /// A loop gets at most one warning.
  bool HasWarned = false;
};

/// Never destroyed, as exit handlers may run loops.
inline SiteState &getSiteState(detail::LoopSite &Site) {
  if (!Site.State)
    Site.State = new SiteState;
  return *static_cast<SiteState *>(Site.State);
}

struct LoopCall {
  /// Prints the warning of \p Reason, if it has one and is the loop's first.
  void warnOnce(DecisionReason Reason, const char *ConflictingAccess) const;

  const AccessDescriptor &Descriptor;
  const detail::BodyCall &Body;
  SiteState &State;
};

} // namespace adppg::runtime

#endif
