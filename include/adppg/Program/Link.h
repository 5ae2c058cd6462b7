#ifndef ADPPG_PROGRAM_LINK_H
#define ADPPG_PROGRAM_LINK_H

#include "adppg/Program/Program.h"

#include "llvm/ADT/StringSet.h"

namespace adppg {

/// Adds to \p Code what the source \p Path of the same program defines, joining
/// external names as the linker will. What is added has no positions. An
/// external function that is not in \p TrustedNames becomes weak.
void link(Program &Code, const Program &Other, const std::string &Path,
          const llvm::StringSet<> &TrustedNames);

} // namespace adppg

#endif
