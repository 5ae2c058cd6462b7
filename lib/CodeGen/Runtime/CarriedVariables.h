// Code for induction variables and modular reductions; see adppg/recurrences.h.
#ifndef ADPPG_LIB_CODEGEN_RUNTIME_CARRIEDVARIABLES_H
#define ADPPG_LIB_CODEGEN_RUNTIME_CARRIEDVARIABLES_H

#include "CodeGen/Common/CodeWriter.h"

namespace adppg {

/// The code fragments for one induction variable or modular reduction.
struct CarriedVariableCode {
  /// The variable that is passed to the body and receives the result.
  std::string CarrierName, CarrierType;
  std::string Declaration;     ///< At the top of the body.
  std::string SeekFunction;    ///< Called with the first index of each range.
  std::string FinalAssignment; ///< Sets the user's variable after the loop.
};

/// Declares the carrier of \p Result in \p Out. \p LoopName names the
/// adppg::Loop, and \p ChunkName the body's adppg::LoopChunk.
CarriedVariableCode emitCarriedVariable(Context &C,
                                        const ParallelLoop &Parallel,
                                        const LoopResult &Result,
                                        const std::string &LoopName,
                                        const std::string &ChunkName,
                                        LineBuffer &Out, Edits &Changes);

/// A min/max reduction that accepts its first candidate without comparing it
/// does so on every rank. That is harmless unless the candidate is NaN, or
/// leaves the "no candidate yet" test true: this guard then rolls the loop
/// back. \p BestName names the accepted candidate.
void guardFirstCandidate(const Update &Search, const std::string &BestName,
                         const std::string &ChunkName, Edits &Changes);

} // namespace adppg

#endif
