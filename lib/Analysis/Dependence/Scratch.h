#ifndef ADPPG_LIB_ANALYSIS_DEPENDENCE_SCRATCH_H
#define ADPPG_LIB_ANALYSIS_DEPENDENCE_SCRATCH_H

#include "Relations.h"

namespace adppg {

/// Whether an iteration surely writes each byte that \p Accesses read, before
/// it reads it.
bool writesBeforeReading(Terms &Make, const Solver &S,
                         const ElementSpace &Space, const Term *Index,
                         llvm::ArrayRef<const Access *> Accesses);

/// Whether \p Accesses are all to one string, which an iteration replaces
/// before each use. The bytes past its end are then never read.
bool replacesStringFirst(llvm::ArrayRef<const Access *> Accesses);

/// Whether every iteration surely writes all that any of them may.
bool alwaysWritesAll(Terms &Make, const Solver &S, const ElementSpace &Space,
                     const Term *Index,
                     llvm::ArrayRef<const Access *> Accesses);

/// Whether \p A overwrites exactly the bytes that its relation says.
bool surelyWrites(const Access &A);

} // namespace adppg

#endif
