#ifndef ADPPG_COLLECTIVES_MESSAGES_SHAREDMEMORY_H
#define ADPPG_COLLECTIVES_MESSAGES_SHAREDMEMORY_H

#include "adppg/transport.h"

#include <cstddef>
#include <memory>
#include <sys/types.h>
#include <vector>

namespace adppg::collectives {

/// How another process of the node finds a file that this one has open.
struct FileHandle {
  char Path[64] = "";
  dev_t Device = 0;
  ino_t Inode = 0;
};
FileHandle describeFile(int Descriptor);
/// Returns a new descriptor, or -1.
int openFile(const FileHandle &Handle, int AccessMode);

/// Collective over the node: returns each rank's \p Value.
template <class T> std::vector<T> gatherOnNode(const T &Value) {
  transport::Backend &Transport = transport::getBackend();
  std::vector<T> Values(Transport.getSize(transport::Scope::Node));
  Transport.gatherAll(transport::Scope::Node, &Value, Values.data(), sizeof(T));
  return Values;
}

/// Collective over the node: maps the same \p Size bytes into each rank. They
/// are an anonymous file, which takes no room in /dev/shm, unless some rank
/// cannot open that; then they are an MPI window.
std::shared_ptr<void> mapSharedMemory(std::size_t Size);

} // namespace adppg::collectives

#endif
