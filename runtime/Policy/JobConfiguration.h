// The inputs of the policies that are constant for a job.
#ifndef ADPPG_POLICY_JOBCONFIGURATION_H
#define ADPPG_POLICY_JOBCONFIGURATION_H

#include "Machine/MachineModel.h"
#include "Planner/ProcessGrid.h"

#include <optional>
#include <vector>

namespace adppg::runtime {

struct JobConfiguration {
  MachineModel Machine;
  int RankCount = 1;
  /// The threads of each rank.
  int ThreadCount = 1;
  /// Other threads share the root's memory.
  bool HasTeam = false;
  /// Skips every profitability test.
  bool AlwaysDistributes = false;
  /// If all ranks share memory, loops run on the team and send no messages.
  bool PrefersSharedMemory = false;
  /// All data is gathered to the root after each loop, as generated code does
  /// not gather it for a call of stdio on a memory stream.
  bool GathersAfterLoops = false;
  /// Empty if the cost model selects the process grid.
  std::optional<GridShape> ForcedGridShape;
  /// The numbers of ranks in a grid row that suit the topology, from 1 to
  /// RankCount.
  std::vector<int> GridRowSizes;
};

} // namespace adppg::runtime

#endif
