#include "Rollback.h"

#include <cstdio>

namespace adppg::runtime {

Snapshot::Snapshot(ScatterList Bytes)
    : Bytes(std::move(Bytes)),
      Values(std::make_unique_for_overwrite<std::byte[]>(this->Bytes.size())) {
  this->Bytes.pack(Values.get());
}

void Snapshot::restore() const {
  const std::byte *SavedValue = Values.get();
  for (const StridedRange &Range : Bytes.getRuns())
    for (Integer RunIndex = 0; RunIndex < Range.Count; ++RunIndex) {
      auto *RunBegin =
          toPointer<std::byte>(Range.Begin + RunIndex * Range.Stride);
      for (Integer Offset = 0; Offset < Range.Length; ++Offset, ++SavedValue)
        if (RunBegin[Offset] != *SavedValue)
          RunBegin[Offset] = *SavedValue;
    }
}

bool handleRangeError(ReassociationPolicy &Policy, const detail::LoopSite &Site,
                      bool HasSnapshot) {
  Policy.recordRangeError();
  if (!HasSnapshot)
    std::fprintf(stderr,
                 "%s:%d: warning: a regrouped sum is near overflow or not "
                 "finite, and may differ from the sequential sum; "
                 "--reproducible keeps the sequential order\n",
                 Site.File, Site.Line);
  return HasSnapshot;
}

} // namespace adppg::runtime
