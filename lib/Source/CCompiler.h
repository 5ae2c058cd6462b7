#ifndef ADPPG_LIB_SOURCE_CCOMPILER_H
#define ADPPG_LIB_SOURCE_CCOMPILER_H

#include "adppg/Source/Source.h"

#include "llvm/Support/Error.h"

#include <optional>
#include <string>
#include <vector>

namespace adppg {

/// What it takes for Clang to read a file as the C compiler does.
struct ClangSetup {
  std::vector<std::string> CommandLine;
  std::string CompilerMacros;  ///< The C compiler's `-dM` listing.
  std::string CompilerHeaders; ///< The directory of its own headers.
  /// Why Clang's reading would not be the C compiler's, if it would not.
  std::optional<std::string> RejectionReason;

  /// The integer value of a predefined macro, or 0 if \p Name is undefined.
  long getMacroValue(llvm::StringRef Name) const;
};

/// Runs the C compiler, which prints its own complaints about the options
/// unless \p Quietly.
llvm::Expected<ClangSetup> imitateCompiler(const SourceOptions &Options,
                                           bool Quietly);

/// Whether the C compiler finds no error in the file. It prints nothing.
bool compilerAccepts(const SourceOptions &Options);

/// Whether the C compiler preprocesses \p Text, in place of the file, without
/// an error. It prints nothing.
bool compilerPreprocesses(const SourceOptions &Options, llvm::StringRef Text);

} // namespace adppg

#endif
