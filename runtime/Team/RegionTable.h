// The regions of one call, as recorded by adppg/regions.h.
#ifndef ADPPG_TEAM_REGIONTABLE_H
#define ADPPG_TEAM_REGIONTABLE_H

#include "adppg/regions.h"

#include <optional>
#include <vector>

namespace adppg::runtime {

struct RegionBytes {
  ByteUse Use;
  BytePattern Pattern;
  /// Only for ByteUse::Reduction.
  const detail::ArrayReducer *Reducer = nullptr;
  /// Only for ByteUse::Logged.
  const char *DiagnosticName = nullptr;
};

struct RegionEntry {
  /// Each task uses a copy of the region.
  bool IsRedirected = false;
  /// The index of the region that holds the pointers to this one, and their
  /// locations. Parents precede their children.
  std::optional<int> Parent;
  BytePattern Links{0, 0};
  /// Only for a region without a parent.
  BasePointer Base = nullptr;
  int ArgumentIndex = detail::NoArgument;
  detail::StaticBinder Binder = nullptr;

  std::vector<RegionBytes> Bytes;
};

struct RecordedRegions {
  std::vector<RegionEntry> Entries;
  bool ForbidsInitialization = false, ComparesPointers = false;
};

/// Main thread only. The regions of the latest call whose LoopHeader has
/// HasRegions.
RecordedRegions &getRecordedRegions();

} // namespace adppg::runtime

#endif
