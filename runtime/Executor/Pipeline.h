// Executes one rank's tiles of a pipelined loop nest.
#ifndef ADPPG_EXECUTOR_PIPELINE_H
#define ADPPG_EXECUTOR_PIPELINE_H

#include "Coherence/Packing.h"
#include "Planner/Pipelining.h"

namespace adppg::runtime {

class PipelineExecutor {
public:
  PipelineExecutor() = default;
  /// Derives this rank's messages.
  PipelineExecutor(const PipelinePlan &Plan, const ReplicaTable &Replicas);

  /// Collective; \p Plan must be the constructor's. Calls \p Body for each tile
  /// of this rank's rows, and sends the tile's writes to the ranks that need
  /// them. \p Results receives the results of all these rows, as if they had
  /// run sequentially.
  void run(const PipelinePlan &Plan, const LoopHeader &Loop,
           FunctionRef<void(LoopChunk &)> Body,
           detail::ResultStack &Results) const;

private:
  struct Message {
    Integer Tile;
    int Peer;
    bool IsOutgoing;
    ScatterList Bytes;
  };

  /// Sorted by tile, then sender, then receiver. All ranks follow this total
  /// order, which prevents deadlock.
  std::vector<Message> Messages;
};

} // namespace adppg::runtime

#endif
