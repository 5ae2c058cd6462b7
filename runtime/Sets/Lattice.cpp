#include "Lattice.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace adppg::runtime {

Lattice::Lattice(Address Pointer, const LinearForm &Offset, Integer ElementSize,
                 const MemoryObject &Object)
    : Start(Pointer + Offset.getMin()), ObjectBegin(Object.Begin),
      ObjectEnd(Object.End), ElementSize(ElementSize) {
  // Larger than any address space, but small enough that sums do not overflow.
  constexpr Integer MaxOffset = Integer(1) << 58;
  Integer Modulus = Offset.getModulus();
  if (Offset.getMin() < -MaxOffset || Offset.getMax() > MaxOffset ||
      Modulus > MaxOffset) {
    Modulus = std::gcd(Offset.getGranularity(), MaxOffset);
    Start = Pointer + Offset.getConstant() % Modulus;
  } else {
    for (const LinearTerm &Term : Offset.getTerms())
      addDimension({std::abs(Term.Coefficient), Term.Count});
  }
  if (Modulus) {
    Start -=
        ceilDiv(Start + getSpan(DimensionCount) + ElementSize - ObjectBegin,
                Modulus) *
        Modulus;
    addDimension({Modulus, ceilDiv(ObjectEnd - Start, Modulus) + 1});
  }

  // Merge a dimension into the next inner one if that covers its stride without
  // a gap.
  int LastMerged = 0;
  for (int I = 1; I < DimensionCount; ++I) {
    Dimension &Inner = Dimensions[LastMerged], Outer = Dimensions[I];
    Integer Ratio = Outer.Stride / Inner.Stride;
    if (Ratio * Inner.Stride == Outer.Stride && Ratio <= Inner.Count)
      Inner.Count += Ratio * (Outer.Count - 1);
    else
      Dimensions[++LastMerged] = Outer;
  }
  DimensionCount = std::min(DimensionCount, LastMerged + 1);
}

void Lattice::addDimension(Dimension Inserted) {
  int Index = DimensionCount++;
  for (; Index > 0 && Dimensions[Index - 1].Stride > Inserted.Stride; --Index)
    Dimensions[Index] = Dimensions[Index - 1];
  Dimensions[Index] = Inserted;
}

Integer Lattice::getSpan(int LevelCount) const {
  Integer Span = 0;
  for (int I = 0; I < LevelCount; ++I)
    Span += Dimensions[I].Stride * (Dimensions[I].Count - 1);
  return Span;
}

Integer Lattice::estimateElementCount() const {
  Wide ElementCount = 1;
  for (int I = 0; I < DimensionCount; ++I)
    ElementCount = std::min<Wide>(ElementCount * Dimensions[I].Count,
                                  ObjectEnd - ObjectBegin);
  return Integer(ElementCount);
}

ByteMap Lattice::getBytes() const {
  int Level = 0;
  Integer Length = ElementSize;
  for (; Level < DimensionCount && Dimensions[Level].Stride <= Length; ++Level)
    Length += Dimensions[Level].Stride * (Dimensions[Level].Count - 1);
  ByteMap Set(Start, Start + Length);
  for (; Level < DimensionCount; ++Level) {
    // Copies beyond the end of the object would be clipped.
    auto [Stride, Count] = Dimensions[Level];
    Set = Set.repeatWithStride(
        Stride, std::min(Count, ceilDiv(ObjectEnd - Start, Stride)));
  }
  if (Set.getBegin() < ObjectBegin || Set.getEnd() > ObjectEnd)
    return Set.clipToRange(ObjectBegin, ObjectEnd);
  return Set;
}

void Lattice::visitLevel(int Level, Address Origin,
                         FunctionRef<void(const StridedRange &)> Visit) const {
  auto [Stride, Count] = DimensionCount ? Dimensions[Level] : Dimension{1, 1};
  Integer FirstIndex = std::max<Integer>(
      0, ceilDiv(ObjectBegin - Origin - getSpan(Level), Stride));
  Integer EndIndex =
      std::min(Count, floorDiv(ObjectEnd - ElementSize - Origin, Stride) + 1);
  if (Level == 0 && FirstIndex < EndIndex)
    Visit({Origin + FirstIndex * Stride, ElementSize, Stride,
           EndIndex - FirstIndex});
  for (Integer I = FirstIndex; Level > 0 && I < EndIndex; ++I)
    visitLevel(Level - 1, Origin + I * Stride, Visit);
}

void Lattice::forEachElement(
    FunctionRef<void(const StridedRange &)> Visit) const {
  bool IsInterleaved = false;
  double ElementCount = 1;
  Integer CommonStride = 0;
  for (int I = 0; I < DimensionCount; ++I) {
    IsInterleaved |= Dimensions[I].Stride <= getSpan(I);
    ElementCount *= double(Dimensions[I].Count);
    CommonStride = std::gcd(CommonStride, Dimensions[I].Stride);
  }
  if (!IsInterleaved || ElementCount <= double(ObjectEnd - ObjectBegin))
    return visitLevel(std::max(0, DimensionCount - 1), Start, Visit);
  Lattice DenseLattice = *this;
  DenseLattice.Dimensions[0] = {CommonStride,
                                getSpan(DimensionCount) / CommonStride + 1};
  DenseLattice.DimensionCount = 1;
  DenseLattice.visitLevel(0, Start, Visit);
}

} // namespace adppg::runtime
