#include "adppg/transport.h"

namespace adppg::transport {

static Backend *ActiveBackend = nullptr;

Backend &getBackend() {
  if (!ActiveBackend) [[unlikely]]
    ActiveBackend = adppg_get_mpi_backend();
  return *ActiveBackend;
}

void setBackend(Backend &NewBackend) { ActiveBackend = &NewBackend; }

} // namespace adppg::transport
