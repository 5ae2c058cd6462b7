// Runs the iterations of a loop as tasks, on threads that share memory.
//
// A task is a range of consecutive iterations. Each member starts with its own
// share of the tasks, which keeps its data in its cache from call to call, and
// then takes those that others have not reached. Results are merged in task
// order, so they do not depend on which member ran a task.
#ifndef ADPPG_TEAM_TEAMEXECUTION_H
#define ADPPG_TEAM_TEAMEXECUTION_H

#include "Statistics/Statistics.h"
#include "Threads/ThreadTeam.h"

namespace adppg::runtime {

enum class TaskRunner : char {
  CallingThread, ///< In task order.
  RankThreads,   ///< The threads of this rank.
  Team,
};

/// Main thread only. Equivalent to running \p Invocation on the iterations of
/// \p Chunk, and merges the results into the chunk's. Those must be empty if \p
/// Team has a pivot iteration.
///
/// Returns a report for each member, which is valid until the next call; none
/// unless \p Runner is concurrent, or if the loop had to run sequentially.
std::span<const MemberReport> runTasks(const ThreadTeam &Team,
                                       TaskRunner Runner,
                                       const detail::BodyCall &Invocation,
                                       const LoopHeader &Loop,
                                       LoopChunk &Chunk);

/// Runs a pivot iteration. If it modifies any of \p PivotWrites, restores them
/// and returns false.
bool tryPivot(const ByteMap &PivotWrites, FunctionRef<void()> RunIteration);

/// Runs \p Iterations as one task on the calling thread and on the original
/// data, and merges its results into those of \p Chunk.
void runTaskInPlace(const detail::BodyCall &Invocation,
                    const IterationSet &Iterations, LoopChunk &Chunk);

} // namespace adppg::runtime

#endif
