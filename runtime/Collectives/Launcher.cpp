#include "Launcher.h"

#include <algorithm>
#include <charconv>
#include <span>
#include <unistd.h>

namespace adppg::collectives {

// Slurm's are last, as mpirun may have started its own daemons with srun. A
// batch script has SLURM_NTASKS and SLURM_PROCID, but is not a job step.
constexpr std::string_view SizePrefixes[] = {
    "OMPI_COMM_WORLD_SIZE=", "PMI_SIZE=", "MV2_COMM_WORLD_SIZE="};
constexpr std::string_view SlurmSizePrefixes[] = {"SLURM_STEP_NUM_TASKS="};
constexpr std::string_view RankPrefixes[] = {
    "OMPI_COMM_WORLD_RANK=", "PMIX_RANK=",   "PMI_RANK=",   "PMI_ID=",
    "MV2_COMM_WORLD_RANK=",  "PALS_RANKID=", "ALPS_APP_PE="};

/// The number after the first of \p Prefixes that \p Environment has, or -1.
static int findNumber(char *const *Environment,
                      std::span<const std::string_view> Prefixes) {
  int Number = -1;
  for (std::string_view Prefix : Prefixes)
    for (char *const *Entry = Environment; Entry && *Entry; ++Entry)
      if (std::string_view Text = *Entry; Text.starts_with(Prefix)) {
        std::from_chars(*Entry + Prefix.size(), *Entry + Text.size(), Number);
        return Number;
      }
  return Number;
}

int getLaunchedProcessCount() {
  if (int Count = findNumber(environ, SizePrefixes); Count > 0)
    return Count;
  // A count of 1 may describe the step of another launcher's daemon.
  int TaskCount = findNumber(environ, SlurmSizePrefixes);
  return TaskCount > 1 ? TaskCount : 0;
}

int getLaunchedRank(char *const *Environment) {
  return findNumber(Environment, RankPrefixes);
}

bool hasLauncher() {
  return getLaunchedProcessCount() > 0 || getLaunchedRank(environ) >= 0;
}

bool isJobVariable(std::string_view Entry) {
  auto HasPrefix = [&](std::span<const std::string_view> Prefixes) {
    return std::ranges::any_of(Prefixes, [&](std::string_view Prefix) {
      return Entry.starts_with(Prefix);
    });
  };
  constexpr std::string_view JobParameters[] = {
      "OMPI_MCA_ess", "OMPI_MCA_orte_",
      "OMPI_MCA_pmix=", "OMPI_MCA_initial_wdir", "OMPI_MCA_num_procs"};
  constexpr std::string_view UserSettings[] = {"OMPI_MCA_", "OMPI_ALLOW_",
                                               "PMIX_MCA_", "PRTE_MCA_"};
  constexpr std::string_view JobPrefixes[] = {"OMPI_", "PMI_",  "PMIX_",
                                              "PRTE_", "HYDI_", "MPI_LOCAL"};
  return HasPrefix(JobParameters) || HasPrefix(SizePrefixes) ||
         HasPrefix(SlurmSizePrefixes) || HasPrefix(RankPrefixes) ||
         (HasPrefix(JobPrefixes) && !HasPrefix(UserSettings));
}

} // namespace adppg::collectives
