#include "ObjectTable.h"

#include "Collectives/ResourceLimits.h"
#include "Sanitizers.h"
#include "adppg/sequential.h"

#include <algorithm>
#include <ranges>

namespace adppg::runtime {

/// Returns an object of which only the \p Enclosing range is known.
static MemoryObject estimateObject(StorageKind Kind, Extent Enclosing,
                                   Address Pointer) {
  auto [Begin, End] = excludeRedZones(Enclosing, Pointer);
  return {Begin < End ? Kind : StorageKind::Opaque, Begin, End,
          /*IsResident=*/false,
          /*HasApproximateBounds=*/true};
}

ObjectTable::ObjectTable(std::vector<Module> LoadedModules)
    : Modules(std::move(LoadedModules)) {
  auto MaxStackSize = Integer(collectives::getMaxMainStackSize());
  Address PreviousEnd = 0, LowerBound = 0;
  for (const Mapping &Entry : readMappings()) {
    // A shared stack continues in the mapping that is adjacent below it.
    if (Entry.Begin != PreviousEnd || !Entry.IsInSharedFile)
      LowerBound = PreviousEnd;
    if (containsAddress(Entry, toAddress(__builtin_frame_address(0))))
      Stack = {std::max(LowerBound, Entry.End - MaxStackSize), Entry.End};
    PreviousEnd = Entry.End;
  }
}

void ObjectTable::beginLookups(Address FrameAddress) {
  LowestFrame = FrameAddress;
  Mappings.clear();
  if (Integer Count = getProtectionChangeCount();
      std::exchange(ProtectionChangeCount, Count) != Count) {
    RestrictedMappings = getMappings();
    std::erase_if(RestrictedMappings, [](const Mapping &Entry) {
      return Entry.IsReadable && Entry.IsWritable;
    });
    ++Epoch;
  }
  if (hasRedZones()) // Red zones change with the stack frames.
    ++Epoch;
}

void ObjectTable::enterScope(Extent Variable) {
  LocalVariables.push_back(Variable);
  ++Epoch;
}

std::vector<Extent> ObjectTable::leaveScope(Address Begin) {
  auto Innermost = std::ranges::find(
      LocalVariables.rbegin(), LocalVariables.rend(), Begin, &Extent::Begin);
  if (Innermost == LocalVariables.rend())
    return {};
  std::vector<Extent> Removed(Innermost.base() - 1, LocalVariables.end());
  LocalVariables.erase(Innermost.base() - 1, LocalVariables.end());
  ++Epoch;
  return Removed;
}

const Extent *ObjectTable::findLocal(Address Pointer) const {
  for (const Extent &Variable : std::views::reverse(LocalVariables))
    if (containsAddress(Variable, Pointer))
      return &Variable;
  return nullptr;
}

MemoryObject ObjectTable::findStatic(Module &Owner, Address Pointer,
                                     bool IsVariable) {
  std::optional<Extent> Variable =
      IsVariable ? std::nullopt : Owner.findVariable(Pointer);
  for (const Extent &Segment : Owner.ReadOnlySegments)
    if (containsAddress(Segment, Pointer)) {
      Extent Bounds =
          Variable && containsAddress(*Variable, Pointer) ? *Variable : Segment;
      return {StorageKind::ReadOnly, Bounds.Begin, Bounds.End,
              /*IsResident=*/true};
    }
  if (Variable)
    return {StorageKind::Static, Variable->Begin, Variable->End,
            Variable->End - Variable->Begin > MaxSmallObjectSize};
  // A worker's rank-private variables may be adjacent to the object.
  return {IsVariable ? StorageKind::Static : StorageKind::Opaque,
          Owner.Bounds.Begin, Owner.Bounds.End, /*IsResident=*/true};
}

const std::vector<Mapping> &ObjectTable::getMappings() {
  if (Mappings.empty())
    Mappings = readMappings();
  return Mappings;
}

MemoryObject ObjectTable::findMapping(Address Pointer) {
  std::optional<Mapping> Mapped = findReadableMapping(
      getMappings(), Pointer, /*MergesAnonymous=*/!RestrictedMappings.empty());
  if (!Mapped)
    return {};
  // Conflicts are detected by address, so aliased pages would hide them.
  const bool IsOpaque =
      Mapped->IsHeap || hasAliasedPages(getMappings(), *Mapped);
  MemoryObject Object = estimateObject(
      IsOpaque ? StorageKind::Opaque : StorageKind::Mapping, *Mapped, Pointer);
  Object.ForbidsWriteBack = !Mapped->IsWritable || Mapped->IsShared;
  return Object;
}

MemoryObject ObjectTable::applyProtection(MemoryObject Object) {
  auto Overlaps = [&](const Mapping &Entry) {
    return Entry.Begin < Object.End && Object.Begin < Entry.End;
  };
  // RestrictedMappings may list pages that have since been unmapped and reused.
  if (Object.Storage == StorageKind::ReadOnly ||
      std::ranges::none_of(RestrictedMappings, Overlaps))
    return Object;
  for (const Mapping &Entry : getMappings()) {
    if (!Overlaps(Entry))
      continue;
    Object.ForbidsWriteBack |= !Entry.IsWritable;
    if (!Entry.IsReadable)
      Object.Storage = StorageKind::Opaque;
  }
  return Object;
}

MemoryObject ObjectTable::findEnclosingObject(Address Pointer,
                                              bool IsVariable) {
  constexpr Address NullPageEnd = 4096;
  if (Pointer < NullPageEnd)
    return {};
  if (containsAddress(Stack, Pointer)) {
    if (const Extent *Variable = findLocal(Pointer))
      return {StorageKind::Stack, Variable->Begin, Variable->End,
              /*IsResident=*/true};
    return estimateObject(StorageKind::Stack,
                          {std::min(Pointer, LowestFrame), Stack.End}, Pointer);
  }
  for (bool MatchesEnd : {false, true})
    for (Module &Candidate : Modules)
      if (MatchesEnd ? Pointer == Candidate.Bounds.End &&
                           Candidate.findVariable(Pointer)
                     : containsAddress(Candidate.Bounds, Pointer))
        return findStatic(Candidate, Pointer, IsVariable);
  if (std::optional<Extent> Block = findBlock(Pointer))
    return {StorageKind::Heap, Block->Begin, Block->End, /*IsResident=*/true};
  return findMapping(Pointer);
}

MemoryObject ObjectTable::findObject(Address Pointer, Integer Size) {
  bool IsVariable = Size != BasePointer::UnknownSize;
  MemoryObject Enclosing = findEnclosingObject(Pointer, IsVariable);
  if (!IsVariable || Enclosing.Storage == StorageKind::Invalid ||
      Enclosing.Storage == StorageKind::Opaque)
    return applyProtection(Enclosing);
  return applyProtection(
      {Enclosing.Storage, Pointer, std::min(Pointer + Size, Enclosing.End),
       Enclosing.IsResident && (Enclosing.Storage != StorageKind::Static ||
                                Size > MaxSmallObjectSize),
       /*HasApproximateBounds=*/false, Enclosing.ForbidsWriteBack});
}

Extent ObjectTable::findResidentExtent(Address Pointer) {
  if (containsAddress(Stack, Pointer)) {
    const Extent *Variable = findLocal(Pointer);
    return Variable ? *Variable : Extent();
  }
  for (Module &Candidate : Modules)
    if (containsAddress(Candidate.Bounds, Pointer)) {
      MemoryObject Object =
          findStatic(Candidate, Pointer, /*IsVariable=*/false);
      return {Object.Begin, Object.End};
    }
  return findBlock(Pointer).value_or(Extent());
}

} // namespace adppg::runtime
