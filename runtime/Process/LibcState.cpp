#include "LibcState.h"

#include "Collectives/Launcher.h"
#include "Control/HazardDetection.h"
#include "Descriptors.h"
#include "Signals.h"

#include <algorithm>
#include <clocale>
#include <cstdio>
#include <fcntl.h>
#include <stdio_ext.h>
#include <sys/stat.h>
#include <tuple>
#include <unistd.h>

namespace adppg::process {

static bool isStdoutUnbuffered() { return __fbufsize(stdout) == 1; }

/// Without the launcher's variables, a child process that is itself an MPI
/// program does not take itself for this rank. The copy is never freed.
static char **copyProgramEnvironment() {
  auto &Entries = *new std::vector<char *>;
  for (char **Entry = environ; Entry && *Entry; ++Entry)
    if (!collectives::isJobVariable(*Entry))
      Entries.push_back(*Entry);
  Entries.push_back(nullptr);
  return Entries.data();
}

SavedLibcState::SavedLibcState()
    : Locale(std::setlocale(LC_ALL, nullptr)),
      WorkingDirectory(open(".", O_PATH | O_CLOEXEC)), FileModeMask(umask(0)),
      WasStdoutUnbuffered(isStdoutUnbuffered()),
      Environment(copyProgramEnvironment()) {
  umask(FileModeMask);

  sigset_t AllSignals;
  sigfillset(&AllSignals);
  pthread_sigmask(SIG_SETMASK, &AllSignals, &SignalMask);
  for (int Signal = 1; Signal < NSIG; ++Signal)
    setKernelAction(Signal, nullptr, &SignalActions[Signal]);

  // rand() and random() share this state.
  alignas(int) static char TemporaryRandomState[128];
  RandomState = initstate(1, TemporaryRandomState, sizeof TemporaryRandomState);
  std::copy_n(seed48(Rand48Seed), std::size(Rand48Seed), Rand48Seed);
}

void SavedLibcState::restoreEnvironment() const { environ = Environment; }

SavedLibcState::~SavedLibcState() {
  restoreEnvironment();
  setstate(RandomState);
  seed48(Rand48Seed);
  std::setlocale(LC_ALL, Locale.c_str());
  std::ignore = fchdir(WorkingDirectory);
  closeDescriptor(WorkingDirectory);
  umask(FileModeMask);

  // MPICH takes the buffer away.
  auto &Buffer = runtime::RestoredStdoutBuffer;
  if (isStdoutUnbuffered() && !WasStdoutUnbuffered)
    std::setvbuf(stdout, Buffer, isatty(STDOUT_FILENO) ? _IOLBF : _IOFBF,
                 sizeof Buffer);

  for (int Signal = 1; Signal < NSIG; ++Signal)
    setKernelAction(Signal, &SignalActions[Signal], nullptr);
  pthread_sigmask(SIG_SETMASK, &SignalMask, nullptr);
}

} // namespace adppg::process
