// The functions that a call through a pointer may run.
#ifndef ADPPG_LIB_ANALYSIS_EFFECTS_CALLTARGETS_H
#define ADPPG_LIB_ANALYSIS_EFFECTS_CALLTARGETS_H

#include "adppg/Analysis/Context.h"

namespace adppg {

/// The functions whose address the analyzed code takes, and that a value of the
/// function pointer type \p Pointer may point to.
std::vector<const Function *> findCallTargets(const Context &C,
                                              const Type &Pointer);

/// Whether the analyzed code creates every function pointer that it can see.
bool areAllCallTargetsKnown(const Context &C);

} // namespace adppg

#endif
