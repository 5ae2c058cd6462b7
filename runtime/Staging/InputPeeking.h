#ifndef ADPPG_STAGING_INPUTPEEKING_H
#define ADPPG_STAGING_INPUTPEEKING_H

#include <cstdio>

namespace adppg::runtime {

/// Opens a stream with the input that reading \p Source would give, as far as
/// that is available without blocking. It consumes nothing, and \p Source must
/// not be used until it is closed. Returns null on failure.
std::FILE *openPeekingStream(std::FILE *Source);

} // namespace adppg::runtime

#endif
