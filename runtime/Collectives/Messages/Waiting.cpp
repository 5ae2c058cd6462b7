#include "Waiting.h"

#include "adppg/transport.h"

#include <algorithm>
#include <cerrno>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace adppg::collectives {

using namespace std::chrono_literals;

void Doorbell::wake() {
  if (Armed.exchange(0))
    syscall(SYS_futex, &Armed, FUTEX_WAKE, 1);
}

void Doorbell::sleep(std::chrono::nanoseconds AtMost) {
  // The program's errno must survive a timeout.
  int Error = errno;
  timespec Timeout{0, AtMost.count()};
  syscall(SYS_futex, &Armed, FUTEX_WAIT, 1, &Timeout);
  errno = Error;
}

void Backoff::pause(Awaited What) {
  if (!Polls && Blocked)
    Began = std::chrono::steady_clock::now();
  // Some tens of microseconds.
  std::uint64_t Spins = Policy.Crowded ? 0 : 4096;
  if (++Polls <= Spins)
    return;

  auto Now = std::chrono::steady_clock::now();
  if (Polls == Spins + 1)
    Since = Now;
  if (Policy.ServesMpi)
    transport::getBackend().progress();

  // Waking an idle core is slow, so a rank with its own sleeps only once that
  // is a small part of the wait.
  std::chrono::nanoseconds Waited = Now - Since;
  if (What == Awaited::RemoteData || Waited < (Policy.Crowded ? 50us : 20ms)) {
    sched_yield();
    return;
  }

  // The caller polls once more between arming and sleeping.
  Armed = !Armed;
  if (Armed) {
    Policy.Bell->arm();
    return;
  }
  std::chrono::nanoseconds Longest = Policy.ServesMpi ? 1ms : 50ms;
  std::chrono::nanoseconds Shortest = What == Awaited::Neighbour ? 1ms : 50us;
  Policy.Bell->sleep(std::clamp(Waited / 32, Shortest, Longest));
  Policy.Bell->disarm();
}

} // namespace adppg::collectives
