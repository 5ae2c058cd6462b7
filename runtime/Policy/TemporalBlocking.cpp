#include "TemporalBlocking.h"

#include "Machine/MachineModel.h"

namespace adppg::runtime {

constexpr Integer MaxBatchLoopCount = 32;

bool benefitsFromTemporalBlocking(const WorkingSet &Usage, Integer TripCount,
                                  int RankCount) {
  Integer IterationsPerRank = TripCount / RankCount;
  // A thin block between two neighbours consists of halos, and leaves nothing
  // to tile.
  bool IsThinBlock = RankCount > 2 && IterationsPerRank < 2 * MaxBatchLoopCount;
  return !IsThinBlock &&
         Usage.BytesPerIteration * IterationsPerRank >
             MachineModel::PrivateCacheBytes / 2 &&
         Usage.LiveBytes < MachineModel::SharedCacheBytes / 2;
}

bool isBatchFull(const BatchSummary &Batch, int RankCount) {
  // Halos make a rank run some iterations early, one more for each loop. The
  // outer ranks, with one neighbour, are idle meanwhile and finish later.
  constexpr Integer MinBatchLoopCount = 8, IterationsPerLoop = 32;
  if (RankCount > 2 && Batch.LoopCount >= MinBatchLoopCount &&
      !Batch.LastLoopHasPivot &&
      Batch.LoopCount * IterationsPerLoop >=
          Batch.FirstLoopTripCount / RankCount)
    return true;
  return Batch.LoopCount == MaxBatchLoopCount ||
         Batch.LiveBytes > MachineModel::SharedCacheBytes;
}

void TeamBlockingPolicy::Backoff::recordFailure() {
  constexpr Integer MaxSkippedCount = Integer(1) << 40;
  RemainingCount = PreviousCount =
      std::clamp(2 * PreviousCount, MaxBatchLoopCount, MaxSkippedCount);
}

bool TeamBlockingPolicy::Backoff::skipCall() {
  if (!RemainingCount)
    return false;
  --RemainingCount;
  return true;
}

bool TeamBlockingPolicy::shouldDefer(bool IsBatchOpen) {
  // A shorter call does not repay its footprint and its plan.
  constexpr Nanoseconds MinCallTime = 20'000;
  if (!IsDeferrable || HasFailedPivot || Refusals.skipCall())
    return false;
  return IsBatchOpen ||
         (std::ranges::all_of(ImmediateCalls,
                              [](const TimedCall &Call) {
                                return Call.WasProfitable &&
                                       Call.Elapsed >= MinCallTime;
                              }) &&
          !SlowBatches.skipCall());
}

void TeamBlockingPolicy::recordImmediateCall(double Work,
                                             const ParallelTimes &Times) {
  // A batch is compared with these calls, so it starts only if they are well
  // ahead of sequential execution.
  const bool WasProfitable =
      Times.WasParallel && 5 * Times.Elapsed < 4 * Times.Busy;
  ImmediateCalls = {{{Work, Times.Elapsed, WasProfitable}, ImmediateCalls[0]}};
}

Nanoseconds TeamBlockingPolicy::predictImmediateTime(double Work) const {
  constexpr double MaxTime = 1e15;
  double Time = MaxTime;
  for (const TimedCall &Call : ImmediateCalls)
    if (Call.Work > 0)
      Time = std::min(Time, double(Call.Elapsed) * Work / Call.Work);
  return Time > 0 && Time < MaxTime ? Nanoseconds(Time) : 0;
}

void TeamBlockingPolicy::recordBenefit(bool IsFaster) {
  if (IsFaster)
    SlowBatches.PreviousCount /= 4;
  else
    SlowBatches.recordFailure();
}

} // namespace adppg::runtime
