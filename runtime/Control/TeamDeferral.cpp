#include "TeamDeferral.h"

#include "RuntimeGuard.h"
#include "System/Concurrency.h"
#include "System/Imports.h"
#include "Threads/Team.h"

#include <algorithm>

namespace adppg::runtime {

bool isDeferrableOnTeam(const LoopHeader &Loop, const TeamHistory &History) {
  // Any stdio call may access the buffer of a memory stream.
  static const bool HasMemoryStreams = mayUseMemoryStreams();
  // A batch gives each member one block of each loop.
  const bool NeedsBalancing =
      History.MayBalance || isDynamic(Loop.LoopSchedule);
  return Loop.IsDeferrable && !Loop.SetsErrno && !Loop.NeedsRollback &&
         !Loop.RequiresSharedMemory && !NeedsBalancing && !HasMemoryStreams;
}

static bool accessesOnlySharedData(const AccessDescriptor &Descriptor) {
  return std::ranges::none_of(Descriptor.Scalars,
                              &ScalarVariable::IsAssigned) &&
         std::ranges::all_of(Descriptor.Accesses,
                             [](const MemoryAccess &Access) {
                               return Access.Kind == AccessKind::Read ||
                                      Access.Kind == AccessKind::Write ||
                                      Access.Kind == AccessKind::Update;
                             });
}

/// Returns the call's plan with its access ranges, or null if it has none.
static const CachedPlan *planAccessRanges(CoherenceManager &Coherence,
                                          PlanProvider &Plans,
                                          const LoopCall &Call,
                                          const LoopHeader &Loop,
                                          Nanoseconds ExpectedTime) {
  if (!accessesOnlySharedData(Call.Descriptor))
    return nullptr;
  CachedPlan &Entry = Plans.getTeamPlan(
      Call, Loop, int(std::min<Integer>(getTeamSize(), Loop.TripCount)),
      selectInspectionBudget(ExpectedTime, /*TotalTime=*/0));
  if (Entry.Plan.Dependence != DependenceResult::Independent)
    return nullptr;
  if (!Entry.AccessRanges)
    Entry.AccessRanges =
        computeAccessRanges(Call.Descriptor, Loop, Entry.Plan, Coherence);
  return Entry.AccessRanges->empty() ? nullptr : &Entry;
}

bool tryDeferOnTeam(const JobConfiguration &Job, CoherenceManager &Coherence,
                    PlanProvider &Plans, const LoopCall &Call, LoopHeader Loop,
                    double Work) {
  const Nanoseconds StartTime = readClock();
  const RuntimeGuard Guard(Coherence, /*KeepsDeferredLoops=*/true);
  DeferredLoopQueue &Queue = Coherence.DeferredLoops;
  TeamBlockingPolicy &Policy = Call.State.History.Team.Blocking;
  const Nanoseconds ImmediateTime = Policy.predictImmediateTime(Work);
  const CachedPlan *Entry =
      planAccessRanges(Coherence, Plans, Call, Loop, ImmediateTime);
  if (!Entry) {
    Policy.recordUndeferrableCall();
    Queue.flush();
    return false;
  }
  const std::vector<SlidingAccessRange> &AccessRanges = *Entry->AccessRanges;
  if (Queue.empty() && !Job.AlwaysDistributes &&
      !benefitsFromTemporalBlocking(WorkingSet(AccessRanges), Loop.TripCount,
                                    getTeamSize())) {
    Policy.recordBenefit(false);
    return false;
  }
  Loop.IsWritable =
      Loop.StoresBackValues && Entry->IsWritable && !hasConcurrentCode();
  Queue.enqueueOnTeam(Loop, Call.Body, Entry->Plan, AccessRanges,
                      {&Policy, ImmediateTime - (readClock() - StartTime)});
  if (Queue.isFull())
    Queue.flush();
  return true;
}

} // namespace adppg::runtime
