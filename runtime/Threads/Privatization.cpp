#include "Privatization.h"

#include "Body/Arguments.h"

#include <algorithm>

namespace adppg::runtime {
namespace {

using RegionKind = PrivateRegion::RegionKind;

bool isPrivateAccess(const MemoryAccess &Reference) {
  return Reference.Kind == AccessKind::Private ||
         Reference.Kind == AccessKind::LastPrivate ||
         Reference.Kind == AccessKind::Reduction;
}

/// Returns the objects that contain private bytes, without duplicates.
std::vector<MemoryObject> findPrivateObjects(const AccessDescriptor &Descriptor,
                                             AddressSpace &Memory) {
  std::vector<MemoryObject> Objects;
  auto AddObject = [&](Address Pointer, Integer Size) {
    if (MemoryObject Object = Memory.findObject(Pointer, Size);
        !std::ranges::count(Objects, Object))
      Objects.push_back(Object);
  };
  for (const MemoryAccess &Reference : Descriptor.Accesses)
    if (isPrivateAccess(Reference))
      AddObject(Reference.Location.Base.Address, Reference.Location.Base.Size);
  for (const ScalarVariable &Variable : Descriptor.Scalars)
    if (Variable.IsAssigned)
      AddObject(Variable.Begin, Variable.Size);
  return Objects;
}

/// Whether \p Object has a non-private access, or is accessed through a
/// variable.
bool hasOtherUses(const Extent &Object, const AccessDescriptor &Descriptor,
                  AddressSpace &Memory) {
  auto IsSharedAccess = [&](const MemoryAccess &Reference) {
    return !isPrivateAccess(Reference) &&
           containsAddress(Object, Reference.Location.Base.Address);
  };
  auto RefersToObject = [&](const ScalarVariable &Variable) {
    if (!Variable.IsAssigned && containsAddress(Object, Variable.Begin))
      return true;
    if (Variable.Kind != ValueKind::Pointer)
      return false;
    Memory.fetchBytes({Variable.Begin, Variable.Begin + Variable.Size});
    Address Value = *toPointer<Address>(Variable.Begin);
    return containsAddress(Object, Value) || Value == Object.End;
  };
  return std::ranges::any_of(Descriptor.Accesses, IsSharedAccess) ||
         std::ranges::any_of(Descriptor.Scalars, RefersToObject);
}

/// Whether the arguments derived from \p Object are exactly those that point
/// inside it. On the stack, one object's end may be the start of the next.
bool hasUnambiguousArguments(const MemoryObject &Object,
                             const std::vector<Address> &Pointers,
                             const AccessDescriptor &Descriptor) {
  auto InsideCount = std::ranges::count_if(Pointers, [&](Address Pointer) {
    return Pointer >= Object.Begin && Pointer < Object.End;
  });
  bool HasAdjacentVariable =
      std::ranges::count(Descriptor.Scalars, Object.End,
                         &ScalarVariable::Begin) ||
      std::ranges::any_of(
          Descriptor.Accesses, [&](const MemoryAccess &Reference) {
            return Reference.Location.Base.Address == Object.End &&
                   Reference.Location.Base.Size != BasePointer::UnknownSize;
          });
  return (Object.Storage == StorageKind::Heap ? InsideCount > 0
                                              : InsideCount == 1) &&
         std::ranges::count(Pointers, Object.End) <= int(HasAdjacentVariable);
}

/// Returns nullopt for an accumulator that does not cover all of \p Bytes
/// contiguously.
std::optional<PrivateRegion> classifyRegion(const Extent &Object,
                                            const ByteMap &Bytes,
                                            const AccessDescriptor &Descriptor,
                                            const LoopPlan &Plan) {
  PrivateRegion Region{
      RegionKind::PrivatizedArray, Object, {ByteMap::AddressLimit, 0}, {}};
  Bytes.forEachRange([&](Label, const StridedRange &Run) {
    Region.Bytes = {std::min(Region.Bytes.Begin, Run.Begin),
                    std::max(Region.Bytes.End, Run.getEnd())};
  });
  if (std::ranges::any_of(Descriptor.Scalars,
                          [&](const ScalarVariable &Variable) {
                            return containsAddress(Object, Variable.Begin);
                          }))
    Region.Kind = RegionKind::AssignedScalar;
  for (const ArrayReduction &Array : Plan.ArrayReductions) {
    Integer AccumulatorBytes =
        Array.Bytes.clipToRange(Object.Begin, Object.End).getByteCount();
    if (!AccumulatorBytes)
      continue;
    if (AccumulatorBytes != Region.Bytes.End - Region.Bytes.Begin)
      return std::nullopt;
    Region.Kind = RegionKind::Accumulator;
    Region.Reduction = Array.Operator;
  }
  return Region;
}

} // namespace

bool mayPrivatizeForThreads(const AccessDescriptor &Descriptor,
                            AddressSpace &Memory) {
  return std::ranges::all_of(
      findPrivateObjects(Descriptor, Memory), [&](const MemoryObject &Object) {
        // A pointer that the body loads might point to the original, not the
        // copy.
        return (Object.Storage == StorageKind::Heap ||
                Object.Storage == StorageKind::Stack) &&
               !Object.HasApproximateBounds && !Object.ForbidsWriteBack &&
               Descriptor.Links.empty() && !Descriptor.PivotIndex;
      });
}

std::optional<std::vector<PrivateRegion>>
findPrivateRegions(const AccessDescriptor &Descriptor, const LoopPlan &Plan,
                   const detail::BodyCall &Invocation, AddressSpace &Memory) {
  std::vector<PrivateRegion> Regions;
  if (Plan.Private.empty())
    return Regions;
  std::vector<char> Arguments(Invocation.Arguments,
                              Invocation.Arguments +
                                  getArgumentBytes(Invocation));
  std::vector<Address> Pointers;
  forEachPointerArgument(
      Invocation.Parameters, Arguments.data(),
      [&](auto, Address &Pointer) { Pointers.push_back(Pointer); });

  Integer CoveredBytes = 0;
  for (const MemoryObject &Object : findPrivateObjects(Descriptor, Memory)) {
    Extent Bounds{Object.Begin, Object.End};
    ByteMap Bytes = Plan.Private.clipToRange(Bounds.Begin, Bounds.End);
    if (Bytes.empty())
      continue;
    std::optional<PrivateRegion> Region =
        classifyRegion(Bounds, Bytes, Descriptor, Plan);
    if (!Region || hasOtherUses(Bounds, Descriptor, Memory) ||
        !hasUnambiguousArguments(Object, Pointers, Descriptor))
      return std::nullopt;
    Regions.push_back(*Region);
    CoveredBytes += Bytes.getByteCount();
  }
  // Objects may overlap, as an array and one of its rows do.
  if (CoveredBytes != Plan.Private.getByteCount())
    return std::nullopt;
  return Regions;
}

} // namespace adppg::runtime
