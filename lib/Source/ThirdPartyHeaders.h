#ifndef ADPPG_LIB_SOURCE_THIRDPARTYHEADERS_H
#define ADPPG_LIB_SOURCE_THIRDPARTYHEADERS_H

#include "Directives.h"

namespace adppg {

/// Adds to \p Pins each `#include` of the user's that reaches a system header,
/// other than the C library's and the compiler's, that tests `__cplusplus` or
/// `__STDC_VERSION__`. The pin gives those macros their C definitions during
/// the inclusion, so the header declares in C++ exactly what it does in C.
void watchThirdPartyHeaders(clang::Preprocessor &PP,
                            std::vector<Directives::Pin> &Pins);

} // namespace adppg

#endif
