// The cost estimates that generated code passes to the runtime.
#ifndef ADPPG_LIB_CODEGEN_RUNTIME_COSTESTIMATE_H
#define ADPPG_LIB_CODEGEN_RUNTIME_COSTESTIMATE_H

#include "CodeGen/Common/CodeWriter.h"

namespace adppg {

/// C++ for the typical value of \p T as a double, with each index at the
/// midpoint of its range. Returns nothing if that needs more than reading
/// variables.
std::optional<std::string> printEstimate(const NamePrinter &Names,
                                         const Term *T);

} // namespace adppg

#endif
