#ifndef ADPPG_LIB_DRIVER_JOB_H
#define ADPPG_LIB_DRIVER_JOB_H

#include "Workspace.h"
#include "adppg/Driver/CommandLine.h"

#include "llvm/Support/Program.h"

#include <optional>
#include <string>

namespace adppg::driver {

/// What every step of one command shares.
struct Session {
  const CommandLine &Line;
  Workspace &Files;
};

Command operator+(Command First, const Command &Second);

/// Reports a program that cannot be found, with \p Remedy.
bool requireProgram(llvm::StringRef Name, llvm::StringRef Remedy);
bool requireMpiCompiler(const CommandLine &Line);

struct JobStreams {
  std::optional<std::string> Stdin, Stdout;
  /// Keep stderr for messages(), so that jobs do not talk over each other.
  bool HoldMessages = true;
};

/// A compiler running beside this process. Destroying it waits for it.
class Job {
public:
  Job(Session In, const Command &Words, const JobStreams &Streams = {});
  /// Runs \p Main in a copy of this process, which must have only one thread.
  /// Its result is the exit status.
  Job(Session In, llvm::function_ref<int()> Main);
  Job(const Job &) = delete;
  ~Job() { succeeded(); }

  /// Waits, and returns the exit status; negative if it did not exit.
  int waitForStatus();
  /// Waits, and says whether it exited with 0.
  bool succeeded() { return waitForStatus() == 0; }
  /// Waits, and returns what it wrote on stderr.
  std::string messages();
  /// Waits, prints its messages, and says whether it succeeded.
  bool finish();

  /// Whether it has started, and has not been waited for.
  bool isRunning() const { return !Status; }
  int getProcessId() const { return Process.Pid; }

private:
  std::string Name;
  llvm::sys::ProcessInfo Process;
  std::optional<std::string> MessageFile;
  std::string Mishap; ///< Why it did not start, or the signal that ended it.
  std::optional<int> Status;
};

/// Runs a command to its end on this process's own streams.
bool run(Session In, const Command &Words);

} // namespace adppg::driver

#endif
