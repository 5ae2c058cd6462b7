// Maps each kind of program termination to the termination of the job.
#ifndef ADPPG_PROCESS_TERMINATION_H
#define ADPPG_PROCESS_TERMINATION_H

#include "Body/BodyScope.h"

namespace adppg::process {

/// Makes this process a rank, whose exit ends its part in the job. If
/// \p CatchesFaults, a fatal signal or a lack of memory in the runtime ends the
/// job with a message and a status that every launcher passes on.
void registerRank(bool CatchesFaults);
/// Whether this is rank 0's process; a child of it has no part in the job.
bool isRootProcess();

/// Ends the process without running any exit handler.
[[noreturn]] void endProcess(int Status);
/// Ends rank 0's part in an orderly way, or else the whole job at once with
/// \p Status. Does nothing in another process.
void leaveJob(int Status);
/// On a worker that has received Opcode::Shutdown.
void finishWorker();

/// On rank 0, gathers all data and stops the other ranks. The process continues
/// alone.
void stopWorkers();
/// Before a call that ends the program, which may come from a loop's body.
void prepareToTerminate(runtime::Termination Request);

} // namespace adppg::process

#endif
