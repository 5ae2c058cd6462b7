#ifndef ADPPG_LIB_DRIVER_TRANSPORTOBJECT_H
#define ADPPG_LIB_DRIVER_TRANSPORTOBJECT_H

#include "Job.h"

namespace adppg::driver {

/// Builds the only part of the runtime that depends on the MPI, or takes it
/// from the cache. With \p LoadsOnDemand the object embeds it as a shared
/// library, if the MPI allows that.
bool buildTransportObject(Session In, bool LoadsOnDemand,
                          const std::string &OutputPath);

} // namespace adppg::driver

#endif
