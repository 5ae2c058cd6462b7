// Code for adppg/regions.h: the private data of tasks, and their rollback.
#ifndef ADPPG_LIB_CODEGEN_RUNTIME_REGIONS_H
#define ADPPG_LIB_CODEGEN_RUNTIME_REGIONS_H

#include "CodeGen/Common/CodeWriter.h"

namespace adppg {

/// For each variable that is passed to the body, the index of its argument.
using ArgumentIndices = llvm::DenseMap<const Variable *, size_t>;

/// Redirects the callees' references to privatized statics, and marks the lazy
/// initializers. Must precede any other edit of those references.
void emitCalleeRedirections(const Plan &ProgramPlan, Edits &Changes);

/// Describes the regions of \p Parallel to the adppg::Loop named \p LoopName.
void emitRegions(const NamePrinter &Names, const ParallelLoop &Parallel,
                 const std::string &LoopName, const ArgumentIndices &Arguments,
                 LineBuffer &Out);

/// The declarations with which the body must start, so that the names of
/// privatized statics refer to the task's copies.
std::vector<std::string> printStaticAliases(const NamePrinter &Names,
                                            const ParallelLoop &Parallel);

/// The lvalue for \p V in the body of \p Parallel, after those declarations.
std::string printNameInBody(const NamePrinter &Names,
                            const ParallelLoop &Parallel, const Variable &V);

} // namespace adppg

#endif
