// Which code the consumer may replace by its logged outputs. The result of a
// staged loop depends on these proofs, and not on the predictions.
#ifndef ADPPG_LIB_PLAN_STAGING_KERNELS_H
#define ADPPG_LIB_PLAN_STAGING_KERNELS_H

#include "Slicing.h"

namespace adppg {

std::optional<KernelCandidate> makeCallKernel(const LoopModel &Model,
                                              const Expr &Call);

/// \p Statements are consecutive.
std::optional<KernelCandidate>
makeStatementKernel(const LoopModel &Model, const LoopLiveness &Liveness,
                    llvm::ArrayRef<const Stmt *> Statements);

} // namespace adppg

#endif
