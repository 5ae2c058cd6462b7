// Maps rank 0's objects to this rank's replicas. Every rank has the same
// regions; on rank 0 the mapping is the identity.
#ifndef ADPPG_MEMORY_REPLICATABLE_H
#define ADPPG_MEMORY_REPLICATABLE_H

#include "ObjectTable.h"
#include "Sets/ByteMap.h"

#include <map>

namespace adppg::runtime {

class ReplicaTable {
public:
  /// Collective: rank 0 passes its objects, and the workers their modules.
  explicit ReplicaTable(const ObjectTable &RootObjects);
  explicit ReplicaTable(const std::vector<Module> &LocalModules);

  /// On rank 0: replicates \p Object unless it overlaps another region. Returns
  /// whether it is replicated.
  bool add(Extent Object);
  /// On rank 0: removes the replica that starts at \p Begin, if any.
  void remove(Address Begin);
  /// Serializes the changes since the previous call, for the workers.
  void writeUpdates(ByteWriter &Output);
  void readUpdates(ByteReader &Input);

  /// Translates a pointer of rank 0 to this rank's address. Returns \p Pointer
  /// unchanged if it points neither into nor just past a region.
  Address translate(Address Pointer) const;
  /// Returns rank 0's address for this rank's \p Function.
  Address translateToRoot(Address Function) const;
  bool isInOneRegion(Address Begin, Address End) const;
  /// Appends this rank's addresses for \p Bytes, keeping their order.
  void translateRuns(const StridedRange &Bytes,
                     std::vector<StridedRange> &LocalRuns) const;
  /// Changes whenever an earlier translation may have become invalid.
  Integer getEpoch() const { return Epoch; }

private:
  struct Region {
    Address End;
    /// This rank's address minus rank 0's.
    Integer Offset = 0;
    /// The memory that a worker allocated for the replica.
    Extent Allocation;
  };
  using Entry = std::pair<const Address, Region>;

  const Entry *findRegion(Address Pointer) const;
  void allocateReplica(Extent Object);
  void releaseReplica(Address Begin);

  std::map<Address, Region> Regions;
  /// The regions of modules, executable first.
  std::vector<const Entry *> ModuleRegions;
  /// An empty extent denotes a removal.
  std::vector<Extent> PendingUpdates;
  Integer Epoch = 0;
};

} // namespace adppg::runtime

#endif
