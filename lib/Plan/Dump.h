#ifndef ADPPG_LIB_PLAN_DUMP_H
#define ADPPG_LIB_PLAN_DUMP_H

#include "adppg/Plan/Plan.h"

#include "llvm/Support/raw_ostream.h"

namespace adppg {

/// Prints the part of \p ProgramPlan that \p Stage has computed. The format is
/// for developers and tests, and may change.
void dumpStage(const Plan &ProgramPlan, DumpStage Stage,
               llvm::raw_ostream &Out);

} // namespace adppg

#endif
