#include "CopiedRanges.h"

#include <algorithm>
#include <cstring>

namespace adppg::runtime {

void CopiedRanges::forEachSpanInPart(
    int Part, int PartCount, Integer ElementSize,
    FunctionRef<void(CopiedSpan)> Visit) const {
  auto GetPartBegin = [&](int Index) {
    return ByteCount / ElementSize * Index / PartCount * ElementSize;
  };
  // These count bytes from the start of the current range.
  Integer Begin = GetPartBegin(Part), End = GetPartBegin(Part + 1);
  for (const auto &[Bytes, Shift] : Ranges) {
    for (Integer Run = std::max<Integer>(Begin, 0) / Bytes.Length;
         Run < Bytes.Count && Run * Bytes.Length < End; ++Run) {
      const Integer First = std::max<Integer>(Begin - Run * Bytes.Length, 0);
      const Integer Last = std::min(End - Run * Bytes.Length, Bytes.Length);
      const Address Original = Bytes.Begin + Run * Bytes.Stride + First;
      Visit({toPointer<std::byte>(Original), Original + Shift, Last - First});
    }
    Begin -= Bytes.getByteCount();
    End -= Bytes.getByteCount();
  }
}

void copyChangedBytes(std::byte *Destination, const std::byte *Source,
                      const std::byte *Reference, Integer Length) {
  constexpr Integer BlockSize = 256;
  for (Integer Begin = 0; Begin < Length; Begin += BlockSize) {
    const Integer Size = std::min(BlockSize, Length - Begin);
    if (!std::memcmp(Source + Begin, Reference + Begin, Size))
      continue;
    if (!std::memcmp(Destination + Begin, Reference + Begin, Size)) {
      std::memcpy(Destination + Begin, Source + Begin, Size);
      continue;
    }
    for (Integer Index = Begin; Index < Begin + Size; ++Index)
      Destination[Index] =
          (Source[Index] != Reference[Index] ? Source : Destination)[Index];
  }
}

} // namespace adppg::runtime
