// MPICH 4.2 and later tell the launcher that a rank has finalized only in an
// exit handler. A rank that skipped it, by _exit() or exec, would count as
// failed; a child of fork() that ran it would disconnect its parent.
#ifndef ADPPG_PROCESS_MPIEXITHANDLERS_H
#define ADPPG_PROCESS_MPIEXITHANDLERS_H

namespace adppg::process {

/// While one lives, the exit handlers that the MPI library registers are
/// withheld from the C library. MPI must be loaded.
class MpiExitHandlerCapture {
public:
  MpiExitHandlerCapture();
  MpiExitHandlerCapture(const MpiExitHandlerCapture &) = delete;
  ~MpiExitHandlerCapture();
};

/// Runs those handlers, once. Must follow MPI_Finalize().
void runMpiExitHandlers();

} // namespace adppg::process

#endif
