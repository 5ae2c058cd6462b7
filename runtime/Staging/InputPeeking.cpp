#include "InputPeeking.h"

#include "System/Interpose.h"
#include "System/Interrupts.h"

#include <algorithm>
#include <fcntl.h>
#include <string_view>
#include <sys/stat.h>
#include <unistd.h>

namespace adppg::runtime {
namespace {

/// Reads the source's buffer, and then its regular file or a copy of its pipe.
class PeekedInput {
public:
  explicit PeekedInput(std::FILE *Source) {
    if (!Source || feof_unlocked(Source))
      return;
    Buffered = {Source->_IO_read_ptr, Source->_IO_read_end};
    const int SourceDescriptor = fileno(Source);
    struct stat Status{};
    if (fstat(SourceDescriptor, &Status) != 0)
      return;
    if (S_ISREG(Status.st_mode)) {
      Descriptor = SourceDescriptor;
      Offset = lseek(Descriptor, 0, SEEK_CUR);
    } else if (int Pipe[2]; S_ISFIFO(Status.st_mode) &&
                            pipe2(Pipe, O_CLOEXEC | O_NONBLOCK) == 0) {
      constexpr std::size_t PipeCapacity = 1 << 16;
      tee(SourceDescriptor, Pipe[1], PipeCapacity, SPLICE_F_NONBLOCK);
      close(Pipe[1]);
      Descriptor = Pipe[0];
      IsPipeCopy = true;
    }
  }
  PeekedInput(const PeekedInput &) = delete;
  ~PeekedInput() {
    if (IsPipeCopy)
      close(Descriptor);
  }

  ssize_t readBytes(char *Destination, std::size_t Size) {
    const InterruptScope BlockInterrupts(false);
    if (!Buffered.empty()) {
      const std::size_t Count = Buffered.copy(Destination, Size);
      Buffered.remove_prefix(Count);
      return ssize_t(Count);
    }
    const ssize_t Count = std::max<ssize_t>(
        0, IsPipeCopy ? read(Descriptor, Destination, Size)
                      : pread(Descriptor, Destination, Size, Offset));
    Offset += Count;
    return Count;
  }

private:
  std::string_view Buffered;
  int Descriptor = -1;
  off_t Offset = 0;
  bool IsPipeCopy = false;
};

} // namespace

std::FILE *openPeekingStream(std::FILE *Source) {
  const cookie_io_functions_t Functions = {
      .read =
          [](void *Input, char *Destination, std::size_t Size) {
            return static_cast<PeekedInput *>(Input)->readBytes(Destination,
                                                                Size);
          },
      .write = nullptr,
      .seek = nullptr,
      .close =
          [](void *Input) {
            delete static_cast<PeekedInput *>(Input);
            return 0;
          }};
  auto *Input = new PeekedInput(Source);
  // An import of this function would be taken for the program's, and make
  // mayUseMemoryStreams() true.
  static constinit NextSymbol<std::FILE *(void *, const char *,
                                          cookie_io_functions_t)>
      OpenCookieStream("fopencookie");
  std::FILE *Stream = (*OpenCookieStream)(Input, "r", Functions);
  if (!Stream)
    delete Input;
  return Stream;
}

} // namespace adppg::runtime
