// Keeps generated temporaries out of the stack frames of recursive functions.

#ifndef ADPPG_LIB_CODEGEN_RUNTIME_OUTLINING_H
#define ADPPG_LIB_CODEGEN_RUNTIME_OUTLINING_H

#include "CodeGen/Common/CodeWriter.h"

namespace adppg {

/// The text that opens and closes a block of generated code.
struct BlockDelimiters {
  std::string Open, Close;
};

/// Braces, or an immediately invoked lambda that is never inlined. No jump may
/// leave the block.
inline BlockDelimiters getBlockDelimiters(const FunctionPlan &Owner) {
  if (Owner.OutlinesGeneratedCode)
    return {"[&]() ADPPG_OUTLINED {", "}();"};
  return {"{", "}"};
}

} // namespace adppg

#endif
