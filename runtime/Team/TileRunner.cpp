#include "TileRunner.h"

#include "Reductions/Results.h"

namespace adppg::runtime {

TileRunner::TileRunner(const PipelinePlan &Plan, const IterationSet &LocalRows,
                       detail::Unsigned FirstIndex, Integer Step,
                       FunctionRef<void(LoopChunk &)> Body)
    : Plan(Plan), Body(Body), LocalRows(LocalRows),
      PartialResults(Plan.Shape.ReducesByRow ? countIterations(LocalRows) : 1) {
  CurrentChunk.FirstIndex = FirstIndex;
  CurrentChunk.Step = Step;
  CurrentChunk.IsSequential = false;
  CurrentChunk.Tile = &CurrentTile;
}

void TileRunner::runTile(Integer Tile) {
  const bool ReducesByRow = Plan.Shape.ReducesByRow;
  IterationSet Rows = Plan.getTileRows(Tile, LocalRows);
  if (!ReducesByRow && !isEmpty(Rows))
    runRows(Tile, Rows.Begin, Rows.End, PartialResults.front());
  for (Integer Row = Rows.Begin; ReducesByRow && Row < Rows.End; ++Row)
    runRows(Tile, Row, Row + 1, PartialResults[Row - LocalRows.Begin]);
}

void TileRunner::collectResults(detail::ResultStack &Results) const {
  for (const detail::ResultStack &Partial : PartialResults)
    foldResults(Results, getResultBytes(Partial));
}

void TileRunner::runRows(Integer Tile, Integer FirstRow, Integer EndRow,
                         detail::ResultStack &Destination) {
  const PipelinePlan::Tiling &Shape = Plan.Shape;
  CurrentTile = {FirstRow,
                 EndRow,
                 Plan.getTileColumns(Tile, 0).First,
                 Shape.TileWidth,
                 Shape.Skew,
                 Shape.ColumnSpan.First,
                 Shape.ColumnSpan.Last};
  // A chunk that begins at 0 keeps the initial values of its reductions, which
  // only the first tile may do.
  CurrentChunk.Iterations = makeChunk(Tile ? EndRow : FirstRow, EndRow);
  CurrentChunk.Results.clear();
  Body(CurrentChunk);
  refineTimestamps(getResultBytes(CurrentChunk.Results), Tile, Shape.TileCount);
  foldResults(Destination, getResultBytes(CurrentChunk.Results));
}

} // namespace adppg::runtime
