// Temporal blocking in shared memory: divides the iterations of consecutive
// loops into three phases, which barriers separate.
//
// - The prologue computes what all iterations of a loop read, such as the pivot
//   rows of an elimination.
// - In the local phase, each member runs the iterations of its blocks that
//   depend only on the prologue and on each other. It needs no synchronization,
//   so it can be tiled across the loops.
// - The epilogue has the rest, such as the wedges between a stencil's blocks.
//
// The prologue and the epilogue run loop by loop, on all members.
#ifndef ADPPG_PLANNER_BATCHPHASES_H
#define ADPPG_PLANNER_BATCHPHASES_H

#include "Wavefront.h"

namespace adppg::runtime {

/// A loop whose iterations are independent of each other, except for Pivot.
struct BatchedAccesses {
  std::vector<SlidingAccessRange> AccessRanges;
  Integer TripCount;
  /// The iteration that must precede the others.
  std::optional<Integer> Pivot;
};

/// A set of iterations for each loop.
using BatchIterations = std::vector<IntervalSet>;

/// The result contains every pivot iteration, and every iteration on which one
/// of its own depends.
BatchIterations findPrologue(std::span<const BatchedAccesses> Loops);

/// Returns a member's local phase, which is a subset of its \p Blocks.
BatchIterations findLocalPhase(std::span<const BatchedAccesses> Loops,
                               const BatchIterations &Prologue,
                               std::span<const Interval> Blocks);

/// Returns the iterations of loop \p LoopIndex that are in no other phase. \p
/// LocalPhases is indexed by member.
IntervalSet findEpilogue(std::span<const BatchedAccesses> Loops,
                         std::size_t LoopIndex, const BatchIterations &Prologue,
                         std::span<const BatchIterations> LocalPhases);

} // namespace adppg::runtime

#endif
