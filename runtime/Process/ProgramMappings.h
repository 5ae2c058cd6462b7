// Makes the memory that the program maps available to the other ranks of the
// team, or else stops sharing. Also detects mappings that alias each other.
#ifndef ADPPG_PROCESS_PROGRAMMAPPINGS_H
#define ADPPG_PROCESS_PROGRAMMAPPINGS_H

#include "LoadedObject.h"

namespace adppg::process {

/// Whether \p Object imports a function by which it may obtain memory or copy
/// the process without the runtime's knowledge.
bool mayCreateUntrackedMemory(const LoadedObject &Object);

/// Binds the imports of mmap() and related functions in \p Object to the
/// runtime's replacements. The runtime's and MPI's own calls are unaffected.
void trackMappings(const LoadedObject &Object);

} // namespace adppg::process

#endif
