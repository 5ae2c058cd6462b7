#include "DecisionReason.h"

namespace adppg::runtime {

ReasonDescription describeReason(DecisionReason Reason) {
  using enum DecisionReason;
  switch (Reason) {
  case Profitable:
    return {"its benefit amortizes its transfers"};
  case Forced:
    return {"ADPPG_SPLIT is 'always'"};
  case UnknownCost:
    return {"its cost is unknown"};
  case DataIsRemote:
    return {"distributing it costs less than gathering its data"};
  case ExceedsRootMemory:
    return {"its results would exceed the memory limit of rank 0"};
  case TemporalBlocking:
    return {"it benefits from temporal blocking"};
  case HidesLatency:
    return {"deferring it hides the latency of the network"};
  case JoinsBatch:
    return {"running it on rank 0 would flush the deferred loops"};
  case ForeignStack:
    return {"it is reached on a stack other than the main thread's",
            WarningKind::RunsSequentially};
  case FloatingPointTrap:
    return {
        "a regrouped sum or product could raise an enabled floating-point trap",
        WarningKind::RunsSequentially};
  case UnreplayableStream:
    return {"it may write to a stream that is wide-oriented or has no file "
            "descriptor",
            WarningKind::RunsSequentially};
  case UnknownTripCount:
    return {"its trip count is unknown"};
  case TooFewIterations:
    return {"it has fewer than two iterations"};
  case FailedPrecondition:
    return {"a run-time precondition does not hold"};
  case SignalHandler:
    return {
        "it may raise a signal that has a handler, and cannot be rolled back"};
  case PivotWithOutput:
    return {"the output of its pivot iteration could not be rolled back"};
  case BodyNotOnWorkers:
    return {"it is in a library that was loaded with dlopen()"};
  case RangeError:
    return {"a regrouped sum or product came near the limits of its type"};
  case RangeErrorBackoff:
    return {"a recent call had a range error"};
  case Conflict:
    return {"its iterations conflict", WarningKind::RunsSequentially};
  case UnknownFootprint:
    return {"it is not clear which object one of its pointers points into",
            WarningKind::RunsSequentially};
  case NeedsSharedMemory:
    return {"only threads that share memory can run it"};
  case TooSmall:
    return {"it has too few operations"};
  case PlanningNotAmortized:
    return {"its benefit has not yet amortized the cost of a plan"};
  case TransfersNotAmortized:
    return {"its benefit has not yet amortized its transfers"};
  case UnprofitablePipeline:
    return {"its pipeline would be slower than sequential execution"};
  case MissingLocale:
    return {"its locale is not installed for every rank",
            WarningKind::RunsOnRoot};
  case StreamBufferAccess:
    return {"it may access the buffer of a stream that it writes to",
            WarningKind::RunsOnRoot};
  case ProtectedWriteBack:
    return {"it has a conditional store to read-only or shared memory",
            WarningKind::RunsOnRoot};
  case ConcurrentWriter:
    return {"another thread or a signal handler may write the elements that it "
            "skips",
            WarningKind::RunsOnRoot};
  case ReplicaAllocationFailed:
    return {"the replicas of its objects could not be allocated"};
  case PivotChangedData:
    return {"its pivot iteration changed data that other iterations read"};
  case RolledBack:
    return {"its speculative execution was rolled back"};
  case SingleThread:
    return {"each rank has one thread"};
  case UnsupportedByThreads:
    return {"it has output, ordered updates, a pipeline or a rollback"};
  case NotPrivatizable:
    return {"its private data cannot be copied for each thread"};
  case PrivatizationTooCostly:
    return {"copying its private data for each thread would cost too much"};
  }
  __builtin_unreachable();
}

bool hasWarning(DecisionReason Reason, const char *ConflictingAccess) {
  return Reason == DecisionReason::Conflict
             ? ConflictingAccess != nullptr
             : describeReason(Reason).Warning != WarningKind::None;
}

std::string formatWarning(DecisionReason Reason,
                          const char *ConflictingAccess) {
  auto [Text, Warning] = describeReason(Reason);
  std::string Message = Warning == WarningKind::RunsOnRoot
                            ? "loop runs on rank 0: "
                            : "loop runs sequentially: ";
  Message += Text;
  if (Reason == DecisionReason::Conflict)
    Message += std::string(" on '") + ConflictingAccess + "'";
  return Message;
}

} // namespace adppg::runtime
