#ifndef ADPPG_LIB_CODEGEN_RUNTIME_ACCESSLOG_H
#define ADPPG_LIB_CODEGEN_RUNTIME_ACCESSLOG_H

#include "CodeGen/Common/CodeWriter.h"

namespace adppg {

/// Inserts the calls of adppg/access_log.h.
void emitAccessLog(const Plan &ProgramPlan, Edits &Changes);

} // namespace adppg

#endif
