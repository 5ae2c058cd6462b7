#include "Input.h"

#include "Descriptors.h"

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <deque>
#include <fcntl.h>
#include <fstream>
#include <mutex>
#include <poll.h>
#include <string>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <thread>
#include <unistd.h>
#include <utility>

namespace adppg::process {

/// The end that the thread writes to, or -1 once that is closed.
static int RelayOutput = -1;
static constinit std::mutex CloseMutex;
static constinit std::atomic<bool> IsMainThreadExiting = false;

static void closeAndUnlock() {
  if (RelayOutput >= 0)
    closeDescriptor(std::exchange(RelayOutput, -1));
  CloseMutex.unlock();
}

/// Whether the main thread has called pthread_exit(), and every other thread
/// but the caller has ended.
static bool isLastThread() {
  std::ifstream Status("/proc/self/status");
  bool HasMainThreadEnded = false;
  for (std::string Line; std::getline(Status, Line);) {
    HasMainThreadEnded |= Line.starts_with("State:\tZ");
    if (Line == "Threads:\t2")
      return HasMainThreadEnded;
  }
  return false;
}

void noteMainThreadExit() { IsMainThreadExiting = true; }

static void relayInput(int Source) {
  constexpr int PollMilliseconds = 250;
  std::deque<std::string> PendingInput;
  while (Source >= 0 || !PendingInput.empty()) {
    pollfd Ends[] = {{Source, POLLIN},
                     {PendingInput.empty() ? -1 : RelayOutput, POLLOUT}};
    if (poll(Ends, 2, PollMilliseconds) == 0 && IsMainThreadExiting &&
        isLastThread())
      break;
    if (Ends[0].revents) {
      char Buffer[1 << 16];
      if (ssize_t ReadBytes = read(Source, Buffer, sizeof Buffer);
          ReadBytes > 0)
        PendingInput.emplace_back(Buffer, ReadBytes);
      else if (!ReadBytes || errno != EAGAIN)
        Source = -1;
    }
    if (Ends[1].revents) {
      std::string &Front = PendingInput.front();
      ssize_t WrittenBytes = write(RelayOutput, Front.data(), Front.size());
      // If the program has closed its input, the rest is dropped.
      Front.erase(0, WrittenBytes >= 0 ? WrittenBytes
                     : errno == EAGAIN ? 0
                                       : Front.size());
      if (Front.empty())
        PendingInput.pop_front();
    }
  }
  CloseMutex.lock();
  closeAndUnlock();
}

void drainInput() {
  const char *Rank = std::getenv("PMI_RANK");
  struct stat Input{};
  int Ends[2];
  if (!Rank || std::string_view(Rank) != "0" || fstat(STDIN_FILENO, &Input) ||
      !S_ISFIFO(Input.st_mode) || pipe2(Ends, O_CLOEXEC))
    return;
  // Room for what arrives while the thread waits for a core.
  fcntl(STDIN_FILENO, F_SETPIPE_SZ, 1 << 20);
  int Launcher = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
  syscall(SYS_dup3, Ends[0], STDIN_FILENO, 0);
  closeDescriptor(Ends[0]);
  RelayOutput = Ends[1];
  fcntl(RelayOutput, F_SETFL, O_NONBLOCK);
  // The input would never end while a child held a copy of this end.
  pthread_atfork([] { CloseMutex.lock(); }, [] { CloseMutex.unlock(); },
                 closeAndUnlock);
  std::thread(relayInput, Launcher).detach();
}

} // namespace adppg::process
