#include "ReplicaTable.h"

#include "Collectives/Messages/Failure.h"
#include "Machine/MachineModel.h"
#include "adppg/collectives.h"

#include <algorithm>
#include <cstdlib>
#include <sys/mman.h>

namespace adppg::runtime {

/// Smaller replicas come from malloc().
constexpr Integer MmapThreshold = 1 << 16;

ReplicaTable::ReplicaTable(const ObjectTable &RootObjects) {
  ByteWriter Layout;
  Layout.writeValue(RootObjects.getStackExtent());
  Regions[RootObjects.getStackExtent().Begin] = {
      RootObjects.getStackExtent().End};
  for (const Module &Loaded : RootObjects.getModules()) {
    Layout.writeSequence(Loaded.Name);
    Layout.writeValue(Loaded.Bounds);
    Regions[Loaded.Bounds.Begin] = {Loaded.Bounds.End};
  }
  collectives::postCommand(Layout.getBytes());
}

ReplicaTable::ReplicaTable(const std::vector<Module> &LocalModules) {
  ByteReader Layout(collectives::awaitCommand());
  allocateReplica(Layout.readValue<Extent>());
  for (std::string Name; !Layout.isAtEnd();) {
    Layout.readSequence(Name);
    auto RootRange = Layout.readValue<Extent>();
    auto LocalModule = std::ranges::find(LocalModules, Name, &Module::Name);
    if (LocalModule == LocalModules.end())
      allocateReplica(RootRange);
    else
      ModuleRegions.push_back(
          &*Regions
                .emplace(RootRange.Begin,
                         Region{RootRange.End,
                                LocalModule->Bounds.Begin - RootRange.Begin})
                .first);
  }
}

void ReplicaTable::allocateReplica(Extent Object) {
  Integer Size = Object.End - Object.Begin;
  // The replica has the alignment of the original. The extra byte keeps a
  // pointer past the end of one replica from equaling a pointer into another.
  Integer Alignment =
      Size < MmapThreshold
          ? std::min(Object.Begin & -Object.Begin, MachineModel::PageBytes)
          : MachineModel::HugePageBytes;
  Integer AllocationSize = Size + Alignment + 1;
  void *Start = Size < MmapThreshold
                    ? std::malloc(AllocationSize)
                    : mmap(nullptr, AllocationSize, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (!Start || Start == MAP_FAILED)
    collectives::fail("out of memory on rank %d for a copy of %lld bytes",
                      collectives::rank(), Size);
  // A rank may use only a small part of each huge page. Mapping new huge pages
  // also took more time than they saved, as rank 0 has none.
  if (Size >= MachineModel::HugePageBytes)
    madvise(Start, AllocationSize, MADV_NOHUGEPAGE);
  Address AllocationBegin = toAddress(Start);
  Address ReplicaBegin =
      AllocationBegin + floorMod(Object.Begin - AllocationBegin, Alignment);
  Regions[Object.Begin] = {Object.End,
                           ReplicaBegin - Object.Begin,
                           {AllocationBegin, AllocationBegin + AllocationSize}};
}

void ReplicaTable::releaseReplica(Address Begin) {
  auto Match = Regions.find(Begin);
  Extent Allocation = Match->second.Allocation;
  if (Match->second.End - Begin < MmapThreshold)
    std::free(toPointer(Allocation.Begin));
  else if (Allocation.Begin)
    munmap(toPointer(Allocation.Begin), Allocation.End - Allocation.Begin);
  Regions.erase(Match);
  ++Epoch;
}

bool ReplicaTable::add(Extent Object) {
  auto Successor = Regions.lower_bound(Object.Begin);
  if (Successor != Regions.end() && Successor->first < Object.End)
    return Successor->first == Object.Begin &&
           Successor->second.End == Object.End;
  if (Successor != Regions.begin() &&
      std::prev(Successor)->second.End > Object.Begin)
    return false;
  Regions.emplace_hint(Successor, Object.Begin, Region{Object.End});
  PendingUpdates.push_back(Object);
  return true;
}

void ReplicaTable::remove(Address Begin) {
  if (!Regions.contains(Begin))
    return;
  releaseReplica(Begin);
  PendingUpdates.push_back({Begin, Begin});
}

void ReplicaTable::writeUpdates(ByteWriter &Output) {
  Output.writeSequence(PendingUpdates);
  PendingUpdates.clear();
}

void ReplicaTable::readUpdates(ByteReader &Input) {
  Input.readSequence(PendingUpdates);
  for (const Extent &Update : PendingUpdates)
    if (Update.Begin == Update.End)
      releaseReplica(Update.Begin);
    else
      allocateReplica(Update);
}

const ReplicaTable::Entry *ReplicaTable::findRegion(Address Pointer) const {
  auto Successor = Regions.upper_bound(Pointer);
  if (Successor == Regions.begin() ||
      Pointer > std::prev(Successor)->second.End)
    return nullptr;
  return &*std::prev(Successor);
}

Address ReplicaTable::translate(Address Pointer) const {
  const Entry *Match = findRegion(Pointer);
  return Match ? Pointer + Match->second.Offset : Pointer;
}

Address ReplicaTable::translateToRoot(Address Function) const {
  for (const Entry *Candidate : ModuleRegions)
    if (containsAddress({Candidate->first, Candidate->second.End},
                        Function - Candidate->second.Offset))
      return Function - Candidate->second.Offset;
  return Function;
}

bool ReplicaTable::isInOneRegion(Address Begin, Address End) const {
  const Entry *Match = findRegion(Begin);
  return Match && End <= Match->second.End;
}

void ReplicaTable::translateRuns(const StridedRange &Bytes,
                                 std::vector<StridedRange> &LocalRuns) const {
  for (StridedRange Remaining = Bytes; Remaining.Count > 0;) {
    const Entry *Match = findRegion(Remaining.Begin);
    assert(Match && Remaining.Begin < Match->second.End &&
           "bytes have no replica");
    const Region &Enclosing = Match->second;
    Integer AvailableBytes = Enclosing.End - Remaining.Begin, RunCount = 1;
    if (AvailableBytes < Remaining.Length) {
      LocalRuns.push_back({Remaining.Begin + Enclosing.Offset, AvailableBytes});
      translateRuns({Enclosing.End, Remaining.Length - AvailableBytes},
                    LocalRuns);
    } else {
      RunCount =
          Remaining.getEnd() <= Enclosing.End
              ? Remaining.Count
              : (AvailableBytes - Remaining.Length) / Remaining.Stride + 1;
      LocalRuns.push_back({Remaining.Begin + Enclosing.Offset, Remaining.Length,
                           Remaining.Stride, RunCount});
    }
    Remaining.Begin += RunCount * Remaining.Stride;
    Remaining.Count -= RunCount;
  }
}

} // namespace adppg::runtime
