#ifndef ADPPG_LIB_PLAN_RESIDENCY_PROGRAMTHREADS_H
#define ADPPG_LIB_PLAN_RESIDENCY_PROGRAMTHREADS_H

#include "adppg/Plan/Plan.h"

namespace adppg {

/// Sets GathersEagerly for each function in which the program's own OpenMP
/// directives start threads, as only the main thread can gather data to the
/// root.
void gatherEagerlyForThreads(Plan &ProgramPlan);

} // namespace adppg

#endif
