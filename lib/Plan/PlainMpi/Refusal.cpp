#include "Refusal.h"

#include "llvm/Support/ErrorHandling.h"

#include <string_view>

namespace adppg::plain {

/// Returns the message for \p Reason, in which {0} stands for the subject.
static std::string_view getMessageFormat(RefusalReason Reason) {
  using enum RefusalReason;
  switch (Reason) {
  case NeedsPipeline:
    return "its iterations are not independent, and only the runtime can "
           "pipeline them";
  case DynamicSchedule:
    return "its schedule is dynamic; use P=BLK or P=CYC";
  case OutputOrExit:
    return "its iterations write output or may terminate the program";
  case IndirectCall:
    return "it calls through the pointer '{0}', which is valid only on rank 0";
  case SpeculatedOperand:
    return "a rank might trap in an operand that the sequential program skips "
           "because of earlier iterations";
  case InaccessibleCalleeState:
    return "a callee uses variables that are not in scope here";
  case SetsErrno:
    return "it may set errno, which the program reads";
  case LocaleDependence:
    return "it depends on the locale, which only rank 0 sets";
  case FloatingExceptions:
    return "the program tests or traps floating-point exceptions";
  case AddressUse:
    return "it uses the values of addresses, which differ between ranks";
  case InaccessibleVariable:
    return "'{0}' cannot be broadcast from this scope";
  case DivergentHeader:
    return "only rank 0 can evaluate '{0}' in its header";
  case UnsupportedCondition:
    return "its condition does not compare its index with a bound";
  case InductionVariable:
    return "'{0}' is a secondary induction variable";
  case SpeculativeReduction:
    return "the reduction of '{0}' needs speculative execution";
  case NoScalarReduction:
    return "MPI has no reduction for '{0}'";
  case ScalarReductionWithPivot:
    return "'{0}' cannot be reduced in a loop with a pivot iteration";
  case IndirectBase:
    return "'{0}' is accessed through a pointer that is loaded from memory or "
           "modified";
  case ConstBase:
    return "'{0}' is const, so other ranks cannot assign their own copy";
  case ArrayReductionWithPivot:
    return "'{0}' is a reduction in a loop with a pivot iteration";
  case LoadedPivot:
    return "its pivot index is loaded from memory";
  case MixedRoles:
    return "'{0}' is in an array that has conflicting shared, private or "
           "reduction uses";
  case MixedReductions:
    return "'{0}' is in an array that the loop reduces with different "
           "operators or types";
  case LoadedGuard:
    return "'{0}' is guarded by a bound that is loaded from memory";
  case NonAffineSubscript:
    return "'{0}' has a subscript that is not affine, so its footprint cannot "
           "be computed before the loop";
  case NoArrayReduction:
    return "MPI has no reduction for the elements of '{0}'";
  case ExternalCallee:
    return "the program must be one file, and '{0}' is defined in another";
  case NonReplicableCall:
    return "a call of '{0}' cannot be replicated on the other ranks";
  case AddressTaken:
    return "'{0}' may be called through a pointer";
  case UnreachableFromMain:
    return "this file has no 'main' that calls '{0}'";
  case CalledInParallelLoop:
    return "'{0}' is also called inside a parallel loop";
  case ConditionalCall:
    return "this call of '{0}' may be skipped; put it in a separate statement";
  case CallWithTermination:
    return "this call of '{0}' is in the same statement as a call that may "
           "terminate the program";
  case ArgumentCountMismatch:
    return "this call of '{0}' has arguments without parameters";
  case DivergentEnumArgument:
    return "only rank 0 can evaluate this argument of enumeration type; assign "
           "it to a variable first";
  case UnsequencedCalls:
    return "the order of these calls is unspecified; put each in a separate "
           "statement";
  case DivergentParameterLength:
    return "only rank 0 can evaluate this array length of a parameter";
  case JumpOutOfExpression:
    return "a jump out of a statement expression cannot be replicated on the "
           "other ranks";
  case Goto:
    return "a goto cannot be replicated on the other ranks";
  case UnstructuredStatement:
    return "a switch, a label or a goto cannot be replicated on the other "
           "ranks";
  case TerminationInHeader:
    return "this loop header may terminate the program";
  case TerminationInReturn:
    return "this return value may terminate the program";
  case NonReplicableNest:
    return "the control flow of this loop nest cannot be replicated on the "
           "other ranks";
  }
  llvm_unreachable("unknown refusal reason");
}

std::string describeRefusal(const Refusal &Cause) {
  constexpr std::string_view Placeholder = "{0}";
  std::string Message(getMessageFormat(Cause.Reason));
  if (size_t Offset = Message.find(Placeholder); Offset != std::string::npos)
    Message.replace(Offset, Placeholder.size(), Cause.Subject);
  return Message;
}

} // namespace adppg::plain
