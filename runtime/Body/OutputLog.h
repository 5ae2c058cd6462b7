// Captures the stream output of a loop body, and replays it in iteration order.
//
// The runtime interposes the output functions that a parallel loop may call. A
// thread with an active log records the call and never dereferences the stream,
// which may belong to another process.
#ifndef ADPPG_BODY_OUTPUTLOG_H
#define ADPPG_BODY_OUTPUTLOG_H

#include "Support/Address.h"
#include "Support/FunctionRef.h"

#include <cstdarg>
#include <cstdio>
#include <span>
#include <string_view>
#include <sys/types.h>
#include <vector>

namespace adppg::runtime {

/// One thread's output. A bounded amount is buffered in memory, and the rest is
/// spilled to a temporary file. Allocates nothing until there is output.
class OutputLog {
public:
  OutputLog() = default;
  OutputLog(const OutputLog &) = delete;
  ~OutputLog() { closeFiles(); }

  /// Until stopCapture(), records this thread's output as that of the chunk at
  /// \p Position, which must not decrease between calls.
  void startCapture(Integer Position) {
    ChunkPosition = Position;
    ActiveLog = this;
  }
  static void stopCapture() { ActiveLog = nullptr; }
  /// Returns the log that captures this thread's output, or null.
  static OutputLog *getActive() { return ActiveLog; }

  void recordWrite(std::FILE *Stream, std::string_view Text);
  /// Records vfprintf(), and returns its result.
  int recordPrint(std::FILE *Stream, const char *Format,
                  std::va_list Arguments);
  /// \p Stream is null for all streams.
  void recordFlush(std::FILE *Stream);

  /// The size of the log in bytes.
  Integer size() const { return SpilledSize + std::ssize(Buffer); }
  /// Consumes the next bytes, in any process that shares the log's memory.
  void read(std::span<char> Destination);
  bool hasSpilled() const { return SpilledSize > 0; }
  /// Closes the descriptors that the calling process has of the temporary file.
  void closeFiles();

  /// Followed by Size bytes of text. An entry of Size 0 is a flush.
  struct Entry {
    Integer ChunkPosition;
    Address Stream;
    Integer Size;
  };

private:
  struct OpenFile {
    pid_t ProcessId = 0;
    int Descriptor = -1;
  };

  void appendEntry(std::FILE *Stream, std::string_view Text);
  void spillBuffer();

  static inline constinit thread_local OutputLog *ActiveLog = nullptr;
  Integer ChunkPosition = 0;

  /// The log is SpilledSize bytes in the file, followed by Buffer.
  OpenFile WrittenFile, ReadFile;
  Integer SpilledSize = 0, ReadOffset = 0;
  /// False once creating a temporary file has failed; Buffer is then unbounded.
  bool MaySpill = true;
  std::vector<char> Buffer;
  /// The last entry in Buffer, which may still grow, and its offset.
  Entry LastEntry{};
  std::size_t LastEntryOffset = 0;
};

/// replayOutput() reads a log in blocks of this size, except for the last.
constexpr Integer LogBlockBytes = 1 << 16;

/// On rank 0. Reads all of the logs whose sizes are \p LogSizes through \p
/// ReadLog, and writes the output of the chunks up to and including the one at
/// \p LastPosition. Returns the errno of the last failed write, or 0.
int replayOutput(std::span<const Integer> LogSizes,
                 FunctionRef<void(int LogIndex, std::span<char>)> ReadLog,
                 Integer LastPosition);

/// Whether calls of the output functions reach the runtime's definitions, as
/// they do unless the runtime is in a library that the program has loaded
/// after the C library.
bool canCaptureOutput();

/// If this thread has an active log, records the message of a failed assertion
/// and calls throwTermination().
void captureFailedAssertion(const char *Assertion, const char *File,
                            unsigned Line, const char *Function);

} // namespace adppg::runtime

#endif
