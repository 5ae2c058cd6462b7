// Rewrites of marked loops into the forms that the analyses understand. Each
// preserves the sequential meaning, whether or not the loop is parallelized.
#ifndef ADPPG_ANALYSIS_NORMALIZATION_H
#define ADPPG_ANALYSIS_NORMALIZATION_H

#include "adppg/Program/Program.h"
#include "adppg/Source/Source.h"

namespace adppg {

/// The edits that make the source agree with the normalized Program.
struct NormalizationEdits {
  Edits Inner; ///< Other edits of the same tokens enclose these.
  Edits Outer; ///< These enclose the other edits of the same tokens.

  /// \p Changes must be complete.
  void applyTo(Edits &Changes) const;
};

/// Normalizes the top-level loops of the blocks of \p Code:
///  - a member of a struct that the loop assigns becomes a scalar;
///  - a 'while' that ends with a step becomes a 'for';
///  - a loop over a range of pointers gets an integer index.
NormalizationEdits normalizeLoops(Program &Code, const Source &File,
                                  bool WholeProgram);

} // namespace adppg

#endif
