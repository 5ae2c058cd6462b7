// Explains a failed link of objects that another version of adppg-cc compiled.
#ifndef ADPPG_LIB_DRIVER_STALEINPUTS_H
#define ADPPG_LIB_DRIVER_STALEINPUTS_H

#include "Job.h"

namespace adppg::driver {

/// Reports each object, archive member or shared library that \p LinkCommand
/// reads and that needs another version of the runtime. \p LinkCommand has no
/// output option.
void reportStaleInputs(Session In, const Command &LinkCommand);

} // namespace adppg::driver

#endif
