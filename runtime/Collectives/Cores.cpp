#include "Cores.h"

#include "ResourceLimits.h"
#include "adppg/transport.h"

#include <algorithm>
#include <sched.h>
#include <vector>

namespace adppg::collectives {

using transport::Scope;

CoreShare shareCores() {
  if (transport::getBackend().isSimulated())
    return {};

  // The kernel refuses a mask with fewer bits than it has processors.
  constexpr int MostCores = 8192;
  struct Mask {
    cpu_set_t Sets[MostCores / CPU_SETSIZE];
    bool has(int Core) const { return CPU_ISSET_S(Core, sizeof Sets, Sets); }
  } Mine{};
  sched_getaffinity(0, sizeof Mine, Mine.Sets);
  std::vector<Mask> Masks(transport::getBackend().getSize(Scope::Host));
  transport::getBackend().gatherAll(Scope::Host, &Mine, Masks.data(),
                                    sizeof Mine);

  // The small start makes up for rounding in the sums.
  std::vector<double> Shares(Masks.size(), 1e-6);
  for (int Core = 0; Core < MostCores; ++Core) {
    auto Has = [&](const Mask &M) { return M.has(Core); };
    auto Users = double(std::ranges::count_if(Masks, Has));
    for (std::size_t Rank = 0; Users > 0 && Rank < Masks.size(); ++Rank)
      Shares[Rank] += Masks[Rank].has(Core) / Users;
  }

  // The ranks of one cgroup divide its CPU quota.
  std::vector<CgroupLimits> Limits(Masks.size());
  transport::getBackend().gatherAll(Scope::Host, &getCgroupLimits(),
                                    Limits.data(), sizeof(CgroupLimits));
  for (std::size_t Rank = 0; Rank < Limits.size(); ++Rank) {
    auto MemberCount = std::ranges::count(Limits, Limits[Rank].CpuGroupHash,
                                          &CgroupLimits::CpuGroupHash);
    Shares[Rank] =
        std::min(Shares[Rank], Limits[Rank].CpuCount / double(MemberCount));
  }
  return {
      std::max(int(Shares[transport::getBackend().getRank(Scope::Host)]), 1),
      std::ranges::min(Shares) < 1};
}

} // namespace adppg::collectives
