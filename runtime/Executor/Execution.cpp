#include "Execution.h"

#include "Body/Watchdog.h"
#include "FloatingPoint/FloatingExceptions.h"
#include "Output.h"
#include "Reductions/Accumulators.h"
#include "Reductions/OrderedReductions.h"
#include "Reductions/Results.h"
#include "Speculation.h"
#include "Statistics/Statistics.h"
#include "Team/TeamExecution.h"

#include <algorithm>
#include <cerrno>
#include <numeric>

namespace adppg::runtime {
namespace {

/// The fixed-size part of a rank's reply. Its chunks and their results follow.
struct ReplyHeader {
  Integer LogSize = 0;
  bool HasTerminated = false;
  Termination Reason{};
  /// The position of the chunk that terminated the program.
  Integer TerminationPosition = 0;
};

/// Outlives the loop, as rank 0 decides on a rollback after the last reply.
constinit Snapshot *SavedInputs = nullptr;

class LoopExecution {
public:
  LoopExecution(LoopLaunch &Launch, const LocalPlan &Local,
                const ReplicaTable &Replicas);
  ExecutionResult run(detail::ResultStack &Results);

private:
  template <class Pointer> Pointer translatePointer(Pointer RootPointer) const {
    return reinterpret_cast<Pointer>(
        Replicas.translate(toAddress(RootPointer)));
  }
  bool runBody();
  void invokeChunk(const IterationSet &Iterations);
  void callBody(LoopChunk &Chunk);
  void runWithWatchdog();
  bool hasStatus() const { return Loop.Reassociates || Loop.TracksExceptions; }
  void runChunk(const IterationSet &Iterations, bool KeepsResultsSeparate);
  void runStatic();
  void runDynamic();
  void runPipelined();
  void runWithOutputCapture();
  void runIterations();
  bool doesPivotModifyMemory();
  bool applyStatus();
  void flushResults();
  std::vector<ByteSpan> gatherReplies(std::vector<std::byte> &Buffer);
  void mergeReplies(std::span<const ByteSpan> Replies,
                    detail::ResultStack &Results);

  LoopLaunch &Launch;
  const LoopHeader &Loop;
  const LocalPlan &Local;
  const ReplicaTable &Replicas;
  const int LocalRank = collectives::rank(), RankCount = collectives::size();
  const int EarlierExceptions = getProgramExceptions();
  detail::BodyInvoker Invoker;
  Address Body;

  detail::GridCell Cell;
  LoopChunk CurrentChunk;
  /// The folded results of this rank's chunks from PendingPosition on.
  detail::ResultStack PendingResults;
  Integer PendingPosition = 0;
  /// The results of earlier chunks, each preceded by its position.
  ByteWriter SerializedResults;
  /// Only under a dynamic schedule.
  std::vector<IterationSet> ExecutedChunks;
  std::optional<OutputLog> Output;
  std::optional<OrderedReductions> Reductions;
  ReplyHeader LocalHeader;
  /// This rank's status; on rank 0, finally that of all ranks.
  FloatingStatus Status;
  ExecutionResult Outcome;
};

LoopExecution::LoopExecution(LoopLaunch &Launch, const LocalPlan &Local,
                             const ReplicaTable &Replicas)
    : Launch(Launch), Loop(Launch.Fixed.Loop), Local(Local), Replicas(Replicas),
      Invoker(reinterpret_cast<detail::BodyInvoker>(
          Replicas.translate(Launch.Fixed.Invoker))),
      Body(Replicas.translate(Launch.Fixed.Body)) {
  CurrentChunk.FirstIndex = detail::Unsigned(Loop.FirstIndex);
  CurrentChunk.Step = Loop.Step;
  CurrentChunk.IsSequential = false;
  CurrentChunk.IsWritable = Loop.IsWritable;
  CurrentChunk.IsContinuation = Loop.IsContinuation;
  if (Local.Plan.Grid)
    CurrentChunk.Cell = &(Cell = Local.Plan.Grid.getCell(LocalRank));
}

void LoopExecution::invokeChunk(const IterationSet &Iterations) {
  CurrentChunk.Iterations = Iterations;
  CurrentChunk.Results.clear();
  if (Output)
    Output->startCapture(Iterations.Begin);
  callBody(CurrentChunk);
}

void LoopExecution::callBody(LoopChunk &Chunk) {
  ExceptionRecorder Recorder(Loop.TracksExceptions);
  const Nanoseconds StartTime = readClock();
  errno = 0;
  if (Launch.Threads) {
    runTasks(Launch.Threads, TaskRunner::RankThreads,
             {translatePointer(toPointer<detail::LoopSite>(Launch.Fixed.Site)),
              Invoker, Body,
              translatePointer(
                  toPointer<detail::ParameterInfo>(Launch.Fixed.Parameters)),
              Launch.Arguments.data()},
             Loop, Chunk);
  } else {
    InterruptScope AllowInterrupts(true);
    Invoker(Body, Chunk, Launch.Arguments.data());
  }
  Outcome.BodyTime += readClock() - StartTime;
  if (int Error = errno; Loop.SetsErrno)
    Chunk.Results.push(&Error,
                       {detail::MergeKind::LastValue, sizeof Error,
                        detail::Unsigned(Error ? Chunk.Iterations.End : 0)});
}

void LoopExecution::flushResults() {
  if (!PendingResults.size())
    return;
  if (LocalRank)
    translateFunctions(getResultBytes(PendingResults), [&](Address Function) {
      return Replicas.translateToRoot(Function);
    });
  SerializedResults.writeValue(PendingPosition);
  SerializedResults.writeSequence(getResultBytes(PendingResults));
  PendingResults.clear();
}

/// With \p KeepsResultsSeparate, the results are not folded into those of this
/// rank's earlier chunks.
void LoopExecution::runChunk(const IterationSet &Iterations,
                             bool KeepsResultsSeparate) {
  if (Reductions) {
    ExceptionRecorder Recorder(Loop.TracksExceptions);
    Reductions->beginChunk(Iterations.Begin);
  }
  invokeChunk(Iterations);
  if (Reductions)
    Reductions->endChunk();
  if (KeepsResultsSeparate)
    flushResults();
  if (!PendingResults.size())
    PendingPosition = Iterations.Begin;
  foldResults(PendingResults, getResultBytes(CurrentChunk.Results));
}

void LoopExecution::runStatic() {
  const bool AlwaysRunsByChunk = Loop.HasOutput || Loop.SetsErrno || Reductions;
  bool RunsByChunk = AlwaysRunsByChunk || Loop.NeedsDeterministicOrder;
  bool KeepsResultsSeparate = false;
  for (IterationSet Remaining =
           Local.Plan.Grid.getOuterIterations(Loop, LocalRank, RankCount);
       !isEmpty(Remaining); Remaining = dropFirstChunk(Remaining)) {
    if (!RunsByChunk)
      return runChunk(Remaining, KeepsResultsSeparate);
    runChunk(makeChunk(Remaining.Begin, Remaining.FirstChunkEnd),
             KeepsResultsSeparate);
    // A static association of partial sums does not depend on timing.
    KeepsResultsSeparate =
        needsContiguousChunks(getResultBytes(CurrentChunk.Results));
    RunsByChunk = AlwaysRunsByChunk || KeepsResultsSeparate;
  }
}

void LoopExecution::runDynamic() {
  ChunkSequence Sequence(Loop.LoopSchedule, Loop.TripCount, RankCount);
  // A rank's first chunk index is its rank, so the counter starts at RankCount.
  for (IterationSet Iterations = Sequence.getChunk(LocalRank);
       !isEmpty(Iterations);
       Iterations = Sequence.getChunk(collectives::fetchAndAdd(1))) {
    if (!ExecutedChunks.empty() &&
        ExecutedChunks.back().End == Iterations.Begin)
      ExecutedChunks.back() =
          makeChunk(ExecutedChunks.back().Begin, Iterations.End);
    else
      ExecutedChunks.push_back(Iterations);
    runChunk(Iterations, Loop.NeedsDeterministicOrder);
  }
}

void LoopExecution::runPipelined() {
  PendingPosition = getStaticIterations(Loop, LocalRank, RankCount).Begin;
  Local.LocalPipeline.run(
      Local.Plan.Pipeline, Loop, [&](LoopChunk &Tile) { callBody(Tile); },
      PendingResults);
}

void LoopExecution::runIterations() {
  if (Local.Plan.Pipeline)
    runPipelined();
  else if (isDynamic(Loop.LoopSchedule))
    runDynamic();
  else
    runStatic();
}

void LoopExecution::runWithWatchdog() {
  std::optional<Termination> Reason =
      Watchdog(CurrentChunk, Loop.TripCount, Body, Loop.IsSpeculative).run([&] {
        runIterations();
      });
  if (!Reason)
    return;
  LocalHeader = {0, /*HasTerminated=*/true, *Reason,
                 CurrentChunk.Iterations.Begin};
  if (isDynamic(Loop.LoopSchedule))
    collectives::fetchAndAdd(Loop.TripCount);
}

void LoopExecution::runWithOutputCapture() {
  Output.emplace();
  runWithWatchdog();
  OutputLog::stopCapture();
  LocalHeader.LogSize = Output->size();
}

bool LoopExecution::doesPivotModifyMemory() {
  ScatterList PivotBytes(Local.Plan.PivotWrites, Replicas),
      PrivateRanges(Local.Plan.Private, Replicas);
  SavedBytesGuard OldPivotValues(PivotBytes), OldPrivateValues(PrivateRanges);
  invokeChunk(makeChunk(Local.Plan.Pivot, Local.Plan.Pivot + 1));
  return OldPivotValues.hasChanged();
}

/// Returns false if the loop was aborted.
bool LoopExecution::runBody() {
  BodyScope Scope(
      *translatePointer(toPointer<detail::LoopSite>(Launch.Fixed.Site)),
      /*IsParallel=*/true);
  SavedBytesGuard Untranslated(Local.Pointers);
  if (LocalRank) {
    Local.Pointers.translatePointers(Replicas);
    Launch.translateArguments(Replicas);
  }
  if (Local.Plan.Pivot != CommunicationPlan::NoPivot && doesPivotModifyMemory())
    return false;
  std::optional<SpeculativeExecution> Speculation;
  if (Loop.NeedsRollback)
    Speculation.emplace(Loop, Local.Plan, Replicas);
  initializeAccumulators(Loop, Local.Plan.ArrayReductions, Replicas);
  if (Loop.OrderedUpdateCount)
    Reductions.emplace(Loop, Local.Plan.ArrayReductions, Replicas);
  if (Loop.HasOutput)
    runWithOutputCapture();
  else if (Loop.IsSpeculative)
    runWithWatchdog();
  else if (Speculation)
    LocalHeader.HasTerminated =
        catchTermination([&] { runIterations(); }).has_value();
  else
    runIterations();
  if (Reductions) {
    ExceptionRecorder Recorder(Loop.TracksExceptions);
    Reductions->finish();
  }
  Outcome.IsRolledBack =
      Speculation && !Speculation->commitOrRollBack(
                         /*HasFinished=*/!LocalHeader.HasTerminated);
  if (Outcome.IsRolledBack)
    return false;
  flushResults();
  return true;
}

/// Collective. On rank 0, returns every rank's reply, stored in \p Buffer.
std::vector<ByteSpan>
LoopExecution::gatherReplies(std::vector<std::byte> &Buffer) {
  ByteWriter Message;
  if (hasStatus()) {
    Status.merge({});
    Message.writeValue(std::exchange(Status, {}));
  }
  if (!Launch.Fixed.HasUniformReplies) {
    Message.writeValue(LocalHeader);
    Message.writeSequence(ExecutedChunks);
  }
  Message.writeBytes(SerializedResults.getBytes().data(),
                     SerializedResults.getBytes().size());
  ByteSpan Reply = Message.getBytes();
  auto MakeEqualBlocks = [&](std::size_t Size) {
    std::vector<collectives::Block> Blocks(RankCount);
    for (int Rank = 0; Rank < RankCount; ++Rank)
      Blocks[Rank] = {Rank * Size, Size};
    return Blocks;
  };

  std::vector<std::size_t> Sizes(RankCount, Reply.size());
  if (Launch.Fixed.HasUniformReplies) {
    Buffer.resize(RankCount * Reply.size());
    std::ranges::copy(Reply, &Buffer[LocalRank * Reply.size()]);
    collectives::gather(Buffer.data(), MakeEqualBlocks(Reply.size()), 0);
  } else {
    collectives::gather(Sizes.data(), MakeEqualBlocks(sizeof Sizes[0]), 0);
    if (LocalRank) {
      collectives::send(0, Reply.data(), Reply.size());
    } else {
      Buffer.assign(Reply.begin(), Reply.end());
      Buffer.resize(std::reduce(Sizes.begin(), Sizes.end()));
      std::vector<collectives::Receive> Receives;
      for (std::size_t Rank = 1, Offset = Sizes[0]; Rank < Sizes.size();
           Offset += Sizes[Rank++])
        Receives.push_back({int(Rank), &Buffer[Offset], Sizes[Rank]});
      collectives::exchange({}, Receives);
    }
  }

  std::vector<ByteSpan> Replies;
  for (std::size_t Offset = 0; std::size_t Size : Sizes)
    if (!LocalRank)
      Replies.emplace_back(&Buffer[std::exchange(Offset, Offset + Size)], Size);
  return Replies;
}

/// On rank 0. Returns whether the loop's effects are to be discarded.
bool LoopExecution::applyStatus() {
  Status.merge({});
  Outcome.HasStatus = true;
  Outcome.HasRangeError = Loop.Reassociates && !Outcome.PendingTermination &&
                          Status.RangeUsage >= detail::FullRange;
  const bool IsDiscarded = Outcome.HasRangeError && Launch.Fixed.SavesInputs;
  setProgramExceptions(IsDiscarded ? Status.EarlierExceptions
                                   : Status.Exceptions);
  return IsDiscarded;
}

void LoopExecution::mergeReplies(std::span<const ByteSpan> Replies,
                                 detail::ResultStack &Results) {
  std::vector<std::pair<Integer, std::span<const char>>> ChunkResults;
  std::vector<Integer> LogSizes;
  Integer LastPosition = Loop.TripCount;
  for (ByteSpan Payload : Replies) {
    ByteReader Reply(Payload);
    if (hasStatus())
      Status.merge(Reply.readValue<FloatingStatus>());
    if (!Launch.Fixed.HasUniformReplies) {
      auto RankHeader = Reply.readValue<ReplyHeader>();
      LogSizes.push_back(RankHeader.LogSize);
      if (RankHeader.HasTerminated &&
          RankHeader.TerminationPosition < LastPosition) {
        LastPosition = RankHeader.TerminationPosition;
        Outcome.PendingTermination = RankHeader.Reason;
      }
      Reply.readSequence(Outcome.Chunks.emplace_back());
    }
    while (!Reply.isAtEnd()) {
      auto Position = Reply.readValue<Integer>();
      auto Size = Reply.readValue<std::size_t>();
      ChunkResults.push_back(
          {Position,
           {reinterpret_cast<const char *>(Reply.readBytes(Size)), Size}});
    }
  }
  // The results are usually sorted already, and stable_sort allocates.
  auto GetPosition = [](const auto &Entry) { return Entry.first; };
  if (!std::ranges::is_sorted(ChunkResults, {}, GetPosition))
    std::ranges::stable_sort(ChunkResults, {}, GetPosition);
  for (const auto &[Position, Values] : ChunkResults)
    foldResults(Results, Values);
  const bool IsDiscarded = hasStatus() && applyStatus();
  if (IsDiscarded)
    Results.clear();
  if (Output)
    Outcome.OutputError =
        replayRankOutput(*Output, LogSizes, IsDiscarded ? -1 : LastPosition);
}

ExecutionResult LoopExecution::run(detail::ResultStack &Results) {
  ScopedTimer Timer(Launch.Fixed.IsTimed ? &getLocalTimes(Launch.Fixed.Site)
                                         : nullptr,
                    &RankTimes::Communication);
  Local.InputTransfer.execute();
  Timer.switchCategory(&RankTimes::Compute);
  delete std::exchange(SavedInputs, nullptr);
  if (Launch.Fixed.SavesInputs)
    SavedInputs =
        new Snapshot(findLocalBytes(Local.Plan.Overwritten, Replicas));
  if (!runBody()) {
    setProgramExceptions(EarlierExceptions);
    takeRangeUsage();
    return {/*IsAborted=*/true, Outcome.IsRolledBack};
  }
  Timer.switchCategory(&RankTimes::Communication);
  Status = {0, std::uint16_t(EarlierExceptions),
            std::uint16_t(getProgramExceptions())};
  const bool HasReplies =
      !Launch.Fixed.HasUniformReplies || !SerializedResults.getBytes().empty();
  // Piggyback the flags if rank 0 has to wait for the loop's data anyway.
  const bool CombinesStatus =
      !HasReplies &&
      (Loop.Reassociates ||
       (Loop.TracksExceptions && !(Local.Plan.WriteBackRoutes.empty() &&
                                   Local.Plan.ArrayReductions.empty())));
  reduceAccumulators(Loop, Local.Plan.ArrayReductions, Replicas,
                     CombinesStatus ? &Status : nullptr);
  Local.WriteBackTransfer.execute();
  if (CombinesStatus && !LocalRank)
    applyStatus();
  if (!HasReplies)
    return std::move(Outcome);
  std::vector<std::byte> Buffer;
  std::vector<ByteSpan> Replies = gatherReplies(Buffer);
  if (!LocalRank)
    mergeReplies(Replies, Results);
  else if (Output)
    sendOutput(*Output);
  return std::move(Outcome);
}

} // namespace

ExecutionResult executeLoop(LoopLaunch &Launch, const LocalPlan &Local,
                            const ReplicaTable &Replicas,
                            detail::ResultStack &Results) {
  return LoopExecution(Launch, Local, Replicas).run(Results);
}

void restoreInputs() { SavedInputs->restore(); }

} // namespace adppg::runtime
