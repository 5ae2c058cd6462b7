#include "WorkspaceLayout.h"

#include "RegionResolution.h"

#include <algorithm>
#include <bit>

namespace adppg::runtime {
namespace {

/// Overlapping instances, which are copied as one piece.
struct InstanceGroup {
  Extent Bounds;
  std::vector<std::size_t> InstanceIndices;
  ByteMap Uses;
  bool HasLoggedBytes = false;
};

/// The pointer is included, so that equal pointers have equal copies.
Extent getInstanceBounds(const RegionInstance &Instance) {
  Extent Bounds{Instance.Pointer, Instance.Pointer + 1};
  if (!Instance.Uses.empty())
    Bounds = {std::min(Bounds.Begin, Instance.Uses.getBegin()),
              std::max(Bounds.End, Instance.Uses.getEnd())};
  return Bounds;
}

/// Returns the groups of the redirected \p Instances, those with logged bytes
/// first.
std::vector<InstanceGroup>
groupInstances(std::span<const RegionInstance> Instances) {
  std::vector<std::size_t> Order;
  for (std::size_t Index = 0; Index < Instances.size(); ++Index)
    if (Instances[Index].Entry->IsRedirected)
      Order.push_back(Index);
  std::ranges::sort(Order, {}, [&](std::size_t Index) {
    return getInstanceBounds(Instances[Index]).Begin;
  });
  std::vector<InstanceGroup> Groups;
  for (const std::size_t Index : Order) {
    const Extent Bounds = getInstanceBounds(Instances[Index]);
    if (Groups.empty() || Groups.back().Bounds.End <= Bounds.Begin)
      Groups.push_back({Bounds});
    InstanceGroup &Group = Groups.back();
    Group.Bounds.End = std::max(Group.Bounds.End, Bounds.End);
    Group.InstanceIndices.push_back(Index);
    Group.HasLoggedBytes |=
        std::ranges::count(Instances[Index].Entry->Bytes, ByteUse::Logged,
                           &RegionBytes::Use) > 0;
  }
  for (InstanceGroup &Group : Groups) {
    ByteMapMerger Uses;
    for (const std::size_t Index : Group.InstanceIndices)
      Uses.addMap(Instances[Index].Uses);
    Group.Uses = Uses.takeResult();
  }
  std::ranges::partition(Groups, &InstanceGroup::HasLoggedBytes);
  return Groups;
}

/// Extends an allocation of \p Size bytes by a copy of \p Bounds, which shares
/// no cache line with another, and returns its shift.
Integer appendCopy(Integer &Size, const Extent &Bounds) {
  constexpr Integer Alignment = WorkspaceLayout::Alignment;
  const Integer Shift =
      Size + Alignment + floorMod(Bounds.Begin, Alignment) - Bounds.Begin;
  Size = (ceilDiv(Bounds.End + Shift, Alignment) + 1) * Alignment;
  return Shift;
}

/// Adds \p Bytes to the ranges for their \p Uses. Returns false if the uses are
/// incompatible, as they may be where patterns over-approximate the accesses.
bool addRange(WorkspaceLayout &Layout, Label Uses, const StridedRange &Bytes,
              Integer Shift) {
  using enum ByteUse;
  auto Has = [&](ByteUse Use) { return (Uses & getUseLabel(Use)) != 0; };
  auto HasOnly = [&](auto... Allowed) {
    return !(Uses & ~(getUseLabel(Allowed) | ...));
  };
  if (Uses >= getUseLabel(Reduction)) {
    auto &[Reducer, Elements] =
        Layout.Accumulators[std::bit_width(Uses) - 1 - int(Reduction)];
    Elements.add(Bytes, Shift);
    return std::has_single_bit(Uses) && Bytes.Length % Reducer.ElementSize == 0;
  }
  if (Has(Link)) {
    Layout.Read.add(Bytes, Shift);
    return HasOnly(Link, Read);
  }
  if (Has(Scalar)) {
    Layout.Scalars.add(Bytes, Shift);
    return HasOnly(Scalar, Read, SharedLink);
  }
  if (Has(Logged)) {
    Layout.Logged.add(Bytes, Shift);
    return HasOnly(Logged);
  }
  if (Has(Write)) {
    Layout.Written.add(Bytes, Shift);
    return !Has(LastPrivate);
  }
  if (Has(Read) || Has(SharedLink))
    Layout.Read.add(Bytes, Shift);
  if (Has(LastPrivate))
    Layout.LastPrivate.add(Bytes, Shift);
  return true;
}

Integer getPackedOffset(const detail::BodyCall &Body, int ArgumentIndex) {
  Integer Offset = 0;
  for (int Index = 0; Index < ArgumentIndex; ++Index)
    Offset += Body.Parameters[Index].Size;
  return Offset;
}

/// Calls \p Visit with the packed offset of each argument of \p Body that
/// points into \p Object.
void forEachArgumentInto(const detail::BodyCall &Body, const Extent &Object,
                         FunctionRef<void(Integer)> Visit) {
  Integer Offset = 0;
  for (const auto *Parameter = Body.Parameters; Parameter->Size;
       Offset += Parameter++->Size)
    if (Parameter->Kind == ValueKind::Pointer &&
        containsAddress(
            Object, detail::loadUnaligned<Address>(Body.Arguments + Offset)))
      Visit(Offset);
}

/// Whether an argument that points into or just past a redirected object is not
/// displaced like that object, so that comparing them would go wrong.
bool separatesPointers(const WorkspaceLayout &Layout,
                       std::span<const RegionInstance> Instances,
                       std::span<const Integer> Shifts,
                       const detail::BodyCall &Body) {
  bool Separates = false;
  for (std::size_t Index = 0; Index < Instances.size(); ++Index) {
    const MemoryObject &Object = Instances[Index].Object;
    if (Instances[Index].Entry->IsRedirected)
      forEachArgumentInto(Body, {Object.Begin, Object.End + 1},
                          [&](Integer Offset) {
                            Separates |= std::ranges::none_of(
                                Layout.Arguments, [&](const auto &Argument) {
                                  return Argument.PackedOffset == Offset &&
                                         Argument.Shift == Shifts[Index];
                                });
                          });
  }
  return Separates;
}

/// \p Shifts has one element for each of \p Instances.
void addRedirections(WorkspaceLayout &Layout,
                     std::span<const RegionInstance> Instances,
                     std::span<const Integer> Shifts,
                     const detail::BodyCall &Body) {
  for (std::size_t Index = 0; Index < Instances.size(); ++Index) {
    const RegionInstance &Instance = Instances[Index];
    const RegionEntry &Entry = *Instance.Entry;
    if (!Entry.IsRedirected)
      continue;
    if (Entry.Parent)
      Layout.Links.push_back(
          {Instance.LinkAddress + Shifts[Instance.ParentIndex],
           Instance.Pointer, Shifts[Index]});
    else if (Entry.Binder)
      Layout.Statics.push_back({Entry.Binder, Shifts[Index]});
    else
      Layout.Arguments.push_back(
          {getPackedOffset(Body, Entry.ArgumentIndex), Shifts[Index]});
    if (auto Logged =
            std::ranges::find(Entry.Bytes, ByteUse::Logged, &RegionBytes::Use);
        Logged != Entry.Bytes.end())
      Layout.LoggedNames.push_back(
          {getInstanceBounds(Instance), Logged->DiagnosticName});
  }
}

} // namespace

bool WorkspaceLayout::needsWorkspacePerTask() const {
  return Logged || std::ranges::any_of(Accumulators, [](const auto &Array) {
           return Array.Reducer.IsFloating;
         });
}

Integer WorkspaceLayout::estimateMovedBytes(Integer WorkspaceCount) const {
  // Logged bytes have shadow bytes, and are validated one byte at a time.
  constexpr Integer LoggedPassCount = 16;
  Integer PerWorkspace = Read.getByteCount() + Scalars.getByteCount() +
                         3 * Written.getByteCount() +
                         LoggedPassCount * Logged.getByteCount();
  for (const Accumulator &Array : Accumulators)
    PerWorkspace += 2 * Array.Elements.getByteCount();
  return PerWorkspace * WorkspaceCount + 3 * LastPrivate.getByteCount() +
         Saved.getByteCount();
}

std::optional<WorkspaceLayout> layOutWorkspace(const RecordedRegions &Regions,
                                               bool NeedsRollback,
                                               const detail::BodyCall &Body,
                                               AddressSpace &Memory,
                                               Integer MaxLinkCount) {
  const std::optional<ResolvedRegions> Resolved =
      resolveRegions(Regions, NeedsRollback, Memory, MaxLinkCount);
  if (!Resolved)
    return std::nullopt;
  WorkspaceLayout Layout;
  Layout.ForbidsInitialization = Regions.ForbidsInitialization;
  for (const ArrayReducer &Reducer : Resolved->Reducers)
    Layout.Accumulators.push_back({Reducer});

  bool AreUsesCompatible = true;
  std::vector<Integer> Shifts(Resolved->Instances.size());
  for (const InstanceGroup &Group : groupInstances(Resolved->Instances)) {
    const Integer Shift = appendCopy(Layout.Size, Group.Bounds);
    if (Group.HasLoggedBytes)
      Layout.LoggedSize = Layout.Size;
    for (const std::size_t Index : Group.InstanceIndices)
      Shifts[Index] = Shift;
    Group.Uses.forEachRange([&](Label Uses, const StridedRange &Bytes) {
      AreUsesCompatible &= addRange(Layout, Uses, Bytes, Shift);
    });
  }
  if (!AreUsesCompatible)
    return std::nullopt;
  addRedirections(Layout, Resolved->Instances, Shifts, Body);
  if (Regions.ComparesPointers &&
      separatesPointers(Layout, Resolved->Instances, Shifts, Body))
    return std::nullopt;
  Resolved->Saved.forEachRange([&](Label, const StridedRange &Bytes) {
    Layout.Saved.add(Bytes, Layout.SnapshotSize - Bytes.Begin);
    Layout.SnapshotSize += Bytes.getEnd() - Bytes.Begin;
  });
  return Layout;
}

WorkspaceLayout layOutWorkspace(std::span<const PrivateRegion> Regions,
                                const detail::BodyCall &Body) {
  using enum PrivateRegion::RegionKind;
  WorkspaceLayout Layout;
  for (const PrivateRegion &Region : Regions) {
    const Integer Shift = appendCopy(Layout.Size, Region.Bytes);
    if (Region.Kind == Accumulator)
      Layout.Accumulators.push_back({Region.Reduction});
    (Region.Kind == Accumulator      ? Layout.Accumulators.back().Elements
     : Region.Kind == AssignedScalar ? Layout.Scalars
                                     : Layout.LastPrivate)
        .add({Region.Bytes.Begin, Region.Bytes.End - Region.Bytes.Begin},
             Shift);
    forEachArgumentInto(Body, Region.Object, [&](Integer Offset) {
      Layout.Arguments.push_back({Offset, Shift});
    });
  }
  return Layout;
}

} // namespace adppg::runtime
