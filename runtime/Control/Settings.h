// The environment variables that the root reads.
#ifndef ADPPG_CONTROL_SETTINGS_H
#define ADPPG_CONTROL_SETTINGS_H

#include "Planner/ProcessGrid.h"

#include <optional>
#include <string>

namespace adppg::runtime {

struct Settings {
  bool AlwaysDistributes = false;
  /// ADPPG_MEMORY=shared: the team runs loops even if AlwaysDistributes.
  bool PrefersSharedMemory = false;
  /// Empty if the cost model selects the process grid.
  std::optional<GridShape> ForcedGridShape;
  /// Absolute, or empty for no statistics.
  std::string StatisticsPath;
  /// Empty if all variables are valid.
  std::string ErrorMessage;

  static Settings readEnvironment(int RankCount);
  /// Whether ADPPG_MEMORY lets ranks share an address space, which must be
  /// known before MPI starts.
  static bool allowsSharedMemory();
};

} // namespace adppg::runtime

#endif
