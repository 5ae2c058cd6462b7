// One execution of a staged loop: alternates between sequential iterations and
// batches, and hands the workers' logs to the consumer.
#include "Body/TaskSupervisor.h"
#include "Control/Root.h"
#include "Producer.h"
#include "StagingPolicy.h"
#include "Statistics/Statistics.h"
#include "TaskTimeout.h"
#include "Threads/Team.h"
#include "Worker.h"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cfenv>
#include <memory>

namespace adppg::detail {
using runtime::Nanoseconds;

namespace {

class ErrnoScope {
public:
  ErrnoScope() = default;
  ErrnoScope(const ErrnoScope &) = delete;
  ~ErrnoScope() { errno = SavedErrno; }

private:
  const int SavedErrno = errno;
};

int getUsableTeamSize() {
  return Thread.CanDistribute && runtime::canCaptureOutput()
             ? runtime::getTeamSize()
             : 1;
}

} // namespace

class StagedExecution {
public:
  StagedExecution(LoopSite &Site, StagingHistory &History,
                  StagingOptions Options)
      : Site(Site), MemberCount(getUsableTeamSize()),
        Policy(History, Options, MemberCount, runtime::isDistributionForced()) {
  }

  StagingStep takeStep() {
    if (++CurrentRecord < std::ssize(Results)) {
      selectRecord();
      return {this, 1, /*NeedsBatch=*/false, /*HasRecord=*/true};
    }
    endPhase(/*UnusedCount=*/0);
    // After fork(), the team is smaller.
    BatchSize = getUsableTeamSize() == MemberCount ? Policy.getBatchSize() : 0;
    SequentialCount = BatchSize ? 1 : Policy.getSequentialCount();
    return {this, SequentialCount, BatchSize > 0, /*HasRecord=*/false};
  }

  bool runBatch(const Batch &Stages) {
    Workers.resize(MemberCount);
    Reports.resize(MemberCount);
    runtime::runWithAllData([&] {
      const int Exceptions = std::fetestexcept(FE_ALL_EXCEPT);
      Predictor.produceRecords(Stages, BatchSize, Policy.getTimeout(BatchSize));
      std::feclearexcept(FE_ALL_EXCEPT & ~Exceptions);
      runWorkers(Stages, Exceptions);
    });
    BatchTime = runtime::readClock() - PhaseStartTime;
    SavedTime = CurrentRecord = 0;
    if (!Results.empty())
      selectRecord();
    return !Results.empty();
  }

  int finish(int UnusedCount) {
    ++CurrentRecord;
    endPhase(UnusedCount);
    const int SkipCount = Policy.recordEnd();
    if (!MustEnterRuntime)
      return SkipCount;
    runtime::recordTeamCall(
        Site, IterationCount, PhaseStartTime - StartTime, Reports,
        [](int Member) { return runtime::getRankOfMember(Member); });
    return 0;
  }

  const char *findKernelLog(int Kernel) {
    return FoundBytes = KernelLogs.readEntry(Kernel, FoundEntry);
  }

  void acceptKernelLog() {
    SavedTime += FoundEntry.Elapsed;
    if (FoundEntry.OutputSize > 0)
      replayOutput();
    if (FoundEntry.Errno)
      errno = FoundEntry.Errno;
  }

private:
  /// Where the kernel logs of one iteration are.
  struct WorkerResult {
    int Member = -1; ///< Negative if no worker has started the iteration.
    Integer LogBegin = 0, LogEnd = 0;
    bool IsLast = true; ///< The loop is predicted to end, or the worker failed.
  };

  void selectRecord() {
    const WorkerResult &Result = Results[CurrentRecord];
    KernelLogs.reset(Workers[Result.Member]->getLog().getBytes(Result.LogBegin,
                                                               Result.LogEnd));
    ++Reports[Result.Member].IterationCount;
  }

  /// Accounts for the batch or the sequential iterations that have just ended.
  void endPhase(int UnusedCount) {
    const Nanoseconds Now = runtime::readClock();
    const Integer Count =
        BatchSize ? CurrentRecord : SequentialCount - UnusedCount;
    if (BatchSize)
      Policy.recordBatch(Count, BatchTime, SavedTime);
    else
      Policy.recordSequentialIterations(Count, Now - PhaseStartTime);
    IterationCount += Count;
    PhaseStartTime = Now;
    Results.clear();
  }

  /// Returns false if the iterations after those of \p Task are not needed.
  bool runTask(const Batch &Stages, int Member, Integer Task,
               Integer TaskSize) {
    Worker &Runner = *Workers[Member];
    const Integer End =
        std::min<Integer>((Task + 1) * TaskSize, std::ssize(Results));
    for (Integer Record = Task * TaskSize; Record < End; ++Record) {
      WorkerResult &Result = Results[Record];
      Result.LogBegin = Result.LogEnd = Runner.getLog().size();
      // The task may be interrupted at any instruction.
      std::atomic_signal_fence(std::memory_order_seq_cst);
      Result.Member = Member;
      const bool Continues =
          Runner.runIteration(Stages, Predictor.getEntries(Record));
      Result.LogEnd = Runner.getLog().size();
      Result.IsLast = !Continues;
      if (!Continues)
        return false;
    }
    return true;
  }

  void runWorkers(const Batch &Stages, int Exceptions) {
    Results.assign(Predictor.getRecordCount(), {});
    const Integer TaskSize = Policy.getTaskSize(std::ssize(Results));
    const Integer TaskCount = (std::ssize(Results) + TaskSize - 1) / TaskSize;
    const Nanoseconds Timeout = Policy.getTimeout(BatchSize);
    // A cyclic partition uses every member, however short the iterations are.
    const bool IsCyclic = runtime::isDistributionForced();
    for (std::unique_ptr<Worker> &Runner : Workers)
      if (!Runner)
        Runner = std::make_unique<Worker>();
    runtime::TaskSupervisor Supervisor(runtime::Address(Stages.RunWorker),
                                       MemberCount);
    std::atomic<Integer> NextTask = 0;
    runtime::runOnTeam([&](int Member) {
      const Nanoseconds MemberStartTime = runtime::readClock();
      const runtime::BodyScope InBody(Site, /*IsParallel=*/true);
      const runtime::TaskTimeout Timer(Timeout);
      Workers[Member]->beginBatch(Exceptions);
      for (Integer Task = IsCyclic ? Member : NextTask++;
           Timer.isArmed() && Task < TaskCount;
           Task = IsCyclic ? Task + MemberCount : NextTask++) {
        bool Continues = false;
        if (!Supervisor.runTask(Member, Task, [&] {
              Continues = runTask(Stages, Member, Task, TaskSize);
            }))
          break;
        if (!Continues)
          Supervisor.abandonTasksAfter(Task);
      }
      Workers[Member]->endBatch();
      Reports[Member].BusyTime += runtime::readClock() - MemberStartTime;
    });
    const auto Last = std::ranges::find_if(Results, &WorkerResult::IsLast);
    if (Last != Results.end())
      Results.erase(Last + (Last->Member >= 0), Results.end());
  }

  void replayOutput() {
    int WriteErrno = 0;
    {
      const ErrnoScope KeepErrno;
      const char *Bytes = FoundBytes + FoundEntry.Size - FoundEntry.OutputSize;
      WriteErrno = runtime::replayOutput(
          {&FoundEntry.OutputSize, 1},
          [&](int, std::span<char> Block) {
            Bytes =
                std::ranges::copy_n(Bytes, std::ssize(Block), Block.begin()).in;
          },
          /*LastPosition=*/0);
    }
    if (WriteErrno)
      errno = WriteErrno;
  }

  LoopSite &Site;
  const int MemberCount;
  runtime::StagingPolicy Policy;
  const Nanoseconds StartTime = runtime::readClock();
  Integer IterationCount = 0;
  std::vector<runtime::MemberReport> Reports;

  // The current phase is a batch, or else SequentialCount iterations.
  Integer BatchSize = 0;
  int SequentialCount = 0;
  Nanoseconds PhaseStartTime = StartTime, BatchTime = 0, SavedTime = 0;
  Producer Predictor;
  std::vector<std::unique_ptr<Worker>> Workers;
  std::vector<WorkerResult> Results;
  Integer CurrentRecord = 0;
  runtime::EntryReader KernelLogs;
  runtime::EntryHeader FoundEntry;
  const char *FoundBytes = nullptr;
};

StagingStep takeStagingStep(StagedExecution *Execution, LoopSite &Site,
                            StagingHistory &History,
                            StagingOptions Options) noexcept {
  constexpr int UnstagedIterationCount = 256;
  if (!Execution && !Thread.CanDistribute &&
      !(Thread.IsRootThread && MustEnterRuntime))
    return {nullptr, UnstagedIterationCount, false, false};
  const ErrnoScope KeepErrno;
  if (!Execution)
    Execution =
        std::make_unique<StagedExecution>(Site, History, Options).release();
  return Execution->takeStep();
}

bool runBatch(StagedExecution &Execution, const Batch &Stages) noexcept {
  const ErrnoScope KeepErrno;
  return Execution.runBatch(Stages);
}

int endStaging(StagedExecution &Execution, int UnusedIterationCount) noexcept {
  const ErrnoScope KeepErrno;
  const std::unique_ptr<StagedExecution> Owner(&Execution);
  return Execution.finish(UnusedIterationCount);
}

const char *findKernelLog(StagedExecution &Execution, int Kernel) noexcept {
  const ErrnoScope KeepErrno;
  return Execution.findKernelLog(Kernel);
}

void acceptKernelLog(StagedExecution &Execution) noexcept {
  Execution.acceptKernelLog();
}

} // namespace adppg::detail
