#ifndef ADPPG_LIB_ANALYSIS_EFFECTS_FORMAT_H
#define ADPPG_LIB_ANALYSIS_EFFECTS_FORMAT_H

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace adppg {

/// How a format makes printf or scanf use the arguments that follow it.
struct FormatUses {
  /// A letter of LibraryFunction::Arguments for each argument consumed.
  std::string Arguments;
  bool ReadsErrno = false; ///< By %m.
};

/// These return nothing for a format with numbered arguments or an unknown
/// conversion.
std::optional<FormatUses> parsePrintFormat(llvm::StringRef Format);
std::optional<FormatUses> parseScanFormat(llvm::StringRef Format);

} // namespace adppg

#endif
