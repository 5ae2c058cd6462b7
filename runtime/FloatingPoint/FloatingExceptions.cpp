#include "FloatingExceptions.h"

#include "adppg/collectives.h"
#include "adppg/results.h"

#include <cfenv>

namespace adppg::runtime {

static int ProgramFlags = 0;

/// Returns the flags that were set before.
static int clearRuntimeExceptions() {
  int Flags = std::fetestexcept(FE_ALL_EXCEPT);
  if (Flags & ~ProgramFlags)
    std::feclearexcept(Flags & ~ProgramFlags);
  return Flags;
}

int getProgramExceptions() { return ProgramFlags; }

void setProgramExceptions(int Flags) { ProgramFlags = Flags; }

void saveProgramExceptions() {
  ProgramFlags = std::fetestexcept(FE_ALL_EXCEPT);
}

void restoreProgramExceptions() {
  if (int Missing = ProgramFlags & ~clearRuntimeExceptions())
    std::feraiseexcept(Missing);
}

void reduceProgramExceptions() {
  int Flags = ProgramFlags;
  collectives::combineToOne(
      &Flags, sizeof Flags,
      {sizeof Flags, detail::reduceElements<ReductionOp::BitOr, int>},
      /*Root=*/0);
  if (collectives::rank() == 0)
    ProgramFlags = Flags;
}

ExceptionRecorder::ExceptionRecorder(bool IsEnabled) : IsEnabled(IsEnabled) {
  if (IsEnabled)
    clearRuntimeExceptions();
}

ExceptionRecorder::~ExceptionRecorder() {
  if (IsEnabled)
    ProgramFlags |= std::fetestexcept(FE_ALL_EXCEPT);
}

} // namespace adppg::runtime
