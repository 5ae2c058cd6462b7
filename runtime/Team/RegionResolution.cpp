#include "RegionResolution.h"

#include "Inspector/AccessDescriptor.h"
#include "Memory/Heap.h"
#include "Memory/SharedHeap.h"
#include "Sets/Lattice.h"

#include <algorithm>
#include <limits>

namespace adppg::runtime {
namespace {

/// Returns the offsets of the elements of \p Pattern, or nullopt if it has
/// none.
std::optional<LinearForm> evaluateOffsets(const BytePattern &Pattern) {
  LinearForm Offsets = Pattern.Offset.Value;
  if (!isConstant(Pattern.Offset))
    Offsets = LinearForm::makeUnknown();
  for (int Counter = 0; const auto &[Stride, Count] : Pattern.Dimensions) {
    if (isConstant(Count) && Count.Value <= 0)
      return std::nullopt;
    if (!isConstant(Stride))
      Offsets = LinearForm::makeUnknown();
    else if (!isConstant(Count))
      Offsets = Offsets.addScaled(LinearForm::makeUnknown(), Stride.Value);
    else if (Count.Value > 1)
      Offsets = Offsets + LinearForm::makeProgression(
                              0, {Stride.Value, Count.Value, Counter++});
  }
  return Offsets;
}

class RegionResolver {
public:
  RegionResolver(AddressSpace &Memory, Integer MaxLinkCount)
      : Memory(Memory), RemainingLinkCount(MaxLinkCount) {}

  std::optional<ResolvedRegions> resolve(const RecordedRegions &Regions,
                                         bool NeedsRollback);

private:
  void addInstance(RegionInstance &&Instance, Integer VariableSize);
  void followLinks(const RegionEntry &Entry, std::size_t ParentIndex);
  std::optional<Lattice> makeLattice(const RegionInstance &Instance,
                                     const BytePattern &Pattern,
                                     bool KeepsWholeElements);
  bool mayAccessPrecedingObject(const RegionInstance &Instance,
                                const BytePattern &Pattern);
  Label getLabel(const RegionBytes &Bytes);

  AddressSpace &Memory;
  Integer RemainingLinkCount;
  ResolvedRegions Result;
  ByteMapMerger Saved;
  bool HasFailed = false;
};

/// A pointer to the start of a variable is also one past the end of the
/// variable before it.
bool RegionResolver::mayAccessPrecedingObject(const RegionInstance &Instance,
                                              const BytePattern &Pattern) {
  return Instance.Pointer == Instance.Object.Begin &&
         Instance.Entry->Base.Size == BasePointer::UnknownSize &&
         std::ranges::any_of(Pattern.Dimensions,
                             [](const OffsetDimension &Dimension) {
                               return !isConstant(Dimension.Count) &&
                                      Dimension.Stride.Value < 0;
                             }) &&
         Memory.findObject(Instance.Pointer - 1, BasePointer::UnknownSize)
                 .End == Instance.Pointer;
}

std::optional<Lattice>
RegionResolver::makeLattice(const RegionInstance &Instance,
                            const BytePattern &Pattern,
                            bool KeepsWholeElements) {
  const Integer Size = Pattern.Size.Value;
  HasFailed |= !isConstant(Pattern.Size);
  const std::optional<LinearForm> Offsets = evaluateOffsets(Pattern);
  if (!Offsets || Size <= 0 || HasFailed)
    return std::nullopt;
  MemoryObject Bounds = Instance.Object;
  const Address Begin = Instance.Pointer + Offsets->getMin();
  // Offsets that all precede the object show that it is the wrong one.
  HasFailed |= Offsets->isBounded()
                   ? Instance.Pointer + Offsets->getMax() < Bounds.Begin
                   : mayAccessPrecedingObject(Instance, Pattern);
  if (KeepsWholeElements && Offsets->getGranularity() % Size == 0) {
    Bounds.Begin += floorMod(Begin - Bounds.Begin, Size);
    Bounds.End -= floorMod(Bounds.End - Begin, Size);
  } else if (KeepsWholeElements) {
    HasFailed |= Offsets->getGranularity() < Size;
  }
  if (Bounds.Begin >= Bounds.End)
    return std::nullopt;
  return Lattice(Instance.Pointer, *Offsets, Size, Bounds);
}

Label RegionResolver::getLabel(const RegionBytes &Bytes) {
  if (!Bytes.Reducer)
    return getUseLabel(Bytes.Use);
  constexpr int MaxReducerCount =
      std::numeric_limits<Label>::digits - int(ByteUse::Reduction);
  const auto Index =
      int(std::ranges::find(Result.Reducers, Bytes.Reducer->Reduce,
                            &ArrayReducer::Reduce) -
          Result.Reducers.begin());
  if (Index == std::ssize(Result.Reducers))
    Result.Reducers.push_back(*Bytes.Reducer);
  HasFailed |= Index >= MaxReducerCount;
  return HasFailed ? 0 : getUseLabel(ByteUse::Reduction, Index);
}

void RegionResolver::addInstance(RegionInstance &&Instance,
                                 Integer VariableSize) {
  // The unused entries of a table may hold dangling pointers.
  if (Instance.Entry->Parent && isSharingMemory() &&
      isInSharedHeap(Instance.Pointer) && !findBlock(Instance.Pointer))
    return;
  Instance.Object = Memory.findObject(Instance.Pointer, VariableSize);
  const MemoryObject &Object = Instance.Object;
  if (Object.Storage == StorageKind::Invalid)
    return;
  HasFailed |= Object.Storage == StorageKind::Opaque;
  ByteMapMerger Uses;
  for (const RegionBytes &Bytes : Instance.Entry->Bytes) {
    const std::optional<Lattice> Elements =
        makeLattice(Instance, Bytes.Pattern, Bytes.Reducer);
    if (!Elements)
      continue;
    // Merging a reduction stores even the elements that no task has updated.
    HasFailed |= Bytes.Reducer && (Object.ForbidsWriteBack ||
                                   Object.Storage == StorageKind::ReadOnly);
    if (Bytes.Use == ByteUse::Saved)
      Saved.addMap(Elements->getBytes());
    else if (const Label Use = getLabel(Bytes))
      Uses.addMap(Elements->getBytes().withLabel(Use));
  }
  Instance.Uses = Uses.takeResult();
  Result.Instances.push_back(std::move(Instance));
}

void RegionResolver::followLinks(const RegionEntry &Entry,
                                 std::size_t ParentIndex) {
  const std::optional<Lattice> Links = makeLattice(
      Result.Instances[ParentIndex], Entry.Links, /*KeepsWholeElements=*/true);
  if (!Links)
    return;
  Links->forEachElement([&](const StridedRange &Run) {
    RemainingLinkCount -= Run.Count;
    HasFailed |= RemainingLinkCount < 0;
    for (Integer Index = 0; Index < Run.Count && !HasFailed; ++Index) {
      const Address Link = Run.Begin + Index * Run.Stride;
      addInstance({.Entry = &Entry,
                   .Pointer = detail::loadUnaligned<Address>(toPointer(Link)),
                   .ParentIndex = ParentIndex,
                   .LinkAddress = Link},
                  BasePointer::UnknownSize);
    }
  });
}

std::optional<ResolvedRegions>
RegionResolver::resolve(const RecordedRegions &Regions, bool NeedsRollback) {
  for (const RegionEntry &Entry : Regions.Entries) {
    if (!Entry.IsRedirected && !NeedsRollback)
      continue;
    if (!Entry.Parent) {
      addInstance({&Entry, Entry.Base.Address}, Entry.Base.Size);
      continue;
    }
    const std::size_t EarlierCount = Result.Instances.size();
    for (std::size_t Index = 0; Index < EarlierCount && !HasFailed; ++Index)
      if (Result.Instances[Index].Entry == &Regions.Entries[*Entry.Parent])
        followLinks(Entry, Index);
  }
  if (HasFailed)
    return std::nullopt;
  Result.Saved = Saved.takeResult();
  return std::move(Result);
}

} // namespace

std::optional<ResolvedRegions> resolveRegions(const RecordedRegions &Regions,
                                              bool NeedsRollback,
                                              AddressSpace &Memory,
                                              Integer MaxLinkCount) {
  return RegionResolver(Memory, MaxLinkCount).resolve(Regions, NeedsRollback);
}

} // namespace adppg::runtime
