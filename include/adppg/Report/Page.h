#ifndef ADPPG_REPORT_PAGE_H
#define ADPPG_REPORT_PAGE_H

#include "adppg/Plan/Plan.h"

#include "llvm/Support/Error.h"

#include <string>

namespace adppg {

/// What one parallel loop measured. Each list is by rank, or empty if not
/// known.
struct LoopStatistics {
  std::string File;
  int64_t Line = 0, Calls = 0;
  std::vector<double> Iterations, Compute, Communication, Waiting;
};

/// The loops of the text of an ADPPG_STATS file.
llvm::Expected<std::vector<LoopStatistics>>
readStatistics(llvm::StringRef Text);

struct PageOptions {
  std::string Generated; ///< The C++, with its line directives.
  bool PlainMpi = false;
  std::optional<std::vector<LoopStatistics>> Statistics;
};

/// The plan as one HTML page that needs no other file.
std::string reportPage(const Plan &ProgramPlan, const PageOptions &Options);

} // namespace adppg

#endif
