// Defers calls of loops on the team, so that they run in batches with temporal
// blocking.
#ifndef ADPPG_CONTROL_TEAMDEFERRAL_H
#define ADPPG_CONTROL_TEAMDEFERRAL_H

#include "PlanProvider.h"

namespace adppg::runtime {

/// Whether the team may defer a loop with these properties.
bool isDeferrableOnTeam(const LoopHeader &Loop, const TeamHistory &History);

/// Adds the call to the deferred loops. If it returns false, no loop is
/// deferred any longer, and the caller must run this one. \p Work is as for
/// detail::beginLoop().
bool tryDeferOnTeam(const JobConfiguration &Job, CoherenceManager &Coherence,
                    PlanProvider &Plans, const LoopCall &Call, LoopHeader Loop,
                    double Work);

} // namespace adppg::runtime

#endif
