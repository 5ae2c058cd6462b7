// Counters and timers for each parallel loop, and the file that ADPPG_STATS
// names.
#ifndef ADPPG_STATISTICS_STATISTICS_H
#define ADPPG_STATISTICS_STATISTICS_H

#include "Planner/ProcessGrid.h"
#include "Support/Clock.h"

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace adppg::runtime {

/// One rank's time in a loop, in seconds. Blocked time counts only in Total.
struct RankTimes {
  double Compute = 0, Communication = 0, Total = 0;
};

/// Adds the elapsed time to the current \p Category of \p Times, until it is
/// destroyed. Does nothing if \p Times is null.
class ScopedTimer {
public:
  ScopedTimer(RankTimes *Times, double RankTimes::*Category) : Times(Times) {
    switchCategory(Category);
  }
  ScopedTimer(const ScopedTimer &) = delete;
  ~ScopedTimer() { switchCategory(nullptr); }

  void switchCategory(double RankTimes::*NewCategory) {
    if (Times)
      recordElapsedTime();
    Category = NewCategory;
  }

private:
  void recordElapsedTime();

  RankTimes *Times;
  double RankTimes::*Category = nullptr;
  double StartTime = 0, BlockedSeconds = 0;
};

/// Returns this rank's times over the distributed executions of a loop. \p
/// SiteAddress is the address of its LoopSite on rank 0.
RankTimes &getLocalTimes(std::uintptr_t SiteAddress);

struct LoopStatistics {
  std::string File;
  int Line = 0;
  bool IsMarked = true;
  Integer CallCount = 0, DistributedCallCount = 0;
  /// The distributed calls that ran in a batch of several loops.
  Integer TiledCallCount = 0;
  /// The calls, distributed or not, that ran on several threads.
  Integer ThreadedCallCount = 0;
  /// The process grid of the most recent distributed call.
  GridShape Shape{1, 1};
  /// Indexed by rank. The iterations of a grid row are divided among its ranks.
  std::vector<Integer> IterationCounts;
  std::vector<RankTimes> DistributedTimes;
  /// The times of the calls that ran only on rank 0.
  RankTimes RootOnlyTimes;
  /// The calls that the team dispatched: their total time, and the time in the
  /// body by rank, which is that of the rank's slowest thread.
  Nanoseconds TeamTime = 0;
  std::vector<Nanoseconds> TeamComputeTimes;
};

/// Must be called on the main thread of rank 0.
LoopStatistics &getLoopStatistics(detail::LoopSite &Site);
/// Records a call that ran only on rank 0.
LoopStatistics &recordRootOnlyCall(detail::LoopSite &Site,
                                   Integer IterationCount);
/// Records a distributed call. Under a dynamic schedule, \p Chunks holds the
/// chunks that each rank executed.
void recordDistributedCall(detail::LoopSite &Site, const LoopHeader &Loop,
                           std::span<const std::vector<IterationSet>> Chunks,
                           const ProcessGrid &Grid = {});

/// What one member of a team did in one call.
struct MemberReport {
  Nanoseconds BusyTime = 0;
  Integer IterationCount = 0;
};
/// Records a call that took \p Elapsed. Rank 0 ran the iterations that \p
/// Members, which are in rank order, did not.
void recordTeamCall(detail::LoopSite &Site, Integer TripCount,
                    Nanoseconds Elapsed, std::span<const MemberReport> Members,
                    FunctionRef<int(int Member)> GetRank);

struct ResourceUsage {
  std::uint64_t SentBytes, SentMessageCount, PeakMemoryBytes;
};
/// Collective. Returns the usage of every rank on rank 0, and stores their
/// times in its LoopStatistics.
std::vector<ResourceUsage> gatherResourceUsage();

/// Returns false if the file at \p Path could not be written.
bool writeStatistics(const std::string &Path,
                     const std::vector<ResourceUsage> &UsageByRank);

} // namespace adppg::runtime

#endif
