#include "Collector.h"
#include "adppg/Program/Walk.h"

#include "llvm/Support/MathExtras.h"

namespace adppg {
namespace {
using enum Operator;

/// How many nodes one region may take, its callees written out in full.
constexpr size_t StepLimit = 400'000;
constexpr int64_t DivisionCost = 8;
/// The length assumed for a struct's last array, which may be over-allocated.
constexpr int64_t OpenLength = int64_t{1} << 40;

/// \p Value with the initializers of the variables that nothing assigns.
const Term *foldConstantVariables(Context &C, const Term *Value) {
  return C.Make.rewrite(Value, [&](const Term *T) -> const Term * {
    if (T->Is == Term::Kind::Index || T->Is == Term::Kind::Loaded)
      return T;
    const Variable *V = T->Is == Term::Kind::Entry ? T->Var : nullptr;
    if (!V || V->Stored != Variable::Storage::Static || V->External ||
        !V->Of->isInteger() || !C.Known.isNeverWritten(*V))
      return nullptr;
    if (!V->Initial)
      return C.Make.constant(0);
    return V->Initial->Is == Expr::Kind::Integer && V->Initial->Value >= 0
               ? C.Make.constant(V->Initial->Value)
               : nullptr;
  });
}

} // namespace

const Term *Collector::assign(const Expr &E) {
  const Expr &Target = *E.Operands[0], &Source = *E.Operands[1];
  const Term *Value = operand(Source);
  Location At = locate(Target);
  const Term *Old = nullptr;
  if (E.Op != None) {
    ++Operations;
    Old = load(Target, At);
    if (Target.Of->isPointer()) {
      Value = advance(Old, *Target.Of->Element, Value, E.Op == Subtract);
    } else {
      const Type &Computed = *E.Computed;
      bool Shifts = E.Op == ShiftLeft || E.Op == ShiftRight;
      Value =
          arithmetic(E.Op, Computed, convert(Old, *Target.Of, Computed, E),
                     Shifts ? Value : convert(Value, *Source.Of, Computed, E));
      Value = convert(Value, Computed, *Target.Of, E);
    }
  }
  store(E, At, Value);
  return E.YieldsOld ? Old : Target.BitField ? Make.unknown() : Value;
}

const Term *Collector::convert(const Term *Value, const Type &From,
                               const Type &To, const Expr &At) {
  if (!isFollowed(From) || !isFollowed(To) || From.Size > 8)
    return anyValue(To);
  if (To.Is == Type::Kind::Bool)
    return From.isPointer() ? Make.unknown() : Make.truth(Value);
  if (From.isPointer() && To.isInteger() && !Now.Dead && !Value->equals(0)) {
    noteEscape(Value);
    requireSharedMemory(
        At.Range.First,
        "it converts an address, which differs between ranks, to an integer");
  }
  if (From.isPointer() != To.isPointer())
    return Value->equals(0) ? Value : Make.unknown();
  return To.isPointer() || holdsAll(To, From) ? Value : Make.wrap(Value, To);
}

const Term *Collector::arithmetic(Operator Op, const Type &Of, const Term *A,
                                  const Term *B) {
  if (Op == Divide || Op == Remainder)
    Operations += DivisionCost;
  if (!Of.isInteger() || Of.Size > 8)
    return anyValue(Of);
  // gcc defines a signed left shift as wrapping, whatever the options.
  const bool Wraps =
      Op == ShiftLeft || ((!Of.Signed || Of.WrapsOnOverflow) &&
                          (Op == Add || Op == Subtract || Op == Multiply));
  if (!Wraps)
    return Make.apply(Op, A, B);
  // In modular arithmetic, adding 0xffffffff is subtracting 1.
  auto GetResidue = [&](const Term *T) {
    T = unwrapped(T, Of.Size);
    return T->isConstant() && Op != ShiftLeft
               ? Make.constant(llvm::SignExtend64(T->Value, 8 * Of.Size))
               : T;
  };
  return Make.wrap(Make.apply(Op, GetResidue(A), GetResidue(B)), Of);
}

const Term *Collector::advance(const Term *Pointer, const Type &To,
                               const Term *Count, bool Backward) {
  const Term *Bytes = Make.multiply(unwrapped(Count, 8), sizeOf(To));
  return Make.offset(Pointer, Backward ? Make.multiply(Bytes, Make.constant(-1))
                                       : Bytes);
}

const Term *Collector::condition(const Expr &E) {
  const Term *Value = value(E);
  if (!E.Of->isInteger())
    return Make.truth(Make.unknown());
  const Term *Folded = foldConstantVariables(C, Value);
  return Make.truth(Folded->isConstant() ? Folded : Value);
}

const Term *Collector::branch(const Term *If,
                              llvm::function_ref<const Term *()> Then,
                              llvm::function_ref<const Term *()> Else) {
  FlowState Other = Now;
  assume(If);
  const Term *First = Then();
  std::swap(Now, Other);
  assume(Make.negation(If));
  const Term *Second = Else();
  merge(std::move(Other));
  return First && Second ? Make.choice(If, First, Second) : Anything;
}

const Term *Collector::unary(const Expr &E) {
  ++Operations;
  if (E.Op == Not)
    return Make.negation(condition(*E.Operands[0]));
  return arithmetic(Subtract, *E.Of, Make.constant(E.Op == Negate ? 0 : -1),
                    value(*E.Operands[0]));
}

const Term *Collector::binary(const Expr &E) {
  const Expr &Left = *E.Operands[0], &Right = *E.Operands[1];
  ++Operations;
  if (E.Op == And || E.Op == Or) {
    // Only until its first candidate does a search skip the comparison.
    if (const Update *Search = C.Reductions.at(E))
      value(*Search->Candidate);
    const Term *First = condition(Left), *Second = nullptr;
    branch(
        E.Op == And ? First : Make.negation(First),
        [&] { return Second = condition(Right); }, [] { return nullptr; });
    return Make.apply(E.Op, First, Second);
  }
  const Term *A = value(Left), *B = value(Right);
  if (E.Op == Comma)
    return B;
  if (E.Of->isPointer()) {
    SubscriptAt[&E] = B;
    if (Left.Is == Expr::Kind::Address && Left.Operands[0]->Of->isArray() &&
        Left.Operands[0]->Of->Element == E.Of->Element && E.Op == Add)
      B = Make.within(unwrapped(B, 8), lengthOf(*Left.Operands[0]->Of));
    return advance(A, *E.Of->Element, B, E.Op == Subtract);
  }
  if (Left.Of->isPointer() && Right.Of->isPointer())
    notePointerComparison(E, A, B);
  if (!Left.Of->isInteger() || !Right.Of->isInteger())
    return anyValue(*E.Of);
  return isComparison(E.Op) ? Make.apply(E.Op, A, B)
                            : arithmetic(E.Op, *E.Of, A, B);
}

const Term *Collector::lengthOf(const Type &Array) {
  if (!Array.Length && Array.Element->Size > 0)
    return Make.constant(Array.Size > Array.Element->Size
                             ? Array.Size / Array.Element->Size
                             : OpenLength);
  if (const Term *Bound = Lengths.lookup(Array.Length))
    return Bound;
  for (const Variable *V : C.Known.locals(Where.In)) {
    int64_t Level = 0;
    for (const Type *T = V->Of; T; T = T->Element, ++Level)
      if (T->Length && T->Length == Array.Length && !isLocal(*V) && canName(*V))
        return Make.extent(*V, Level);
  }
  return Make.unknown();
}

const Term *Collector::sizeOf(const Type &T) {
  if (T.isArray() && T.Size == 0)
    return Make.multiply(lengthOf(T), sizeOf(*T.Element));
  return Make.constant(T.Is == Type::Kind::Void ? 1 : T.Size);
}

void Collector::bindLength(const Expr &Length) {
  const Term *Value = value(Length);
  Lengths[&Length] = Value;
}

const Term *Collector::value(const Expr &E) {
  if (++Steps >= StepLimit) {
    if (Steps == StepLimit)
      refuse(DiagnosticKind::Unsupported, E.Range.First,
             "the code is too large to analyze", true);
    return anyValue(*E.Of);
  }
  switch (E.Is) {
  case Expr::Kind::Integer:
    return E.Of->isInteger() && !E.Of->Signed && E.Value < 0
               ? Make.wrap(Make.constant(E.Value), *E.Of)
               : Make.constant(E.Value);
  case Expr::Kind::Floating:
    return Anything;
  case Expr::Kind::Function:
    Found.TakesLibraryAddress |= !E.Callee->Body && !Now.Dead;
    return Make.function(*E.Callee);
  case Expr::Kind::Load:
    return load(*E.Operands[0], locate(*E.Operands[0]));
  case Expr::Kind::Address:
    return addressOf(*E.Operands[0]);
  case Expr::Kind::Member:
  case Expr::Kind::String:
  case Expr::Kind::Variable:
  case Expr::Kind::Dereference:
  case Expr::Kind::CompoundLiteral:
    return load(E, locate(E));
  case Expr::Kind::Convert: {
    for (const Expr *Length : llvm::drop_begin(E.Operands))
      bindLength(*Length);
    const Term *Operand = value(*E.Operands[0]);
    notePointerConversion(E, Operand);
    return convert(Operand, *E.Operands[0]->Of, *E.Of, E);
  }
  case Expr::Kind::Unary:
    return unary(E);
  case Expr::Kind::Binary:
    return binary(E);
  case Expr::Kind::Conditional: {
    const Term *Chosen = branch(
        condition(*E.Operands[0]),
        [&] {
          return E.Operands.size() == 3 ? value(*E.Operands[1])
                                        : anyValue(*E.Of);
        },
        [&] { return value(*E.Operands.back()); });
    return isFollowed(*E.Of) ? Chosen : Anything;
  }
  case Expr::Kind::Assign:
    return assign(E);
  case Expr::Kind::Call:
    return call(E);
  case Expr::Kind::Initializers:
    return isFollowed(*E.Of) ? anyValue(*E.Of) : createInitializedObject(E);
  case Expr::Kind::VariableSize:
    for (const Expr *Length : E.Operands)
      bindLength(*Length);
    return sizeOf(*E.Computed);
  case Expr::Kind::Statements: {
    const Stmt *Last =
        E.Body->Children.empty() ? nullptr : E.Body->Children.back();
    const Term *Value = nullptr;
    for (const Stmt *S : E.Body->Children)
      if (S == Last && S->Is == Stmt::Kind::Expression)
        Value = value(*S->Value);
      else
        statement(*S);
    return Value ? Value : anyValue(*E.Of);
  }
  case Expr::Kind::Opaque:
    if (!Now.Dead)
      refuse(DiagnosticKind::Unsupported, E.Range.First, "it uses " + E.Name,
             true);
    return anyValue(*E.Of);
  }
  llvm_unreachable("unknown kind of expression");
}

} // namespace adppg
