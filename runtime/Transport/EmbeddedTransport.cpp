// adppg-cc links this into an executable in place of Transport.cpp, which it
// has built as the shared library ADPPG_TRANSPORT_LIBRARY, a quoted path. MPI
// is then loaded only if a launcher starts the program on several ranks.
#include "adppg/transport.h"

asm(".pushsection .rodata\n"
    "adppg_transport_begin:\n"
    ".incbin \"" ADPPG_TRANSPORT_LIBRARY "\"\n"
    "adppg_transport_end:\n"
    ".popsection");

extern "C" {
[[gnu::visibility("hidden")]] extern const char adppg_transport_begin[],
    adppg_transport_end[];

adppg::transport::Backend *adppg_load_transport(const char *Begin,
                                                const char *End);
void adppg_preinitialize(int ArgumentCount, char **Arguments,
                         char **Environment);

adppg::transport::Backend *adppg_get_mpi_backend() {
  return adppg_load_transport(adppg_transport_begin, adppg_transport_end);
}
}

// Only an executable may have this section, so the runtime's archive cannot.
[[gnu::used, gnu::section(".preinit_array")]] static auto *adppg_preinit_entry =
    &adppg_preinitialize;
