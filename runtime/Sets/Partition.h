// The assignment of iterations to ranks. Iterations are numbered from 0.
#ifndef ADPPG_SETS_PARTITION_H
#define ADPPG_SETS_PARTITION_H

#include "Support/IntegerMath.h"
#include "adppg/loop.h"

#include <vector>

namespace adppg::runtime {

using detail::IterationSet;
using detail::LoopHeader;

/// Iterations [Begin, End) as a single chunk.
inline IterationSet makeChunk(Integer Begin, Integer End) {
  return {Begin, End, 0, 1, End};
}
inline bool isEmpty(const IterationSet &Iterations) {
  return Iterations.Begin >= Iterations.End;
}
Integer countIterations(const IterationSet &Iterations);
IterationSet dropFirstChunk(const IterationSet &Iterations);
/// The intersection of \p Iterations with [Begin, End).
IterationSet clipIterations(const IterationSet &Iterations, Integer Begin,
                            Integer End);

bool isDynamic(const Schedule &LoopSchedule);
/// Whether the blocks of \p Loop have equal cost rather than equal length.
bool isBalanced(const LoopHeader &Loop);

/// The iterations of \p Rank under a static schedule. Blocks are assigned in
/// order of index value and cyclic ownership is anchored at index 0, so that
/// loops with different bounds or directions use the same data distribution.
IterationSet getStaticIterations(const LoopHeader &Loop, int Rank,
                                 int RankCount);

/// Every other chunk of a loop: the even ones if \p Parity is 0, else the odd.
IterationSet getAlternateChunks(Integer IterationCount, Integer ChunkSize,
                                int Parity);

/// The chunks of a dynamic schedule, determined solely by the constructor's
/// arguments.
class ChunkSequence {
public:
  ChunkSequence(const Schedule &RequestedSchedule, Integer IterationCount,
                int RankCount);

  /// Chunk number \p ChunkIndex, or an empty set past the last chunk. \p
  /// ChunkIndex must not decrease between calls.
  IterationSet getChunk(Integer ChunkIndex);

private:
  Integer computeNextSize();

  Schedule EffectiveSchedule;
  Integer IterationCount, RankCount;
  /// Chunk number NextChunkIndex starts at NextIteration.
  Integer NextChunkIndex = 0, NextIteration = 0;
  /// Factoring: the chunk size of the current batch. Trapezoid: the decrement
  /// per chunk.
  Integer SizeOrDecrement = 0;
};

} // namespace adppg::runtime

#endif
