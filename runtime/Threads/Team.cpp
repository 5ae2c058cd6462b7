#include "Team.h"

#include "MemberGroup.h"
#include "Memory/Prefaulter.h"
#include "Memory/SharedFile.h"
#include "System/Concurrency.h"
#include "ThreadPool.h"
#include "adppg/collectives.h"

#include <algorithm>
#include <langinfo.h>
#include <link.h>
#include <span>
#include <thread>

namespace adppg::runtime {
namespace {

/// The team's ranks other than rank 0.
constinit std::span<const TeamRank> RemoteRanks;
/// The members of those ranks, their substitutes, and rank 0's other threads.
/// Groups are never destroyed, and the last two are created on first use.
MemberGroup *RemoteGroup = nullptr, *SubstituteGroup = nullptr,
            *LocalGroup = nullptr;
bool DidRemoteGroupRun = false;
/// Odd while the team runs a callback.
constinit std::atomic<unsigned> PhaseNumber = 0;
constinit std::atomic<bool> IsTeamStopped = false;
/// The last library that was loaded before the program started.
const link_map *LastLibrary = nullptr;

int getRemoteMemberCount() {
  return int(RemoteRanks.size()) * getThreadCount();
}

const TeamRank &getRemoteRank(int Member) {
  return RemoteRanks[Member / getThreadCount() - 1];
}

/// The data of any other locale is in private mappings of the C library.
bool isCLocale() {
  constexpr int Categories[] = {LC_CTYPE,   LC_NUMERIC,  LC_TIME,
                                LC_COLLATE, LC_MONETARY, LC_MESSAGES};
  return std::ranges::all_of(Categories, [](int Category) {
    const char *Name = nl_langinfo(_NL_LOCALE_NAME(Category));
    return Name[0] == 'C' && !Name[1];
  });
}

/// Whether the other ranks have all memory that the program can reach. They
/// lack the stacks of its threads, the libraries that it has loaded, and what
/// its main stack has grown beyond the initial limit.
bool canRemoteGroupRun() {
  return RemoteGroup && isSharingMemory() && !LastLibrary->l_next &&
         isBackedBySharedFile(toAddress(__builtin_frame_address(0))) &&
         !hasProgramThreads() && isCLocale();
}

/// Starts the members in [\p Begin, \p End) as threads of this process.
[[gnu::noinline]] MemberGroup *startLocalMembers(int Begin, int End) {
  auto *Group = new MemberGroup(
      End - Begin, {/*IsInOtherProcesses=*/false, mayThreadsSpin()});
  for (int Member = Begin; Member < End; ++Member)
    startHelperThread([=] { Group->serveJobs(Member); },
                      Member < getThreadCount() ? getThreadCores(Member)
                                                : getRemoteRank(Member).Cores);
  return Group;
}

void advancePhase() {
  PhaseNumber.store(PhaseNumber.load(std::memory_order_relaxed) + 1,
                    std::memory_order_relaxed);
}

/// Runs on another rank's core, which is idle during sequential code.
void prefaultForSequentialCode() {
  using namespace std::chrono_literals;
  Prefaulter Pages;
  for (auto Period = 0us; isSharingMemory() && !IsTeamStopped;) {
    const unsigned Phase = PhaseNumber;
    std::this_thread::sleep_for(Period);
    const bool IsSequential = Phase % 2 == 0 && Phase == PhaseNumber;
    Period = IsSequential && Pages.populateAhead()
                 ? 200us
                 : std::min(2 * Period + 200us, 10000us);
  }
}

} // namespace

int getTeamSize() { return getThreadCount() + getRemoteMemberCount(); }

int getRankOfMember(int Member) {
  return Member >= getThreadCount() && DidRemoteGroupRun
             ? getRemoteRank(Member).Rank
             : 0;
}

bool sharesMemoryWithAllRanks() {
  return std::ssize(RemoteRanks) + 1 == collectives::size();
}

void runOnTeam(FunctionRef<void(int Member)> Callback) {
  if (getThreadCount() > 1 && !LocalGroup)
    LocalGroup = startLocalMembers(1, getThreadCount());
  DidRemoteGroupRun = canRemoteGroupRun();
  if (!DidRemoteGroupRun && !RemoteRanks.empty() && !SubstituteGroup)
    SubstituteGroup = startLocalMembers(getThreadCount(), getTeamSize());

  MemberGroup *const Groups[] = {
      DidRemoteGroupRun ? RemoteGroup : SubstituteGroup, LocalGroup};
  const TeamJob Job(Callback);
  advancePhase();
  for (MemberGroup *Group : Groups)
    if (Group)
      Group->startJob(Job);
  Callback(0);
  int Raised = 0;
  for (MemberGroup *Group : Groups)
    if (Group)
      Raised |= Group->waitForJob();
  advancePhase();
  raiseNewExceptions(Raised);
}

bool runOnOtherRanks(FunctionRef<void()> Callback) {
  if (!RemoteGroup || !isSharingMemory() ||
      !isBackedBySharedFile(toAddress(__builtin_frame_address(0))))
    return false;
  auto RunOnFirstThread = [&](int Member) {
    if (Member % getThreadCount() == 0)
      Callback();
  };
  RemoteGroup->startJob(TeamJob(RunOnFirstThread));
  RemoteGroup->waitForJob();
  return true;
}

void waitForOtherRanks() {
  if (RemoteGroup)
    raiseNewExceptions(RemoteGroup->waitForJob());
}

void stopTeamThreads() {
  IsTeamStopped = true;
  for (MemberGroup *Group : {SubstituteGroup, LocalGroup})
    if (Group)
      Group->stopThreads();
}

MemberGroup *extendTeam(std::vector<TeamRank> OtherRanks, bool MappedMemory) {
  RemoteRanks = *new std::vector(std::move(OtherRanks));
  for (LastLibrary = _r_debug.r_map; LastLibrary->l_next;)
    LastLibrary = LastLibrary->l_next;
  if (MappedMemory && isSharingMemory())
    RemoteGroup =
        new MemberGroup(getRemoteMemberCount(),
                        {/*IsInOtherProcesses=*/true, mayThreadsSpin()});
  DidRemoteGroupRun = RemoteGroup != nullptr;
  if (RemoteGroup && sharesMemoryWithAllRanks() && mayThreadsSpin())
    startHelperThread(prefaultForSequentialCode, RemoteRanks.front().Cores,
                      /*RunsLoops=*/false);
  return RemoteGroup;
}

void joinTeam(MemberGroup &Group, int RankIndex,
              const std::function<void()> &InitializeThread) {
  // Message-passing loops may change this process's global locale.
  const locale_t CLocale = newlocale(LC_ALL_MASK, "C", nullptr);
  for (int ThreadNumber = 0; ThreadNumber < getThreadCount(); ++ThreadNumber)
    startHelperThread(
        [=, &Group] {
          InitializeThread();
          uselocale(CLocale);
          Group.serveJobs((RankIndex + 1) * getThreadCount() + ThreadNumber);
        },
        getThreadCores(ThreadNumber));
}

} // namespace adppg::runtime
