#ifndef ADPPG_LIB_DRIVER_UNITFORMAT_H
#define ADPPG_LIB_DRIVER_UNITFORMAT_H

#include "Unit.h"

namespace adppg::driver {

std::string serializeUnit(Unit Embedded, uint64_t ObjectDigest);

/// No result unless \p Bytes is exactly what this version of serializeUnit()
/// returned for \p ObjectDigest.
std::optional<Unit> deserializeUnit(llvm::StringRef Bytes,
                                    uint64_t ObjectDigest);

} // namespace adppg::driver

#endif
