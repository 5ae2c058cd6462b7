// A pipelined nest on a team. Each task is a block of rows, and runs a tile
// once the previous task has finished the same tile.
#ifndef ADPPG_TEAM_TASKPIPELINE_H
#define ADPPG_TEAM_TASKPIPELINE_H

#include "Planner/Pipelining.h"
#include "Synchronization.h"

namespace adppg::runtime {

class TaskPipeline {
public:
  TaskPipeline(const PipelinePlan &Plan, Integer TaskCount)
      : Plan(Plan), FinishedTiles(TaskCount) {}

  /// Equivalent to calling \p Body on \p Chunk, which holds the rows of \p
  /// Task. Every earlier task must have run, or run concurrently.
  void runTask(Integer Task, LoopChunk &Chunk,
               FunctionRef<void(LoopChunk &)> Body);

private:
  const PipelinePlan &Plan;
  /// For each task.
  std::vector<ProgressCounter> FinishedTiles;
};

} // namespace adppg::runtime

#endif
