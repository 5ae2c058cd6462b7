// A process grid. Each grid row owns a block of the parallel loop's iterations,
// and the ranks of that row partition the inner loops.
#ifndef ADPPG_PLANNER_PROCESSGRID_H
#define ADPPG_PLANNER_PROCESSGRID_H

#include "Inspector/Box.h"
#include "Sets/ByteMap.h"
#include "Sets/Partition.h"

#include <array>

namespace adppg::runtime {

/// The rank count along each inner loop, outermost first.
using GridShape = std::array<int, MaxInnerGridAxisCount>;

/// Ranks are consecutive along the innermost loop.
class ProcessGrid {
public:
  /// A one-dimensional grid: only the parallel loop is partitioned.
  ProcessGrid() = default;
  /// Returns nullopt if \p Descriptor has too few inner loops for \p Shape, or
  /// one has non-constant bounds or fewer iterations than ranks.
  static std::optional<ProcessGrid> create(const AccessDescriptor &Descriptor,
                                           GridShape Shape);

  /// True if an inner loop is partitioned.
  explicit operator bool() const { return getRanksPerRow() > 1; }
  int getRanksPerRow() const { return Shape[0] * Shape[1]; }
  const GridShape &getShape() const { return Shape; }

  /// The iterations of the parallel loop that the grid row of \p Rank owns.
  IterationSet getOuterIterations(const LoopHeader &Loop, int Rank,
                                  int RankCount) const {
    return getStaticIterations(Loop, Rank / getRanksPerRow(),
                               RankCount / getRanksPerRow());
  }
  /// The index ranges of the inner loops that \p Rank executes.
  detail::GridCell getCell(int Rank) const;
  /// The ranges of getCell(), in the form that an Inspector takes.
  BoxBounds getInnerBounds(int Rank) const;
  /// The fraction of each outer iteration that \p Rank executes.
  double getWorkFraction(int Rank) const;

private:
  IterationSet getInnerIterations(int Rank, int Dimension) const;

  GridShape Shape{1, 1};
  struct InnerLoop {
    Integer NodeIndex = 0, FirstIndex = 0, TripCount = 1;
  } InnerLoops[MaxInnerGridAxisCount];
};

} // namespace adppg::runtime

#endif
