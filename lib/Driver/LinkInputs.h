// The objects that a link takes, apart from the C library and the runtime.
#ifndef ADPPG_LIB_DRIVER_LINKINPUTS_H
#define ADPPG_LIB_DRIVER_LINKINPUTS_H

#include "Unit.h"

namespace adppg::driver {

struct LinkedObject {
  std::string Path; ///< Of the object, or of its archive.
  std::optional<size_t> MemberIndex;
  std::string Bytes;
  std::vector<SymbolDefinition> Definitions;
  std::vector<std::string> References;
  std::optional<Unit> Embedded;
  /// The linker took this member, or another of the same name.
  bool IsAmbiguous = false;
  /// The object to link in its place; empty for none.
  std::string ReplacementPath;
};

struct LinkInputs {
  std::vector<LinkedObject> Objects;
  /// Further code may be linked, such as a shared library.
  bool IsIncomplete = false;
};

/// \p In.Line must have no sources.
LinkInputs findLinkInputs(Session In);

/// Makes \p Line link the replacements of \p Objects. Archives are copied; no
/// input is modified.
bool applyReplacements(llvm::ArrayRef<LinkedObject> Objects, CommandLine &Line,
                       Workspace &Files);

} // namespace adppg::driver

#endif
