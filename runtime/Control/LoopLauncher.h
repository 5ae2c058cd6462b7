// Sends the command of a distributed or deferred loop, and runs the root's
// part.
#ifndef ADPPG_CONTROL_LOOPLAUNCHER_H
#define ADPPG_CONTROL_LOOPLAUNCHER_H

#include "Executor/Execution.h"
#include "LoopCall.h"
#include "Policy/ExecutionDecision.h"
#include "Policy/JobConfiguration.h"

namespace adppg::runtime {

/// For each call, the member functions are used in the order of their
/// declarations.
class LoopLauncher {
public:
  /// If \p IsTimed, the ranks measure their times for the statistics.
  LoopLauncher(const JobConfiguration &Job, CoherenceManager &Coherence,
               bool IsTimed)
      : Job(Job), Coherence(Coherence), IsTimed(IsTimed) {}

  /// Captures the arguments and the floating-point environment.
  void prepareLaunch(const LoopCall &Call, const ExecutionDecision &Decision,
                     bool IsWritable);
  void setThreadTeam(ThreadTeam Team) { Launch.Threads = std::move(Team); }
  bool hasThreadTeam() const { return bool(Launch.Threads); }

  /// Collective. Runs or enqueues the loop. If \p SavesInputs, a range error
  /// aborts the execution.
  ExecutionResult launchLoop(const LoopCall &Call,
                             const ExecutionDecision &Decision,
                             PlanInstance &Instance, bool SavesInputs,
                             detail::ResultStack &Results);
  /// Records the effects of an execution that was not aborted in the directory.
  void commitLoop(const LoopCall &Call, const LoopPlan &Plan,
                  PlanInstance &Instance, const ExecutionResult &Result);

private:
  /// Writes the command up to its payload.
  ByteWriter &writeCommand(Opcode Operation, PlanInstance &Instance);
  void enqueueLoop(PlanInstance &Instance, bool IsProfitable);

  const JobConfiguration &Job;
  CoherenceManager &Coherence;
  const bool IsTimed;
  /// The serial number of the communication plan in each of the workers' slots.
  Integer SlotSerials[CommunicationPlan::CacheSlotCount] = {};
  /// A member, so that a repeated loop allocates nothing.
  LoopLaunch Launch;
};

} // namespace adppg::runtime

#endif
