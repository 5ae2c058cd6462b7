// The planner's interface to the root's memory.
#ifndef ADPPG_SETS_ADDRESSSPACE_H
#define ADPPG_SETS_ADDRESSSPACE_H

#include "ByteMap.h"

namespace adppg::runtime {

enum class StorageKind {
  Invalid,  ///< No valid access can use such a pointer.
  Opaque,   ///< Valid memory that cannot be distributed.
  ReadOnly, ///< Identical on every rank.
  Static,
  Stack,
  Heap,
  Mapping,
};

struct MemoryObject {
  StorageKind Storage = StorageKind::Invalid;
  Address Begin = 0, End = 0;
  /// Its data may remain distributed after a loop.
  bool IsResident = false;
  /// Begin and End are those of an enclosing region.
  bool HasApproximateBounds = false;
  /// It is write-protected or shared with another process, so only the bytes
  /// that the program stores may be stored.
  bool ForbidsWriteBack = false;

  bool operator==(const MemoryObject &) const = default;
};

class AddressSpace {
public:
  /// The object that contains \p Pointer or, failing that, the one that ends at
  /// it. \p Size is the size of a variable known to start at \p Pointer, or
  /// BasePointer::UnknownSize.
  virtual MemoryObject findObject(Address Pointer, Integer Size) = 0;
  /// Makes the root's copy of \p Bytes up to date.
  virtual void fetchBytes(const ByteMap &Bytes) = 0;

protected:
  ~AddressSpace() = default;
};

} // namespace adppg::runtime

#endif
