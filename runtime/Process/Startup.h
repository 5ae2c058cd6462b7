// Joining the job without changing what the program can observe.
#ifndef ADPPG_PROCESS_STARTUP_H
#define ADPPG_PROCESS_STARTUP_H

namespace adppg::process {

/// Collective. Starts the collectives library and counts the threads. MPI is
/// loaded and started only if a launcher started several processes. Returns
/// whether a launcher started this one.
bool startJob();

} // namespace adppg::process

#endif
