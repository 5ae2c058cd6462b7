// On a worker, rank 0's code must call the worker's own C library, whose state
// belongs to its process. Rank 0's addresses of those functions are mapped to
// jumps, so that function pointers have the same values on every rank.
#ifndef ADPPG_PROCESS_TRAMPOLINES_H
#define ADPPG_PROCESS_TRAMPOLINES_H

#include "LoadedObject.h"
#include "Memory/Heap.h"

namespace adppg::process {

#ifdef __x86_64__
constexpr bool CanWriteTrampolines = true;
#else
constexpr bool CanWriteTrampolines = false;
#endif

/// Whether \p Object is the C library or the dynamic linker.
bool isSystemCode(const LoadedObject &Object);

/// Maps \p Range so that a call of an address in it continues at that address
/// plus \p Offset. Returns false if the range is in use.
bool mapTrampolines(runtime::Extent Range, Integer Offset);
/// Installs the fault handler that creates each of those jumps on first use.
/// Must follow catchFatalSignals().
void enableTrampolines();

/// Redirects the runtime's interposers of the C library in \p RootExecutable,
/// which this process has mapped, to those in its own executable.
bool redirectInterposers(const LoadedObject &RootExecutable);

} // namespace adppg::process

#endif
