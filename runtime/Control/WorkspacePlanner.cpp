#include "WorkspacePlanner.h"

#include "RuntimeGuard.h"
#include "System/Concurrency.h"
#include "Threads/Team.h"

namespace adppg::runtime {

std::optional<WorkspaceLayout> planWorkspace(const LoopHeader &Loop,
                                             const detail::BodyCall &Body,
                                             CoherenceManager &Coherence,
                                             Address StackBottom,
                                             Nanoseconds TimeBudget) {
  constexpr Nanoseconds TimePerLink = 500;
  constexpr Integer BytesPerNanosecond = 8;
  const RuntimeGuard Guard(Coherence);
  Coherence.KnownObjects.beginLookups(StackBottom);
  std::optional<WorkspaceLayout> Layout =
      layOutWorkspace(getRecordedRegions(), Loop.NeedsRollback, Body, Coherence,
                      1 + TimeBudget / TimePerLink);
  if (!Layout || (Layout->mayStoreOtherBytes() && hasProgramThreads()))
    return std::nullopt;
  const Integer WorkspaceCount =
      std::min<Integer>(getTeamSize(), Loop.TripCount);
  if (Layout->estimateMovedBytes(WorkspaceCount) / BytesPerNanosecond >
      TimeBudget)
    return std::nullopt;
  return Layout;
}

Nanoseconds selectWorkspaceBudget(const LoopHeader &Loop,
                                  std::optional<Nanoseconds> ExpectedTime) {
  constexpr Nanoseconds MinBudget = 20'000, DefaultBudget = 2'000'000,
                        DefaultBudgetPerIteration = 16;
  if (ExpectedTime)
    return MinBudget + *ExpectedTime / 2;
  return DefaultBudget + DefaultBudgetPerIteration * Loop.TripCount;
}

} // namespace adppg::runtime
