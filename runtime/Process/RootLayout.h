// Rank 0's side of sharing its address space. Before MPI starts, while it has
// one thread and few mappings, it moves all writable memory to the shared file.
// What it allocates later comes from the shared heap.
#ifndef ADPPG_PROCESS_ROOTLAYOUT_H
#define ADPPG_PROCESS_ROOTLAYOUT_H

#include "LoadedObject.h"
#include "Memory/Modules.h"

namespace adppg::process {

/// What another rank needs to reproduce rank 0's address space. It is in the
/// shared heap.
struct RootLayout {
  enum class RegionKind {
    Shared,       ///< In the shared file.
    ReadOnlyFile, ///< Unmodified pages of a file.
    SystemCode,   ///< Code of the C library or the dynamic linker.
  };
  struct Region : runtime::Mapping {
    RegionKind Kind;
  };

  std::vector<Region> Regions;
  /// The executable and the libraries that were loaded with it.
  std::vector<LoadedObject> Objects;
};

/// Returns null if the program or the system does not allow sharing. Signals
/// must be blocked.
const RootLayout *shareAddressSpace();

} // namespace adppg::process

#endif
