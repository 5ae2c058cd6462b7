// Loads the shared library that EmbeddedTransport.cpp holds, and with it MPI.
#include "adppg/transport.h"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <string>
#include <sys/mman.h>
#include <unistd.h>

namespace adppg::process {

[[noreturn]] static void failToLoad(const char *Reason) {
  std::fprintf(stderr, "adppg: error: cannot load the MPI library: %s\n",
               Reason);
  ::_exit(EXIT_FAILURE);
}

extern "C" transport::Backend *adppg_load_transport(const char *Begin,
                                                    const char *End) {
  // It stays open, so that debuggers can read the library. They would take
  // /proc/self for their own process.
  int Descriptor = memfd_create("adppg-transport", MFD_CLOEXEC);
  if (Descriptor < 0 || write(Descriptor, Begin, End - Begin) != End - Begin)
    failToLoad(std::strerror(errno));
  char ProcessId[32] = "";
  if (readlink("/proc/self", ProcessId, sizeof ProcessId - 1) < 0)
    failToLoad("/proc is not mounted");
  std::string Path =
      std::string("/proc/") + ProcessId + "/fd/" + std::to_string(Descriptor);
  void *Library = dlopen(Path.c_str(), RTLD_LAZY | RTLD_GLOBAL);
  void *Entry = Library ? dlsym(Library, "adppg_get_mpi_backend") : nullptr;
  if (!Entry)
    failToLoad(dlerror());
  return reinterpret_cast<decltype(&adppg_get_mpi_backend)>(Entry)();
}

} // namespace adppg::process
