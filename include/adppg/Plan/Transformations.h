#ifndef ADPPG_PLAN_TRANSFORMATIONS_H
#define ADPPG_PLAN_TRANSFORMATIONS_H

// The loop transformations that are applied to each rank's chunk of a parallel
// loop.
#include "adppg/Plan/OuterLoopVectorization.h"

namespace adppg {

/// Register tiling of independent row and column loops around a depth loop, as
/// in a matrix product. Row-invariant operands are packed into panels a few
/// vectors wide, which stay in the cache while each tile keeps its accumulators
/// in registers.
struct RegisterTiledNest : ReorderableLoop {
  using StatementList = std::vector<const Stmt *>;
  /// The row loop's statements before and after the inner nest, and the
  /// variables that are live across that nest.
  StatementList RowPrologue, RowEpilogue;
  VariableSet RowPrivates;

  const Term *ColumnIndex = nullptr,
             *DepthIndex = nullptr; ///< The inner loops' indices.
  /// The statements of one (row, column) element before, in and after the depth
  /// loop.
  StatementList Prologue, DepthBody, Epilogue;
  VariableSet ElementPrivates;
  /// The references of DepthBody that are invariant in the depth, row and
  /// column index, respectively.
  std::vector<MemoryReference> RegisterRefs, PackedRefs, BroadcastRefs;
  /// The tile's height, and the accumulator type that determines its width.
  unsigned TileRowCount = 0;
  const Type *WidestType = nullptr;
};

/// An innermost loop that runs as consecutive subranges, in source order.
struct IndexSetSplit {
  const Stmt *Loop = nullptr;
  LoopForm Form;
  /// The iteration that overwrites a value that all iterations read, or null.
  /// The C compiler can vectorize the subranges on either side of it.
  const Term *SplitPoint = nullptr;
  /// The element that index 0 would store to, if peeling iterations to align
  /// the stores to a cache line is profitable.
  std::optional<MemoryReference> AlignedStore;
};

/// An inner loop over one short row of a sparse matrix. The rows are
/// consecutive in memory, so each row prefetches Arrays at a fixed distance
/// ahead.
struct Prefetch {
  const Stmt *Loop = nullptr;
  const Expr *LowerBound = nullptr;
  std::vector<const Expr *> Arrays;
};

/// The transformations chosen for one loop nest.
struct Transformations {
  std::vector<RegisterTiledNest> RegisterTiledNests;
  /// These do not nest in each other. One inside a register-tiled nest is the
  /// fallback for when that nest's run-time checks fail.
  std::vector<VectorizedLoop> VectorizedLoops;
  std::vector<IndexSetSplit> IndexSetSplits;
  /// Statements of the form `if (x < a[j]) a[j] = y;` in an innermost loop.
  /// Storing either the old or the new value avoids an unpredictable branch.
  std::vector<const Stmt *> IfConversions;
  std::vector<Prefetch> Prefetches;
  /// The nest calls a function that the C compiler could inline.
  bool HasInlinableCalls = false;
  /// The factor by which the loop's operation count overstates its time.
  int64_t EstimatedSpeedup = 1;

  bool empty() const {
    return RegisterTiledNests.empty() && VectorizedLoops.empty() &&
           IndexSetSplits.empty() && IfConversions.empty() &&
           Prefetches.empty();
  }
};

/// The transformations that are likely to be profitable for \p Loop and its
/// inner loops.
Transformations chooseTransformations(Context &C, const Function &Func,
                                      const Stmt &Loop);

/// The same for a sequential loop, to which only triangular blocking applies.
Transformations chooseTriangularBlocking(Context &C, const Function &Func,
                                         const Stmt &Loop);

/// Describes \p Transforms for reports, one clause for each transformation.
std::vector<std::string>
describeTransformations(const Transformations &Transforms);

} // namespace adppg

#endif
