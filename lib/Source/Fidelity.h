#ifndef ADPPG_LIB_SOURCE_FIDELITY_H
#define ADPPG_LIB_SOURCE_FIDELITY_H

#include "CCompiler.h"
#include "Directives.h"

namespace adppg {

/// A reason why the program that Clang parsed is not the C compiler's.
struct Discrepancy {
  clang::SourceLocation Where;
  std::string Reason;
};

/// Looks for an option, pragma or attribute that changes the program's meaning
/// and that Clang ignores, and for a type size or a preprocessor condition on
/// which the two compilers disagree. It may run the C compiler.
std::optional<Discrepancy> findDiscrepancy(const SourceOptions &Options,
                                           const ClangSetup &Setup,
                                           const Tokens &All,
                                           const Directives &Seen);

} // namespace adppg

#endif
