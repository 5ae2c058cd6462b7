#ifndef ADPPG_ANALYSIS_FLOATINGENVIRONMENT_H
#define ADPPG_ANALYSIS_FLOATINGENVIRONMENT_H

#include "adppg/Analysis/Facts.h"

namespace adppg {

/// Whether the file tests floating-point exception flags or enables traps.
inline bool observesFloatingExceptions(const Facts &Known) {
  return Known.namesLibrary("fetestexcept") ||
         Known.namesLibrary("fegetexceptflag") ||
         Known.namesLibrary("fegetenv") || Known.namesLibrary("feholdexcept") ||
         Known.namesLibrary("feenableexcept");
}

} // namespace adppg

#endif
