#ifndef ADPPG_LIB_DRIVER_FORWARD_H
#define ADPPG_LIB_DRIVER_FORWARD_H

#include "Job.h"

namespace adppg::driver {

/// Runs the command line with the C compiler. The output of -E ends with a
/// digest of the comments if some are directives, because ccache and the like
/// take equal preprocessor output for an equal program.
bool forwardToCCompiler(Session In);

} // namespace adppg::driver

#endif
