#ifndef ADPPG_PLAN_PIPELINE_H
#define ADPPG_PLAN_PIPELINE_H

// Pipelined execution of a nest whose outer and inner loops both carry
// dependences.
//
// The outer loop's iterations are rows, and the inner loop's are columns. A
// rank executes all its rows for one tile of columns, after which the next rank
// can start that tile. Each row is therefore entered once for every tile.
#include "adppg/Analysis/Effects.h"

namespace adppg {

struct PipelinedNest {
  const Stmt *InnerLoop = nullptr;
  LoopForm InnerForm; ///< Its step is 1 or -1.
  const Term *ColumnIndex = nullptr;
  /// The row's other statements. Those before InnerLoop that only assign
  /// scalars are repeated in every tile. The prologue runs in the row's first
  /// tile, and the epilogue in its last.
  std::vector<const Stmt *> RepeatedStmts, Prologue, Epilogue;
  /// Some result can be combined only from consecutive iterations.
  bool ReducesByRow = false;

  /// Several rows of a tile execute together.
  bool IsUnrolledAndJammed = false;
  /// Unroll-and-jam is valid only if none of these is initially negative.
  std::vector<const Variable *> MaxReductions;
};

} // namespace adppg

#endif
