#ifndef ADPPG_LIB_DRIVER_TRANSLATE_H
#define ADPPG_LIB_DRIVER_TRANSLATE_H

#include "adppg/Driver/CommandLine.h"
#include "adppg/Frontend/Frontend.h"
#include "adppg/Source/Flatten.h"

#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace adppg::driver {

struct Translation {
  /// Its diagnostics are not finished yet.
  ParsedFile Parsed;
  /// What the command line's action wants: C++, or an explanation. There is
  /// none if the file had better be compiled as the C that it is.
  std::optional<std::string> Text;
  Command Options; ///< With which that C++ runs faster.
};

/// What the link step knows about the other files of the program.
struct LinkContext {
  CallGraphFacts Calls;
  bool IsClosed = false;            ///< ImportUnits adds all the other code.
  bool AllowsStrictAliasing = true; ///< In the code that ImportUnits adds.
  std::function<void(Program &)> ImportUnits; ///< May be null.
};

/// Whether the C file at \p Path is small enough to translate. If not, this
/// says so, in far less time than a C compiler would take to read it.
bool requireModestSize(const CommandLine &Line, const std::string &Path);

/// No result if the file at \p Path cannot be preprocessed.
std::optional<FlattenedSource> flatten(const CommandLine &Line,
                                       const std::string &Path);

/// Lowers the C file at \p Path, without warnings. There is no result if it
/// cannot be analyzed.
std::optional<ParsedFile> parseQuietly(const CommandLine &Line,
                                       const std::string &Path);

/// Runs the compiler's stages on the C file at \p Path. There is no result
/// after an error.
std::optional<Translation> translate(const CommandLine &Line,
                                     const std::string &Path,
                                     const LinkContext *Linked = nullptr);

} // namespace adppg::driver

#endif
