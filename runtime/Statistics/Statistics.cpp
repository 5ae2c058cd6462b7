#include "Statistics.h"

#include "adppg/collectives.h"

#include <algorithm>
#include <cfenv>
#include <chrono>
#include <cstdio>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <utility>

namespace adppg {
namespace {

struct StatisticsRegistry {
  /// Another thread may register loops while it loads a library.
  std::mutex Mutex;
  std::deque<runtime::LoopStatistics> Loops;
  std::map<std::uintptr_t, runtime::RankTimes> TimesBySite;
};

StatisticsRegistry &getRegistry() {
  static auto *Instance = new StatisticsRegistry;
  return *Instance;
}

std::uint64_t readPeakMemoryBytes() {
  // getrusage() would include the launcher's memory from before exec.
  unsigned long long Kilobytes = 0;
  if (std::FILE *StatusFile = std::fopen("/proc/self/status", "re")) {
    for (char Line[256]; std::fgets(Line, sizeof Line, StatusFile);)
      std::sscanf(Line, "VmHWM: %llu", &Kilobytes);
    std::fclose(StatusFile);
  }
  return Kilobytes * 1024;
}

/// Returns the byte length of the first UTF-8 character of \p Text, or 0 if it
/// is invalid.
std::size_t getUtf8CharacterLength(std::string_view Text) {
  auto LeadByte = static_cast<unsigned char>(Text[0]);
  std::size_t Length = LeadByte < 0x80   ? 1
                       : LeadByte < 0xC2 ? 0
                       : LeadByte < 0xE0 ? 2
                       : LeadByte < 0xF0 ? 3
                       : LeadByte < 0xF5 ? 4
                                         : 0;
  for (std::size_t I = 1; I < Length; ++I)
    if (I == Text.size() || (Text[I] & 0xC0) != 0x80)
      return 0;
  return Length;
}

/// Formats \p Text as a JSON string. Invalid UTF-8 bytes are treated as
/// Latin-1.
std::string formatJsonString(std::string_view Text) {
  std::string Quoted = "\"";
  while (!Text.empty()) {
    auto LeadByte = static_cast<unsigned char>(Text[0]);
    std::size_t Length = getUtf8CharacterLength(Text);
    if (!Length || LeadByte < ' ' || LeadByte == '"' || LeadByte == '\\') {
      char Escape[8];
      std::snprintf(Escape, sizeof Escape, "\\u%04x", LeadByte);
      Quoted += Escape;
    } else {
      Quoted += Text.substr(0, Length);
    }
    Text.remove_prefix(std::max<std::size_t>(Length, 1));
  }
  return Quoted + '"';
}

template <class Container, class Formatter>
std::string formatJsonArray(const Container &Items, const char *Separator,
                            Formatter Format) {
  std::string Text = "[";
  for (const auto &Item : Items)
    Text += (Text.size() > 1 ? Separator : "") + Format(Item);
  return Text + "]";
}

/// Collective. On rank 0, returns the \p LocalValue of every rank.
template <class T> std::vector<T> gatherValues(const T &LocalValue) {
  std::vector<T> Values(collectives::size(), LocalValue);
  std::vector<collectives::Block> Blocks(Values.size());
  for (std::size_t Rank = 0; Rank < Values.size(); ++Rank)
    Blocks[Rank] = {Rank * sizeof(T), sizeof(T)};
  collectives::gather(Values.data(), Blocks, 0);
  return Values;
}

/// The waiting time of a rank is the longest total time of any rank, minus its
/// own compute and communication time.
std::string formatTimes(std::vector<runtime::RankTimes> TimesByRank,
                        const runtime::RankTimes &RootOnlyTimes) {
  double MaxTotalSeconds =
      std::ranges::max(TimesByRank, {}, &runtime::RankTimes::Total).Total +
      RootOnlyTimes.Total;
  TimesByRank.front().Compute += RootOnlyTimes.Compute;
  auto FormatField = [&](const std::string &Name, auto GetSeconds) {
    return ", \"" + Name + "_seconds\": " +
           formatJsonArray(
               TimesByRank, ", ", [&](const runtime::RankTimes &Times) {
                 // Avoid a decimal point, which depends on the program's
                 // locale.
                 double Nanoseconds =
                     1e9 * std::max(0.0, std::invoke(GetSeconds, Times));
                 return std::to_string(Integer(Nanoseconds)) + "e-9";
               });
  };
  return FormatField("compute", &runtime::RankTimes::Compute) +
         FormatField("communication", &runtime::RankTimes::Communication) +
         FormatField("waiting", [&](const runtime::RankTimes &Times) {
           return MaxTotalSeconds - Times.Compute - Times.Communication;
         });
}

} // namespace

bool detail::registerSite(LoopSite &Site) noexcept {
  StatisticsRegistry &Registry = getRegistry();
  std::lock_guard Lock(Registry.Mutex);
  if (!Site.Record)
    Site.Record = &Registry.Loops.emplace_back(
        runtime::LoopStatistics{Site.File, Site.Line, Site.IsMarked});
  return true;
}

runtime::LoopStatistics &runtime::getLoopStatistics(detail::LoopSite &Site) {
  // A constructor may run a loop before its site is registered.
  if (!Site.Record)
    registerSite(Site);
  auto &Statistics = *static_cast<LoopStatistics *>(Site.Record);
  if (Statistics.IterationCounts.empty())
    Statistics.IterationCounts.resize(collectives::size());
  return Statistics;
}

runtime::LoopStatistics &runtime::recordRootOnlyCall(detail::LoopSite &Site,
                                                     Integer IterationCount) {
  LoopStatistics &Statistics = getLoopStatistics(Site);
  ++Statistics.CallCount;
  Statistics.IterationCounts[0] += IterationCount;
  return Statistics;
}

void runtime::recordDistributedCall(
    detail::LoopSite &Site, const runtime::LoopHeader &Loop,
    std::span<const std::vector<runtime::IterationSet>> Chunks,
    const runtime::ProcessGrid &Grid) {
  LoopStatistics &Statistics = getLoopStatistics(Site);
  ++Statistics.CallCount;
  ++Statistics.DistributedCallCount;
  Statistics.Shape = Grid.getShape();
  int RankCount = int(Statistics.IterationCounts.size()),
      RanksPerRow = Grid.getRanksPerRow();
  for (int Rank = 0; detail::MustEnterRuntime && Rank < RankCount; ++Rank)
    if (!runtime::isDynamic(Loop.LoopSchedule))
      Statistics.IterationCounts[Rank] +=
          (runtime::countIterations(
               Grid.getOuterIterations(Loop, Rank, RankCount)) +
           RanksPerRow - 1 - Rank % RanksPerRow) /
          RanksPerRow;
    else
      for (const runtime::IterationSet &Chunk : Chunks[Rank])
        Statistics.IterationCounts[Rank] += Chunk.End - Chunk.Begin;
}

void runtime::recordTeamCall(detail::LoopSite &Site, Integer TripCount,
                             Nanoseconds Elapsed,
                             std::span<const MemberReport> Members,
                             FunctionRef<int(int Member)> GetRank) {
  LoopStatistics &Statistics = recordRootOnlyCall(Site, TripCount);
  Statistics.TeamTime += Elapsed;
  Statistics.TeamComputeTimes.resize(Statistics.IterationCounts.size());
  if (Members.empty()) {
    Statistics.TeamComputeTimes[0] += Elapsed;
    return;
  }
  const int MemberCount = int(Members.size());
  Statistics.DistributedCallCount += GetRank(MemberCount - 1) != 0;
  Statistics.ThreadedCallCount += GetRank(1) == 0;
  Nanoseconds RankTime = 0;
  for (int Member = 0; Member < MemberCount; ++Member) {
    const int Rank = GetRank(Member);
    Statistics.IterationCounts[0] -= Members[Member].IterationCount;
    Statistics.IterationCounts[Rank] += Members[Member].IterationCount;
    RankTime = std::max(RankTime, Members[Member].BusyTime);
    if (Member + 1 == MemberCount || GetRank(Member + 1) != Rank)
      Statistics.TeamComputeTimes[Rank] += std::exchange(RankTime, 0);
  }
}

void runtime::ScopedTimer::recordElapsedTime() {
  using namespace std::chrono;
  // Hide the floating-point exceptions of this arithmetic from the program.
  std::fenv_t Environment;
  std::feholdexcept(&Environment);
  double Now = duration<double>(steady_clock::now().time_since_epoch()).count();
  double Elapsed = Now - std::exchange(StartTime, Now);
  double PreviousBlockedSeconds =
      std::exchange(BlockedSeconds, collectives::secondsBlocked());
  if (Category) {
    Times->*Category += Elapsed - (BlockedSeconds - PreviousBlockedSeconds);
    Times->Total += Elapsed;
  }
  std::fesetenv(&Environment);
}

runtime::RankTimes &runtime::getLocalTimes(std::uintptr_t SiteAddress) {
  return getRegistry().TimesBySite[SiteAddress];
}

std::vector<runtime::ResourceUsage> runtime::gatherResourceUsage() {
  collectives::Traffic Sent = collectives::traffic();
  std::vector<ResourceUsage> UsageByRank = gatherValues(
      ResourceUsage{Sent.Bytes, Sent.Messages, readPeakMemoryBytes()});
  // Every rank takes part in every distributed call, so all have the same
  // sites.
  for (const auto &[SiteAddress, LocalTimes] : getRegistry().TimesBySite)
    if (std::vector<RankTimes> TimesByRank = gatherValues(LocalTimes);
        !collectives::rank())
      getLoopStatistics(*reinterpret_cast<detail::LoopSite *>(SiteAddress))
          .DistributedTimes = TimesByRank;
  return UsageByRank;
}

bool runtime::writeStatistics(const std::string &Path,
                              const std::vector<ResourceUsage> &UsageByRank) {
  using std::to_string;
  std::uint64_t TotalBytes = 0, TotalMessageCount = 0;
  for (const ResourceUsage &Usage : UsageByRank) {
    TotalBytes += Usage.SentBytes;
    TotalMessageCount += Usage.SentMessageCount;
  }
  std::vector<LoopStatistics> Loops(getRegistry().Loops.begin(),
                                    getRegistry().Loops.end());
  std::ranges::stable_sort(Loops, {}, [](const LoopStatistics &Statistics) {
    return std::tie(Statistics.File, Statistics.Line);
  });
  const auto UnmarkedLoops =
      std::ranges::stable_partition(Loops, &LoopStatistics::IsMarked);
  const std::span MarkedLoops(Loops.begin(), UnmarkedLoops.begin());
  auto FormatLoop = [&](LoopStatistics Statistics) {
    Statistics.IterationCounts.resize(UsageByRank.size());
    Statistics.DistributedTimes.resize(UsageByRank.size());
    Statistics.RootOnlyTimes.Total += 1e-9 * double(Statistics.TeamTime);
    for (std::size_t Rank = 0; Rank < Statistics.TeamComputeTimes.size();
         ++Rank)
      Statistics.DistributedTimes[Rank].Compute +=
          1e-9 * double(Statistics.TeamComputeTimes[Rank]);
    return "{\"file\": " + formatJsonString(Statistics.File) +
           ", \"line\": " + to_string(Statistics.Line) +
           ", \"calls\": " + to_string(Statistics.CallCount) +
           ", \"split_calls\": " + to_string(Statistics.DistributedCallCount) +
           ", \"iterations\": " +
           formatJsonArray(Statistics.IterationCounts, ", ",
                           [](Integer Count) { return to_string(Count); }) +
           ", \"grid\": " +
           formatJsonArray(
               std::array{int(UsageByRank.size()) /
                              (Statistics.Shape[0] * Statistics.Shape[1]),
                          Statistics.Shape[0], Statistics.Shape[1]},
               ", ", [](int Extent) { return to_string(Extent); }) +
           ", \"tiled_calls\": " + to_string(Statistics.TiledCallCount) +
           ", \"threaded_calls\": " + to_string(Statistics.ThreadedCallCount) +
           formatTimes(Statistics.DistributedTimes, Statistics.RootOnlyTimes) +
           "}";
  };
  std::string Text =
      "{\"version\": 1, \"ranks\": " + to_string(UsageByRank.size()) +
      ", \"bytes\": " + to_string(TotalBytes) +
      ", \"messages\": " + to_string(TotalMessageCount) +
      ",\n \"peak_memory\": " +
      formatJsonArray(UsageByRank, ", ",
                      [](const ResourceUsage &Usage) {
                        return to_string(Usage.PeakMemoryBytes);
                      }) +
      ",\n \"loops\": " +
      formatJsonArray(MarkedLoops, ",\n           ", FormatLoop) +
      ",\n \"unmarked_loops\": " +
      formatJsonArray(UnmarkedLoops, ",\n           ", FormatLoop) + "}\n";

  std::FILE *File = std::fopen(Path.c_str(), "we");
  if (!File)
    return false;
  bool IsWritten = std::fputs(Text.c_str(), File) >= 0;
  return std::fclose(File) == 0 && IsWritten;
}

} // namespace adppg
