// Bytes of the program that have copies in a buffer, and operations on them.
#ifndef ADPPG_TEAM_COPIEDRANGES_H
#define ADPPG_TEAM_COPIEDRANGES_H

#include "Sets/ByteMap.h"

#include <vector>

namespace adppg::runtime {

/// Contiguous bytes of the program, whose copies are at Offset in a buffer.
struct CopiedSpan {
  std::byte *Original;
  Integer Offset, Length;
};

class CopiedRanges {
public:
  /// The copy of the byte at address A is at offset A + \p Shift.
  void add(const StridedRange &Bytes, Integer Shift) {
    Ranges.push_back({Bytes, Shift});
    ByteCount += Bytes.getByteCount();
  }
  Integer getByteCount() const { return ByteCount; }
  explicit operator bool() const { return ByteCount; }

  void forEachSpan(FunctionRef<void(CopiedSpan)> Visit) const {
    forEachSpanInPart(0, 1, 1, Visit);
  }
  /// Visits part \p Part of \p PartCount disjoint parts of about equal size. A
  /// run is divided only at multiples of \p ElementSize bytes.
  void forEachSpanInPart(int Part, int PartCount, Integer ElementSize,
                         FunctionRef<void(CopiedSpan)> Visit) const;

private:
  struct ShiftedRange {
    StridedRange Bytes;
    Integer Shift;
  };

  std::vector<ShiftedRange> Ranges;
  Integer ByteCount = 0;
};

/// Copies to \p Destination the bytes of \p Source that differ from those of \p
/// Reference, which may equal \p Destination.
void copyChangedBytes(std::byte *Destination, const std::byte *Source,
                      const std::byte *Reference, Integer Length);

} // namespace adppg::runtime

#endif
