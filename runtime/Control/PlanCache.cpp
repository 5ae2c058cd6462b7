#include "PlanCache.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace adppg::runtime {

constexpr std::size_t MaxPlanCount = 12, MaxInstanceCount = 4;
/// A pipeline is costly to plan, and may sweep each plane of a grid in turn.
constexpr std::size_t MaxPipelinePlanCount = 512;

static std::size_t hashKey(const std::vector<Integer> &Key) {
  std::size_t Hash = 0;
  for (const Integer Field : Key)
    Hash = std::rotl(Hash, 7) + std::size_t(Field);
  return Hash;
}

static void forEachRun(const ByteMap &Bytes,
                       FunctionRef<void(std::span<const std::byte>)> Visit) {
  Bytes.forEachRange([&](Label, const StridedRange &Span) {
    for (Integer RunIndex = 0; RunIndex < Span.Count; ++RunIndex)
      Visit({toPointer<std::byte>(Span.Begin + RunIndex * Span.Stride),
             std::size_t(Span.Length)});
  });
}

static std::vector<std::byte> copyValues(const ByteMap &Bytes) {
  std::vector<std::byte> Values;
  forEachRun(Bytes, [&](std::span<const std::byte> Run) {
    Values.insert(Values.end(), Run.begin(), Run.end());
  });
  return Values;
}

static bool hasValues(const ByteMap &Bytes, std::span<const std::byte> Values) {
  bool IsEqual = true;
  forEachRun(Bytes, [&](std::span<const std::byte> Run) {
    IsEqual = IsEqual && !std::memcmp(Run.data(), Values.data(), Run.size());
    Values = Values.subspan(Run.size());
  });
  return IsEqual;
}

CachedPlan::CachedPlan(std::vector<Integer> Key, LoopPlan NewPlan,
                       LoadTracking Tracking, CoherenceManager &Coherence)
    : KeyHash(hashKey(Key)), Key(std::move(Key)), Plan(std::move(NewPlan)),
      IsWritable(std::ranges::none_of(Plan.ValidityKey.Lookups,
                                      [](const auto &Query) {
                                        return Query.Object.Storage ==
                                                   StorageKind::Mapping ||
                                               Query.Object.Storage ==
                                                   StorageKind::ReadOnly ||
                                               Query.Object.ForbidsWriteBack;
                                      })),
      ObjectEpoch(Coherence.KnownObjects.getEpoch()),
      HasMappings(
          std::ranges::any_of(Plan.ValidityKey.Lookups, [](const auto &Query) {
            return Query.Object.Storage == StorageKind::Mapping;
          })) {
  ByteMap LoadedBytes = Plan.ValidityKey.LoadedBytes;
  UnwatchedBytes = Tracking == LoadTracking::Comparison
                       ? LoadedBytes
                       : LoadedBytes.getIntersection(Plan.Transient);
  UnwatchedValues = copyValues(UnwatchedBytes);
  LoadedBytes.removeAll(UnwatchedBytes);
  if (!LoadedBytes.empty() &&
      Plan.Dependence != DependenceResult::UnknownFootprint)
    LoadedBytesWatch =
        Coherence.Ownership.addWatchpoint(std::move(LoadedBytes));
}

bool CachedPlan::isValid(CoherenceManager &Coherence) {
  if (Plan.Dependence == DependenceResult::UnknownFootprint ||
      (LoadedBytesWatch && !LoadedBytesWatch->IsValid))
    return false;
  if (ObjectEpoch != Coherence.KnownObjects.getEpoch() || HasMappings) {
    for (const ObjectLookup &Query : Plan.ValidityKey.Lookups)
      if (Coherence.findObject(Query.Pointer, Query.Size) != Query.Object)
        return false;
    ObjectEpoch = Coherence.KnownObjects.getEpoch();
    HasReplicas = false;
  }
  if (UnwatchedBytes.empty())
    return true;
  Coherence.fetchBytes(UnwatchedBytes);
  return hasValues(UnwatchedBytes, UnwatchedValues);
}

bool CachedPlan::createReplicas(CoherenceManager &Coherence) {
  if (HasReplicas)
    return true;
  for (const ObjectLookup &Query : Plan.ValidityKey.Lookups) {
    if (Query.Object.Storage != StorageKind::Heap &&
        Query.Object.Storage != StorageKind::Mapping)
      continue;
    MemoryObject Allocation =
        Query.Size == BasePointer::UnknownSize
            ? Query.Object
            : Coherence.findObject(Query.Pointer, BasePointer::UnknownSize);
    bool IsMapping = Allocation.Storage == StorageKind::Mapping;
    if (!Coherence.Replicas.add({Allocation.Begin, Allocation.End}))
      return false;
    if (IsMapping)
      TemporaryReplicas.push_back(Allocation.Begin);
  }
  return HasReplicas = true;
}

void CachedPlan::dropTemporaryReplicas(CoherenceManager &Coherence) {
  for (Address Begin : std::exchange(TemporaryReplicas, {}))
    Coherence.Replicas.remove(Begin);
}

PlanInstance &CachedPlan::getInstance(CoherenceManager &Coherence,
                                      bool IsDynamic, bool IsDeferred) {
  auto Match = std::ranges::find_if(Instances, [&](PlanInstance &Instance) {
    return Instance.Local->Plan.IsDeferred == IsDeferred &&
           Coherence.Ownership.isApplicable(Instance.DirectoryUpdate);
  });
  if (Match != Instances.end()) {
    Instances.splice(Instances.begin(), Instances, Match);
    return Instances.front();
  }

  static Integer LastSerialNumber = 0;
  Directory::Transition DirectoryUpdate = Coherence.Ownership.prepareTransition(
      Plan, /*ShouldCache=*/!Instances.empty());
  CommunicationPlan Communication{
      DirectoryUpdate.Transfers,
      IsDynamic ? ByteMap() : planTransientGather(Plan.Writers, Plan.Transient),
      Plan.PointerReaders,
      Plan.Pivot || Plan.NeedsRollback ? Plan.Private : ByteMap(),
      Plan.PivotWrites,
      Plan.Logged,
      Plan.NeedsRollback ? Plan.Writers : ByteMap(),
      Plan.ArrayReductions,
      Plan.Pivot.value_or(CommunicationPlan::NoPivot)};
  Communication.Pipeline = Plan.Pipeline;
  Communication.Grid = Plan.Grid;
  Communication.Overwritten = Plan.Overwritten;
  if (IsDeferred) {
    Communication.IsDeferred = true;
    Communication.AccessRanges = *AccessRanges;
    Communication.CarriedBytes = Plan.Transient;
    Communication.InputRoutes.removeAll(Plan.Transient);
    Communication.PointerTables =
        std::exchange(Communication.PointerReaders,
                      Plan.PointerReaders.getIntersection(Plan.Transient));
    Communication.PointerTables.removeAll(Plan.Transient);
  }
  if (Instances.size() == MaxInstanceCount)
    Instances.pop_back();
  return Instances.emplace_front(
      PlanInstance{std::move(DirectoryUpdate),
                   std::make_shared<LocalPlan>(std::move(Communication)),
                   ++LastSerialNumber});
}

CachedPlan *PlanCache::findPlan(const std::vector<Integer> &Key,
                                CoherenceManager &Coherence) {
  auto Match = std::ranges::find_if(
      Plans, [&, Hash = hashKey(Key)](const CachedPlan &Entry) {
        return Entry.KeyHash == Hash && Entry.Key == Key;
      });
  if (Match == Plans.end())
    return nullptr;
  if (!Match->isValid(Coherence)) {
    Plans.erase(Match);
    return nullptr;
  }
  Plans.splice(Plans.begin(), Plans, Match);
  return &Plans.front();
}

CachedPlan &PlanCache::addPlan(const std::vector<Integer> &Key, LoopPlan Plan,
                               CoherenceManager &Coherence) {
  if (Plans.size() >= (Plan.Pipeline ? MaxPipelinePlanCount : MaxPlanCount))
    Plans.pop_back();
  return Plans.emplace_front(Key, std::move(Plan), Tracking, Coherence);
}

} // namespace adppg::runtime
