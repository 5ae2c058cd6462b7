#include "DeferredLoopQueue.h"

#include "CoherenceManager.h"
#include "FloatingPoint/FloatingExceptions.h"
#include "Statistics/Statistics.h"
#include "Threads/Team.h"

#include <alloca.h>

namespace adppg::runtime {

/// The size of the scalars and indices that a deferred loop may capture.
constexpr Integer MaxCapturedBytes = 1024;

static bool intersectsAny(const ByteMap &Bytes, const IntervalSet &Ranges) {
  return std::ranges::any_of(
      Ranges.findOverlapping({Bytes.getBegin(), Bytes.getEnd()}),
      [&](Interval Range) {
        return Bytes.intersects({Range.Begin, Range.End});
      });
}

static bool mayAccessAny(std::span<const SlidingAccessRange> Ranges,
                         const ByteMap &Bytes) {
  return !Bytes.empty() &&
         std::ranges::any_of(Ranges, [&](const SlidingAccessRange &Range) {
           return Bytes.intersects(
               {Range.getHull().Begin, Range.getHull().End});
         });
}

std::vector<SlidingAccessRange>
computeAccessRanges(const AccessDescriptor &Descriptor, const LoopHeader &Loop,
                    const LoopPlan &Plan, AddressSpace &Memory) {
  ByteMap IndexBytes = Plan.ValidityKey.LoadedBytes;
  IndexBytes.removeAll(Plan.PointerReaders);
  if (!Plan.Private.empty() || !Plan.UnstableBytes.empty() ||
      Plan.Transient.getByteCount() > MaxCapturedBytes ||
      IndexBytes.getByteCount() > MaxCapturedBytes ||
      std::ranges::any_of(Plan.ValidityKey.Lookups,
                          [](const ObjectLookup &Query) {
                            return Query.Object.Storage == StorageKind::Mapping;
                          }))
    return {};
  auto Ranges = Inspector(Descriptor, Loop, Memory).computeSlidingRanges();
  // The plan has compared only the ranks' partitions, and tiling reorders
  // within them.
  if (!Ranges || !areIndependent(*Ranges, Plan.Pivot) ||
      mayAccessAny(*Ranges, Plan.Transient))
    return {};
  return mergeSlidingRanges(std::move(*Ranges));
}

DeferredLoopQueue::DeferredLoopQueue(CoherenceManager &Coherence)
    : Coherence(Coherence), PendingBatch(Coherence.Replicas) {}

bool DeferredLoopQueue::mayWrite(const ByteMap &Bytes) const {
  return intersectsAny(Bytes, AccessedRanges.Written);
}

bool DeferredLoopQueue::prepareToEnqueue(
    const LoopPlan &Plan, std::span<const SlidingAccessRange> AccessRanges) {
  // Captured bytes take the values of the loop that is running, so no other
  // loop may access them in place.
  if (mayWrite(Plan.Transient) ||
      intersectsAny(Plan.Transient, AccessedRanges.Read) ||
      mayAccessAny(AccessRanges, CapturedBytes))
    flush();
  Coherence.fetchBytes(Plan.Transient);
  // A batch translates its pointer tables once, before its first transfer.
  ByteMap PointerTables = Plan.PointerReaders;
  PointerTables.removeAll(Plan.Transient);
  return Coherence.Ownership.planReadTransfers(PointerTables).empty();
}

void DeferredLoopQueue::recordLoop(
    const LoopHeader &Loop, bool HasPivot,
    std::span<const SlidingAccessRange> AccessRanges, const ByteMap &Captured) {
  if (!Summary.LoopCount++)
    Summary.FirstLoopTripCount = Loop.TripCount;
  Summary.LiveBytes += WorkingSet(AccessRanges).LiveBytes;
  Summary.LastLoopHasPivot = HasPivot;
  AccessedRanges.add(AccessRanges, {0, Loop.TripCount});
  CapturedBytes.insertAll(Captured);
  Captured.forEachRange([&](Label, const StridedRange &Span) {
    if (containsAddress(Coherence.KnownObjects.getStackExtent(), Span.Begin))
      LowestCapturedAddress = std::min(LowestCapturedAddress, Span.Begin);
  });
}

void DeferredLoopQueue::enqueue(ByteWriter &Command, const LoopLaunch &Launch,
                                std::shared_ptr<LocalPlan> Local,
                                bool IsProfitable) {
  const CommunicationPlan &Communication = Local->Plan;
  const bool HasPivot = Communication.Pivot != CommunicationPlan::NoPivot;
  DirectorySnapshots.push_back(HasPivot ? Coherence.Ownership.getState()
                                        : nullptr);
  SmallLoopCount += !IsProfitable;
  recordLoop(Launch.Fixed.Loop, HasPivot, Communication.AccessRanges,
             Communication.CarriedBytes);
  std::byte *CapturedValues =
      Command.appendUninitialized(Local->CarriedBytes.size());
  Local->CarriedBytes.pack(CapturedValues);
  PendingBatch.add(Launch, std::move(Local), CapturedValues);
}

void DeferredLoopQueue::enqueueOnTeam(
    const LoopHeader &Loop, const detail::BodyCall &Body, const LoopPlan &Plan,
    std::span<const SlidingAccessRange> AccessRanges, TeamCallRecord Record) {
  if (ScatterList(CapturedBytes).packToVector() != TeamCapturedValues)
    flush();
  prepareToEnqueue(Plan, AccessRanges);
  recordLoop(Loop, Plan.Pivot.has_value(), AccessRanges, Plan.Transient);
  TeamCapturedValues = ScatterList(CapturedBytes).packToVector();
  TeamCalls.push_back(Record);
  PendingTeamBatch.add(
      Loop, Body,
      {{AccessRanges.begin(), AccessRanges.end()}, Loop.TripCount, Plan.Pivot},
      Plan.PivotWrites);
}

bool DeferredLoopQueue::isFull() const {
  return !empty() &&
         isBatchFull(Summary,
                     TeamCalls.empty() ? collectives::size() : getTeamSize());
}

static void recordTeamBatchCall(const TeamBatch::DeferredCall &Call,
                                bool IsParallel, Nanoseconds Elapsed) {
  std::vector<MemberReport> Reports;
  for (int Member = 0; IsParallel && Member < getTeamSize(); ++Member)
    Reports.push_back({Elapsed, countIterations(getStaticIterations(
                                    Call.Loop, Member, getTeamSize()))});
  recordTeamCall(*Call.Body.Site, Call.Loop.TripCount, Elapsed, Reports,
                 [](int Member) { return getRankOfMember(Member); });
}

[[gnu::noinline]] void DeferredLoopQueue::runTeamBatch() {
  const Nanoseconds StartTime = readClock();
  TeamBatch::Outcome Outcome{};
  {
    // Sequential code has advanced since the values were captured.
    const ScatterList Captured(std::exchange(CapturedBytes, {}));
    const SavedBytesGuard CurrentValues(Captured);
    Captured.unpack(std::exchange(TeamCapturedValues, {}).data());
    const ExceptionRecorder Recorder(/*IsEnabled=*/true);
    Outcome = PendingTeamBatch.run();
  }
  const Nanoseconds Elapsed = readClock() - StartTime;

  Nanoseconds TimeBudget = 0;
  for (const TeamCallRecord &Record : TeamCalls)
    TimeBudget += Record.TimeBudget;
  TeamCalls.front().Policy->recordBenefit(Outcome.WasTiled &&
                                          Elapsed < TimeBudget);
  if (Outcome.ParallelLoopCount < TeamCalls.size())
    TeamCalls[Outcome.ParallelLoopCount].Policy->HasFailedPivot = true;
  for (std::size_t LoopIndex = 0;
       detail::MustEnterRuntime && LoopIndex < TeamCalls.size(); ++LoopIndex) {
    const TeamBatch::DeferredCall &Call =
        PendingTeamBatch.getCalls()[LoopIndex];
    const bool IsParallel = LoopIndex < Outcome.ParallelLoopCount;
    recordTeamBatchCall(Call, IsParallel, Elapsed / std::ssize(TeamCalls));
    getLoopStatistics(*Call.Body.Site).TiledCallCount +=
        IsParallel && Outcome.ParallelLoopCount > 1;
  }
  TeamCalls.clear();
  PendingTeamBatch.clear();
}

[[gnu::noinline]] void DeferredLoopQueue::runRankBatch() {
  std::vector<Directory::State> Snapshots =
      std::exchange(DirectorySnapshots, {});
  CapturedBytes = {};
  Coherence.beginCommand(Opcode::RunBatch);
  Coherence.sendCommands();
  std::size_t ExecutedCount = PendingBatch.run();
  if (ExecutedCount < PendingBatch.size()) {
    FailedSites.insert(PendingBatch.getLaunch(ExecutedCount).Fixed.Site);
    Coherence.Ownership.restoreState(Snapshots[ExecutedCount]);
    Coherence.acquireAllForWrite();
    PendingBatch.runSequentially(ExecutedCount);
  }
  for (std::size_t LoopIndex = 0; LoopIndex < PendingBatch.size();
       ++LoopIndex) {
    const LoopLaunch::FixedFields &Fields =
        PendingBatch.getLaunch(LoopIndex).Fixed;
    auto &Site = *toPointer<detail::LoopSite>(Fields.Site);
    getLoopStatistics(Site).TiledCallCount +=
        ExecutedCount > 1 && LoopIndex < ExecutedCount;
    if (LoopIndex < ExecutedCount)
      recordDistributedCall(Site, Fields.Loop, {});
    else
      recordRootOnlyCall(Site, Fields.Loop.TripCount);
  }
  PendingBatch.clear();
}

void DeferredLoopQueue::flush() {
  if (empty())
    return;
  // A captured variable's function may have returned. Its value is temporarily
  // restored at its old address, so the batch's frames must lie below that.
  Integer StackDistance =
      toAddress(__builtin_frame_address(0)) -
      std::exchange(LowestCapturedAddress, ByteMap::AddressLimit);
  [[maybe_unused]] void *volatile StackPadding =
      alloca(std::max<Integer>(StackDistance, 0));
  // The queue is empty from here on, so that data can be fetched.
  Summary = {};
  SmallLoopCount = 0;
  AccessedRanges = {};
  if (TeamCalls.empty())
    runRankBatch();
  else
    runTeamBatch();
}

} // namespace adppg::runtime
