// Takes each call of a parallel loop through the steps of ExecutionPolicy:
// collects the inputs of a step, asks the policy, and executes its decision.
#ifndef ADPPG_CONTROL_DISPATCHER_H
#define ADPPG_CONTROL_DISPATCHER_H

#include "Locale.h"
#include "LoopLauncher.h"
#include "Policy/ExecutionPolicy.h"
#include "ThreadPlanner.h"

namespace adppg::runtime {

struct DispatchResult {
  /// If false, the loop's data is on the root and the caller must run it.
  bool WasDistributed = false;
  std::optional<Termination> ProgramTermination;
  /// It was not distributed, but the root's team may run it.
  bool MayUseTeam = false;
  /// The errno of a failed write of its output, or 0.
  int OutputError = 0;
  /// The time that the loop would have taken sequentially, from the root's
  /// share; 0 if it was deferred or not distributed.
  Nanoseconds SequentialTime = 0;
};

class Dispatcher {
public:
  /// If \p IsTimed, the ranks measure their times for the statistics.
  Dispatcher(const JobConfiguration &Job, CoherenceManager &Coherence,
             bool IsTimed)
      : Job(Job), Coherence(Coherence), Policy(Job), Plans(Job, Coherence),
        Threads(Job, Coherence, Plans), Launcher(Job, Coherence, IsTimed) {}

  /// \p MeasuredTime replaces the cost of a loop that has no estimate.
  DispatchResult dispatchLoop(AccessDescriptor &Descriptor,
                              const LoopHeader &Loop,
                              std::optional<Nanoseconds> MeasuredTime,
                              const detail::BodyCall &Body,
                              detail::ResultStack &Results);

private:
  /// The steps that need no plan.
  ExecutionDecision decideWithoutPlan(const LoopCall &Call,
                                      const LoopHeader &Loop,
                                      std::optional<Nanoseconds> MeasuredTime);
  SizeFacts collectSizeFacts(const LoopCall &Call, const LoopHeader &Loop);
  /// Selects the partition, and returns its plan after the safety tests.
  CachedPlan &decideWithPlan(const LoopCall &Call, ExecutionDecision &Decision);
  /// Defers the loop, or else flushes the loops that are deferred.
  void deferOrFlush(const LoopCall &Call, ExecutionDecision &Decision,
                    CachedPlan &Entry);
  /// Derives the transfers from the current directory, and tests their cost.
  PlanInstance &decideWithTransfers(const LoopCall &Call,
                                    ExecutionDecision &Decision,
                                    CachedPlan &Entry);

  /// Launches the loop. If its execution is aborted, places it on the root.
  ExecutionResult distributeLoop(const LoopCall &Call,
                                 ExecutionDecision &Decision, CachedPlan &Entry,
                                 PlanInstance &Instance,
                                 detail::ResultStack &Results);
  DispatchResult finishDistributedCall(const LoopCall &Call,
                                       const ExecutionDecision &Decision,
                                       const ExecutionResult &Result);
  /// Gathers the loop's data. \p Plan is the plan
  /// for the ranks, or null if none was made.
  DispatchResult prepareRootCall(const LoopCall &Call,
                                 const ExecutionDecision &Decision,
                                 const LoopPlan *Plan);

  const JobConfiguration &Job;
  CoherenceManager &Coherence;
  const ExecutionPolicy Policy;
  PlanProvider Plans;
  ThreadPlanner Threads;
  LoopLauncher Launcher;
  WorkerLocale Locale;
  /// Those of the current call.
  std::vector<std::FILE *> Streams;
};

} // namespace adppg::runtime

#endif
