#include "SharedMemory.h"

#include <algorithm>
#include <cstdio>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace adppg::collectives {

FileHandle describeFile(int Descriptor) {
  FileHandle Handle;
  struct stat Status{};
  if (fstat(Descriptor, &Status) == 0)
    std::snprintf(Handle.Path, sizeof Handle.Path, "/proc/%d/fd/%d", getpid(),
                  Descriptor);
  Handle.Device = Status.st_dev;
  Handle.Inode = Status.st_ino;
  return Handle;
}

int openFile(const FileHandle &Handle, int AccessMode) {
  // In another PID namespace the path names another process's file.
  struct stat Status{};
  if (stat(Handle.Path, &Status) != 0 || Status.st_dev != Handle.Device ||
      Status.st_ino != Handle.Inode)
    return -1;
  return open(Handle.Path, AccessMode | O_CLOEXEC);
}

/// Null on failure.
static std::shared_ptr<void> mapFile(const FileHandle &Handle,
                                     std::size_t Size) {
  int Descriptor = openFile(Handle, O_RDWR);
  void *Start =
      mmap(nullptr, Size, PROT_READ | PROT_WRITE, MAP_SHARED, Descriptor, 0);
  syscall(SYS_close, Descriptor);
  if (Start == MAP_FAILED)
    return nullptr;
  return {Start, [Size](void *Address) { munmap(Address, Size); }};
}

std::shared_ptr<void> mapSharedMemory(std::size_t Size) {
  transport::Backend &Transport = transport::getBackend();
  int Descriptor = Transport.getRank(transport::Scope::Node) == 0
                       ? memfd_create("adppg-channels", MFD_CLOEXEC)
                       : -1;
  FileHandle Handle = Descriptor >= 0 && ftruncate(Descriptor, off_t(Size)) == 0
                          ? describeFile(Descriptor)
                          : FileHandle();
  std::shared_ptr<void> Mapping = mapFile(gatherOnNode(Handle).front(), Size);
  bool IsMappedEverywhere =
      std::ranges::min(gatherOnNode<int>(Mapping != nullptr));
  if (Descriptor >= 0)
    syscall(SYS_close, Descriptor);
  if (IsMappedEverywhere)
    return Mapping;
  return {Transport.shareMemory(Size), [](void *) {}};
}

} // namespace adppg::collectives
