// An allocator for ending the job when malloc() may be locked or corrupt.
#ifndef ADPPG_PROCESS_EMERGENCYHEAP_H
#define ADPPG_PROCESS_EMERGENCYHEAP_H

namespace adppg::process {

/// From now on allocation takes no lock, and free() does nothing. Returns false
/// if the program has its own allocator, which stays in use. Async-signal-safe.
bool switchToEmergencyHeap();

} // namespace adppg::process

#endif
