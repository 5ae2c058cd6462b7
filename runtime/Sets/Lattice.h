// The addresses that a linear offset generates within one memory object.
#ifndef ADPPG_SETS_LATTICE_H
#define ADPPG_SETS_LATTICE_H

#include "AddressSpace.h"
#include "LinearForm.h"

namespace adppg::runtime {

class Lattice {
public:
  /// Elements of \p ElementSize > 0 bytes at \p Pointer + \p Offset.
  Lattice(Address Pointer, const LinearForm &Offset, Integer ElementSize,
          const MemoryObject &Object);

  /// The bytes of the elements, clipped to the object.
  ByteMap getBytes() const;
  /// Visits at least the elements that lie entirely in the object, and no byte
  /// outside it. The time is bounded by the object's size.
  void forEachElement(FunctionRef<void(const StridedRange &)> Visit) const;
  /// The number of elements, or the object's size if that is smaller.
  Integer estimateElementCount() const;

private:
  struct Dimension {
    Integer Stride, Count;
  };

  void addDimension(Dimension Inserted);
  void visitLevel(int Level, Address Origin,
                  FunctionRef<void(const StridedRange &)> Visit) const;
  /// The distance in bytes from the first to the last element of the lowest \p
  /// LevelCount dimensions.
  Integer getSpan(int LevelCount) const;

  Address Start, ObjectBegin, ObjectEnd;
  Integer ElementSize;
  /// Sorted by stride.
  std::array<Dimension, LinearForm::MaxTermCount + 1> Dimensions;
  int DimensionCount = 0;
};

} // namespace adppg::runtime

#endif
