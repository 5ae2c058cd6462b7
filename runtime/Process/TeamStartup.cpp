#include "TeamStartup.h"

#include "Collectives/Launcher.h"
#include "Collectives/ResourceLimits.h"
#include "Control/Settings.h"
#include "Memory/SharedFile.h"
#include "PrivateStack.h"
#include "ProgramMappings.h"
#include "RootImage.h"
#include "Symbols.h"
#include "Threads/Team.h"
#include "Threads/ThreadPool.h"
#include "Trampolines.h"
#include "adppg/collectives.h"

#include <algorithm>
#include <unistd.h>

namespace adppg::process {
namespace {

/// At rank 0's address; null unless it has shared its address space with this
/// process's node.
const RootLayout *SharedLayout = nullptr;

struct RankReport {
  runtime::TeamRank Identity;
  bool HasMappedMemory;
};

/// Collective over the node. Returns the reports of the ranks after rank 0.
std::vector<RankReport>
mapMemoryOnNode(const collectives::FileHandle &SharedFile) {
  RankReport Report{{collectives::rank(), {}}, /*HasMappedMemory=*/false};
  sched_getaffinity(0, sizeof(cpu_set_t), &Report.Identity.Cores);
  if (collectives::rank() > 0)
    Report.HasMappedMemory = mapRootImage(SharedFile, SharedLayout);
  std::vector<RankReport> Reports = collectives::gatherOnNode(Report);
  Reports.erase(Reports.begin());
  return Reports;
}

/// On rank 0. Returns the group that the other ranks must join, or null.
runtime::MemberGroup *admitRanks(const std::vector<RankReport> &Reports) {
  // On a worker, lazy binding would store the worker's addresses in the tables.
  for (const LoadedObject &Object : SharedLayout->Objects)
    if (!isSystemCode(Object))
      bindLazyImports(Object, SharedLayout->Objects);
  std::vector<runtime::TeamRank> Ranks(Reports.size());
  std::ranges::transform(Reports, Ranks.begin(), &RankReport::Identity);
  runtime::MemberGroup *Group = runtime::extendTeam(
      Ranks, !Ranks.empty() &&
                 std::ranges::all_of(Reports, &RankReport::HasMappedMemory));
  if (!Group)
    runtime::stopSharingMemory();
  return Group;
}

/// Collective. Does nothing more if rank 0 has not shared its address space.
void connectRanks() {
  struct Offer {
    const RootLayout *Layout;
    collectives::FileHandle SharedFile;
  } RootOffer{};
  if (collectives::rank() == 0 && transport::getBackend().allowsThreads())
    RootOffer = {SharedLayout,
                 collectives::describeFile(runtime::getSharedFileDescriptor())};
  RootOffer = collectives::gatherOnNode(RootOffer).front();
  if (!(SharedLayout = RootOffer.Layout))
    return runtime::stopSharingMemory();

  const std::vector<RankReport> Reports = mapMemoryOnNode(RootOffer.SharedFile);
  const runtime::Address GroupAddress =
      collectives::rank() == 0 ? runtime::toAddress(admitRanks(Reports)) : 0;
  auto *Group = runtime::toPointer<runtime::MemberGroup>(
      collectives::gatherOnNode(GroupAddress).front());
  if (collectives::rank() == 0 || !Group)
    return;
  enableTrampolines();
  runtime::joinTeam(
      *Group, transport::getBackend().getRank(transport::Scope::Node) - 1, [] {
        loadRootThreadLocals(*SharedLayout);
        runtime::useSharedHeapOnThisThread();
      });
}

} // namespace

void prepareTeam() {
  if (collectives::getLaunchedRank(environ) == 0 &&
      runtime::Settings::allowsSharedMemory())
    SharedLayout = shareAddressSpace();
}

void formTeam(const std::vector<LoadedObject> &ProgramObjects) {
  if (collectives::size() > 1)
    connectRanks();
  // After bindLazyImports(), which would take the replacements for unbound
  // slots.
  if (collectives::rank() == 0 &&
      (collectives::size() > 1 || runtime::getThreadCount() > 1))
    std::ranges::for_each(ProgramObjects, trackMappings);
}

void runOnWorkerStack(runtime::FunctionRef<void()> Callback) {
  if (!SharedLayout ||
      !runOnPrivateStack(collectives::getStackReservation(1), Callback))
    Callback();
}

} // namespace adppg::process
