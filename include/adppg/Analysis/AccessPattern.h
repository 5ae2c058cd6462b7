// Byte offsets as sums of strided dimensions, and the dependence test on them.
#ifndef ADPPG_ANALYSIS_ACCESSPATTERN_H
#define ADPPG_ANALYSIS_ACCESSPATTERN_H

#include "adppg/Analysis/Effects.h"

namespace adppg {

/// Terms of kind Wrap that are assumed not to change their operand.
using WrapAssumptions = llvm::SetVector<const Term *>;

/// Offset + IndexStride * i + the sum of Stride * Positions over Dimensions,
/// where i is the index of the parallel loop. Only Positions vary.
struct AccessPattern {
  struct Dimension {
    const Term *Stride, *Positions;
  };
  const Term *Offset = nullptr, *IndexStride = nullptr;
  llvm::SmallVector<Dimension, 4> Dimensions;
};

/// Returns \p Offset with its exact subscripts in place of their Withins. It
/// removes the wraps around \p Index only if it can add them to \p Assumed.
const Term *expandSubscripts(Terms &Make, const Term *Index, const Term *Offset,
                             WrapAssumptions *Assumed);

/// Returns a pattern that includes every value of \p Offset. An inner loop that
/// starts at a multiple of \p Index contributes to IndexStride. \p Assumed is
/// as for expandSubscripts().
AccessPattern decomposeOffset(Terms &Make, const Term *Index,
                              const Term *Offset, WrapAssumptions *Assumed);

/// Whether constant strides and array bounds show that no iteration accesses a
/// byte that another writes. \p Accesses must have one invariant base. If so,
/// adds to \p Assumed the wraps that must be tested at run time.
bool areIndependentByStrides(Terms &Make, const Term *Index,
                             llvm::ArrayRef<const Access *> Accesses,
                             WrapAssumptions &Assumed);

/// Whether each iteration seems to stay in a segment of its own, whose length
/// is loaded from memory: a bucket of fixed capacity, or a compressed row.
bool seemSegmented(Terms &Make, const Term *Index,
                   llvm::ArrayRef<const Access *> Accesses);

} // namespace adppg

#endif
