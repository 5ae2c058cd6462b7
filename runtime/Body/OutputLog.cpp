#include "OutputLog.h"

#include "Collectives/Messages/Failure.h"
#include "System/Interrupts.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <deque>
#include <fcntl.h>
#include <queue>
#include <string>
#include <sys/resource.h>
#include <unistd.h>

namespace adppg::runtime {
namespace {

constexpr std::size_t MaxBufferBytes = 1 << 22;

/// Each process has its own standard streams. Any other is rank 0's.
constexpr Address StandardOutputKey = 1, StandardErrorKey = 2;

Address encodeStream(std::FILE *Stream) {
  return Stream == stdout   ? StandardOutputKey
         : Stream == stderr ? StandardErrorKey
                            : toAddress(Stream);
}

std::FILE *decodeStream(Address Key) {
  return Key == StandardOutputKey  ? stdout
         : Key == StandardErrorKey ? stderr
                                   : toPointer<std::FILE>(Key);
}

[[noreturn]] void reportSpillFailure() {
  OutputLog::stopCapture();
  collectives::fail("cannot hold a loop's output in a temporary file: %s",
                    std::strerror(errno));
}

/// Returns the descriptor of an unnamed file, or -1.
int createSpillFile() {
  // The program's RLIMIT_FSIZE must not affect the log.
  rlimit Limit{};
  getrlimit(RLIMIT_FSIZE, &Limit);
  if (Limit.rlim_cur != RLIM_INFINITY)
    return -1;
  char Path[] = P_tmpdir "/adppg-output-XXXXXX";
  const int Descriptor = mkostemp(Path, O_CLOEXEC);
  if (Descriptor >= 0)
    unlink(Path);
  return Descriptor;
}

/// Parses one log.
class LogReader {
public:
  LogReader(FunctionRef<void(int, std::span<char>)> ReadLog, int LogIndex,
            Integer Size)
      : ReadLog(ReadLog), LogIndex(LogIndex), RemainingBytes(Size) {}

  /// Loads CurrentEntry. Returns false at the end of the log.
  bool readNextEntry() {
    if (!RemainingBytes && BlockOffset == Block.size())
      return false;
    consumeBytes(sizeof CurrentEntry,
                 [Destination = reinterpret_cast<char *>(&CurrentEntry)](
                     const char *Text, std::size_t Size) mutable {
                   Destination = std::copy_n(Text, Size, Destination);
                 });
    return true;
  }

  template <class Visitor> void consumeBytes(std::size_t Size, Visitor Visit) {
    while (Size) {
      if (BlockOffset == Block.size())
        readNextBlock();
      std::size_t Length = std::min(Size, Block.size() - BlockOffset);
      Visit(&Block[BlockOffset], Length);
      BlockOffset += Length;
      Size -= Length;
    }
  }

  OutputLog::Entry CurrentEntry{};

private:
  void readNextBlock() {
    Block.resize(std::min(RemainingBytes, LogBlockBytes));
    ReadLog(LogIndex, Block);
    RemainingBytes -= std::ssize(Block);
    BlockOffset = 0;
  }

  FunctionRef<void(int, std::span<char>)> ReadLog;
  int LogIndex;
  Integer RemainingBytes;
  std::vector<char> Block;
  std::size_t BlockOffset = 0;
};

} // namespace

void OutputLog::spillBuffer() {
  if (!hasSpilled())
    WrittenFile = {getpid(), createSpillFile()};
  MaySpill = WrittenFile.Descriptor >= 0;
  if (!MaySpill)
    return;
  for (std::span<const char> Rest = Buffer; !Rest.empty();) {
    ssize_t Count = write(WrittenFile.Descriptor, Rest.data(), Rest.size());
    if (Count <= 0)
      reportSpillFailure();
    Rest = Rest.subspan(Count);
  }
  SpilledSize += std::ssize(Buffer);
  Buffer.clear();
}

void OutputLog::appendEntry(std::FILE *Stream, std::string_view Text) {
  InterruptScope BlockInterrupts(false);
  const int SavedErrno = errno;
  const Address Key = encodeStream(Stream);
  if (Buffer.empty() || LastEntry.ChunkPosition != ChunkPosition ||
      LastEntry.Stream != Key || Text.empty() || !LastEntry.Size) {
    LastEntry = {ChunkPosition, Key, 0};
    LastEntryOffset = Buffer.size();
    Buffer.resize(LastEntryOffset + sizeof LastEntry);
    std::memcpy(&Buffer[LastEntryOffset], &LastEntry, sizeof LastEntry);
  }
  // The log stays well-formed if reading Text faults.
  Buffer.insert(Buffer.end(), Text.begin(), Text.end());
  LastEntry.Size += std::ssize(Text);
  std::memcpy(&Buffer[LastEntryOffset], &LastEntry, sizeof LastEntry);
  if (Buffer.size() > MaxBufferBytes && MaySpill)
    spillBuffer();
  errno = SavedErrno;
}

void OutputLog::recordWrite(std::FILE *Stream, std::string_view Text) {
  if (!Text.empty())
    appendEntry(Stream, Text);
}

void OutputLog::recordFlush(std::FILE *Stream) { appendEntry(Stream, {}); }

int OutputLog::recordPrint(std::FILE *Stream, const char *Format,
                           std::va_list Arguments) {
  InterruptScope BlockInterrupts(false);
  char ShortText[1024];
  std::va_list FirstPass;
  va_copy(FirstPass, Arguments);
  const int Length =
      std::vsnprintf(ShortText, sizeof ShortText, Format, FirstPass);
  va_end(FirstPass);
  if (Length < int(sizeof ShortText)) {
    // After an encoding error, the text before it has been written.
    recordWrite(Stream,
                {ShortText, Length < 0 ? strnlen(ShortText, sizeof ShortText)
                                       : std::size_t(Length)});
    return Length;
  }
  std::vector<char> Text(std::size_t(Length) + 1);
  std::vsnprintf(Text.data(), Text.size(), Format, Arguments);
  recordWrite(Stream, {Text.data(), std::size_t(Length)});
  return Length;
}

void OutputLog::read(std::span<char> Destination) {
  if (hasSpilled() && !ReadOffset && WrittenFile.ProcessId != getpid()) {
    const std::string Path = "/proc/" + std::to_string(WrittenFile.ProcessId) +
                             "/fd/" + std::to_string(WrittenFile.Descriptor);
    ReadFile = {getpid(), open(Path.c_str(), O_RDONLY | O_CLOEXEC)};
  }
  while (!Destination.empty() && ReadOffset < SpilledSize) {
    ssize_t Count =
        pread((ReadFile.ProcessId ? ReadFile : WrittenFile).Descriptor,
              Destination.data(), Destination.size(), ReadOffset);
    if (Count <= 0)
      reportSpillFailure();
    Destination = Destination.subspan(Count);
    ReadOffset += Count;
  }
  if (!Destination.empty())
    std::copy_n(&Buffer[ReadOffset - SpilledSize], Destination.size(),
                Destination.begin());
  ReadOffset += std::ssize(Destination);
}

void OutputLog::closeFiles() {
  for (OpenFile *File : {&WrittenFile, &ReadFile})
    if (File->Descriptor >= 0 && File->ProcessId == getpid())
      close(std::exchange(File->Descriptor, -1));
}

int replayOutput(std::span<const Integer> LogSizes,
                 FunctionRef<void(int, std::span<char>)> ReadLog,
                 Integer LastPosition) {
  std::deque<LogReader> Readers;
  auto IsLater = [](const LogReader *Left, const LogReader *Right) {
    return Left->CurrentEntry.ChunkPosition > Right->CurrentEntry.ChunkPosition;
  };
  std::priority_queue<LogReader *, std::vector<LogReader *>, decltype(IsLater)>
      Queue;
  for (int LogIndex = 0; LogIndex < std::ssize(LogSizes); ++LogIndex)
    if (Readers.emplace_back(ReadLog, LogIndex, LogSizes[LogIndex])
            .readNextEntry())
      Queue.push(&Readers.back());
  int Error = 0;
  while (!Queue.empty()) {
    LogReader *Log = Queue.top();
    Queue.pop();
    const auto [Position, Key, Length] = Log->CurrentEntry;
    const bool IsExecuted = Position <= LastPosition;
    std::FILE *Stream = decodeStream(Key);
    if (IsExecuted && !Length && std::fflush(Stream) != 0)
      Error = errno;
    Log->consumeBytes(Length, [&](const char *Text, std::size_t Size) {
      if (IsExecuted && std::fwrite(Text, 1, Size, Stream) != Size)
        Error = errno;
    });
    if (Log->readNextEntry())
      Queue.push(Log);
  }
  return Error;
}

} // namespace adppg::runtime
