#include "LoopLauncher.h"

#include "Body/Arguments.h"
#include "FloatingPoint/FloatingExceptions.h"
#include "FloatingPoint/Rollback.h"

namespace adppg::runtime {

/// Whether each of \p GridRowCount rows of ranks replies with the results of
/// exactly one chunk.
static bool hasUniformReplies(const LoopHeader &Loop, int GridRowCount) {
  bool IsCyclic = Loop.LoopSchedule.Kind == Schedule::ScheduleKind::Cyclic;
  return !isDynamic(Loop.LoopSchedule) && !Loop.HasOutput &&
         !(IsCyclic && Loop.NeedsDeterministicOrder) &&
         Loop.TripCount / GridRowCount >=
             (IsCyclic ? Loop.LoopSchedule.FirstChunkSize : 1);
}

void LoopLauncher::prepareLaunch(const LoopCall &Call,
                                 const ExecutionDecision &Decision,
                                 bool IsWritable) {
  const detail::BodyCall &Body = Call.Body;
  Launch.Fixed = {
      Decision.Loop,
      toAddress(Body.Site),
      toAddress(Body.Invoke),
      Body.BodyAddress,
      toAddress(Body.Parameters),
      hasUniformReplies(Decision.Loop,
                        Job.RankCount / Decision.Grid.getRanksPerRow())};
  Launch.Fixed.Loop.IsWritable = IsWritable;
  Launch.Fixed.IsTimed = IsTimed;
  std::fegetenv(&Launch.Fixed.FloatingEnvironment);
  Launch.Arguments.assign(Body.Arguments,
                          Body.Arguments + getArgumentBytes(Body));
}

ByteWriter &LoopLauncher::writeCommand(Opcode Operation,
                                       PlanInstance &Instance) {
  Instance.Local->updateAddresses(Coherence.Replicas);
  ByteWriter &Command = Coherence.beginCommand(Operation);
  auto Slot =
      std::uint8_t(Instance.SerialNumber % CommunicationPlan::CacheSlotCount);
  bool IsNew = std::exchange(SlotSerials[Slot], Instance.SerialNumber) !=
               Instance.SerialNumber;
  Command.writeValue(Slot);
  Command.writeValue(IsNew);
  if (IsNew)
    Instance.Local->Plan.write(Command);
  Launch.Fixed.Exceptions = std::uint8_t(getProgramExceptions());
  Launch.Fixed.KeepsExceptions = Coherence.HasRemoteExceptions;
  Coherence.HasRemoteExceptions |= Launch.Fixed.Loop.TracksExceptions;
  Launch.write(Command);
  return Command;
}

void LoopLauncher::enqueueLoop(PlanInstance &Instance, bool IsProfitable) {
  ByteWriter &Command = writeCommand(Opcode::DeferLoop, Instance);
  Coherence.DeferredLoops.enqueue(Command, Launch, Instance.Local,
                                  IsProfitable);
  // On a network, the whole batch is sent in one message.
  if (Job.Machine.IsSingleNode)
    Coherence.sendCommands();
}

ExecutionResult LoopLauncher::launchLoop(const LoopCall &Call,
                                         const ExecutionDecision &Decision,
                                         PlanInstance &Instance,
                                         bool SavesInputs,
                                         detail::ResultStack &Results) {
  Launch.Fixed.SavesInputs = SavesInputs;
  if (isDynamic(Decision.Loop.LoopSchedule))
    collectives::setCounter(Job.RankCount);
  else if (Decision.Loop.IsSpeculative)
    collectives::setCounter(0);
  if (Decision.Target == Placement::Deferred) {
    enqueueLoop(Instance, Decision.Reason != DecisionReason::JoinsBatch);
    return {};
  }

  ByteWriter &Command = writeCommand(Opcode::RunLoop, Instance);
  Instance.Local->InputTransfer.writePiggybacked(Command);
  Coherence.sendCommands();
  ExecutionResult Result =
      executeLoop(Launch, *Instance.Local, Coherence.Replicas, Results);
  Coherence.HasRemoteExceptions &= !Result.HasStatus;
  if (Result.HasRangeError && handleRangeError(Call.State.History.Reassociation,
                                               *Call.Body.Site, SavesInputs)) {
    Coherence.beginCommand(Opcode::RollBack);
    Coherence.sendCommands();
    restoreInputs();
    Result.IsAborted = true;
  }
  return Result;
}

void LoopLauncher::commitLoop(const LoopCall &Call, const LoopPlan &Plan,
                              PlanInstance &Instance,
                              const ExecutionResult &Result) {
  Coherence.Ownership.commitTransition(Plan, Instance.DirectoryUpdate);
  const LoopHeader &Loop = Launch.Fixed.Loop;
  if (!isDynamic(Loop.LoopSchedule) || Plan.Writers.empty())
    return;
  // The writers under a dynamic schedule are known only now.
  ByteMap Writers =
      findWriters(Call.Descriptor, Loop, Plan, Result.Chunks, Coherence);
  Coherence.Ownership.recordWrites(Writers);
  ByteMap TransientWrites = Writers.getIntersection(Plan.Transient);
  Coherence.fetchBytes(TransientWrites);
  Coherence.Ownership.resetToRoot(TransientWrites);
}

} // namespace adppg::runtime
