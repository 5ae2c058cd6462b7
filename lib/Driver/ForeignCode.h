#ifndef ADPPG_LIB_DRIVER_FOREIGNCODE_H
#define ADPPG_LIB_DRIVER_FOREIGNCODE_H

#include "LinkInputs.h"

namespace adppg::driver {

/// The functions of objects without a unit that cannot reach the data or the
/// code of any unit, because no address has escaped to them.
std::set<std::string> findIsolatedFunctions(const CommandLine &Line,
                                            const LinkInputs &Inputs);

} // namespace adppg::driver

#endif
