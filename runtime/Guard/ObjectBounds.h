// The bytes that a valid access through a pointer can reach.
#ifndef ADPPG_GUARD_OBJECTBOUNDS_H
#define ADPPG_GUARD_OBJECTBOUNDS_H

#include "Memory/ObjectTable.h"
#include "adppg/interval.h"

namespace adppg::runtime {

struct ObjectLookup {
  Address Pointer;
  MemoryObject Object;
};

/// Valid while the program allocates, frees and maps nothing.
class ObjectBounds {
public:
  explicit ObjectBounds(ObjectTable &Objects) : Objects(&Objects) {}

  /// Returns readable addresses that include the whole object that contains \p
  /// Pointer, or the unknown interval.
  Interval findContainingObject(Address Pointer);
  /// Also includes an object that ends at \p Pointer.
  Interval findAdjacentObjects(Address Pointer);
  MemoryObject findObject(Address Pointer);

  /// Appends the later lookups to \p NewLog, unless it is null.
  void setLog(std::vector<ObjectLookup> *NewLog) {
    Log = NewLog;
    LatestObject = {};
  }

private:
  ObjectTable *Objects;
  bool HasBegunLookups = false;
  MemoryObject LatestObject;
  std::vector<ObjectLookup> *Log = nullptr;
};

} // namespace adppg::runtime

#endif
