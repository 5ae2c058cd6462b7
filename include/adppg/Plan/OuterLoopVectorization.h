#ifndef ADPPG_PLAN_OUTERLOOPVECTORIZATION_H
#define ADPPG_PLAN_OUTERLOOPVECTORIZATION_H

// Outer-loop vectorization and unroll-and-jam.
//
// A sum or other recurrence in an inner loop is bound by the latency of each
// operation. Running a tile of the independent outer loop's iterations through
// that inner loop together, one per lane, exposes SIMD parallelism. Each
// iteration still performs its own operations in source order.
#include "adppg/Analysis/Dependences.h"

namespace adppg {

/// The run-time checks under which a loop's independence proof holds for the
/// actual addresses.
struct OverlapChecks {
  /// The indices of inner loops that must have iterations.
  llvm::SetVector<const Term *> NonEmptyLoops;
  /// The conversions that must not wrap, because subscripts are evaluated in
  /// 64-bit integers.
  llvm::SetVector<const Term *> Conversions;

  /// Size bytes at each value of Offset.
  struct Range {
    const Term *Base;
    /// If set, Base is a pointer table, and Offset is from its entry here.
    const Term *EntryOffset;
    const Term *Offset;
    int64_t Size;
  };
  /// The memory that is accessed through one base, or a scalar that escapes.
  struct Region {
    std::vector<Range> Ranges;
    const Variable *Scalar = nullptr;
    bool IsWritten = false;
  };
  std::vector<Region> Regions;
  /// If set, one check covers all Regions.
  bool HasPointerTables = false;
  /// Otherwise the Regions at these indices are checked against each other.
  std::vector<std::pair<size_t, size_t>> DisjointPairs;
};

/// A unit-step loop whose iterations may be reordered, provided that run-time
/// checks show that its alias classes are disjoint and that RowAssumptions
/// hold.
struct ReorderableLoop {
  const Stmt *Loop = nullptr;
  LoopForm Form;
  Effects Iteration;
  std::vector<RowAssumption> RowAssumptions;
  /// Reductions into memory. Iterations must update each element in source
  /// order.
  std::vector<const Access *> Accumulators;
  /// For triangular blocking: an inner loop that reads the results of all
  /// earlier iterations, in order. Only its iterations that read results from
  /// before the current tile are reorderable.
  const Stmt *TriangularLoop = nullptr;
  /// The accesses to those results, which no other access may overlap.
  std::vector<const Access *> SolutionAccesses;
  OverlapChecks Checks;
};

/// An element that scalar replacement or packing keeps a copy of, and the
/// lvalues that refer to it.
struct MemoryReference {
  const Term *Base = nullptr, *Offset = nullptr;
  const Type *ElementType = nullptr;
  std::vector<const Expr *> Lvalues;
  bool MayWrite = false, MustWrite = false;
};

/// A load that an inner loop repeats, and that is not contiguous across lanes.
/// It is copied once to a contiguous buffer.
struct PackedLoad {
  MemoryReference Reference;
  struct Dimension {
    const Variable *Index;
    int64_t LowerBound, TripCount;
  };
  std::vector<Dimension>
      Dimensions; ///< The short loops that its address depends on.
};

/// A section of a vectorized loop's body. All lanes finish one step before the
/// next starts.
struct VectorStep {
  enum class Kind : uint8_t {
    StraightLine, ///< Statements that contain no loop.
    Uniform,      ///< A Loop whose Body all lanes execute in lockstep.
    Masked,       ///< A Loop on scalars whose trip count differs between lanes.
  };
  Kind StepKind = Kind::StraightLine;
  std::vector<const Stmt *> Statements;
  const Stmt *Loop = nullptr;
  std::vector<VectorStep> Body;
  std::vector<PackedLoad> PackedLoads; ///< Filled before a Uniform loop.
  /// The elements that an innermost loop updates in every iteration, and keeps
  /// in registers.
  std::vector<MemoryReference> RegisterRefs;
  /// The lane-invariant loads of an innermost loop, if its stores would keep
  /// the C compiler from hoisting them.
  std::vector<MemoryReference> BroadcastRefs;
  const Term *Index = nullptr; ///< Set for a Uniform loop that has accesses.

  bool isInnermost() const {
    return Body.size() == 1 && Body[0].StepKind == Kind::StraightLine;
  }
};

struct VectorizedLoop : ReorderableLoop {
  unsigned LaneCount = 0;
  bool UsesSimd = false; ///< If false, the lanes are unrolled and jammed.
  VariableSet Privates;  ///< Each lane has its own copy.
  bool HasCarriedScalar = false; ///< A scalar is carried from lane to lane.
  std::vector<VectorStep> Steps;
  /// The indices of the loops that packed loads are hoisted out of. Each must
  /// run at least twice.
  llvm::SetVector<const Term *> PackedLoops;

  /// Fewer remaining iterations than this are left to the original loop.
  unsigned getMinLaneCount() const { return UsesSimd ? 4 : LaneCount; }
};

} // namespace adppg

#endif
