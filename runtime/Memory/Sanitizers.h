// Excludes the runtime and MPI from the reports of a program that is built with
// -fsanitize=address or leak. In any other program these are no-ops.
#ifndef ADPPG_MEMORY_SANITIZERS_H
#define ADPPG_MEMORY_SANITIZERS_H

#include "Modules.h"

namespace adppg::runtime {

/// Allocations by this thread during its lifetime are never reported as leaks.
class PermanentAllocations {
public:
  PermanentAllocations();
  PermanentAllocations(const PermanentAllocations &) = delete;
  ~PermanentAllocations();
};

/// Replaces the leak check at exit, when MPI would have been finalized and have
/// dropped its pointers to many of its allocations.
void checkLeaksNow();

bool hasRedZones();
/// Returns the subrange of \p Enclosing around \p Pointer that contains no red
/// zone, and so may be copied.
Extent excludeRedZones(Extent Enclosing, Address Pointer);

} // namespace adppg::runtime

#endif
