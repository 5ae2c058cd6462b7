// What a rank reports about the floating-point arithmetic of one loop.

#ifndef ADPPG_FLOATINGPOINT_FLOATINGSTATUS_H
#define ADPPG_FLOATINGPOINT_FLOATINGSTATUS_H

#include "RangeUsage.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace adppg::runtime {

struct FloatingStatus {
  /// At most detail::FullRange.
  std::int32_t RangeUsage = 0;
  /// The program's exception flags, before and after the loop.
  std::uint16_t EarlierExceptions = 0, Exceptions = 0;

  /// Adds \p Other, and the range usage that this rank has not yet reported.
  void merge(const FloatingStatus &Other) {
    RangeUsage = std::int32_t(std::min(
        takeRangeUsage() + RangeUsage + Other.RangeUsage, detail::FullRange));
    EarlierExceptions |= Other.EarlierExceptions;
    Exceptions |= Other.Exceptions;
  }

  /// A fold function for one element.
  static void fold(void *Destination, const void *Source, std::size_t Count,
                   void *) {
    if (!Count)
      return;
    FloatingStatus Merged, Other;
    std::memcpy(&Merged, Destination, sizeof Merged);
    std::memcpy(&Other, Source, sizeof Other);
    Merged.merge(Other);
    std::memcpy(Destination, &Merged, sizeof Merged);
  }
};

} // namespace adppg::runtime

#endif
