#include "StagingPolicy.h"

#include <algorithm>

namespace adppg::runtime {
namespace {

/// The consumer's time for a record, and the least work that amortizes it.
constexpr Nanoseconds RecordOverhead = 60, MinIterationTime = 250;
/// An execution that has taken less is too likely to end within a batch.
constexpr Nanoseconds MinSequentialTime = 100'000;
/// The sequential time of a batch, unless its iterations are very long.
constexpr Nanoseconds MinBatchWork = 200'000,
                      MaxBatchWorkPerMember = 10'000'000;
constexpr Integer MaxBatchSize = 1 << 15;
/// A member then idles for a small part of the batch, while the last finishes.
constexpr Integer BalancedCountPerMember = 64;
/// Unprofitable batches take at most this fraction of the sequential time.
constexpr Integer LossDivisor = 24;
/// A batch that may be wasted is this fraction of the work so far.
constexpr Integer SpeculationDivisor = 8;
/// Reading the clock is negligible once in this many of the shortest
/// iterations.
constexpr Integer MaxUnmeasuredCount = 1024;

} // namespace

void StagingPolicy::addWork(Integer Count, Nanoseconds Work) {
  TotalCount += Count;
  TotalWork += Work;
  const bool Decays = RecentCount > 1;
  RecentCount = (RecentCount >> Decays) + Count;
  RecentWork = (RecentWork >> Decays) + Work;
}

void StagingPolicy::recordSequentialIterations(Integer Count,
                                               Nanoseconds Elapsed) {
  addWork(Count, Elapsed);
  History.Budget += Elapsed / LossDivisor;
  History.Budget = std::min(
      History.Budget, std::max(detail::StagingHistory().Budget, TotalWork));
}

void StagingPolicy::recordBatch(Integer Count, Nanoseconds Elapsed,
                                Nanoseconds SavedTime) {
  addWork(Count, SavedTime);
  const Nanoseconds Gain = SavedTime - Elapsed - Count * RecordOverhead;
  // Later losses can undo at most half of a gain.
  History.Budget += Gain > 0 ? Gain / 2 : Gain;
}

int StagingPolicy::recordEnd() {
  History.SkipCount =
      IsForced || TotalWork >= MinSequentialTime / 4
          ? 0
          : std::min(2 * History.SkipCount + TotalCount, MaxUnmeasuredCount);
  return int(History.SkipCount);
}

Nanoseconds StagingPolicy::getIterationTime() const {
  return std::max<Nanoseconds>(RecentWork / std::max<Integer>(RecentCount, 1),
                               1);
}

Integer StagingPolicy::getBatchSize() const {
  if (MemberCount == 1)
    return 0;
  if (IsForced)
    return std::clamp<Integer>(TotalCount, 2 * MemberCount, MaxBatchSize);
  // Repeating one of five iterations loses at most a fifth.
  const Integer MinCount = Options.RepeatsLastKernel ? 4 : 1;
  if (History.Budget < 0 || TotalWork < MinSequentialTime ||
      TotalCount < MinCount || getIterationTime() < MinIterationTime)
    return 0;
  const Integer Divisor = Options.IsSpeculative ? SpeculationDivisor : 1;
  const Nanoseconds Work = std::clamp(TotalWork / Divisor, MinBatchWork,
                                      MemberCount * MaxBatchWorkPerMember);
  const Integer CountPerMember = std::max(
      {Work / getIterationTime() / MemberCount,
       std::min(TotalCount / Divisor / MemberCount, BalancedCountPerMember),
       Integer(Options.IsSpeculative ? 1 : 4)});
  return std::min(CountPerMember * MemberCount, MaxBatchSize);
}

int StagingPolicy::getSequentialCount() const {
  if (MemberCount == 1)
    return MaxUnmeasuredCount;
  const Integer Count = MinSequentialTime / getIterationTime();
  return int(std::clamp<Integer>(std::min(Count, 2 * TotalCount), 1,
                                 MaxUnmeasuredCount));
}

Integer StagingPolicy::getTaskSize(Integer BatchSize) const {
  constexpr Nanoseconds TaskWork = 20'000;
  constexpr Integer MinTasksPerMember = 8;
  return IsForced ? 1
                  : std::max<Integer>(1, std::min(TaskWork / getIterationTime(),
                                                  BatchSize / MemberCount /
                                                      MinTasksPerMember));
}

Nanoseconds StagingPolicy::getTimeout(Integer BatchSize) const {
  const Nanoseconds Expected = BatchSize * getIterationTime() / MemberCount;
  // Only a misprediction makes the iterations of other loops run needlessly.
  return Options.IsSpeculative
             ? std::max({Nanoseconds(20'000'000), 4 * Expected, TotalWork / 4})
             : std::max({Nanoseconds(1'000'000'000), 16 * Expected, TotalWork});
}

} // namespace adppg::runtime
