// Undoing what the start of MPI does to the state of the C library.
#ifndef ADPPG_PROCESS_LIBCSTATE_H
#define ADPPG_PROCESS_LIBCSTATE_H

#include <csignal>
#include <cstdlib>
#include <string>
#include <sys/types.h>
#include <vector>

namespace adppg::process {

/// Restores, when it is destroyed: signal dispositions and the signal mask, the
/// random number generators, the locale, the working directory, the umask, the
/// buffering of stdout, and the environment
/// without the launcher's variables. Meanwhile all signals are blocked, and so
/// they stay in the threads that are created.
class SavedLibcState {
public:
  SavedLibcState();
  SavedLibcState(const SavedLibcState &) = delete;
  ~SavedLibcState();

  /// Removes the launcher's variables now, for a process that joins no job.
  void restoreEnvironment() const;

private:
  sigset_t SignalMask;
  struct sigaction SignalActions[NSIG] = {};
  char *RandomState;
  unsigned short Rand48Seed[3] = {};
  std::string Locale;
  int WorkingDirectory;
  mode_t FileModeMask;
  bool WasStdoutUnbuffered;
  char **Environment;
};

} // namespace adppg::process

#endif
