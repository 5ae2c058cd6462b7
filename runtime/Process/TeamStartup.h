// Makes the ranks of rank 0's node one team. The functions are called in order.
#ifndef ADPPG_PROCESS_TEAMSTARTUP_H
#define ADPPG_PROCESS_TEAMSTARTUP_H

#include "LoadedObject.h"

namespace adppg::process {

/// Before MPI starts, with signals blocked. On rank 0, shares the address space
/// unless that is disabled or impossible.
void prepareTeam();
/// Collective, after registerRank(). \p ProgramObjects are those that were
/// loaded before MPI.
void formTeam(const std::vector<LoadedObject> &ProgramObjects);
/// On a worker: calls \p Callback on a stack that has room to grow. Rank 0's
/// stack may have been mapped just below this process's own.
void runOnWorkerStack(runtime::FunctionRef<void()> Callback);

} // namespace adppg::process

#endif
