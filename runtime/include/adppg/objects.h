// The extents of the program's heap blocks, for run-time tests.
#ifndef ADPPG_OBJECTS_H
#define ADPPG_OBJECTS_H

#include "expr.h"

namespace adppg {

/// The addresses [Begin, End); both are 0 if the object is unknown.
struct ObjectExtent {
  Integer Begin = 0, End = 0;
};

/// Returns the live heap block that contains \p Pointer or ends at it. End may
/// exceed the requested size by the allocator's padding. Takes no lock and
/// makes no system call; any member of the team may call it. It is fastest if
/// \p Pointer is near the start of its block.
ObjectExtent findObjectExtent(const volatile void *Pointer) noexcept;

} // namespace adppg

#endif
