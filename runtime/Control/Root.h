// Start-up and shutdown of the root, rank 0.
#ifndef ADPPG_CONTROL_ROOT_H
#define ADPPG_CONTROL_ROOT_H

#include "Memory/ObjectTable.h"
#include "Settings.h"
#include "Support/FunctionRef.h"

namespace adppg::runtime {

/// On the root's main thread. Collective, with the workers' runWorkerLoop().
void startRoot(std::vector<Module> Modules, const Settings &Config);

/// Writes the statistics, stops the workers and leaves the job; later loops run
/// sequentially. Any thread may call it. If the root is in the middle of a
/// command, it waits if \p MayBlock, and otherwise returns false.
bool stopRoot(bool MayBlock);

/// On the root's main thread, while a loop needs an independence test.
ObjectTable &getObjectTable();

/// Whether the settings ask for loops to run in parallel however small they
/// are.
bool isDistributionForced();
/// If detail::Thread.CanDistribute: gathers all data, and runs \p Callback with
/// exclusive use of the team.
void runWithAllData(FunctionRef<void()> Callback);

} // namespace adppg::runtime

#endif
