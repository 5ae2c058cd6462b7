#include "CoherenceManager.h"

#include "FloatingPoint/FloatingExceptions.h"

namespace adppg::runtime {

CoherenceManager::CoherenceManager(std::vector<Module> Modules,
                                   const MachineModel &Machine)
    : KnownObjects(std::move(Modules)), Replicas(KnownObjects),
      Machine(Machine) {}

MemoryObject CoherenceManager::findObject(Address Pointer, Integer Size) {
  return KnownObjects.findObject(Pointer, Size);
}

ByteWriter &CoherenceManager::beginCommand(Opcode Operation) {
  assert((DeferredLoops.empty() || Operation == Opcode::DeferLoop ||
          Operation == Opcode::Shutdown) &&
         "the command would overtake the deferred loops");
  CommandBuffer.writeValue(Operation);
  RankSet::writeTableUpdates(CommandBuffer);
  Replicas.writeUpdates(CommandBuffer);
  return CommandBuffer;
}

void CoherenceManager::sendCommands() {
  collectives::postCommand(CommandBuffer.getBytes());
  CommandBuffer.clear();
}

void CoherenceManager::transferBytes(const ByteMap &Transfers) {
  if (Transfers.empty())
    return;
  Transfers.serialize(beginCommand(Opcode::TransferData));
  sendCommands();
  TransferPlan(Transfers, Replicas, /*AllowPiggyback=*/false).execute();
}

void CoherenceManager::fetchBytes(const ByteMap &Bytes) {
  if (!DeferredLoops.empty() && (DeferredLoops.mayWrite(Bytes) ||
                                 !Ownership.planGatherToRoot(Bytes).empty()))
    DeferredLoops.flush();
  ByteMap Transfers = Ownership.planGatherToRoot(Bytes);
  transferBytes(Transfers);
  Ownership.recordTransfers(Transfers);
}

void CoherenceManager::releaseFreedBlocks(Address FrameAddress) {
  KnownObjects.beginLookups(FrameAddress);
  std::vector<Extent> FreedBlocks = takeReleasedBlocks();
  if (FreedBlocks.empty())
    return;
  DeferredLoops.flush();
  ByteMapMerger FreedBytes;
  for (const Extent &Block : FreedBlocks) {
    FreedBytes.addMap({Block.Begin, Block.End});
    Replicas.remove(Block.Begin);
  }
  Ownership.resetToRoot(FreedBytes.takeResult());
  KnownObjects.invalidateLookups();
}

void CoherenceManager::leaveScope(Address Begin) {
  for (const Extent &Variable : KnownObjects.leaveScope(Begin))
    if (!Ownership.isIdle())
      Ownership.resetToRoot({Variable.Begin, Variable.End});
}

void CoherenceManager::acquireAllForRead() {
  DeferredLoops.flush();
  // A copy, as fetching changes the directory.
  ByteMap RemoteBytes = Ownership.getHolders();
  fetchBytes(RemoteBytes);
}

void CoherenceManager::acquireAllForWrite() {
  acquireAllForRead();
  Ownership.resetAllToRoot();
  GatherCount = 0;
}

void CoherenceManager::collectExceptions() {
  if (!HasRemoteExceptions || !Ownership.isIdle() || !DeferredLoops.empty())
    return;
  beginCommand(Opcode::ReportExceptions);
  sendCommands();
  reduceProgramExceptions();
  HasRemoteExceptions = false;
}

/// Counts a gather, and compares the latency of all gathers so far with the
/// cost of transferring all remote data.
bool CoherenceManager::exceedsGatherLimit() {
  constexpr Integer MinGatherCount = 64;
  if (++GatherCount == MinGatherCount)
    MaxGatherCount = MinGatherCount + Ownership.getHolders().getByteCount() /
                                          Machine.BytesPerGather;
  return GatherCount > MinGatherCount && GatherCount > MaxGatherCount;
}

void CoherenceManager::acquireObject(Address Pointer, bool IsWrite) {
  if (exceedsGatherLimit())
    return acquireAllForWrite();
  Extent ObjectExtent = KnownObjects.findResidentExtent(Pointer);
  ByteMap Bytes(ObjectExtent.Begin, ObjectExtent.End);
  if (Pointer <= ObjectExtent.Begin || Pointer > ObjectExtent.End)
    if (Extent Predecessor = KnownObjects.findResidentExtent(Pointer - 1);
        Predecessor.End == Pointer)
      Bytes.insertAll({Predecessor.Begin, Predecessor.End});
  fetchBytes(Bytes);
  if (IsWrite)
    Ownership.resetToRoot(Bytes);
}

void CoherenceManager::acquireFootprint(const LoopPlan &Plan) {
  DeferredLoops.flush();
  if (Ownership.isIdle())
    return;
  if (Plan.Dependence == DependenceResult::UnknownFootprint)
    return acquireAllForWrite();
  fetchBytes(Plan.Readers);
  Ownership.resetToRoot(Plan.Writers);
  Ownership.resetToRoot(Plan.PivotWrites);
}

std::optional<LoopPlan>
CoherenceManager::planFootprint(const AccessDescriptor &Descriptor,
                                const LoopHeader &Loop, PlanningBudget Budget) {
  DeferredLoops.flush();
  if (Ownership.isIdle())
    return std::nullopt;
  if (Loop.TripCount != LoopHeader::UnknownTripCount && !exceedsGatherLimit())
    return planLoop(Descriptor, Loop, 1, *this, Budget);
  acquireAllForWrite();
  return std::nullopt;
}

void CoherenceManager::acquireFootprint(const AccessDescriptor &Descriptor,
                                        const LoopHeader &Loop,
                                        PlanningBudget Budget) {
  if (std::optional<LoopPlan> Plan = planFootprint(Descriptor, Loop, Budget))
    acquireFootprint(*Plan);
}

} // namespace adppg::runtime
