#ifndef ADPPG_ANALYSIS_SPECULATION_H
#define ADPPG_ANALYSIS_SPECULATION_H

#include "adppg/Analysis/Facts.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace adppg {

/// The worst that can happen when code without side effects is evaluated where
/// the sequential program skips it.
enum class SpeculationHazard : uint8_t {
  None,
  TrapOrHang,
  LibraryState, ///< It may change errno or a floating-point flag that is read.
};

/// Whether the memory of an lvalue exists whenever the code is reached.
using LoadValidator = llvm::function_ref<bool(const Expr &Lvalue)>;

/// The hazard of \p Root and its callees. Without \p IsValid, only variables
/// are known to exist.
SpeculationHazard getSpeculationHazard(const Facts &Known, const Expr &Root,
                                       LoadValidator IsValid = nullptr);

} // namespace adppg

#endif
