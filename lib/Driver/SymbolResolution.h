#ifndef ADPPG_LIB_DRIVER_SYMBOLRESOLUTION_H
#define ADPPG_LIB_DRIVER_SYMBOLRESOLUTION_H

#include "LinkInputs.h"

#include "llvm/ADT/StringSet.h"

namespace adppg::driver {

struct SymbolResolution {
  /// The external names for which every reference reaches the strong definition
  /// in a unit, or an inline definition with the same tokens.
  llvm::StringSet<> TrustedNames;
  /// The units are all the code of an executable, apart from the C library, and
  /// all their definitions are trusted.
  bool IsClosed = false;
};

SymbolResolution resolveSymbols(const CommandLine &Line,
                                const LinkInputs &Inputs);

} // namespace adppg::driver

#endif
