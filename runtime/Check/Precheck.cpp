#include "Precheck.h"

#include "Machine/MachineModel.h"

#include <algorithm>

namespace adppg::check {

using namespace runtime;

namespace {

constexpr std::size_t MaxCachedResultCount = 4;

/// Knows only the extents of named variables. A pointer may address any byte.
class FlatAddressSpace final : public AddressSpace {
public:
  MemoryObject findObject(Address Pointer, Integer Size) override {
    if (Size == BasePointer::UnknownSize)
      return {StorageKind::Heap, 0, Address(1) << 56, /*IsResident=*/true};
    return {StorageKind::Heap, Pointer, Pointer + Size, /*IsResident=*/true};
  }
  void fetchBytes(const ByteMap &) override {}
};

bool readsMemory(const AccessDescriptor &Descriptor) {
  return !Descriptor.Links.empty() ||
         std::ranges::any_of(Descriptor.Nodes, [](const ExprNode &Entry) {
           return Entry.Operation == ExprKind::LoadSigned ||
                  Entry.Operation == ExprKind::LoadUnsigned;
         });
}

} // namespace

bool FootprintPrecheck::provesIndependence(const AccessDescriptor &Descriptor,
                                           LoopHeader Header) {
  if (readsMemory(Descriptor))
    return false;
  Key = {Integer(Header.FirstIndex), Header.TripCount, Header.Step};
  Descriptor.writeKey(Key);
  for (const auto &[CachedKey, IsIndependent] : CachedResults)
    if (CachedKey == Key)
      return IsIndependent;

  FlatAddressSpace Space;
  CheckedOperationCount +=
      double(Header.TripCount) * Inspector(Descriptor, Header, Space)
                                     .estimateValue(Descriptor.Cost)
                                     .value_or(100);
  if (CheckedOperationCount < MachineModel::CheckedOperationsPerPlan)
    return false;
  CheckedOperationCount = 0;
  // Under this schedule any two iterations may be on different ranks.
  Header.LoopSchedule = makeSelfSchedule(1);
  const bool IsIndependent = planLoop(Descriptor, Header, /*RankCount=*/2,
                                      Space, {.MaxExactBoxCount = 0})
                                 .Dependence == DependenceResult::Independent;
  if (CachedResults.size() == MaxCachedResultCount)
    CachedResults.pop_front();
  CachedResults.emplace_back(Key, IsIndependent);
  return IsIndependent;
}

} // namespace adppg::check
