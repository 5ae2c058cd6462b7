#include "LoopBatch.h"

#include "Body/BodyScope.h"
#include "FloatingPoint/FloatingExceptions.h"

#include <cerrno>

namespace adppg::runtime {

/// Returns the address ranges that this rank sends and receives.
static RequiredRanges getTransferredRanges(const ByteMap &Routes) {
  int LocalRank = collectives::rank();
  RequiredRanges Ranges;
  Routes.forEachRange([&](Label RouteLabel, const StridedRange &Bytes) {
    Route Path = Route::fromLabel(RouteLabel);
    if (Path.Source == LocalRank || Path.Destinations.contains(LocalRank))
      (Path.Source == LocalRank ? Ranges.Read : Ranges.Written)
          .add({Bytes.Begin, Bytes.getEnd()});
  });
  return Ranges;
}

void LoopBatch::add(const LoopLaunch &Launch, std::shared_ptr<LocalPlan> Local,
                    const std::byte *CarriedValues) {
  Integer Size = Local->CarriedBytes.size();
  Loops.push_back(
      {Launch,
       std::move(Local),
       {CarriedValues, CarriedValues + Size},
       getStaticIterations(Launch.Fixed.Loop, collectives::rank(),
                           collectives::size()),
       Launch.Fixed.IsTimed ? &getLocalTimes(Launch.Fixed.Site) : nullptr});
  Loops.back().Launch.translateArguments(Replicas);
}

void LoopBatch::invokeBody(DeferredLoop &Deferred,
                           const IterationSet &Iterations) {
  if (isEmpty(Iterations))
    return;
  if (std::exchange(ActiveLoop, &Deferred) != &Deferred) {
    Deferred.Local->CarriedBytes.unpack(Deferred.CarriedValues.data());
    Deferred.Local->Pointers.translatePointers(Replicas);
  }
  const LoopLaunch::FixedFields &Fixed = Deferred.Launch.Fixed;
  ScopedTimer Timer(Deferred.Timing, &RankTimes::Compute);
  BodyScope Scope(*toPointer<detail::LoopSite>(Replicas.translate(Fixed.Site)),
                  /*IsParallel=*/true);
  ExceptionRecorder Recorder(Fixed.Loop.TracksExceptions);
  LoopChunk Chunk{Iterations, detail::Unsigned(Fixed.Loop.FirstIndex),
                  Fixed.Loop.Step,
                  /*IsSequential=*/false, Fixed.Loop.IsWritable};
  reinterpret_cast<detail::BodyInvoker>(Replicas.translate(Fixed.Invoker))(
      Replicas.translate(Fixed.Body), Chunk, Deferred.Launch.Arguments.data());
}

bool LoopBatch::doesPivotModifyMemory(DeferredLoop &Deferred) {
  const CommunicationPlan &Plan = Deferred.Local->Plan;
  ScatterList PivotBytes(Plan.PivotWrites, Replicas);
  SavedBytesGuard OldValues(PivotBytes);
  invokeBody(Deferred, makeChunk(Plan.Pivot, Plan.Pivot + 1));
  return OldValues.hasChanged();
}

std::size_t LoopBatch::runTiles() {
  auto RunTile = [&](std::size_t Index, Interval Positions) {
    DeferredLoop &Deferred = Loops[Index];
    invokeBody(Deferred, clipIterations(Deferred.Iterations, Positions.Begin,
                                        Positions.End));
  };
  std::size_t StartedCount = 0;
  for (DeferredLoop &Deferred : Loops) {
    const CommunicationPlan &Plan = Deferred.Local->Plan;
    bool HasPivot = Plan.Pivot != CommunicationPlan::NoPivot;
    RequiredRanges Ranges = getTransferredRanges(Plan.InputRoutes);
    if (HasPivot)
      Ranges.add(Plan.AccessRanges, {Plan.Pivot, Plan.Pivot + 1});
    Scheduler.runDependences(std::move(Ranges), RunTile);
    {
      ScopedTimer Timer(Deferred.Timing, &RankTimes::Communication);
      Deferred.Local->InputTransfer.execute();
    }
    if (HasPivot && doesPivotModifyMemory(Deferred))
      break;
    Scheduler.addLoop(
        Plan.AccessRanges,
        IntervalSet({Deferred.Iterations.Begin, Deferred.Iterations.End}));
    ++StartedCount;
  }
  Scheduler.runRemaining(WavefrontScheduler::DefaultTileBytes, RunTile);
  return StartedCount;
}

/// Sequential code has advanced since the loops were deferred, so the current
/// values of the carried variables are restored after \p Callback.
void LoopBatch::runWithCarriedValues(FunctionRef<void()> Callback) {
  int SavedErrno = errno;
  std::vector<std::vector<std::byte>> CurrentValues;
  CurrentValues.reserve(Loops.size());
  for (const DeferredLoop &Deferred : Loops)
    CurrentValues.push_back(Deferred.Local->CarriedBytes.packToVector());
  ActiveLoop = nullptr;
  Callback();
  for (std::size_t Index = 0; Index < Loops.size(); ++Index)
    Loops[Index].Local->CarriedBytes.unpack(CurrentValues[Index].data());
  errno = SavedErrno;
}

std::size_t LoopBatch::run() {
  ByteMapMerger AllTables(uniteRanks);
  for (const DeferredLoop &Deferred : Loops)
    AllTables.addMap(Deferred.Local->Plan.PointerTables);
  ScatterList Tables =
      findPointersToTranslate(AllTables.takeResult(), Replicas);
  SavedBytesGuard Untranslated(Tables);
  Tables.translatePointers(Replicas);
  std::size_t ExecutedCount = 0;
  runWithCarriedValues([&] { ExecutedCount = runTiles(); });
  return ExecutedCount;
}

void LoopBatch::runSequentially(std::size_t FirstIndex) {
  runWithCarriedValues([&] {
    for (DeferredLoop &Deferred : std::span(Loops).subspan(FirstIndex))
      invokeBody(Deferred, makeChunk(0, Deferred.Launch.Fixed.Loop.TripCount));
  });
}

} // namespace adppg::runtime
