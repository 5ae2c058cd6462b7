// Runs the tiles of some consecutive rows of a pipelined nest, and merges their
// results in source iteration order.
#ifndef ADPPG_TEAM_TILERUNNER_H
#define ADPPG_TEAM_TILERUNNER_H

#include "Planner/Pipelining.h"
#include "adppg/pipeline.h"

namespace adppg::runtime {

class TileRunner {
public:
  /// \p FirstIndex and \p Step describe the outer loop.
  TileRunner(const PipelinePlan &Plan, const IterationSet &LocalRows,
             detail::Unsigned FirstIndex, Integer Step,
             FunctionRef<void(LoopChunk &)> Body);

  /// Tiles must run in ascending order.
  void runTile(Integer Tile);
  /// Folds the results of all rows into \p Results.
  void collectResults(detail::ResultStack &Results) const;

private:
  void runRows(Integer Tile, Integer FirstRow, Integer EndRow,
               detail::ResultStack &Destination);

  const PipelinePlan &Plan;
  FunctionRef<void(LoopChunk &)> Body;
  const IterationSet LocalRows;
  /// One for each row if some result can be merged only from consecutive
  /// iterations.
  std::vector<detail::ResultStack> PartialResults;
  detail::TileShape CurrentTile;
  LoopChunk CurrentChunk;
};

} // namespace adppg::runtime

#endif
