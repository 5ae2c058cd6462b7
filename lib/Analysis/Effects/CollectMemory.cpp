#include "Collector.h"
#include "adppg/Program/Walk.h"

namespace adppg {
namespace {
using enum Operator;

/// Whether the only pointers that \p V starts with lead to string literals.
bool isTableOfText(const Variable &V) {
  bool Text = V.Initial && V.Of->isAggregate();
  if (Text)
    forEachExpr(*V.Initial, [&](const Expr &E) {
      Text &= !E.Var && !E.Callee && E.Is != Expr::Kind::CompoundLiteral;
    });
  return Text;
}

/// Whether the stored value is picked rather than computed.
bool picksValue(const Expr &Assignment) {
  const Expr &Value = unconverted(*Assignment.Operands[1]);
  Operator Op = Assignment.Op == None && Value.Is == Expr::Kind::Binary
                    ? Value.Op
                    : Assignment.Op;
  return Op == None || Op == BitAnd || Op == BitOr || Op == And || Op == Or;
}

} // namespace

bool Collector::canName(const Variable &V) const {
  auto Declares = [&](const Stmt *Loop) {
    return Loop && Loop->Init && llvm::is_contained(Loop->Init->Declared, &V);
  };
  bool IsIteration = Where.Scope && Where.Scope != &Where.At;
  return isNameable(C, V, Where.In, Where.At) || Declares(Where.Hoisted) ||
         (IsIteration && Declares(&Where.At)) || isFoundBySymbol(V);
}

bool Collector::isSameOnAllRanks(const Variable &V) const {
  return V.Stored == Variable::Storage::Static && C.Known.isNeverWritten(V) &&
         (!V.Of->HoldsPointer || isTableOfText(V));
}

bool Collector::isLocal(const Variable &V) const {
  if (V.Stored != Variable::Storage::Automatic)
    return false;
  if (V.Owner != &Where.In)
    return true;
  const Stmt *Declaration = C.Known.declaration(V);
  return Declaration && !canName(V) &&
         (!Where.Scope || encloses(*Where.Scope, *Declaration));
}

bool Collector::isTracked(const Variable &V) const {
  return !V.Of->isAggregate() && !V.Of->Volatile &&
         !Learned.AddressTaken.contains(&V);
}

const Term *Collector::anyValue(const Type &Of) {
  return isFollowed(Of) ? Make.unknown() : Anything;
}

const Term *Collector::current(const FlowState &State, const Variable &V) {
  if (auto Known = State.Values.find(&V); Known != State.Values.end())
    return Known->second;
  if (!isFollowed(*V.Of) || V.Of->Size > 8)
    return anyValue(*V.Of);
  if (isLocal(V))
    return V.Of->isPointer() ? Make.constant(0) : Make.unknown();
  if (V.InSystemHeader && V.Of->isPointer() && V.Of->Element->IsFile)
    return Make.special(Term::Kind::Stream);
  return canName(V) ? Make.entry(V) : Make.unknown();
}

ScalarUse *Collector::noteUse(const Expr &Lvalue) {
  const Variable &V = *Lvalue.Var;
  if (Now.Dead || isLocal(V) || V.InSystemHeader ||
      (!canName(V) && C.Known.isNeverWritten(V)))
    return nullptr;
  ++Touches;
  ScalarUse &Use = Found.Scalars[&V];
  const Update *Part = C.Reductions.at(Lvalue);
  Use.Updates.insert(Part);
  Use.UpdatedInCallee |= Part && !Frames.empty();
  return &Use;
}

Collector::Location Collector::locateVariable(const Expr &E) {
  const Variable &V = *E.Var;
  auto Refuse = [&](const char *Why) {
    refuse(DiagnosticKind::Unsupported, E.Range.First,
           "it uses '" + V.Name + "', which " + Why);
  };
  bool Constant = isSameOnAllRanks(V);
  if (!Now.Dead && isFoundBySymbol(V))
    Found.HiddenStatics.insert(&V);
  bool Nameable = !isLocal(V) && canName(V);
  if (Now.Dead || isLocal(V))
    ;
  else if (V.Stored == Variable::Storage::ThreadLocal)
    Refuse("is thread-local");
  else if (V.InSystemHeader && !(V.Of->isPointer() && V.Of->Element->IsFile))
    Refuse("belongs to the C library");
  else if (!Nameable && !Constant && !V.InSystemHeader)
    Refuse(V.Owner ? "is static and modified" : "is static in another file");

  if (isTracked(V))
    return {.Tracked = &V};
  if (isLocal(V)) {
    auto Copied = Now.Values.find(&V);
    return {.Address = Copied != Now.Values.end() ? Copied->second
                                                  : Make.getPrivateObject(&V)};
  }
  return {.Address = Constant && !Nameable ? Make.special(Term::Kind::ReadOnly)
                                           : Make.address(V)};
}

Collector::Location Collector::locate(const Expr &E) {
  switch (E.Is) {
  case Expr::Kind::Variable:
    return locateVariable(E);
  case Expr::Kind::String:
    return {.Address = Make.special(Term::Kind::ReadOnly)};
  case Expr::Kind::Dereference:
    return {.Address = value(*E.Operands[0])};
  case Expr::Kind::Member:
    return {.Address =
                Make.offset(addressOf(*E.Operands[0]), Make.constant(E.Value))};
  default: // A compound literal, or a struct that a call or assignment yields.
    const Expr &Contents =
        E.Is == Expr::Kind::CompoundLiteral ? *E.Operands[0] : E;
    const Term *Value = operand(Contents), *Object = Make.getPrivateObject();
    keepPrivately(Contents, Value);
    storeCell(Object, *Contents.Of, Value);
    return {.Address = Object};
  }
}

const Term *Collector::addressOf(const Expr &E) {
  Location At = locate(E);
  if (!At.Tracked)
    return At.Address;
  if (At.Tracked == LocalIndex) {
    TakesIndexAddress = true;
    const Term *Copy = Make.getPrivateObject(LocalIndex);
    Now.Cells.insert({{Copy->Value, 0}, {E.Of, E.Of->Size, load(E, At)}});
    return Copy;
  }
  MustRepeat |= Learned.AddressTaken.insert(At.Tracked).second;
  return Make.special(Term::Kind::Private);
}

Access *Collector::record(const Term *Address, const Term *Size,
                          const Expr &Text) {
  if (Now.Dead || isPrivate(Address) || Address->Is == Term::Kind::ReadOnly ||
      Address->isConstant())
    return nullptr;
  ++Touches;
  ++Operations;
  Access A{.Base = Address,
           .Size = Size,
           .Conditions = Now.Path,
           .Loops = Loops,
           .Text = &Text,
           .Call = Frames.empty() ? nullptr : Frames.front().Call};
  if (!Text.Range.First.isValid())
    A.Text = A.Call;
  for (const Expr *E = &Text; !E->Operands.empty(); E = E->Operands[0])
    if (const Term *Subscript = SubscriptAt.lookup(E))
      A.Subscripts.insert(A.Subscripts.begin(), Subscript);
  Found.Accesses.push_back(std::move(A));
  return &Found.Accesses.back();
}

const Term *Collector::load(const Expr &Lvalue, Location At) {
  const Type &Of = *Lvalue.Of;
  if (At.Tracked) {
    if (ScalarUse *Use = noteUse(Lvalue)) {
      Use->IsRead = true;
      if (!Use->ExposedRead && !Now.Assigned.contains(At.Tracked))
        Use->ExposedRead = Frames.empty() ? &Lvalue : Frames.front().Call;
    }
    return current(Now, *At.Tracked);
  }
  const Term *Size = Lvalue.Is == Expr::Kind::Member
                         ? Make.constant(Lvalue.Bytes)
                         : sizeOf(Of);
  noteLvalueAccess(Lvalue, At.Address, /*Writes=*/false);
  if (isPrivate(At.Address))
    return loadPrivate(Lvalue, At.Address);
  Access *A = record(At.Address, Size, Lvalue);
  if (!A)
    return Of.isPointer() ? At.Address : anyValue(Of);
  A->Reads = true;
  A->Of = &Of;
  A->Combines = C.Reductions.at(Lvalue);
  if (Of.Volatile && !isStableVolatile(Lvalue))
    refuse(DiagnosticKind::Unsupported, Lvalue.Range.First,
           "it reads volatile or atomic memory", true);
  if (!isFollowed(Of) || Of.Size > 8 || Lvalue.BitField)
    return anyValue(Of);
  return getLoadedValue(Lvalue, At.Address);
}

/// Whether \p Lvalue is a variable that no signal handler or thread can assign.
bool Collector::isStableVolatile(const Expr &Lvalue) {
  const Variable *V = Lvalue.Var;
  if (!V || V->Of->isAggregate() || C.Known.escapes(*V))
    return false;
  auto MayAssignAsynchronously = [&](const Function &F) {
    const bool IsExported =
        F.External && F.Name != "main" && !C.Known.seesAllCode();
    return F.Body &&
           (IsExported || llvm::is_contained(C.Known.pointedTo(), &F)) &&
           C.Known.assignedBy(*F.Body).contains(V);
  };
  auto TakesAddress = [&](const Expr &E) {
    return E.Is == Expr::Kind::Address && E.Operands[0]->Var == V;
  };
  auto [Known, IsNew] = Learned.IsStableVolatile.try_emplace(V);
  if (IsNew)
    Known->second = llvm::none_of(C.Code.Exprs, TakesAddress) &&
                    (V->Stored == Variable::Storage::Automatic ||
                     llvm::none_of(C.Code.Functions, MayAssignAsynchronously));
  return Known->second;
}

void Collector::keepPrivately(const Expr &Source, const Term *Value) {
  // A private struct has already given its pointers.
  if (!Source.Of->HoldsPointer ||
      (Source.Of->isAggregate() && isPrivate(Value)))
    return;
  Sources[Stored].push_back(Source.Of->isPointer() ? Value : Make.unknown());
}

void Collector::store(const Expr &Assignment, Location At, const Term *Value) {
  const Expr &Lvalue = *Assignment.Operands[0];
  if (At.Tracked) {
    if (ScalarUse *Use = noteUse(Lvalue)) {
      const Expr &Site = Frames.empty() ? Assignment : *Frames.front().Call;
      if (!Use->isAssigned())
        Use->Assigned = Site.Range.First;
      if (Now.Assigned.insert(At.Tracked).second)
        Use->FirstAssignments.insert(Frames.empty() ? &Assignment : nullptr);
      if (Lvalue.Of->isPointer())
        noteEscape(Value, At.Tracked);
    }
    if (isFollowed(*Lvalue.Of))
      Now.Values[At.Tracked] = Value;
    return;
  }
  const Term::Kind Target = familyOf(At.Address).first->Is;
  if (Lvalue.Of->HoldsPointer && Target != Term::Kind::Address &&
      Target != Term::Kind::Entry)
    keepPrivately(Assignment.Op == None ? *Assignment.Operands[1] : Lvalue,
                  Value);
  const Term *Size = Lvalue.Is == Expr::Kind::Member
                         ? Make.constant(Lvalue.Bytes)
                         : sizeOf(*Lvalue.Of);
  if (Lvalue.BitField)
    invalidateCells(At.Address, Size);
  else
    storeCell(At.Address, *Lvalue.Of, Value);
  noteLvalueAccess(Lvalue, At.Address, /*Writes=*/true);
  Access *A = record(At.Address, Size, Lvalue);
  if (!A)
    return;
  A->Writes = true;
  A->Reads = Lvalue.BitField;
  A->Of = Lvalue.Of;
  A->Combines = C.Reductions.at(Lvalue);
  A->MayKeep = picksValue(Assignment) || !A->isCertain();
  if (Lvalue.Of->HoldsPointer)
    noteEscape(Lvalue.Of->isPointer() ? Value : Anything);
  if (Found.Index && Lvalue.Of->isPointer() &&
      (isPrivate(Value) || Value->equals(0)))
    PrivateStores.insert(Found.Accesses.size() - 1);
  if (Lvalue.Of->Volatile)
    refuse(DiagnosticKind::Unsupported, Lvalue.Range.First,
           "it writes volatile or atomic memory", true);
}

/// The value of \p E; for a struct or array, its address if that is known.
const Term *Collector::operand(const Expr &E) {
  if (E.Is != Expr::Kind::Load || E.Of->Is != Type::Kind::Record)
    return value(E);
  Location At = locate(*E.Operands[0]);
  load(*E.Operands[0], At);
  CopiedBases.insert(Make.split(At.Address).Base);
  return At.Address;
}

void Collector::initialize(const Variable &V, const Expr &Initial,
                           const Term *Value) {
  Now.Values.erase(&V);
  // A copy that never changes is followed as the struct that it was taken from.
  bool IsCopy = V.Of->Is == Type::Kind::Record &&
                Initial.Is == Expr::Kind::Load && C.Known.isNeverWritten(V) &&
                V.Of->HoldsPointer && !isPrivate(Value);
  if (IsCopy) {
    Now.Values[&V] = Value;
  } else if (!isTracked(V)) {
    keepPrivately(Initial, Value);
    const bool IsValue = V.Of->isAggregate()
                             ? Initial.Of->Size == V.Of->Size
                             : Initial.Is != Expr::Kind::Initializers;
    storeCell(Make.getPrivateObject(&V), *V.Of,
              !IsValue ? anyValue(*V.Of)
              : V.Of->isAggregate()
                  ? Value
                  : convert(Value, *Initial.Of, *V.Of, Initial));
    if (Initial.Is == Expr::Kind::Initializers && isPrivate(Value))
      discardObject(Value);
  } else if (isFollowed(*V.Of)) {
    Now.Values[&V] = Initial.Is == Expr::Kind::Initializers
                         ? Make.unknown()
                         : convert(Value, *Initial.Of, *V.Of, Initial);
  }
}

} // namespace adppg
