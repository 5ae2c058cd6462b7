// Why a loop runs sequentially.
#ifndef ADPPG_PLAN_REJECTION_H
#define ADPPG_PLAN_REJECTION_H

#include "adppg/Source/Diagnostic.h"

#include <memory>

namespace adppg {

struct ParallelLoop;

/// Each reason has its message and its -W flag in lib/Plan/Rejection.cpp. A
/// comment here says what Rejection::Argument holds.
enum class RejectionReason : uint8_t {
  // The loop header.
  NotCounted,
  EarlyExitCondition,
  IrregularInduction,
  LiveIndexUpdatedInCondition, ///< The index.

  // The obstacles that the effects analysis finds.
  UnsupportedCall, ///< Obstacle::Reason.
  UnsupportedJump, ///< Obstacle::Reason.
  UnsupportedCode, ///< Obstacle::Reason.

  // Variables.
  LiveOutPointer,                ///< The variable.
  ConditionalAssignmentInCallee, ///< The variable.
  ShadowedIndex,                 ///< The index.
  OuterVariableLengthType,
  IndirectVariableLengthArray, ///< The pointer.

  // Memory accesses.
  FreesMemory,
  StoresPointer,
  UnknownPointerTarget,
  LibraryAddress,
  FreeWithRollback,
  EscapingPrivateCopy,

  // Dependences.
  CarriedDependence,
  UnprovedIndependence,
  NeedsRuntimeCheck,

  // Reductions.
  UnsafeSpeculation,
  OrderedReductionInOtherFile,
  OrderedReductionWithRollback,
  OrderedReductionWithAccessLog,

  // The limits of the analysis.
  OverBudget,
  NestOverBudget, ///< The number of loops that exceeded the budget.
  NestTooDeep,    ///< The maximum depth.

  // The loop could be parallelized, but an inner loop is preferred.
  LowTripCount,
  RepeatedUpdate,

  /// It is nested in a sequential loop, and too small to repay a dispatch.
  TooLittleWork,

  UnsupportedByPlainMpi, ///< The cause, as the plain-MPI pass describes it.
};

struct Rejection {
  RejectionReason Reason = RejectionReason::NotCounted;
  Position Where;          ///< Of the loop.
  std::string Argument;    ///< Substituted into the reason's message.
  std::vector<Note> Notes; ///< They locate the cause.
  /// The loop as far as it was analyzed, for the dumps. Null if it was rejected
  /// before its effects were computed.
  std::shared_ptr<const ParallelLoop> Candidate;
};

/// Selects the -W flag of \p Reason.
DiagnosticKind getWarningKind(RejectionReason Reason);

/// A clause about the loop, such as "it has a loop-carried dependence".
std::string describeRejection(const Rejection &Cause);

/// The warning that the loop runs sequentially, with the notes of \p Cause.
Diagnostic makeDiagnostic(const Rejection &Cause);

} // namespace adppg

#endif
