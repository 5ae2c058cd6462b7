// The entry points that generated code calls on the root.
#include "Root.h"

#include "ChunkedGather.h"
#include "Dispatcher.h"
#include "Memory/Protection.h"
#include "Reductions/Results.h"
#include "RuntimeGuard.h"
#include "Statistics/Statistics.h"
#include "System/Imports.h"
#include "TeamDispatcher.h"
#include "Threads/Team.h"
#include "Threads/ThreadPool.h"

#include <cerrno>
#include <chrono>
#include <thread>

namespace adppg {

using namespace runtime;
using detail::Thread;

double detail::MinParallelOperationCount = 0;
bool detail::MustEnterRuntime = false;
bool detail::HasOrderSensitiveLoop = false;

namespace {

JobConfiguration describeJob(const Settings &Config) {
  const collectives::Links Network = collectives::links();
  JobConfiguration Job{.RankCount = collectives::size(),
                       .ThreadCount = getThreadCount(),
                       .HasTeam = getTeamSize() > 1,
                       .AlwaysDistributes = Config.AlwaysDistributes,
                       .PrefersSharedMemory = !Config.AlwaysDistributes ||
                                              Config.PrefersSharedMemory,
                       .ForcedGridShape = Config.ForcedGridShape,
                       .GridRowSizes = Network.Cuts};
  if (!Network.OneNode)
    Job.Machine = MachineModel::createForNetwork(
        Network.Latency + 2 * Network.Overhead, Network.PerByte, Network.Ports,
        Job.RankCount);
  Job.GathersAfterLoops = Job.RankCount > 1 && mayUseMemoryStreams();
  return Job;
}

struct RootContext {
  RootContext(JobConfiguration Configuration, std::vector<Module> Modules,
              bool IsTimed)
      : Job(std::move(Configuration)),
        Coherence(std::move(Modules), Job.Machine),
        LoopDispatcher(Job, Coherence, IsTimed), Team(Job, Coherence) {}

  const JobConfiguration Job;
  CoherenceManager Coherence;
  Dispatcher LoopDispatcher;
  TeamDispatcher Team;
  /// The loop that is being called may be distributed by messages.
  bool MaySendMessages = false;
};

/// Null with one rank of one thread. Neither is ever destroyed, as exit
/// handlers may run loops.
RootContext *Context = nullptr;
const Settings *JobSettings = nullptr;

/// Whether loops run in rank 0's memory, and are never distributed.
bool usesOnlyTeam() {
  const JobConfiguration &Job = Context->Job;
  return Job.RankCount == 1 ||
         (Job.PrefersSharedMemory && sharesMemoryWithAllRanks());
}

/// An independence test may read any data, and compares addresses.
bool canTestIndependence() {
  return !Thread.HasRemoteData && !mayHaveAliasedMappings();
}

/// Whether a measurement may decide if a loop is distributed. That decides
/// where its data is, and so whether other loops are distributed, which changes
/// the grouping of their sums.
bool mayDistributeByClock() {
  return !detail::HasOrderSensitiveLoop && !Context->Job.AlwaysDistributes;
}

/// Returns the iterations of \p Loop from number \p Begin on.
LoopHeader getRemainingLoop(LoopHeader Loop, Integer Begin) {
  if (!Begin)
    return Loop;
  Loop.FirstIndex += Wide(Begin) * Loop.Step;
  Loop.TripCount -= Begin;
  Loop.IsContinuation = true;
  Loop.IsDeferrable = false;
  return Loop;
}

void distributeOrRunOnRoot(AccessDescriptor &Descriptor, const LoopHeader &Loop,
                           const detail::BodyCall &Call, LoopChunk &Chunk) {
  SiteState &State = getSiteState(*Call.Site);
  std::optional<Nanoseconds> MeasuredTime;
  if (mayDistributeByClock())
    MeasuredTime =
        Context->Team.measureCall({Descriptor, Call, State}, Loop, Chunk);
  const Integer DoneCount = Chunk.Iterations.Begin;
  detail::ResultStack Results;
  DispatchResult Result;
  {
    RuntimeGuard Guard(Context->Coherence, Loop.IsDeferrable);
    Result = Context->LoopDispatcher.dispatchLoop(
        Descriptor, getRemainingLoop(Loop, DoneCount), MeasuredTime, Call,
        Results);
  }
  if (Result.ProgramTermination)
    terminateProgram(*Result.ProgramTermination);
  if (!Result.WasDistributed)
    return Context->Team.runCall(&Descriptor, Result.MayUseTeam, Loop, Call,
                                 Chunk);

  if (Result.SequentialTime)
    State.History.Team.Timing.recordDistributedCall(Result.SequentialTime);
  int LoopErrno = 0;
  if (Loop.SetsErrno)
    Results.pop(&LoopErrno, sizeof LoopErrno);
  if (DoneCount) {
    getLoopStatistics(*Call.Site).IterationCounts[0] += DoneCount;
    refineTimestamps(getResultBytes(Results), DoneCount * std::abs(Loop.Step),
                     1);
  }
  foldResults(Chunk.Results, getResultBytes(Results));
  if (Result.OutputError || LoopErrno)
    errno = Result.OutputError ? Result.OutputError : LoopErrno;
}

void runOnCallingThread(const detail::BodyCall &Call, LoopChunk &Chunk) {
  if (!Thread.IsRootThread)
    return Call.Invoke(Call.BodyAddress, Chunk, Call.Arguments);
  LoopStatistics &Record = recordRootOnlyCall(*Call.Site, Chunk.Iterations.End);
  ScopedTimer Timer(JobSettings->StatisticsPath.empty() ? nullptr
                                                        : &Record.RootOnlyTimes,
                    &RankTimes::Compute);
  BodyScope BodyMarker(*Call.Site, /*IsParallel=*/false);
  Call.Invoke(Call.BodyAddress, Chunk, Call.Arguments);
}

} // namespace

void runtime::startRoot(std::vector<Module> Modules, const Settings &Config) {
  JobSettings = new Settings(Config);
  const bool HasStatistics = !Config.StatisticsPath.empty();
  JobConfiguration Job = describeJob(Config);
  detail::MinParallelOperationCount =
      ExecutionPolicy(Job).getMinParallelOperationCount();
  if (Job.RankCount > 1 || Job.ThreadCount > 1)
    Context =
        new RootContext(std::move(Job), std::move(Modules), HasStatistics);
  detail::MustEnterRuntime = HasStatistics;
  Thread = {/*IsRootThread=*/true, /*CanDistribute=*/Context != nullptr};
}

ObjectTable &runtime::getObjectTable() {
  return Context->Coherence.KnownObjects;
}

bool runtime::stopRoot(bool MayBlock) {
  // If the main thread finds the context busy, a signal has interrupted it.
  MayBlock &= !(Thread.IsRootThread && RuntimeGuard::State == RootState::Busy);
  if (MayBlock)
    flushDeferredLoops();
  // Another thread waits only briefly for the main thread's loop.
  auto Deadline = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  for (auto Expected = RootState::Idle;
       !RuntimeGuard::State.compare_exchange_strong(Expected,
                                                    RootState::Stopped);
       Expected = RootState::Idle) {
    if (Expected == RootState::Stopped || !MayBlock ||
        std::chrono::steady_clock::now() > Deadline)
      return Expected == RootState::Stopped;
    std::this_thread::yield();
  }
  Thread = {};
  stopTrackingBlocks();
  const std::string &Path = JobSettings->StatisticsPath;
  if (Context) {
    Context->Coherence.beginCommand(Opcode::Shutdown).writeValue(!Path.empty());
    Context->Coherence.sendCommands();
  }
  if (!Path.empty() && !writeStatistics(Path, gatherResourceUsage()))
    std::fprintf(stderr, "adppg: warning: cannot write ADPPG_STATS '%s': %s\n",
                 Path.c_str(), std::strerror(errno));
  collectives::finish();
  return true;
}

bool runtime::isDistributionForced() { return JobSettings->AlwaysDistributes; }

void runtime::runWithAllData(FunctionRef<void()> Callback) {
  if (Thread.HasRemoteData)
    detail::acquireAllForWrite();
  const RuntimeGuard Guard(Context->Coherence);
  Callback();
}

detail::Preparation detail::beginLoop(LoopSite &Site, double Work,
                                      bool HasCostEstimate) noexcept {
  using NextStep = TeamDispatcher::NextStep;
  Context->MaySendMessages = !usesOnlyTeam();
  SiteState &State = getSiteState(Site);
  if (!Context->MaySendMessages &&
      Context->Team.beginDeferredCall(State, Work, HasCostEstimate))
    return {&AccessDescriptor::open(), true, canTestIndependence(), true};
  if (!Context->MaySendMessages && Thread.HasRemoteData)
    detail::acquireAllForWrite();
  const NextStep Step = Context->Team.beginCall(State, Work, HasCostEstimate);
  // The cost model of messages decides where it has an estimate.
  if (Context->MaySendMessages && Step != NextStep::Test &&
      !Thread.HasRemoteData && mayDistributeByClock() &&
      (Step == NextStep::RunInline || State.History.Team.HasUnknownCost))
    Context->MaySendMessages = false;
  if (Context->MaySendMessages)
    return {&AccessDescriptor::open(), true, canTestIndependence(), true};
  const bool MaySkip =
      Step == NextStep::RunInline && !State.History.Team.IsOrderSensitive;
  Site.MaxSkippedWork = MaySkip ? std::max(Site.MaxSkippedWork, Work) : 0;
  Site.SkipCount = MaySkip ? MeasuredPolicy::SkipCount : 0;
  if (Step == NextStep::RunInline)
    return {};
  if (Step == NextStep::RunAlone)
    return {nullptr, true, false, false};
  return {&AccessDescriptor::open(), true, canTestIndependence(),
          State.History.Team.NeedsPlan};
}

detail::ResultStack *detail::runLoop(AccessDescriptor *Descriptor,
                                     bool WasPrepared, const LoopHeader &Loop,
                                     const BodyCall &Call) {
  LoopChunk Chunk;
  Chunk.Iterations = makeChunk(0, std::max<Integer>(Loop.TripCount, 0));
  Chunk.FirstIndex = Unsigned(Loop.FirstIndex);
  Chunk.Step = Loop.Step;
  if (!WasPrepared)
    runOnCallingThread(Call, Chunk);
  else if (Context->MaySendMessages)
    distributeOrRunOnRoot(*Descriptor, Loop, Call, Chunk);
  else
    Context->Team.runCall(Descriptor, /*MayUseTasks=*/true, Loop, Call, Chunk);
  if (Descriptor)
    Descriptor->close();
  return copyResults(Chunk.Results.data(), Chunk.Results.size());
}

detail::ResultStack *detail::copyResults(const char *Bytes,
                                         Integer Size) noexcept {
  // Never destroyed, as exit handlers may run loops.
  alignas(ResultStack) static thread_local char Storage[sizeof(ResultStack)];
  static thread_local ResultStack *Latest = nullptr;
  if (!Latest)
    Latest = new (Storage) ResultStack;
  Latest->clear();
  Latest->append(Bytes, Size);
  return Latest;
}

detail::AccessDescriptor *detail::openDescriptor() noexcept {
  return &AccessDescriptor::open();
}

void detail::gatherToRoot(AccessDescriptor &Descriptor) noexcept {
  RuntimeGuard(Context->Coherence)
      ->acquireFootprint(Descriptor,
                         {makeBlockSchedule(), 0, 1, /*TripCount=*/1});
  Descriptor.close();
}

detail::ChunkedGatherState *
detail::beginChunkedGather(AccessDescriptor &Descriptor, Wide First,
                           Wide TripCount) noexcept {
  constexpr Wide MaxIterationCount = Wide(1) << 60;
  RuntimeGuard Guard(Context->Coherence);
  ChunkedGatherState *State = nullptr;
  if (TripCount > 0)
    State = ChunkedGatherState::create(Descriptor,
                                       {makeBlockSchedule(), First, 1,
                                        TripCount > MaxIterationCount
                                            ? LoopHeader::UnknownTripCount
                                            : Integer(TripCount)},
                                       Context->Coherence);
  Descriptor.close();
  return State;
}

Integer detail::gatherNextChunk(ChunkedGatherState &State) noexcept {
  RuntimeGuard Guard(Context->Coherence);
  return State.gatherNextChunk(Context->Coherence);
}

void detail::endChunkedGather(ChunkedGatherState &State) noexcept {
  RuntimeGuard Guard(Context->Coherence);
  State.releaseChunk(Context->Coherence);
  delete &State;
}

void detail::acquireForRead(const volatile void *Pointer) noexcept {
  RuntimeGuard(Context->Coherence)
      ->acquireObject(toAddress(Pointer), /*IsWrite=*/false);
}

void detail::acquireForWrite(const volatile void *Pointer) noexcept {
  RuntimeGuard(Context->Coherence)
      ->acquireObject(toAddress(Pointer), /*IsWrite=*/true);
}

void detail::acquireAllForRead() noexcept {
  RuntimeGuard(Context->Coherence)->acquireAllForRead();
}

void detail::acquireAllForWrite() noexcept {
  RuntimeGuard(Context->Coherence)->acquireAllForWrite();
}

void detail::discardRemoteData() noexcept {
  RuntimeGuard(Context->Coherence)->Ownership.resetAllToRoot();
}

void detail::flushDeferredLoops() noexcept {
  RuntimeGuard Guard(Context->Coherence);
}

void detail::enterScope(const volatile void *Address, Integer Size) noexcept {
  Integer Begin = toAddress(Address);
  Context->Coherence.KnownObjects.enterScope({Begin, Begin + Size});
}

void detail::leaveScope(const volatile void *Address) noexcept {
  adppg::flushDeferredLoops();
  Context->Coherence.leaveScope(toAddress(Address));
}

} // namespace adppg
