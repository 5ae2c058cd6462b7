#include "LoopCall.h"

#include <cstdio>
#include <utility>

namespace adppg::runtime {

void LoopCall::warnOnce(DecisionReason Reason,
                        const char *ConflictingAccess) const {
  if (!hasWarning(Reason, ConflictingAccess) ||
      std::exchange(State.HasWarned, true))
    return;
  std::fprintf(stderr, "%s:%d: warning: %s\n", Body.Site->File, Body.Site->Line,
               formatWarning(Reason, ConflictingAccess).c_str());
}

} // namespace adppg::runtime
