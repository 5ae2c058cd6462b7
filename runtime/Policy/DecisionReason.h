// Why a call of a parallel loop runs where it does, and the text for the user.
#ifndef ADPPG_POLICY_DECISIONREASON_H
#define ADPPG_POLICY_DECISIONREASON_H

#include <string>

namespace adppg::runtime {

/// describeReason() documents each value.
enum class DecisionReason : char {
  // The loop is distributed or deferred.
  Profitable,
  Forced,
  UnknownCost,
  DataIsRemote,
  ExceedsRootMemory,
  TemporalBlocking,
  HidesLatency,
  JoinsBatch,

  // The loop runs sequentially.
  ForeignStack,
  FloatingPointTrap,
  UnreplayableStream,
  UnknownTripCount,
  TooFewIterations,
  FailedPrecondition,
  SignalHandler,
  PivotWithOutput,
  BodyNotOnWorkers,
  RangeError,
  RangeErrorBackoff,
  Conflict,
  UnknownFootprint,

  // The loop runs on the root.
  NeedsSharedMemory,
  TooSmall,
  PlanningNotAmortized,
  TransfersNotAmortized,
  UnprofitablePipeline,
  MissingLocale,
  StreamBufferAccess,
  ProtectedWriteBack,
  ConcurrentWriter,
  ReplicaAllocationFailed,
  PivotChangedData,
  RolledBack,

  // The loop runs on one thread of each rank.
  SingleThread,
  UnsupportedByThreads,
  NotPrivatizable,
  PrivatizationTooCostly,
};

/// Whether the runtime warns about a reason, and with which outcome.
enum class WarningKind : char { None, RunsSequentially, RunsOnRoot };

struct ReasonDescription {
  /// A clause about the loop, such as "its cost is unknown".
  const char *Text;
  WarningKind Warning = WarningKind::None;
};

ReasonDescription describeReason(DecisionReason Reason);

/// Whether \p Reason has a warning. A conflict has one only if it names a
/// \p ConflictingAccess, which the compiler could not prove independent.
bool hasWarning(DecisionReason Reason, const char *ConflictingAccess);
/// Returns that warning, without a source location or a newline.
std::string formatWarning(DecisionReason Reason, const char *ConflictingAccess);

} // namespace adppg::runtime

#endif
