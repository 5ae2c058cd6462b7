// The team: all threads that run in rank 0's address space. These are rank 0's
// own threads and, if memory is shared, those of the other ranks on its node.
//
// While the other ranks could not access everything that the program can, as
// after fork(), substitute threads of rank 0 run their members on their cores.
#ifndef ADPPG_THREADS_TEAM_H
#define ADPPG_THREADS_TEAM_H

#include "Support/FunctionRef.h"

#include <functional>
#include <sched.h>
#include <vector>

namespace adppg::runtime {

/// At least 1, and constant once the program has started. Members are numbered
/// rank by rank, and member 0 is rank 0's main thread.
int getTeamSize();
/// The rank that ran \p Member in the latest runOnTeam().
int getRankOfMember(int Member);
/// Whether the team has members for the threads of every rank of the job.
/// Constant once the program has started.
bool sharesMemoryWithAllRanks();

/// Rank 0's main thread only; not reentrant. Calls \p Callback once on each
/// member, concurrently, in the caller's floating-point environment and locale,
/// and raises the members' floating-point exceptions on the caller.
///
/// \p Callback may run in another process. It may use the executable's code and
/// static variables, the heap (including allocation), the caller's stack and
/// atomics, but no memory that the runtime has obtained from mmap(). Its
/// thread-local variables and its C library are its own, and so are the static
/// variables of the runtime's interposers, such as exit(). It must not use a
/// FILE, a mutex or the stack of another member, nor MPI.
void runOnTeam(FunctionRef<void(int Member)> Callback);
/// Like runOnTeam(), but calls \p Callback on one thread of each other rank.
/// Returns false without calling it if memory is no longer shared.
bool runOnOtherRanks(FunctionRef<void()> Callback);
/// Waits until no other rank is running a callback.
void waitForOtherRanks();
/// Ends the team's threads in this process, which would otherwise keep it alive
/// after the main thread's pthread_exit(). The team must not be used again.
void stopTeamThreads();

//===-- Start-up ----------------------------------------------------------===//

class MemberGroup;

struct TeamRank {
  int Rank;
  /// Empty if unknown.
  cpu_set_t Cores;
};

/// On rank 0: adds members for the threads of \p OtherRanks. If all of those
/// ranks have \p MappedMemory, returns the group that they must join.
MemberGroup *extendTeam(std::vector<TeamRank> OtherRanks, bool MappedMemory);
/// On the rank at \p RankIndex in that list: starts its members. Each first
/// calls \p InitializeThread.
void joinTeam(MemberGroup &Group, int RankIndex,
              const std::function<void()> &InitializeThread);

} // namespace adppg::runtime

#endif
