// The parts of a plan that reports write as JSON.
#ifndef ADPPG_LIB_REPORT_JSON_H
#define ADPPG_LIB_REPORT_JSON_H

#include "adppg/Plan/Plan.h"

#include "llvm/Support/JSON.h"

namespace adppg {
namespace json = llvm::json;

/// Source files need not be UTF-8, and JSON must be.
inline json::Value text(const std::string &Bytes) {
  return json::isUTF8(Bytes) ? Bytes : json::fixUTF8(Bytes);
}

template <class Range, class Convert>
json::Array arrayOf(const Range &Items, Convert Each) {
  return json::Array(llvm::map_range(Items, Each));
}

/// What --explain=json prints.
json::Value summaryJson(const Plan &ProgramPlan);

/// The iterations and accesses of a block's parallel loops, as expressions that
/// Page/model.js evaluates.
json::Value footprintsJson(Context &C, const BlockPlan &Planned);

} // namespace adppg

#endif
