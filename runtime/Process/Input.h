// Standard input under MPICH's launcher.
#ifndef ADPPG_PROCESS_INPUT_H
#define ADPPG_PROCESS_INPUT_H

namespace adppg::process {

/// That launcher ends the job as soon as its pipe to rank 0 is full. Under it,
/// this starts a thread that takes input as it comes and passes it on as the
/// program reads. Elsewhere it does nothing. The caller blocks all signals.
void drainInput();
/// Lets that thread end with the last of the program's, after pthread_exit().
void noteMainThreadExit();

} // namespace adppg::process

#endif
