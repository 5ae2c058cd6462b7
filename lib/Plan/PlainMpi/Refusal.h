#ifndef ADPPG_LIB_PLAN_PLAINMPI_REFUSAL_H
#define ADPPG_LIB_PLAN_PLAINMPI_REFUSAL_H

#include "adppg/Source/Position.h"

#include <cstdint>
#include <string>

namespace adppg::plain {

/// Why plain MPI cannot distribute a loop that the runtime could.
enum class RefusalReason : uint8_t {
  // The effects of an iteration.
  NeedsPipeline,
  DynamicSchedule,
  OutputOrExit,
  IndirectCall,
  SpeculatedOperand,
  InaccessibleCalleeState,
  SetsErrno,
  LocaleDependence,
  FloatingExceptions,
  AddressUse,
  InaccessibleVariable,
  // The loop header.
  DivergentHeader,
  UnsupportedCondition,
  // The scalar results.
  InductionVariable,
  SpeculativeReduction,
  NoScalarReduction,
  ScalarReductionWithPivot,
  // The array accesses.
  IndirectBase,
  ConstBase,
  ArrayReductionWithPivot,
  LoadedPivot,
  MixedRoles,
  MixedReductions,
  LoadedGuard,
  NonAffineSubscript,
  NoArrayReduction,
  // The call graph.
  ExternalCallee,
  NonReplicableCall,
  AddressTaken,
  UnreachableFromMain,
  CalledInParallelLoop,
  // The control flow that leads to the loop.
  ConditionalCall,
  CallWithTermination,
  ArgumentCountMismatch,
  DivergentEnumArgument,
  UnsequencedCalls,
  DivergentParameterLength,
  JumpOutOfExpression,
  Goto,
  UnstructuredStatement,
  TerminationInHeader,
  TerminationInReturn,
  NonReplicableNest,
};

struct Refusal {
  RefusalReason Reason;
  Position Where;      ///< Of the cause, which need not be in the loop.
  std::string Subject; ///< The name or source text that the message quotes.
};

/// Returns the clause that explains \p Cause to the user.
std::string describeRefusal(const Refusal &Cause);

} // namespace adppg::plain

#endif
