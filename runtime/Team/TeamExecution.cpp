#include "TeamExecution.h"

#include "Body/BodyScope.h"
#include "FloatingPoint/FloatingExceptions.h"
#include "FloatingPoint/RangeUsage.h"
#include "OrderedTasks.h"
#include "Reductions/Results.h"
#include "SupervisedTasks.h"
#include "TaskMemory.h"
#include "TaskPipeline.h"
#include "Threads/Team.h"
#include "Threads/ThreadPool.h"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <clocale>
#include <ranges>

namespace adppg::runtime {
namespace {

struct alignas(64) TaskResult {
  int Error = 0;
  LoopChunk Chunk;
};

/// The tasks [NextTask, EndTask) of a member's share have not been started.
struct alignas(64) MemberState {
  std::atomic<Integer> NextTask = 0;
  Integer EndTask = 0;
  MemberReport Report;
};

/// An array of immovable elements, which keeps its storage between executions.
template <class Element> class ReusedArray {
public:
  std::span<Element> take(std::size_t Count) {
    if (Count > Elements.size())
      Elements = std::vector<Element>(Count);
    return {Elements.data(), Count};
  }

private:
  std::vector<Element> Elements;
};

struct ExecutionBuffers {
  std::vector<IterationSet> Tasks;
  ReusedArray<TaskResult> Results;
  ReusedArray<MemberState> Members;
  std::vector<MemberReport> Reports;
};

/// Never destroyed, as exit handlers may run loops.
ExecutionBuffers &getBuffers() {
  static auto *Buffers = new ExecutionBuffers;
  return *Buffers;
}

/// Stores the non-empty intersections of \p Iterations with the blocks of \p
/// Team in \p Tasks, in iteration order.
void partitionIntoTasks(const ThreadTeam &Team, LoopHeader Loop,
                        const IterationSet &Iterations,
                        std::vector<IterationSet> &Tasks) {
  Loop.LoopSchedule = makeBlockSchedule();
  auto GetBlock = [&](int Index) {
    return getStaticIterations(
        Loop, Loop.Step > 0 ? Index : Team.ChunkCount - 1 - Index,
        Team.ChunkCount);
  };
  Tasks.clear();
  auto AddTask = [&](Integer Begin, Integer End) {
    if (IterationSet Intersection = clipIterations(Iterations, Begin, End);
        !isEmpty(Intersection))
      Tasks.push_back(Intersection);
  };
  int Index = 0;
  if (Iterations.Begin)
    Index = *std::ranges::partition_point(
        std::views::iota(0, Team.ChunkCount),
        [&](int Earlier) { return GetBlock(Earlier).End <= Iterations.Begin; });
  for (; Index < Team.ChunkCount; ++Index) {
    IterationSet Block = GetBlock(Index);
    if (Block.Begin >= Iterations.End)
      break;
    if (Team.Pivot >= Block.Begin && Team.Pivot < Block.End) {
      AddTask(Block.Begin, *Team.Pivot);
      AddTask(*Team.Pivot, *Team.Pivot + 1);
      Block.Begin = *Team.Pivot + 1;
    }
    AddTask(Block.Begin, Block.End);
  }
}

/// Makes \p Task the part of \p Whole with these \p Iterations.
void initializeTaskChunk(LoopChunk &Task, const LoopChunk &Whole,
                         const IterationSet &Iterations) {
  Task.Iterations = Iterations;
  Task.FirstIndex = Whole.FirstIndex;
  Task.Step = Whole.Step;
  Task.IsSequential = false;
  Task.IsWritable = Whole.IsWritable;
  Task.IsContinuation = Whole.IsContinuation;
  Task.Cell = Whole.Cell;
  Task.Results.clear();
}

class TeamExecution {
public:
  TeamExecution(const ThreadTeam &Team, const detail::BodyCall &Invocation,
                LoopChunk &Chunk, std::span<const IterationSet> Tasks)
      : Team(Team), Invocation(Invocation), Chunk(Chunk), Tasks(Tasks),
        Results(getBuffers().Results.take(Tasks.size())) {}

  /// Returns false, with memory unchanged, if the pivot iteration modifies it.
  bool run(TaskRunner Runner, const LoopHeader &Loop);
  /// Makes the tasks' private data the program's. Returns false, with memory
  /// restored, if the tasks of a loop with \p NeedsRollback have misspeculated.
  bool commitOrRollBack(bool NeedsRollback);
  /// Also sets errno to the value from the last task that set it.
  void mergeResults();

  /// Set by run() if the loop may print, terminate or be rolled back.
  std::optional<SupervisedTasks> Supervised;

private:
  bool isPivot(Integer Task) const { return Tasks[Task].Begin == Team.Pivot; }
  bool prepareMemory(TaskRunner Runner);
  void invokeBody(LoopChunk &TaskChunk, Integer Task, const char *Arguments);
  void runTask(Integer Task, int Member = 0);
  void runMember(int Member);
  void runConcurrently(TaskRunner Runner);

  const ThreadTeam &Team;
  const detail::BodyCall Invocation;
  LoopChunk &Chunk;
  const std::span<const IterationSet> Tasks;
  const std::span<TaskResult> Results;
  std::span<MemberState> Members;
  std::optional<WorkspaceLayout> RankWorkspace;
  /// Only if the tasks have private data, or may be rolled back.
  std::optional<TaskMemory> Memory;
  std::optional<TaskPipeline> Pipeline;
  std::optional<OrderedTasks> Ordered;
};

int countMembers(TaskRunner Runner) {
  return Runner == TaskRunner::Team          ? getTeamSize()
         : Runner == TaskRunner::RankThreads ? getThreadCount()
                                             : 1;
}

bool TeamExecution::prepareMemory(TaskRunner Runner) {
  if (!Team.PrivateRegions.empty())
    RankWorkspace = layOutWorkspace(Team.PrivateRegions, Invocation);
  const WorkspaceLayout *Layout =
      RankWorkspace ? &*RankWorkspace : Team.Workspace;
  return !Layout || Memory
                        .emplace(*Layout, Invocation, std::ssize(Tasks),
                                 countMembers(Runner),
                                 /*MayUseTeam=*/Runner == TaskRunner::Team)
                        .prepare(Team.Speculation);
}

void TeamExecution::invokeBody(LoopChunk &TaskChunk, Integer Task,
                               const char *Arguments) {
  auto Invoke = [&](LoopChunk &Part) {
    Invocation.Invoke(Invocation.BodyAddress, Part, Arguments);
  };
  if (Pipeline)
    Pipeline->runTask(Task, TaskChunk, Invoke);
  else
    Invoke(TaskChunk);
}

void TeamExecution::runTask(Integer Task, int Member) {
  TaskResult &Result = Results[Task];
  initializeTaskChunk(Result.Chunk, Chunk, Tasks[Task]);
  const char *Arguments =
      Memory ? Memory->beginTask(Task, Member,
                                 toAddress(__builtin_frame_address(0)))
             : Invocation.Arguments;
  BodyScope Scope(*Invocation.Site, /*IsParallel=*/!Members.empty());
  errno = 0;
  if (Supervised)
    Supervised->runTask(Member, Task,
                        [&] { invokeBody(Result.Chunk, Task, Arguments); });
  else
    invokeBody(Result.Chunk, Task, Arguments);
  Result.Error = errno;
  if (Memory)
    Memory->endTask();
}

void TeamExecution::runMember(int Member) {
  const Nanoseconds StartTime = readClock();
  Integer IterationCount = 0;
  // With one task each, looking for another's would only cost cache misses.
  const std::size_t ShareCount =
      Tasks.size() > Members.size() || Ordered ? Members.size() : 1;
  for (std::size_t Offset = 0; Offset < ShareCount; ++Offset) {
    MemberState &Share = Members[(Member + Offset) % Members.size()];
    for (Integer Task; (Task = Share.NextTask.fetch_add(
                            1, std::memory_order_relaxed)) < Share.EndTask;) {
      if (Ordered)
        Ordered->runTask(Task, [&] { runTask(Task, Member); });
      else if (!isPivot(Task))
        runTask(Task, Member);
      IterationCount += countIterations(Tasks[Task]);
    }
  }
  Members[Member].Report = {readClock() - StartTime, IterationCount};
}

void TeamExecution::runConcurrently(TaskRunner Runner) {
  const int MemberCount = countMembers(Runner);
  Members = getBuffers().Members.take(MemberCount);
  // Ordered tasks form one share, so that they start in order.
  auto GetShareBegin = [&](int Share) {
    return Ordered ? std::ssize(Tasks) * (Share > 0)
                   : ceilDiv(std::ssize(Tasks) * Share, MemberCount);
  };
  // Shares are in order of index value, whatever the direction of the loop.
  for (int Share = 0; Share < MemberCount; ++Share) {
    MemberState &Member =
        Members[Chunk.Step > 0 ? Share : MemberCount - 1 - Share];
    Member.NextTask.store(GetShareBegin(Share), std::memory_order_relaxed);
    Member.EndTask = GetShareBegin(Share + 1);
  }
  if (Runner == TaskRunner::Team) {
    runOnTeam([this](int Member) { runMember(Member); });
  } else {
    const locale_t Locale = uselocale(nullptr);
    forEachOnThreads(MemberCount, [&](Integer Member) {
      // This also refreshes the thread's <ctype.h> tables after a setlocale().
      const locale_t PreviousLocale = uselocale(Locale);
      runMember(int(Member));
      uselocale(PreviousLocale);
    });
  }
  for (const MemberState &Member : Members)
    getBuffers().Reports.push_back(Member.Report);
}

bool TeamExecution::run(TaskRunner Runner, const LoopHeader &Loop) {
  if (!prepareMemory(Runner))
    return false;
  if (SupervisedTasks::isRequired(Loop))
    Supervised.emplace(Loop, Invocation.BodyAddress, std::ssize(Tasks),
                       Runner == TaskRunner::Team ? getTeamSize() : 1);
  if (Team.Pipeline)
    Pipeline.emplace(*Team.Pipeline, std::ssize(Tasks));
  const auto TaskIndices = std::views::iota(Integer(0), std::ssize(Tasks));
  // Other iterations read what the pivot iteration writes, so it runs first
  // even if it stores only unchanged values.
  if (Team.Pivot)
    for (const Integer Task : TaskIndices)
      if (isPivot(Task) && !tryPivot(Team.PivotWrites, [&] { runTask(Task); }))
        return false;
  if (Runner != TaskRunner::CallingThread) {
    if (Loop.OrderedUpdateCount)
      Ordered.emplace(Loop, Team.OrderedReductions);
    runConcurrently(Runner);
    return true;
  }
  for (const Integer Task : TaskIndices)
    if (!isPivot(Task))
      runTask(Task);
  return true;
}

bool TeamExecution::commitOrRollBack(bool NeedsRollback) {
  if (!Memory)
    return true;
  const bool IsCommitted =
      (!NeedsRollback || Supervised->isComplete()) && Memory->commit();
  if (!IsCommitted)
    Memory->rollBack();
  if (Team.Speculation)
    Team.Speculation->HasCommitted = IsCommitted;
  return IsCommitted;
}

void TeamExecution::mergeResults() {
  for (Integer Task = 0; Task < std::ssize(Tasks); ++Task) {
    foldResults(Chunk.Results, getResultBytes(Results[Task].Chunk.Results));
    if (Results[Task].Error)
      errno = Results[Task].Error;
  }
}

/// Returns false, with memory unchanged, if the loop must run sequentially.
bool tryRunTasks(const ThreadTeam &Team, TaskRunner Runner,
                 const detail::BodyCall &Invocation, const LoopHeader &Loop,
                 LoopChunk &Chunk, std::span<const IterationSet> Tasks) {
  const int SavedErrno = errno;
  std::optional<Snapshot> Inputs;
  if (Team.Overwritten && !Team.Overwritten->empty())
    Inputs.emplace(ScatterList(*Team.Overwritten));
  if (Team.Overwritten || Loop.NeedsRollback)
    saveProgramExceptions();
  const std::span<const char> EarlierBytes = getResultBytes(Chunk.Results);
  const std::vector<char> EarlierResults(EarlierBytes.begin(),
                                         EarlierBytes.end());
  TeamExecution Execution(Team, Invocation, Chunk, Tasks);
  bool HasRun = Execution.run(Runner, Loop);
  errno = SavedErrno;
  if (!Loop.NeedsRollback && Execution.Supervised &&
      Execution.Supervised->hasTerminated())
    Execution.Supervised->replayEffects();
  HasRun = HasRun && Execution.commitOrRollBack(Loop.NeedsRollback);
  if (HasRun)
    Execution.mergeResults();
  else if (Loop.NeedsRollback)
    restoreProgramExceptions();
  if (!Team.Reassociation || takeRangeUsage() < detail::FullRange || !HasRun ||
      !handleRangeError(*Team.Reassociation, *Invocation.Site,
                        Team.Overwritten)) {
    if (HasRun && Execution.Supervised)
      Execution.Supervised->replayEffects();
    return HasRun;
  }
  if (Inputs)
    Inputs->restore();
  Chunk.Results.clear();
  foldResults(Chunk.Results, EarlierResults);
  restoreProgramExceptions();
  errno = SavedErrno;
  return false;
}

} // namespace

std::span<const MemberReport> runTasks(const ThreadTeam &Team,
                                       TaskRunner Runner,
                                       const detail::BodyCall &Invocation,
                                       const LoopHeader &Loop,
                                       LoopChunk &Chunk) {
  ExecutionBuffers &Buffers = getBuffers();
  Buffers.Reports.clear();
  partitionIntoTasks(Team, Loop, Chunk.Iterations, Buffers.Tasks);
  if (Buffers.Tasks.size() > 1 &&
      tryRunTasks(Team, Runner, Invocation, Loop, Chunk, Buffers.Tasks))
    return Buffers.Reports;
  if (Chunk.Results.size() || !Chunk.isFirst())
    runTaskInPlace(Invocation, Chunk.Iterations, Chunk);
  else
    Invocation.Invoke(Invocation.BodyAddress, Chunk, Invocation.Arguments);
  return {};
}

bool tryPivot(const ByteMap &PivotWrites, FunctionRef<void()> RunIteration) {
  const ScatterList Written(PivotWrites);
  const std::vector<std::byte> OldValues = Written.packToVector();
  RunIteration();
  if (Written.packToVector() == OldValues)
    return true;
  Written.unpack(OldValues.data());
  return false;
}

void runTaskInPlace(const detail::BodyCall &Invocation,
                    const IterationSet &Iterations, LoopChunk &Chunk) {
  LoopChunk Task;
  initializeTaskChunk(Task, Chunk, Iterations);
  Invocation.Invoke(Invocation.BodyAddress, Task, Invocation.Arguments);
  foldResults(Chunk.Results, getResultBytes(Task.Results));
}

} // namespace adppg::runtime
