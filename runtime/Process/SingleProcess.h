// A job of one rank, which needs no MPI.
#ifndef ADPPG_PROCESS_SINGLEPROCESS_H
#define ADPPG_PROCESS_SINGLEPROCESS_H

#include "adppg/transport.h"

namespace adppg::process {

transport::Backend &getSingleProcessBackend();

} // namespace adppg::process

#endif
