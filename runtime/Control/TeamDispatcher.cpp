#include "TeamDispatcher.h"

#include "Body/BodyScope.h"
#include "HazardDetection.h"
#include "RuntimeGuard.h"
#include "System/Concurrency.h"
#include "TeamDeferral.h"
#include "Threads/Team.h"
#include "WorkspacePlanner.h"

#include <algorithm>

namespace adppg::runtime {

using Action = MeasuredPolicy::Action;

/// The time for inspection or for copies under ADPPG_SPLIT=always.
constexpr Nanoseconds ForcedBudget = 10'000'000'000;

TeamDispatcher::NextStep
TeamDispatcher::beginCall(SiteState &State, double Work, bool HasCostEstimate) {
  TeamHistory &History = State.History.Team;
  Current = {SizeClass::fromWork(Work), HasCostEstimate};
  Current.Work = Work;
  Current.Action = History.Timing.selectAction(Current.Size);
  if (Job.AlwaysDistributes)
    Current.Action = Action::TryParallel;
  Current.ExpectedTime = History.Timing.getExpectedTime();
  const bool IsBackingOff = History.takeBackoffCall();
  if (IsBackingOff)
    Current.Action = Action::RunUntimed;
  if (Current.Action != Action::RunUntimed || detail::MustEnterRuntime)
    Current.StartTime = readClock();
  if (IsBackingOff ||
      (Current.Action == Action::RunUntimed && !History.IsOrderSensitive))
    Current.Step = NextStep::RunInline;
  else if (Current.Action != Action::TryParallel && !History.isTestObservable())
    Current.Step = NextStep::RunAlone;
  return Current.Step;
}

bool TeamDispatcher::beginDeferredCall(SiteState &State, double Work,
                                       bool HasCostEstimate) {
  if (!State.History.Team.Blocking.shouldDefer(
          Job.AlwaysDistributes || !Coherence.DeferredLoops.empty()))
    return false;
  Current = {
      .HasCostEstimate = HasCostEstimate, .Work = Work, .TriesDeferral = true};
  return true;
}

bool TeamDispatcher::tryDefer(const AccessDescriptor &Descriptor,
                              const LoopHeader &Loop,
                              const detail::BodyCall &Body) {
  const LoopCall Call{Descriptor, Body, getSiteState(*Body.Site)};
  const std::optional<LoopHeader> Screened = screenLoop(Call, Loop);
  if (Screened && isDeferrableOnTeam(*Screened, Call.State.History.Team) &&
      tryDeferOnTeam(Job, Coherence, Plans, Call, *Screened, Current.Work))
    return true;
  adppg::flushDeferredLoops();
  beginCall(Call.State, Current.Work, Current.HasCostEstimate);
  return false;
}

std::optional<Nanoseconds> TeamDispatcher::getEstimatedTime() const {
  if (!Current.HasCostEstimate)
    return std::nullopt;
  return Current.Size.scaleWork(1) / MachineModel::OperationsPerNanosecond;
}

std::optional<LoopHeader> TeamDispatcher::screenLoop(const LoopCall &Call,
                                                     const LoopHeader &Loop) {
  if (getTeamSize() == 1 || Loop.LacksRegions ||
      (Loop.NeedsRollback && !Loop.HasRegions))
    return std::nullopt;
  const auto Streams = findStreams(Call.Descriptor, Loop, Call.Body, Coherence);
  const ProcessFacts Process =
      inspectProcess(Coherence.KnownObjects, Loop, Call.Body, Streams);
  const ExecutionDecision Decision =
      Policy.screenLoop(Call.Descriptor, Loop, Process, Call.State.History);
  if (Decision.isOnRoot()) {
    const RuntimeGuard Guard(Coherence);
    Call.warnOnce(Decision.Reason, nullptr);
    return std::nullopt;
  }
  const LoopHeader &Screened = Decision.RootLoop;
  // The generated code states no regions to restore for a signal handler.
  if (Screened.NeedsRollback != Loop.NeedsRollback ||
      (Screened.OrderedUpdateCount && Call.Descriptor.PivotIndex) ||
      std::ranges::any_of(Streams, hasProgramBuffer))
    return std::nullopt;
  return Screened;
}

void TeamDispatcher::runProbe(const LoopCall &Call, int ParticipantCount,
                              LoopChunk &Chunk) {
  constexpr Nanoseconds ProbeTime = 10'000;
  constexpr Integer Growth = 4;
  const Integer TripCount = Chunk.Iterations.End;
  const BodyScope Scope(*Call.Body.Site, /*IsParallel=*/false);
  const Nanoseconds StartTime = readClock();
  Nanoseconds Elapsed = 0;
  Integer DoneCount = 0;
  // Cheap first iterations do not show that the others are, so a probe never
  // takes more than a small part of one member's share.
  const Integer MaxCount =
      std::max<Integer>(1, TripCount / ParticipantCount / 16);
  while (Elapsed < ProbeTime && DoneCount < MaxCount) {
    const Integer End = std::min(Growth * DoneCount + 1, MaxCount);
    runTaskInPlace(Call.Body, makeChunk(DoneCount, End), Chunk);
    DoneCount = End;
    Elapsed = readClock() - StartTime;
  }
  Chunk.Iterations = makeChunk(DoneCount, TripCount);
  Current.Times.Busy += Elapsed;
  constexpr Wide MaxTime = Wide(1) << 50;
  Current.ExpectedTime =
      Nanoseconds(std::min(Wide(Elapsed) * TripCount / DoneCount, MaxTime));
}

std::optional<Nanoseconds> TeamDispatcher::measureCall(const LoopCall &Call,
                                                       const LoopHeader &Loop,
                                                       LoopChunk &Chunk) {
  const int ParticipantCount = Job.RankCount * Job.ThreadCount;
  TeamHistory &History = Call.State.History.Team;
  History.HasUnknownCost = Call.Descriptor.Cost.NodeIndex == Expr::UnknownNode;
  if (History.HasUnknownCost && !hasRemoteData() &&
      shouldProbe(Loop, {ParticipantCount, false, Current.ExpectedTime}))
    runProbe(Call, ParticipantCount, Chunk);
  return Current.ExpectedTime;
}

Nanoseconds
TeamDispatcher::selectBudget(TeamHistory &History,
                             std::optional<Nanoseconds> ExpectedTime) const {
  if (Job.AlwaysDistributes)
    return ForcedBudget;
  if (!History.isTestObservable())
    return selectInspectionBudget(ExpectedTime ? ExpectedTime
                                               : getEstimatedTime(),
                                  History.Timing.getTotalTime());
  History.TotalEstimatedTime += getEstimatedTime().value_or(0);
  return selectInspectionBudget(getEstimatedTime(), History.TotalEstimatedTime);
}

bool TeamDispatcher::inspectTasks(const LoopCall &Call, const LoopHeader &Loop,
                                  std::optional<Nanoseconds> ExpectedTime,
                                  ThreadTeam &Team, LoopChunk &Chunk) {
  const AccessDescriptor &Descriptor = Call.Descriptor;
  LoopHistory &History = Call.State.History;
  const bool NeedsPlanToRun =
      !Loop.IsIndependent || Descriptor.PivotIndex || Loop.OrderedUpdateCount;
  if (Loop.LacksFootprint || (Loop.IsIndependent && !History.Team.NeedsPlan))
    return !NeedsPlanToRun;
  if (!NeedsPlanToRun && !Loop.OverwritesInputs && !Loop.StoresBackValues) {
    History.Team.NeedsPlan = false;
    return true;
  }

  const RuntimeGuard Guard(Coherence);
  const Nanoseconds StartTime = readClock();
  const Integer PlanCount = History.Threads.PlanCount;
  const CachedPlan &Entry = Plans.getTeamPlan(
      Call, Loop, Team.ChunkCount, selectBudget(History.Team, ExpectedTime));
  const LoopPlan &Plan = Entry.Plan;
  const bool IsNewPlan = History.Threads.PlanCount != PlanCount;
  if (!std::exchange(History.Team.HasReplanned, IsNewPlan) && IsNewPlan)
    Current.Times.Setup = readClock() - StartTime;
  if (Plan.Dependence == DependenceResult::Conflict && Plan.Pipeline) {
    if (!Plan.Pipeline.Shape.IsProfitable && !Job.AlwaysDistributes)
      return false;
    Team.Pipeline = &Plan.Pipeline;
  } else if (Plan.Dependence != DependenceResult::Independent) {
    if (NeedsPlanToRun && Plan.Dependence == DependenceResult::Conflict)
      Call.warnOnce(DecisionReason::Conflict, Plan.ConflictingAccess);
    if (!NeedsPlanToRun)
      History.Team.NeedsPlan = false;
    return !NeedsPlanToRun;
  }

  // Rolling back a pivot stores the whole write set.
  if (Plan.Pivot && mayStoreSkippedBytes(Loop, Plan) && hasProgramThreads())
    return false;
  Team.OrderedReductions = Plan.ArrayReductions;
  Team.Pivot = Plan.Pivot;
  Team.PivotWrites = Plan.PivotWrites;
  Chunk.IsWritable =
      Loop.StoresBackValues && Entry.IsWritable && !hasConcurrentCode();
  if (!Loop.OverwritesInputs)
    return true;
  std::optional<double> OperationCount;
  if (Current.HasCostEstimate)
    OperationCount = double(Current.Size.scaleWork(1));
  ReassociationPolicy &Reassociation = History.Reassociation;
  if (Reassociation.shouldSaveInputs(Job.Machine, Plan, Loop, OperationCount))
    Team.Overwritten = &Plan.Overwritten;
  if (!NeedsPlanToRun && !Loop.StoresBackValues) {
    Reassociation.recordExtraPlan();
    History.Team.NeedsPlan =
        Reassociation.maySaveInputs(Job.Machine, Loop, OperationCount);
  }
  return true;
}

std::optional<WorkspaceLayout>
TeamDispatcher::prepareWorkspace(const LoopCall &Call, const LoopHeader &Loop,
                                 LoopChunk &Chunk) const {
  const TeamHistory &History = Call.State.History.Team;
  // The first iteration usually runs any lazy initializer.
  if (getRecordedRegions().ForbidsInitialization && Loop.AllowsUntestedTasks &&
      !History.Speculation.HasCommitted && Chunk.isFirst()) {
    const BodyScope Scope(*Call.Body.Site, /*IsParallel=*/false);
    runTaskInPlace(Call.Body, makeChunk(0, 1), Chunk);
    Chunk.Iterations = makeChunk(1, Loop.TripCount);
  }
  const std::optional<Nanoseconds> ExpectedTime =
      Current.ExpectedTime && !History.IsOrderSensitive ? Current.ExpectedTime
                                                        : getEstimatedTime();
  // The chunk is the runtime's outermost local variable that a call modifies.
  return planWorkspace(Loop, Call.Body, Coherence, toAddress(&Chunk + 1),
                       Job.AlwaysDistributes
                           ? ForcedBudget
                           : selectWorkspaceBudget(Loop, ExpectedTime));
}

static ThreadTeam createTeam(LoopHistory &History, const LoopHeader &Loop,
                             const TaskCountFacts &Facts) {
  static const ByteMap *const NoBytes = new ByteMap;
  ThreadTeam Team{selectTaskCount(Loop, History.Team, Facts)};
  Team.Speculation = &History.Team.Speculation;
  if (Loop.Reassociates) {
    Team.Reassociation = &History.Reassociation;
    Team.Overwritten = Loop.OverwritesInputs ? nullptr : NoBytes;
  }
  return Team;
}

bool TeamDispatcher::tryTasks(const LoopCall &Call, const LoopHeader &Requested,
                              LoopChunk &Chunk) {
  TeamHistory &History = Call.State.History.Team;
  History.IsOrderSensitive = Requested.NeedsDeterministicOrder;
  History.MayBalance |= Call.Descriptor.MayBalance;
  const std::optional<LoopHeader> Loop = screenLoop(Call, Requested);
  if (!Loop)
    return false;
  TaskCountFacts Facts{
      getTeamSize(),        Current.HasCostEstimate,
      Current.ExpectedTime, !Loop->IsIndependent,
      /*CopiesData=*/false, Call.Descriptor.ColumnIndex.has_value(),
      Job.AlwaysDistributes};
  if (!Job.AlwaysDistributes && shouldProbe(*Loop, Facts)) {
    runProbe(Call, Facts.TeamSize, Chunk);
    Facts.ExpectedTime = Current.ExpectedTime;
  }

  std::optional<WorkspaceLayout> Workspace;
  if (Loop->HasRegions)
    Workspace = prepareWorkspace(Call, *Loop, Chunk);
  Facts.CopiesData = Workspace && Workspace->needsWorkspacePerTask();
  ThreadTeam Team = createTeam(Call.State.History, *Loop, Facts);
  Team.Workspace = Workspace ? &*Workspace : nullptr;
  const bool IsIndependent =
      (Workspace || !Loop->HasRegions) &&
      inspectTasks(Call, *Loop, Facts.ExpectedTime, Team, Chunk);
  if (!Job.AlwaysDistributes)
    History.recordTest(IsIndependent);
  if (!IsIndependent)
    return false;
  History.MaySkipTest =
      Loop->AllowsUntestedTasks && !Loop->HasRegions && !Facts.IsPipelined &&
      !(Loop->OverwritesInputs && History.NeedsPlan) && !Job.AlwaysDistributes;

  const BodyScope Scope(*Call.Body.Site, /*IsParallel=*/false);
  const bool IsConcurrent = Current.Action == Action::TryParallel;
  const Nanoseconds StartTime = readClock();
  Current.Reports = runTasks(
      Team, IsConcurrent ? TaskRunner::Team : TaskRunner::CallingThread,
      Call.Body, *Loop, Chunk);
  if (Current.Reports.empty())
    Current.Times.Busy += readClock() - StartTime;
  if (const char *Access = History.Speculation.ConflictingAccess)
    Call.warnOnce(DecisionReason::Conflict, Access);
  return true;
}

void TeamDispatcher::runAlone(SiteState &State, const LoopHeader &Loop,
                              bool MayRegroup, const detail::BodyCall &Body,
                              LoopChunk &Chunk) {
  const TeamHistory &History = State.History.Team;
  const BodyScope Scope(*Body.Site, /*IsParallel=*/false);
  const bool IsRegrouped = MayRegroup && History.IsOrderSensitive &&
                           History.MaySkipTest && Loop.TripCount > 1 &&
                           !Loop.IsSequential &&
                           !(Loop.Reassociates && hasRangeTraps());
  if (IsRegrouped)
    runTasks(createTeam(State.History, Loop,
                        {getTeamSize(), Current.HasCostEstimate}),
             TaskRunner::CallingThread, Body, Loop, Chunk);
  else if (!Chunk.isFirst())
    runTaskInPlace(Body, Chunk.Iterations, Chunk);
  else
    Body.Invoke(Body.BodyAddress, Chunk, Body.Arguments);
}

void TeamDispatcher::recordCall(TeamHistory &History,
                                const detail::BodyCall &Body,
                                Integer TripCount) {
  ParallelTimes &Times = Current.Times;
  if (Current.StartTime)
    Times.Elapsed = readClock() - Current.StartTime;
  for (const MemberReport &Member : Current.Reports)
    Times.Busy += Member.BusyTime;
  Times.WasParallel = !Current.Reports.empty();
  if (Times.Elapsed)
    History.Blocking.recordImmediateCall(Current.Work, Times);
  if (Current.Action == Action::TryParallel)
    History.Timing.recordParallelCall(Times);
  else if (Current.Action == Action::RunTimed)
    History.Timing.recordSequentialCall(Times.Busy ? Times.Busy
                                                   : Times.Elapsed);
  if (detail::MustEnterRuntime)
    recordTeamCall(*Body.Site, TripCount, Times.Elapsed, Current.Reports,
                   [](int Member) { return getRankOfMember(Member); });
}

void TeamDispatcher::runCall(const AccessDescriptor *Descriptor,
                             bool MayUseTasks, const LoopHeader &Loop,
                             const detail::BodyCall &Body, LoopChunk &Chunk) {
  if (Current.TriesDeferral && tryDefer(*Descriptor, Loop, Body))
    return;
  SiteState &State = getSiteState(*Body.Site);
  const Integer TripCount = Chunk.Iterations.End;
  if (Current.Step != NextStep::Test && Chunk.isFirst()) {
    runAlone(State, Loop, MayUseTasks, Body, Chunk);
  } else if (!MayUseTasks ||
             !tryTasks({*Descriptor, Body, State}, Loop, Chunk)) {
    const Nanoseconds StartTime = readClock();
    runAlone(State, Loop, MayUseTasks, Body, Chunk);
    Current.Times.Busy += readClock() - StartTime;
  }
  State.History.Team.Blocking.IsDeferrable =
      isDeferrableOnTeam(Loop, State.History.Team);
  recordCall(State.History.Team, Body, TripCount);
}

} // namespace adppg::runtime
