#include "TeamBatch.h"

#include "Body/Arguments.h"
#include "Body/BodyScope.h"
#include "Synchronization.h"
#include "TeamExecution.h"
#include "Threads/Team.h"

namespace adppg::runtime {
namespace {

void runIterations(const TeamBatch::DeferredCall &Call, Interval Positions) {
  if (Positions.empty())
    return;
  BodyScope Scope(*Call.Body.Site, /*IsParallel=*/true);
  LoopChunk Chunk{makeChunk(Positions.Begin, Positions.End),
                  detail::Unsigned(Call.Loop.FirstIndex), Call.Loop.Step,
                  /*IsSequential=*/false, Call.Loop.IsWritable};
  Call.Body.Invoke(Call.Body.BodyAddress, Chunk, Call.Arguments.data());
}

/// The state that the members share while they run a batch.
struct BatchExecution {
  std::span<const TeamBatch::DeferredCall> Calls;
  std::span<const BatchedAccesses> Accesses;
  const int MemberCount = getTeamSize();
  const BatchIterations Prologue = findPrologue(Accesses);
  /// Indexed by member.
  std::vector<BatchIterations> LocalPhases =
      std::vector<BatchIterations>(MemberCount);
  /// Member 0 reduces it to the index of a loop whose pivot modifies memory.
  std::atomic<std::size_t> LoopCount = Calls.size();
  ProgressCounter BarrierArrivals;
};

/// One member's part of a BatchExecution.
class BatchMember {
public:
  BatchMember(BatchExecution &Batch, int Member)
      : Batch(Batch), Member(Member) {}

  void run() {
    runPrologue();
    runLocalPhase();
    runEpilogue();
  }

private:
  void waitAtBarrier() {
    Batch.BarrierArrivals.increment();
    Batch.BarrierArrivals.waitFor(++BarrierCount * Batch.MemberCount);
  }

  /// Runs this member's equal share of \p Iterations.
  void runShare(std::size_t LoopIndex, const IntervalSet &Iterations) const {
    const Integer IterationCount = Iterations.countElements();
    const Integer Share = Batch.Calls[LoopIndex].Loop.Step > 0
                              ? Member
                              : Batch.MemberCount - 1 - Member;
    // Relative to the start of the current interval.
    Integer Begin = IterationCount * Share / Batch.MemberCount,
            End = IterationCount * (Share + 1) / Batch.MemberCount;
    for (const Interval Positions : Iterations.getIntervals()) {
      runIterations(
          Batch.Calls[LoopIndex],
          Positions & Interval{Positions.Begin + Begin, Positions.Begin + End});
      Begin -= Positions.size();
      End -= Positions.size();
    }
  }

  void runPrologue() {
    for (std::size_t LoopIndex = 0; LoopIndex < Batch.Calls.size();
         ++LoopIndex) {
      IntervalSet Iterations = Batch.Prologue[LoopIndex];
      if (const std::optional<Integer> Pivot =
              Batch.Accesses[LoopIndex].Pivot) {
        const TeamBatch::DeferredCall &Call = Batch.Calls[LoopIndex];
        const Interval Position{*Pivot, *Pivot + 1};
        if (!Member &&
            !tryPivot(Call.PivotWrites, [&] { runIterations(Call, Position); }))
          Batch.LoopCount = LoopIndex;
        waitAtBarrier();
        if (Batch.LoopCount <= LoopIndex)
          return;
        Iterations.remove(Position);
      }
      if (!Iterations.empty()) {
        runShare(LoopIndex, Iterations);
        waitAtBarrier();
      }
    }
  }

  void runLocalPhase() {
    const auto Accesses = Batch.Accesses.first(Batch.LoopCount);
    std::vector<Interval> Blocks;
    for (const auto &Call : Batch.Calls.first(Accesses.size())) {
      const IterationSet Block =
          getStaticIterations(Call.Loop, Member, Batch.MemberCount);
      Blocks.push_back({Block.Begin, Block.End});
    }
    const BatchIterations &LocalPhase = Batch.LocalPhases[Member] =
        findLocalPhase(Accesses, Batch.Prologue, Blocks);
    WavefrontScheduler Scheduler;
    for (std::size_t LoopIndex = 0; LoopIndex < Accesses.size(); ++LoopIndex)
      Scheduler.addLoop(Accesses[LoopIndex].AccessRanges,
                        LocalPhase[LoopIndex]);
    Scheduler.runRemaining(WavefrontScheduler::DefaultTileBytes,
                           [&](std::size_t LoopIndex, Interval Positions) {
                             runIterations(Batch.Calls[LoopIndex], Positions);
                           });
    waitAtBarrier();
  }

  void runEpilogue() {
    for (std::size_t LoopIndex = 0; LoopIndex < Batch.LoopCount; ++LoopIndex) {
      const IntervalSet Iterations = findEpilogue(
          Batch.Accesses, LoopIndex, Batch.Prologue, Batch.LocalPhases);
      if (!Iterations.empty()) {
        runShare(LoopIndex, Iterations);
        waitAtBarrier();
      }
    }
  }

  BatchExecution &Batch;
  const int Member;
  Integer BarrierCount = 0;
};

} // namespace

void TeamBatch::add(const LoopHeader &Loop, const detail::BodyCall &Body,
                    BatchedAccesses LoopAccesses, ByteMap PivotWrites) {
  Calls.push_back({Loop,
                   Body,
                   {Body.Arguments, Body.Arguments + getArgumentBytes(Body)},
                   std::move(PivotWrites)});
  Calls.back().Loop.LoopSchedule = makeBlockSchedule();
  Accesses.push_back(std::move(LoopAccesses));
}

TeamBatch::Outcome TeamBatch::run() const {
  BatchExecution Execution{Calls, Accesses};
  runOnTeam([&](int Member) { BatchMember(Execution, Member).run(); });
  for (const DeferredCall &Call : getCalls().subspan(Execution.LoopCount))
    runIterations(Call, {0, Call.Loop.TripCount});

  Integer TotalCount = 0, LocalCount = 0;
  for (const DeferredCall &Call : Calls)
    TotalCount += Call.Loop.TripCount;
  for (const BatchIterations &LocalPhase : Execution.LocalPhases)
    for (const IntervalSet &Iterations : LocalPhase)
      LocalCount += Iterations.countElements();
  return {Execution.LoopCount,
          Execution.LoopCount > 1 && 2 * LocalCount > TotalCount};
}

void TeamBatch::clear() {
  Calls.clear();
  Accesses.clear();
}

} // namespace adppg::runtime
