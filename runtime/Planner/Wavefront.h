// Temporal blocking: orders one thread's iterations of several consecutive
// loops so that data is reused while it is still in the cache.
//
// An iteration runs on demand, after every iteration of an earlier loop that it
// may conflict with. Each byte is therefore accessed in program order, and the
// ranks need no coordination.
#ifndef ADPPG_PLANNER_WAVEFRONT_H
#define ADPPG_PLANNER_WAVEFRONT_H

#include "Inspector/SlidingAccessRange.h"
#include "Machine/MachineModel.h"
#include "Support/FunctionRef.h"

namespace adppg::runtime {

/// A set of integers, as sorted, disjoint, non-adjacent intervals.
class IntervalSet {
public:
  IntervalSet() = default;
  explicit IntervalSet(Interval Elements) { add(Elements); }

  void add(Interval Added);
  void remove(Interval Removed);
  void remove(const IntervalSet &Removed);
  void clear() { Intervals.clear(); }

  bool empty() const { return Intervals.empty(); }
  Integer countElements() const;
  Interval getHull() const {
    return {Intervals.front().Begin, Intervals.back().End};
  }
  std::span<const Interval> getIntervals() const { return Intervals; }
  /// Returns the intervals that intersect \p Other.
  std::span<const Interval> findOverlapping(Interval Other) const;

private:
  std::vector<Interval> Intervals;
};

/// The bytes that a pending operation reads and writes.
struct RequiredRanges {
  IntervalSet Read, Written;

  /// Adds the bytes that the iterations at \p Positions access.
  void add(std::span<const SlidingAccessRange> AccessRanges,
           Interval Positions);
  void add(std::span<const SlidingAccessRange> AccessRanges,
           const IntervalSet &Positions);
  /// Adds to \p Conflicts the iterations among \p Candidates that may not be
  /// reordered with the operation.
  void findConflicts(std::span<const SlidingAccessRange> AccessRanges,
                     const IntervalSet &Candidates,
                     IntervalSet &Conflicts) const;
};

class WavefrontScheduler {
public:
  /// Executes the given iteration positions of loop \p LoopIndex.
  using RunCallback = FunctionRef<void(std::size_t LoopIndex, Interval)>;

  /// One loop's tile leaves over half of the private cache to the tiles of the
  /// loops that it depends on.
  static constexpr Integer DefaultTileBytes =
      MachineModel::PrivateCacheBytes * 3 / 8;

  /// Appends a loop whose iterations are independent of each other. \p
  /// AccessRanges must stay valid until runRemaining().
  void addLoop(std::span<const SlidingAccessRange> AccessRanges,
               IntervalSet Positions);
  /// Runs the iterations that must precede an access to \p Bytes which follows
  /// all the loops in program order.
  void runDependences(RequiredRanges Bytes, RunCallback Run);
  /// Runs all pending iterations, in tiles of about \p TileBytes, and removes
  /// the loops.
  void runRemaining(Integer TileBytes, RunCallback Run);

private:
  struct LoopState {
    std::span<const SlidingAccessRange> AccessRanges;
    Integer IterationCount;
    IntervalSet Pending, Required;
  };

  /// Computes the iterations of the first \p LoopCount loops that must precede
  /// an access to \p Bytes, and adds their accesses to \p Bytes.
  void findRequiredIterations(RequiredRanges &Bytes, std::size_t LoopCount);
  void runRequiredIterations(std::size_t LoopCount, RunCallback Run);
  /// Whether one of the first \p LoopCount loops must run over a third of its
  /// iterations.
  bool hasWideDependence(std::size_t LoopCount) const;
  /// Runs loop \p LoopIndex in tiles of \p TileSize iterations, each after its
  /// dependences. \p SkipWideTiles leaves pending the tiles for which
  /// hasWideDependence() holds.
  void runTiles(std::size_t LoopIndex, Integer TileSize, bool SkipWideTiles,
                RunCallback Run);

  std::vector<LoopState> Loops;
};

} // namespace adppg::runtime

#endif
