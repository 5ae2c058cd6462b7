#ifndef ADPPG_LIB_DRIVER_LINKTIMETRANSLATION_H
#define ADPPG_LIB_DRIVER_LINKTIMETRANSLATION_H

#include "Job.h"

namespace adppg::driver {

/// Translates the units of the link \p In.Line that are deferred, or that gain
/// from seeing the other files. \p In.Line must have no sources. Returns it
/// with those objects replaced, or no result after an error.
std::optional<CommandLine> translateAtLinkTime(Session In);

} // namespace adppg::driver

#endif
