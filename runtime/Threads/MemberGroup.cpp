#include "MemberGroup.h"

#include <cerrno>
#include <chrono>
#include <climits>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace adppg::runtime {

static void callFutex(std::atomic<std::uint32_t> &Word, int Operation,
                      std::uint32_t Argument, bool IsShared) {
  const int SavedErrno = errno;
  syscall(SYS_futex, &Word, Operation | (IsShared ? 0 : FUTEX_PRIVATE_FLAG),
          Argument, nullptr);
  errno = SavedErrno;
}

static void relaxProcessor() {
#ifdef __x86_64__
  __builtin_ia32_pause();
#endif
}

TeamJob::TeamJob(FunctionRef<void(int Member)> Callback)
    : Callback(Callback), Locale(uselocale(nullptr)),
      Exceptions(std::fetestexcept(FE_ALL_EXCEPT)) {
  fegetmode(&FloatingPointMode);
}

void MemberGroup::EventCounter::increment(std::uint32_t WakeValue,
                                          const Options &Config) {
  if (++Value == WakeValue && SleeperCount > 0)
    callFutex(Value, FUTEX_WAKE, INT_MAX, Config.IsInOtherProcesses);
}

void MemberGroup::EventCounter::waitForValue(std::uint32_t Expected,
                                             const Options &Config) {
  using namespace std::chrono;
  auto IsReached = [&] {
    return Value.load(std::memory_order_acquire) == Expected;
  };
  // Some microseconds.
  constexpr int SpinCount = 256;
  for (int Count = Config.MaySpin ? SpinCount : 1; Count > 0; --Count) {
    if (IsReached())
      return;
    relaxProcessor();
  }
  // Waking an idle core is slow, so a thread that has its own sleeps only once
  // that is a small part of the wait.
  for (const auto Deadline =
           steady_clock::now() + (Config.MaySpin ? 5000us : 50us);
       steady_clock::now() < Deadline; sched_yield())
    if (IsReached())
      return;
  ++SleeperCount;
  for (std::uint32_t Current = 0; (Current = Value) != Expected;)
    callFutex(Value, FUTEX_WAIT, Current, Config.IsInOtherProcesses);
  --SleeperCount;
}

void MemberGroup::startJob(const TeamJob &NewJob) {
  Job = NewJob;
  StartedJobs.increment(++JobCount, Config);
}

void MemberGroup::stopThreads() {
  Job.reset();
  StartedJobs.increment(++JobCount, Config);
}

int MemberGroup::waitForJob() {
  Completions.waitForValue(JobCount * ThreadCount, Config);
  return RaisedExceptions.load(std::memory_order_relaxed)
             ? RaisedExceptions.exchange(0)
             : 0;
}

void MemberGroup::serveJobs(int Member) {
  for (std::uint32_t JobNumber = 1;; ++JobNumber) {
    StartedJobs.waitForValue(JobNumber, Config);
    if (!Job)
      return;
    const TeamJob &Current = *Job;
    if (std::fetestexcept(FE_ALL_EXCEPT) != Current.Exceptions) {
      std::feclearexcept(FE_ALL_EXCEPT);
      fesetexcept(Current.Exceptions);
    }
    fesetmode(&Current.FloatingPointMode);
    // This also refreshes the thread's <ctype.h> tables after a setlocale().
    if (!Config.IsInOtherProcesses)
      uselocale(Current.Locale);
    Current.Callback(Member);
    if (int Raised = std::fetestexcept(FE_ALL_EXCEPT) & ~Current.Exceptions)
      RaisedExceptions |= Raised;
    Completions.increment(JobNumber * ThreadCount, Config);
  }
}

} // namespace adppg::runtime
