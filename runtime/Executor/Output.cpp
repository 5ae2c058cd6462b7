#include "Output.h"

#include "Memory/Protection.h"
#include "adppg/collectives.h"

#include <algorithm>
#include <cwchar>

namespace adppg::runtime {

/// A loop may be passed an indeterminate pointer that it never uses. Testing
/// one takes system calls.
static bool isAccessible(std::FILE *Stream) {
  if (Stream && (Stream == stdout || Stream == stderr))
    return true;
  return isReadable(toAddress(Stream)) &&
         isReadable(toAddress(Stream) + Integer(sizeof *Stream) - 1);
}

bool isReplayable(std::FILE *Stream) {
  return canCaptureOutput() &&
         (!isAccessible(Stream) ||
          (fileno_unlocked(Stream) >= 0 && std::fwide(Stream, 0) <= 0));
}

ByteMap getBufferBytes(std::FILE *Stream) {
  if (!isAccessible(Stream) || Stream->_IO_buf_base >= Stream->_IO_buf_end)
    return {};
  return {toAddress(Stream->_IO_buf_base), toAddress(Stream->_IO_buf_end)};
}

void sendOutput(OutputLog &Log) {
  std::vector<char> Message;
  for (Integer RemainingBytes = Log.size(); RemainingBytes;
       RemainingBytes -= std::ssize(Message)) {
    Message.resize(std::min(RemainingBytes, LogBlockBytes));
    Log.read(Message);
    collectives::send(0, Message.data(), Message.size());
  }
}

int replayRankOutput(OutputLog &Log, std::span<const Integer> LogSizes,
                     Integer LastPosition) {
  return replayOutput(
      LogSizes,
      [&](int Rank, std::span<char> Block) {
        if (Rank)
          collectives::receive(Rank, Block.data(), Block.size());
        else
          Log.read(Block);
      },
      LastPosition);
}

} // namespace adppg::runtime
