#ifndef ADPPG_REPORT_EXPLAIN_H
#define ADPPG_REPORT_EXPLAIN_H

#include "adppg/Plan/Plan.h"

#include <string>

namespace adppg {

/// Blocks, def-use chains, models, partitions, and what moves and why.
std::string explain(const Plan &ProgramPlan);
std::string explainJson(const Plan &ProgramPlan);

} // namespace adppg

#endif
