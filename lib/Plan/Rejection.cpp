#include "adppg/Plan/Rejection.h"

#include "llvm/Support/FormatVariadic.h"

namespace adppg {
namespace {

struct RejectionMessage {
  DiagnosticKind Kind;
  const char *Format; ///< {0} stands for Rejection::Argument.
};

RejectionMessage getRejectionMessage(RejectionReason Reason) {
  using enum RejectionReason;
  using enum DiagnosticKind;
  switch (Reason) {
  case NotCounted:
    return {Unsupported, "it is not a counted 'for' loop with one integer "
                         "index and an invariant bound"};
  case EarlyExitCondition:
    return {Jump,
            "its condition may end it before the index reaches its bound"};
  case IrregularInduction:
    return {Unsupported, "its header updates a variable other than its index, "
                         "and not by an invariant stride"};
  case LiveIndexUpdatedInCondition:
    return {Unsupported,
            "its condition updates '{0}', which is read after the loop"};
  case UnsupportedCall:
    return {Call, "{0}"};
  case UnsupportedJump:
    return {Jump, "{0}"};
  case UnsupportedCode:
    return {Unsupported, "{0}"};
  case LiveOutPointer:
    return {Unsupported, "the pointer '{0}' is read after the loop, and its "
                         "value is invalid on another rank"};
  case ConditionalAssignmentInCallee:
    return {Unsupported, "'{0}' is read after the loop, and a callee assigns "
                         "it in only some iterations"};
  case ShadowedIndex:
    return {Unsupported, "an inner '{0}' shadows its index"};
  case OuterVariableLengthType:
    return {Unsupported,
            "it names a variable-length type that is declared outside it"};
  case IndirectVariableLengthArray:
    return {Unsupported,
            "'{0}' points to variable-length arrays through several pointers"};
  case FreesMemory:
    return {Unsupported, "it frees memory that it did not allocate"};
  case StoresPointer:
    return {Unsupported,
            "it stores a pointer, which is invalid on another rank"};
  case UnknownPointerTarget:
    return {Unsupported, "it dereferences a pointer whose target is not known "
                         "before it runs"};
  case LibraryAddress:
    return {Unsupported, "it may store or compare the address of a library's "
                         "function or stream, which differs between ranks"};
  case FreeWithRollback:
    return {Unsupported, "it frees memory that it did not allocate, and may "
                         "have to be rolled back; free it in a separate loop"};
  case EscapingPrivateCopy:
    return {
        Unsupported,
        "it may store a pointer to an array of which each thread needs a copy"};
  case CarriedDependence:
    return {Dependence, "it has a loop-carried dependence"};
  case UnprovedIndependence:
    return {Unsupported, "its iterations cannot be proved independent"};
  case NeedsRuntimeCheck:
    return {Unsupported, "its iterations cannot be proved independent; give it "
                         "its own directive to have them checked at run time"};
  case UnsafeSpeculation:
    return {Unsupported,
            "earlier iterations decide whether an operand is evaluated, and it "
            "may change errno or a floating-point flag; evaluate it in every "
            "iteration, in a separate statement"};
  case OrderedReductionInOtherFile:
    return {Unsupported, "--reproducible cannot preserve the order of a "
                         "floating-point reduction that another file updates"};
  case OrderedReductionWithRollback:
    return {Unsupported,
            "--reproducible cannot preserve the order of a floating-point "
            "reduction in a loop that may have to be rolled back"};
  case OrderedReductionWithAccessLog:
    return {Unsupported,
            "--reproducible cannot preserve the order of a floating-point "
            "reduction in a loop whose accesses are logged at run time"};
  case OverBudget:
    return {Unsupported, "its subscripts exceed the analysis budget"};
  case NestOverBudget:
    return {Unsupported, "the rest of its nest is not analyzed, as {0} loops "
                         "of the nest exceeded the analysis budget"};
  case NestTooDeep:
    return {Unsupported,
            "its nest is over {0} loops deep, the limit of the analysis"};
  case LowTripCount:
    return {Unsupported,
            "its trip count is low, so an inner loop is distributed instead"};
  case RepeatedUpdate:
    return {Dependence, "its iterations update the same elements"};
  case TooLittleWork:
    return {Unsupported, "it has too little work to run in parallel"};
  case UnsupportedByPlainMpi:
    return {Unsupported, "with --plain-mpi, {0}"};
  }
  llvm_unreachable("unknown rejection reason");
}

} // namespace

DiagnosticKind getWarningKind(RejectionReason Reason) {
  return getRejectionMessage(Reason).Kind;
}

std::string describeRejection(const Rejection &Cause) {
  return llvm::formatv(getRejectionMessage(Cause.Reason).Format,
                       Cause.Argument);
}

Diagnostic makeDiagnostic(const Rejection &Cause) {
  return {getWarningKind(Cause.Reason), Cause.Where,
          "loop runs sequentially: " + describeRejection(Cause), Cause.Notes};
}

} // namespace adppg
