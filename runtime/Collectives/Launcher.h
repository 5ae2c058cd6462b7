// What a launcher such as mpirun or srun tells a process by its environment.
#ifndef ADPPG_COLLECTIVES_LAUNCHER_H
#define ADPPG_COLLECTIVES_LAUNCHER_H

#include <string_view>

namespace adppg::collectives {

/// The number of processes that the launcher started, or 0 if none is stated.
int getLaunchedProcessCount();
/// The rank that the launcher gave this process, or -1 if none is stated. May
/// be called before the C library has set `environ`.
int getLaunchedRank(char *const *Environment);
/// Whether a launcher started this process.
bool hasLauncher();
/// Whether the environment entry \p Entry, `NAME=value`, ties a process to its
/// job. Settings that a user gives to MPI do not.
bool isJobVariable(std::string_view Entry);

} // namespace adppg::collectives

#endif
