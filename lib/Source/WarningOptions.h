#ifndef ADPPG_LIB_SOURCE_WARNINGOPTIONS_H
#define ADPPG_LIB_SOURCE_WARNINGOPTIONS_H

#include "adppg/Source/Diagnostic.h"

#include "llvm/ADT/StringMap.h"

#include <cstdint>
#include <string>
#include <vector>

namespace adppg {

/// What -w and the -W options make of our warnings.
class WarningOptions {
public:
  enum class Level : uint8_t { Ignored, Warning, Error };

  explicit WarningOptions(const std::vector<std::string> &Arguments);
  Level level(DiagnosticKind Kind) const;
  /// The name after -W, such as "adppg-call".
  static llvm::StringRef flag(DiagnosticKind Kind);

private:
  bool Silent = false;
  bool AllAreErrors = false;
  llvm::StringMap<bool> Enabled, IsError;
};

} // namespace adppg

#endif
