#include "TaskPipeline.h"

#include "TileRunner.h"

namespace adppg::runtime {

void TaskPipeline::runTask(Integer Task, LoopChunk &Chunk,
                           FunctionRef<void(LoopChunk &)> Body) {
  TileRunner Runner(Plan, Chunk.Iterations, Chunk.FirstIndex, Chunk.Step, Body);
  Integer ReadyTileCount = Task ? 0 : Plan.Shape.TileCount;
  for (Integer Tile = 0; Tile < Plan.Shape.TileCount; ++Tile) {
    if (Tile >= ReadyTileCount)
      ReadyTileCount = FinishedTiles[Task - 1].waitFor(Tile + 1);
    Runner.runTile(Tile);
    FinishedTiles[Task].advanceTo(Tile + 1);
  }
  Runner.collectResults(Chunk.Results);
}

} // namespace adppg::runtime
