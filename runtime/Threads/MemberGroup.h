// Threads that wait for callbacks from one caller. All state is in the object,
// so the threads may be in other processes if it is in shared memory.
#ifndef ADPPG_THREADS_MEMBERGROUP_H
#define ADPPG_THREADS_MEMBERGROUP_H

#include "Support/FunctionRef.h"

#include <atomic>
#include <cfenv>
#include <clocale>
#include <cstdint>
#include <optional>

namespace adppg::runtime {

/// A callback, and the state of the caller in which it must run.
struct TeamJob {
  /// Captures the calling thread's state.
  explicit TeamJob(FunctionRef<void(int Member)> Callback);

  FunctionRef<void(int Member)> Callback;
  locale_t Locale;
  femode_t FloatingPointMode;
  int Exceptions;
};

class MemberGroup {
public:
  struct Options {
    bool IsInOtherProcesses;
    /// Whether each thread has a core to itself, and so may spin.
    bool MaySpin;
  };
  MemberGroup(int ThreadCount, Options Config)
      : ThreadCount(ThreadCount), Config(Config) {}

  /// Makes every thread run \p NewJob. The previous job must be complete.
  void startJob(const TeamJob &NewJob);
  /// Makes serveJobs() return. No job may be running.
  void stopThreads();
  /// Waits for the latest job, and returns the floating-point exceptions that
  /// it newly raised.
  int waitForJob();

  /// The body of each of the group's threads. A thread of another process keeps
  /// its own locale.
  void serveJobs(int Member);

private:
  /// A counter for which threads can wait.
  class EventCounter {
  public:
    /// Wakes the waiters only if the new value is \p WakeValue.
    void increment(std::uint32_t WakeValue, const Options &Config);
    void waitForValue(std::uint32_t Expected, const Options &Config);

  private:
    std::atomic<std::uint32_t> Value = 0, SleeperCount = 0;
  };

  const std::uint32_t ThreadCount;
  const Options Config;

  // A job costs one cache line transfer in each direction.
  alignas(128) EventCounter StartedJobs;
  std::optional<TeamJob> Job;
  /// Counts each thread's completion of each job.
  alignas(128) EventCounter Completions;
  std::atomic<int> RaisedExceptions = 0;
  alignas(128) std::uint32_t JobCount = 0;
};

} // namespace adppg::runtime

#endif
