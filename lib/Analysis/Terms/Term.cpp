#include "adppg/Analysis/Term.h"

#include "adppg/Program/Walk.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/Support/CheckedArithmetic.h"
#include "llvm/Support/MathExtras.h"

namespace adppg {
namespace {
using enum Operator;

/// Larger terms are hashes and the like, not subscripts worth following.
constexpr unsigned LargestTerm = 160;

std::optional<int64_t> fold(Operator Op, int64_t A, int64_t B) {
  bool Divides = B != 0 && (B != -1 || A != INT64_MIN);
  switch (Op) {
  case Add:
    return llvm::checkedAdd(A, B);
  case Subtract:
    return llvm::checkedSub(A, B);
  case Multiply:
    return llvm::checkedMul(A, B);
  case Divide:
    return Divides ? std::optional(A / B) : std::nullopt;
  case Remainder:
    return Divides ? std::optional(A % B) : std::nullopt;
  case ShiftRight:
    return B >= 0 && B < 64 ? std::optional(A >> B) : std::nullopt;
  case BitAnd:
    return A & B;
  case BitOr:
    return A | B;
  case BitXor:
    return A ^ B;
  case Less:
    return A < B;
  case LessEqual:
    return A <= B;
  case Greater:
    return A > B;
  case GreaterEqual:
    return A >= B;
  case Equal:
    return A == B;
  case NotEqual:
    return A != B;
  case And:
    return A && B;
  case Or:
    return A || B;
  default:
    return std::nullopt;
  }
}

bool isCondition(const Term *T) {
  return T->Is == Term::Kind::Operation &&
         (isComparison(T->Op) || T->Op == And || T->Op == Or);
}

void visitOnce(const Term *T, llvm::function_ref<void(const Term *)> Visit,
               llvm::SmallPtrSetImpl<const Term *> &Seen) {
  if (!Seen.insert(T).second)
    return;
  for (const Term *Operand : T->Operands)
    visitOnce(Operand, Visit, Seen);
  Visit(T);
}
} // namespace

void forEachTerm(const Term *Root,
                 llvm::function_ref<void(const Term *)> Visit) {
  llvm::SmallPtrSet<const Term *, 16> Seen;
  visitOnce(Root, Visit, Seen);
}

bool mentions(const Term *Root, const Term *Part) {
  bool Found = false;
  forEachTerm(Root, [&](const Term *T) { Found |= T == Part; });
  return Found;
}

bool isNonNegative(const Term *T) {
  switch (T->Is) {
  case Term::Kind::Constant:
    return T->Value >= 0;
  case Term::Kind::Entry:
    return !T->Var->Of->Signed;
  case Term::Kind::Loaded:
  case Term::Kind::Wrap:
    return !T->Of->Signed;
  case Term::Kind::Index:
    return isNonNegative(T->Operands[0]) && isNonNegative(T->Operands[2]);
  default:
    return (T->isOperation(Add) || T->isOperation(Multiply)) &&
           llvm::all_of(T->Operands, isNonNegative);
  }
}

bool isPrivate(const Term *Pointer) {
  return (Pointer->Is == Term::Kind::Offset ? Pointer->Operands[0] : Pointer)
             ->Is == Term::Kind::Private;
}

const Term *unwrapped(const Term *Value, int64_t Bytes) {
  bool Wide = Value->Is == Term::Kind::Wrap && Value->Of->Size >= Bytes;
  return Wide ? Value->Operands[0] : Value;
}

const Term *Terms::intern(Term Shape) {
  std::array<const Term *, 3> Operands{};
  llvm::copy(Shape.Operands, Operands.begin());
  bool IsSplit = Shape.isSplitIndex();
  for (const Term *Operand : Shape.Operands) {
    Shape.Varies |= Operand->Varies;
    Shape.Guessed |= Operand->Guessed && !IsSplit;
    Shape.Indirect |= Operand->Indirect && !IsSplit;
    Shape.Size += Shape.Is == Term::Kind::Index ? 0 : Operand->Size;
  }
  // An offset stays, so that its base is not lost; its parts are bounded.
  if (Shape.Size > LargestTerm && Shape.Is != Term::Kind::Offset)
    return unknown();
  const void *Subject = Shape.Var  ? static_cast<const void *>(Shape.Var)
                        : Shape.Of ? static_cast<const void *>(Shape.Of)
                                   : Shape.Callee;
  Key Identity{Shape.Is, Shape.Op, Shape.Value, Subject, Operands};
  Shape.Id = Known.size();
  return &Known.try_emplace(Identity, std::move(Shape)).first->second;
}

const Term *Terms::constant(int64_t Value) {
  return intern({.Is = Term::Kind::Constant, .Value = Value});
}
const Term *Terms::unknown() {
  return intern({.Value = ++Serial, .Varies = true, .Guessed = true});
}
const Term *Terms::entry(const Variable &V) {
  return intern({.Is = Term::Kind::Entry, .Var = &V});
}
const Term *Terms::extent(const Variable &V, int64_t Level) {
  return intern({.Is = Term::Kind::Extent, .Value = Level, .Var = &V});
}
const Term *Terms::address(const Variable &V) {
  return intern({.Is = Term::Kind::Address, .Var = &V});
}
const Term *Terms::function(const Function &F) {
  return intern({.Is = Term::Kind::Function, .Callee = &F});
}
const Term *Terms::special(Term::Kind Is) { return intern({.Is = Is}); }

const Term *Terms::getPrivateObject(const Variable *V) {
  return intern(
      {.Is = Term::Kind::Private, .Value = V ? -1 - int64_t{V->Id} : ++Serial});
}

const Term *Terms::cursor(const Type &To) {
  return intern({.Is = Term::Kind::Cursor,
                 .Value = ++Serial,
                 .Of = &To,
                 .Varies = true,
                 .Guessed = true});
}

const Term *Terms::index(const Variable &V, int64_t Depth, const Term *First,
                         const Term *Last, const Term *Step) {
  return intern({.Is = Term::Kind::Index,
                 .Value = Depth,
                 .Var = &V,
                 .Operands = {First, Last, Step},
                 .Varies = true});
}

const Term *Terms::splitIndex(const Variable &V, const Term *First,
                              const Term *Last, const Term *Step) {
  return index(V, Term::SplitDepth, First, Last, Step);
}

const Term *Terms::simplify(Operator Op, const Term *A, const Term *B) {
  switch (Op) {
  case Add:
    if (A->isConstant())
      return add(B, A);
    if (B->equals(0))
      return A;
    if (B->isConstant() && A->isOperation(Add) && A->Operands[1]->isConstant())
      return add(A->Operands[0], add(A->Operands[1], B));
    return nullptr;
  case Subtract:
    if (A == B)
      return constant(0);
    return B->isConstant() ? add(A, subtract(constant(0), B)) : nullptr;
  case Multiply:
    if (A->isConstant())
      return multiply(B, A);
    if (B->equals(0) || B->equals(1))
      return B->equals(0) ? B : A;
    if (B->isConstant() && A->isOperation(Multiply) &&
        A->Operands[1]->isConstant())
      return multiply(A->Operands[0], multiply(A->Operands[1], B));
    return nullptr;
  case Divide:
    return B->equals(1) ? A : nullptr;
  case And:
  case Or: {
    int64_t Decides = Op == Or;
    if (A->isConstant())
      std::swap(A, B);
    if (B->isConstant())
      return B->Value == Decides ? B : A;
    return A == negation(B) ? constant(Decides) : nullptr;
  }
  default:
    return nullptr;
  }
}

const Term *Terms::apply(Operator Op, const Term *A, const Term *B) {
  if (Op == ShiftLeft && B->isConstant() && B->Value >= 0 && B->Value < 63)
    return multiply(A, constant(int64_t{1} << B->Value));
  if (A->isConstant() && B->isConstant()) {
    std::optional<int64_t> Folded = fold(Op, A->Value, B->Value);
    return Folded ? constant(*Folded) : unknown();
  }
  if (const Term *Simpler = simplify(Op, A, B))
    return Simpler;
  return intern({.Is = Term::Kind::Operation, .Op = Op, .Operands = {A, B}});
}

const Term *Terms::truth(const Term *Value) {
  return isCondition(Value) ? Value : apply(NotEqual, Value, constant(0));
}

const Term *Terms::negation(const Term *Condition) {
  if (!isCondition(Condition))
    return apply(Equal, Condition, constant(0));
  const Term *A = Condition->Operands[0], *B = Condition->Operands[1];
  if (isComparison(Condition->Op))
    return apply(opposite(Condition->Op), A, B);
  return intern({.Is = Term::Kind::Operation,
                 .Op = Condition->Op == And ? Or : And,
                 .Operands = {negation(A), negation(B)}});
}

const Term *Terms::choice(const Term *If, const Term *Then, const Term *Else) {
  if (If->isConstant() || Then == Else)
    return If->equals(0) ? Else : Then;
  if (Then->Is == Term::Kind::Offset || Else->Is == Term::Kind::Offset) {
    Pointee A = split(Then), B = split(Else);
    if (A.Base == B.Base)
      return offset(A.Base, choice(If, A.Offset, B.Offset));
  }
  if (isPrivate(Then) && isPrivate(Else))
    return special(Term::Kind::Private);
  return intern({.Is = Term::Kind::Choice, .Operands = {If, Then, Else}});
}

const Term *Terms::wrap(const Term *Value, const Type &To) {
  Value = unwrapped(Value, To.Size);
  if (To.Size > 8 || To.Size == 0)
    return unknown();
  if (isCondition(Value))
    return Value;
  if (Value->isConstant() && (To.Size < 8 || To.Signed || Value->Value >= 0)) {
    unsigned Bits = 8 * To.Size;
    uint64_t Low = Value->Value & llvm::maxUIntN(Bits);
    return constant(To.Signed ? llvm::SignExtend64(Low, Bits)
                              : static_cast<int64_t>(Low));
  }
  return intern({.Is = Term::Kind::Wrap, .Of = &To, .Operands = {Value}});
}

const Term *Terms::within(const Term *Subscript, const Term *Length) {
  if (Subscript->isConstant())
    return Subscript;
  return intern({.Is = Term::Kind::Within, .Operands = {Subscript, Length}});
}

const Term *Terms::loaded(const Term *Address, const Type &Of) {
  // Whether it is read as const makes no difference to the value.
  const Type *Plain = Unqualified.try_emplace(Of.Spelling, &Of).first->second;
  return intern({.Is = Term::Kind::Loaded,
                 .Of = Plain,
                 .Operands = {Address},
                 .Indirect = Address->Varies && !Of.isPointer()});
}

const Term *Terms::offset(const Term *Pointer, const Term *Bytes) {
  if (Bytes->equals(0) ||
      (Pointer->Is == Term::Kind::Private && Pointer->Value == 0) ||
      Pointer->Is == Term::Kind::ReadOnly || Pointer->Is == Term::Kind::Unknown)
    return Pointer;
  if (Pointer->Is == Term::Kind::Offset)
    return offset(Pointer->Operands[0], add(Pointer->Operands[1], Bytes));
  return intern({.Is = Term::Kind::Offset, .Operands = {Pointer, Bytes}});
}

Pointee Terms::split(const Term *Pointer) {
  if (Pointer->Is == Term::Kind::Offset)
    return {Pointer->Operands[0], Pointer->Operands[1]};
  return {Pointer, constant(0)};
}

const Term *
Terms::rewrite(const Term *Root,
               llvm::function_ref<const Term *(const Term *)> Replace) {
  if (const Term *Replacement = Replace(Root))
    return Replacement;
  llvm::SmallVector<const Term *, 3> New;
  for (const Term *Operand : Root->Operands)
    New.push_back(rewrite(Operand, Replace));
  if (New == Root->Operands)
    return Root;
  switch (Root->Is) {
  case Term::Kind::Index:
    return index(*Root->Var, Root->Value, New[0], New[1], New[2]);
  case Term::Kind::Choice:
    return choice(New[0], New[1], New[2]);
  case Term::Kind::Wrap:
    return wrap(New[0], *Root->Of);
  case Term::Kind::Within:
    return within(New[0], New[1]);
  case Term::Kind::Loaded:
    return loaded(New[0], *Root->Of);
  case Term::Kind::Offset:
    return offset(New[0], New[1]);
  default:
    return apply(Root->Op, New[0], New[1]);
  }
}

} // namespace adppg
