#include "ObjectBounds.h"

#include "adppg/footprint.h"

#include <cerrno>
#include <utility>

namespace adppg::runtime {

MemoryObject ObjectBounds::findObject(Address Pointer) {
  // Exact objects lie within the approximate ones, which are thus not cached.
  if (!LatestObject.HasApproximateBounds && LatestObject.Begin <= Pointer &&
      Pointer < LatestObject.End)
    return LatestObject;
  const int SavedErrno = errno;
  if (!std::exchange(HasBegunLookups, true))
    Objects->beginLookups(toAddress(__builtin_frame_address(0)));
  LatestObject = Objects->findObject(Pointer, BasePointer::UnknownSize);
  if (Log)
    Log->push_back({Pointer, LatestObject});
  errno = SavedErrno;
  return LatestObject;
}

Interval ObjectBounds::findContainingObject(Address Pointer) {
  const MemoryObject Object = findObject(Pointer);
  if (Object.Storage == StorageKind::Invalid ||
      Object.Storage == StorageKind::Opaque || Pointer >= Object.End)
    return {};
  return Interval::fromBounds(Object.Begin, Object.End - 1);
}

Interval ObjectBounds::findAdjacentObjects(Address Pointer) {
  const Interval Bounds = findContainingObject(Pointer);
  // The allocator's headers separate heap blocks.
  if (Bounds.Low != Pointer || LatestObject.Storage == StorageKind::Heap)
    return Bounds;
  const Interval Previous = findContainingObject(Pointer - 1);
  return Previous.isUnknown() ? Bounds : Bounds.join(Previous);
}

} // namespace adppg::runtime
