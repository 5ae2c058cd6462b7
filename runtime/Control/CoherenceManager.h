// The root's coherence state: the directory, the object and replica tables, and
// the commands that gather data to the root.
#ifndef ADPPG_CONTROL_COHERENCEMANAGER_H
#define ADPPG_CONTROL_COHERENCEMANAGER_H

#include "DeferredLoopQueue.h"
#include "Machine/MachineModel.h"

namespace adppg::runtime {

class CoherenceManager final : public AddressSpace {
public:
  /// Collective, with the workers' runWorkerLoop().
  CoherenceManager(std::vector<Module> Modules, const MachineModel &Machine);

  MemoryObject findObject(Address Pointer, Integer Size) override;
  void fetchBytes(const ByteMap &Bytes) override;

  /// Drops the replicas and directory entries of freed heap blocks. Must come
  /// first in each call of the runtime.
  void releaseFreedBlocks(Address FrameAddress);
  /// Gathers the object that \p Pointer points into or just past. If \p
  /// IsWrite, also invalidates the workers' copies.
  void acquireObject(Address Pointer, bool IsWrite);
  void acquireAllForRead();
  void acquireAllForWrite();

  /// Collects the workers' floating-point exception flags once all data is on
  /// rank 0, as it is before any code that can test them.
  void collectExceptions();
  /// Gathers what \p Plan reads and invalidates the workers' copies of what it
  /// writes, so that it can run on the root.
  void acquireFootprint(const LoopPlan &Plan);
  /// Likewise for a statement, or for a loop that does not justify a full plan.
  void acquireFootprint(const AccessDescriptor &Descriptor,
                        const LoopHeader &Loop, PlanningBudget Budget = {});
  /// Returns the one-rank plan for that, or nothing if all data is now on the
  /// root.
  std::optional<LoopPlan> planFootprint(const AccessDescriptor &Descriptor,
                                        const LoopHeader &Loop,
                                        PlanningBudget Budget = {});
  /// Performs \p Transfers, { byte -> Route }, without updating the directory.
  void transferBytes(const ByteMap &Transfers);
  void leaveScope(Address Begin);

  /// Appends a command header to the buffer that sendCommands() sends.
  ByteWriter &beginCommand(Opcode Operation);
  void sendCommands();
  /// To be called after each distributed loop.
  void resetGatherCount() { GatherCount = 0; }

  ObjectTable KnownObjects;
  ReplicaTable Replicas;
  Directory Ownership;
  DeferredLoopQueue DeferredLoops{*this};
  /// A worker may have raised a flag that the root has not recorded.
  bool HasRemoteExceptions = false;

private:
  bool exceedsGatherLimit();

  const MachineModel &Machine;
  ByteWriter CommandBuffer;
  /// The gathers by sequential code since the last distributed loop, and the
  /// count above which gathering all data is cheaper.
  Integer GatherCount = 0, MaxGatherCount = 0;
};

} // namespace adppg::runtime

#endif
