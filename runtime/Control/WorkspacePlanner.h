// Decides whether the tasks of a call can have the private data that they need.
#ifndef ADPPG_CONTROL_WORKSPACEPLANNER_H
#define ADPPG_CONTROL_WORKSPACEPLANNER_H

#include "CoherenceManager.h"
#include "Support/Clock.h"
#include "Team/WorkspaceLayout.h"

namespace adppg::runtime {

/// Returns the layout of the regions that \p Loop has just described, unless
/// they cannot be copied or that takes over \p TimeBudget. A stack object of
/// unknown extent is taken to lie above \p StackBottom.
std::optional<WorkspaceLayout> planWorkspace(const LoopHeader &Loop,
                                             const detail::BodyCall &Body,
                                             CoherenceManager &Coherence,
                                             Address StackBottom,
                                             Nanoseconds TimeBudget);

/// The time that a call may spend on private data. \p ExpectedTime is its
/// sequential time, if that is known.
Nanoseconds selectWorkspaceBudget(const LoopHeader &Loop,
                                  std::optional<Nanoseconds> ExpectedTime);

} // namespace adppg::runtime

#endif
