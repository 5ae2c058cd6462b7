#include "ResultCache.h"

#include <algorithm>
#include <cstring>

namespace adppg::runtime {

void MemorySnapshot::addBytes(Interval Range, Integer LoadedSize) {
  constexpr Integer MaxSizeRatio = 4;
  const Integer Size = Range.High - Range.Low + 1;
  IsComplete &=
      Size <= MaxSizeRatio * LoadedSize && Bytes.size() + Size <= MaxSize;
  if (!IsComplete || Range.isEmpty())
    return;
  Ranges.push_back(Range);
  Bytes.insert(Bytes.end(), toPointer(Range.Low), toPointer(Range.High + 1));
}

bool MemorySnapshot::isCurrent(ObjectBounds &Objects) const {
  const char *Copy = Bytes.data();
  return std::ranges::all_of(Lookups,
                             [&](const ObjectLookup &Lookup) {
                               return Objects.findObject(Lookup.Pointer) ==
                                      Lookup.Object;
                             }) &&
         std::ranges::all_of(Ranges, [&](Interval Range) {
           const size_t Size = Range.High - Range.Low + 1;
           return std::memcmp(std::exchange(Copy, Copy + Size),
                              toPointer(Range.Low), Size) == 0;
         });
}

std::optional<bool> ResultCache::findResult(const Description &Key,
                                            ObjectBounds &Objects) const {
  const auto Found = Entries.find(Key);
  if (Found == Entries.end() || !Found->second.Snapshot.isCurrent(Objects))
    return std::nullopt;
  return Found->second.Holds;
}

void ResultCache::addResult(const Description &Key, MemorySnapshot Snapshot,
                            bool Holds) {
  constexpr size_t MaxEntryCount = 256;
  if (!Snapshot.isComplete())
    return;
  if (Entries.size() == MaxEntryCount ||
      AddedSize + Snapshot.getSize() > MemorySnapshot::MaxSize) {
    Entries.clear();
    AddedSize = 0;
  }
  AddedSize += Snapshot.getSize();
  Entries[Key] = {std::move(Snapshot), Holds};
}

} // namespace adppg::runtime
