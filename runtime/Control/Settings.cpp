#include "Settings.h"

#include "Collectives/Settings.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <unistd.h>

namespace adppg::runtime {

static std::string getEnvironmentVariable(const char *Name) {
  const char *Value = std::getenv(Name);
  return Value ? Value : "";
}

/// Returns the errno that writing \p File would give, or 0. Creates nothing.
static int getWriteError(const std::filesystem::path &File) {
  if (std::error_code Ignored; is_directory(File, Ignored))
    return EISDIR;
  if (!access(File.c_str(), W_OK))
    return 0;
  return errno == ENOENT && !access(File.parent_path().c_str(), W_OK) ? 0
                                                                      : errno;
}

/// Parses `8`, `4x2` or `2x2x2`. The product must be \p RankCount.
static std::optional<GridShape> parseGrid(const std::string &Text,
                                          int RankCount) {
  std::optional<collectives::Topology> Mesh =
      collectives::parseTopology("mesh:" + Text);
  if (!Mesh || Mesh->Dimensions > 1 + MaxInnerGridAxisCount)
    return std::nullopt;
  std::ranges::replace(Mesh->Sides, 0, 1);
  const auto &MeshSides = Mesh->Sides;
  if (double(MeshSides[0]) * MeshSides[1] * MeshSides[2] != RankCount)
    return std::nullopt;
  return GridShape{MeshSides[1], MeshSides[2]};
}

bool Settings::allowsSharedMemory() {
  return getEnvironmentVariable("ADPPG_MEMORY") != "distributed";
}

Settings Settings::readEnvironment(int RankCount) {
  Settings Config;
  std::string SplitMode = getEnvironmentVariable("ADPPG_SPLIT");
  Config.AlwaysDistributes = SplitMode == "always";
  if (!Config.AlwaysDistributes && !SplitMode.empty() && SplitMode != "auto")
    Config.ErrorMessage =
        "ADPPG_SPLIT is '" + SplitMode + "'; expected 'always' or 'auto'";

  std::string MemoryMode = getEnvironmentVariable("ADPPG_MEMORY");
  Config.PrefersSharedMemory = MemoryMode == "shared";
  if (!Config.PrefersSharedMemory && allowsSharedMemory() &&
      !MemoryMode.empty() && MemoryMode != "auto")
    Config.ErrorMessage = "ADPPG_MEMORY is '" + MemoryMode +
                          "'; expected 'shared', 'distributed' or 'auto'";

  if (std::string GridText = getEnvironmentVariable("ADPPG_GRID");
      !GridText.empty() && GridText != "auto" &&
      !(Config.ForcedGridShape = parseGrid(GridText, RankCount)))
    Config.ErrorMessage =
        "ADPPG_GRID is '" + GridText +
        "'; expected 'auto', or up to three sides such as '4x2' "
        "whose product is the number of ranks, " +
        std::to_string(RankCount);

  if (std::string Path = getEnvironmentVariable("ADPPG_STATS"); !Path.empty()) {
    // The program may change its directory.
    std::error_code Ignored;
    std::filesystem::path File = std::filesystem::absolute(Path, Ignored);
    if (int Error = getWriteError(File))
      Config.ErrorMessage =
          "ADPPG_STATS is '" + Path +
          "', which cannot be written: " + std::strerror(Error);
    else if (Config.ErrorMessage.empty())
      Config.StatisticsPath = File;
  }
  return Config;
}

} // namespace adppg::runtime
