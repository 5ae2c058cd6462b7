// The command loop of the workers, which are all ranks but 0.
#ifndef ADPPG_CONTROL_WORKER_H
#define ADPPG_CONTROL_WORKER_H

#include "Memory/Modules.h"

namespace adppg::runtime {

/// Executes the root's commands until Opcode::Shutdown.
void runWorkerLoop(const std::vector<Module> &Modules);

} // namespace adppg::runtime

#endif
