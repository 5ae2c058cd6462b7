#ifndef ADPPG_LIB_FRONTEND_OPENMP_H
#define ADPPG_LIB_FRONTEND_OPENMP_H

#include "Clauses.h"
#include "Collector.h"

namespace adppg::frontend {

/// Adds to \p Code the constructs of the OpenMP directives among \p Found, and
/// a block for each worksharing loop nest. What it does not understand draws
/// a warning and is ignored, as the sequential build ignores it.
void readOpenMp(Source &File, ClauseReader &Clauses, const DirectiveList &Found,
                Program &Code);

} // namespace adppg::frontend

#endif
