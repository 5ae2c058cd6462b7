// The steps of emitPlainMpi. Their text has the `@name` markers of
// HelperLibrary.h.
#ifndef ADPPG_LIB_CODEGEN_PLAINMPI_WRITERS_H
#define ADPPG_LIB_CODEGEN_PLAINMPI_WRITERS_H

#include "adppg/Plan/PlainMpi.h"
#include "adppg/Source/Edits.h"

namespace adppg::plain {

/// Of two edits on one range the later is the outer, so a function's
/// expressions must be emitted first, then its regions, then its statements.
void emitDivergentExpr(const Context &Ctx, const Function &Func,
                       const DivergentExpr &Planned, Edits &Changes);
void emitRegion(const Context &Ctx, const RegionPlan &Planned, Edits &Changes);
void emitStatement(const Context &Ctx, const Function &Func,
                   const StatementPlan &Planned, Edits &Changes);

} // namespace adppg::plain

#endif
