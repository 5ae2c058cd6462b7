#include "Pages.h"

#include <cerrno>
#include <cstdint>
#include <memory>
#include <sys/mman.h>
#include <unistd.h>

// Linux 5.14 added it; an older kernel rejects it, which is harmless.
#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

namespace adppg::collectives {

void prepareToFill(std::span<std::byte> Data) {
  int Error = errno;
  std::size_t Page = getpagesize();
  std::byte *Middle = Data.data() + Data.size() / 2;
  Middle -= reinterpret_cast<std::uintptr_t>(Middle) % Page;
  unsigned char Resident = 0;
  void *Start = Data.data();
  std::size_t Size = Data.size();
  if (mincore(Middle, 1, &Resident) == 0 && !(Resident & 1) &&
      std::align(Page, Page, Start, Size))
    madvise(Start, Size / Page * Page, MADV_POPULATE_WRITE);
  errno = Error;
}

} // namespace adppg::collectives
