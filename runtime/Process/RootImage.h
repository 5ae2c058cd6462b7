// A worker's side of sharing rank 0's address space. It maps rank 0's memory
// and a second image of the program at rank 0's addresses. Its own image, heap
// and libraries stay as they are, for message passing.
#ifndef ADPPG_PROCESS_ROOTIMAGE_H
#define ADPPG_PROCESS_ROOTIMAGE_H

#include "Collectives/Messages/SharedMemory.h"
#include "RootLayout.h"

namespace adppg::process {

/// Returns false if that is impossible, as when address randomization has
/// placed something of this process at one of those addresses.
bool mapRootImage(const collectives::FileHandle &SharedFile,
                  const RootLayout *Layout);

/// Gives the calling thread's thread-local variables the initial values that
/// they have on rank 0, which may be addresses.
void loadRootThreadLocals(const RootLayout &Layout);

} // namespace adppg::process

#endif
