#include "RegionTable.h"

#include "adppg/recurrences.h"

#include <cstdlib>

namespace adppg {

using runtime::getRecordedRegions;

runtime::RecordedRegions &runtime::getRecordedRegions() {
  // Never destroyed, as exit handlers may run loops.
  static auto *Regions = new RecordedRegions;
  return *Regions;
}

static int recordRegion(runtime::RegionEntry Entry) {
  auto &Entries = getRecordedRegions().Entries;
  Entries.push_back(std::move(Entry));
  return int(Entries.size()) - 1;
}

void detail::clearRegions(bool ForbidsInitialization,
                          bool ComparesPointers) noexcept {
  runtime::RecordedRegions &Regions = getRecordedRegions();
  Regions.Entries.clear();
  Regions.ForbidsInitialization = ForbidsInitialization;
  Regions.ComparesPointers = ComparesPointers;
}

int detail::addRootRegion(BasePointer Base, int ArgumentIndex,
                          StaticBinder Binder) noexcept {
  return recordRegion({.IsRedirected = ArgumentIndex != NoArgument || Binder,
                       .Base = Base,
                       .ArgumentIndex = ArgumentIndex,
                       .Binder = Binder});
}

int detail::addLinkedRegion(int Parent, const BytePattern &Links,
                            bool IsRedirected) noexcept {
  if (IsRedirected)
    addRegionBytes(Parent, ByteUse::Link, Links, nullptr, nullptr);
  return recordRegion(
      {.IsRedirected = IsRedirected, .Parent = Parent, .Links = Links});
}

void detail::addRegionBytes(int RegionIndex, ByteUse Use,
                            const BytePattern &Bytes,
                            const ArrayReducer *Reducer,
                            const char *Name) noexcept {
  getRecordedRegions().Entries[RegionIndex].Bytes.push_back(
      {Use, Bytes, Reducer, Name});
}

__thread bool detail::ForbidsInitialization;

void detail::abortInitialization() noexcept {
  abortSpeculation();
  std::abort();
}

} // namespace adppg
