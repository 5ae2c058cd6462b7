// The shadow tags of a pipelined nest. They are ordered by phase, at the
// maximum skew that a pipeline may have, and then by row.
#ifndef ADPPG_CHECK_PIPELINETAGS_H
#define ADPPG_CHECK_PIPELINETAGS_H

#include "ShadowMemory.h"

namespace adppg::check {

/// Returns false if the tags cannot represent \p RowCount rows.
bool initializePipelineTags(Integer RowCount, ShadowMemory &Cells);
/// Advances past all tags that the rows so far may have used.
void invalidatePipelineTags();

Integer getRow(Unsigned Cell);
/// The column of \p Cell minus the column of the current iteration.
Integer getColumnDistance(Unsigned Cell);

} // namespace adppg::check

#endif
