#ifndef ADPPG_LIB_SOURCE_OPTIONS_H
#define ADPPG_LIB_SOURCE_OPTIONS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>
#include <vector>

namespace adppg {

/// The C compiler's options, by the step that needs them.
struct ClassifiedOptions {
  /// Those that change how Clang must read the file, or how it prints.
  std::vector<std::string> ForClang;
  /// Those that preprocess the file with the C compiler.
  std::vector<std::string> ForPreprocessing;
  /// Those of ForPreprocessing that name no header and no header directory.
  std::vector<std::string> ForQuery;
  /// The first that neither reaches Clang nor is known to be harmless.
  std::optional<std::string> Unsupported;
};

ClassifiedOptions classifyOptions(llvm::ArrayRef<std::string> Arguments);

/// Whether the analysis and the generated code are valid with and without
/// \p Option.
bool isHarmlessOption(llvm::StringRef Option);

/// Whether \p Option enables an x86 instruction set extension that Clang knows.
bool isX86FeatureOption(const std::string &Option);

/// Whether \p Arguments ask for debug information or coverage notes.
bool recordsLineNumbers(llvm::ArrayRef<std::string> Arguments);

} // namespace adppg

#endif
