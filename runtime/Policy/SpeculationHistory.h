// What the speculative executions of one loop on a team have shown.
#ifndef ADPPG_POLICY_SPECULATIONHISTORY_H
#define ADPPG_POLICY_SPECULATIONHISTORY_H

namespace adppg::runtime {

enum class LogCoverage : char {
  Unknown,
  /// Tasks that stopped logging after their first iterations were valid.
  FirstIterations,
  /// Such a task could not be validated.
  AllIterations,
};

struct SpeculationHistory {
  LogCoverage RequiredCoverage = LogCoverage::Unknown;
  /// The latest execution on tasks was committed.
  bool HasCommitted = false;
  /// The array on which tasks have conflicted, or null.
  const char *ConflictingAccess = nullptr;
};

} // namespace adppg::runtime

#endif
