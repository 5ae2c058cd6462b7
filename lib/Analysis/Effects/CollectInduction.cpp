// Closed forms for the variables that move as far in each round of a loop.
#include "Collector.h"
#include "adppg/Program/Walk.h"

namespace adppg {
namespace {
using enum Operator;

bool assigns(const Expr &E, const Variable &V) {
  return E.Is == Expr::Kind::Assign && E.Operands[0]->Var == &V;
}

template <class Node>
bool containsAssignment(const Node &Root, const Variable &V) {
  bool Found = false;
  forEachExpr(Root, [&](const Expr &E) { Found |= assigns(E, V); });
  return Found;
}

bool maySkipAhead(const Stmt &Loop) {
  return containsStmt(*Loop.Body, [&](const Stmt &S) {
    return (S.Is == Stmt::Kind::Continue && S.Target == &Loop) ||
           S.Is == Stmt::Kind::Goto;
  });
}
} // namespace

/// Adds up how far one round of a loop moves a variable. Null is "not by the
/// same amount each time".
class Collector::StrideFinder {
public:
  StrideFinder(Collector &Pass, const Stmt &Loop, const VariableSet &Assigned,
               const Variable &V)
      : Pass(Pass), Make(Pass.Make), Outermost(Loop), Assigned(Assigned), V(V) {
  }

  const Term *ofRound(const Stmt &Loop) {
    if ((Loop.Value && containsAssignment(*Loop.Value, V)) ||
        (maySkipAhead(Loop) && containsAssignment(*Loop.Body, V)))
      return nullptr;
    const Term *InBody = of(*Loop.Body);
    return Loop.Step ? sum(InBody, of(*Loop.Step)) : InBody;
  }

private:
  const Term *sum(const Term *A, const Term *B) {
    return A && B ? Make.add(A, B) : nullptr;
  }

  /// The value of \p E, if it is the same all through the outermost loop.
  const Term *steady(const Expr &E) {
    bool Stays = E.Of->isInteger();
    forEachExpr(E, [&](const Expr &Part) {
      if (Part.Is == Expr::Kind::Load)
        Stays &= Part.Operands[0]->Var != nullptr;
      Stays &= Part.Is != Expr::Kind::Call && Part.Is != Expr::Kind::Assign &&
               Part.Is != Expr::Kind::Opaque && !Part.Body &&
               Part.Is != Expr::Kind::VariableSize;
      if (Part.Var)
        Stays &= !Assigned.contains(Part.Var) && Pass.isTracked(*Part.Var) &&
                 isNameable(Pass.C, *Part.Var, *V.Owner, Outermost);
    });
    return Stays ? Pass.value(E) : nullptr;
  }

  const Term *of(const Expr &E) {
    if (!containsAssignment(E, V))
      return Make.constant(0);
    if (assigns(E, V)) {
      std::optional<Increment> By = matchIncrement(E);
      const Term *Amount = By ? steady(*By->Amount) : nullptr;
      if (!Amount)
        return nullptr;
      if (V.Of->Signed && !By->isOverflowUndefined())
        Pass.WrappingInductions.insert(&V);
      Amount = V.Of->Signed && !holdsAll(*V.Of, *By->Amount->Of)
                   ? Make.wrap(Amount, *V.Of)
                   : unwrapped(Amount, V.Of->Size);
      return Make.multiply(Amount, Make.constant(By->Subtracts ? -1 : 1));
    }
    if (E.Is == Expr::Kind::Conditional || E.Op == And || E.Op == Or || E.Body)
      return nullptr;
    const Term *All = Make.constant(0);
    for (const Expr *Operand : E.Operands)
      All = sum(All, of(*Operand));
    return All;
  }

  const Term *ofInnerLoop(const Stmt &Loop) {
    std::optional<LoopForm> Form = matchLoop(Loop, Pass.C.Known);
    if (!Form || Form->Index == &V || !Form->First ||
        !runsToItsBound(Loop, *Form) || containsAssignment(*Loop.Init, V))
      return nullptr;
    const Term *First = steady(*Form->First), *Each = ofRound(Loop);
    if (!First || !Each || !steady(*Form->Bound))
      return nullptr;
    return Make.multiply(
        Pass.countRounds(First, Pass.lastIndex(*Form), *Form->ConstantStep),
        Each);
  }

  const Term *of(const Stmt &S) {
    if (llvm::is_contained(S.Declared, &V))
      return nullptr;
    const Term *All = Make.constant(0);
    if (S.Is != Stmt::Kind::Compound && !containsAssignment(S, V))
      return All;
    if (S.Is == Stmt::Kind::For)
      return ofInnerLoop(S);
    forEachOwnExpr(S, [&](const Expr &E) { All = sum(All, of(E)); });
    if (S.Is == Stmt::Kind::If) {
      const Term *Then = of(*S.Body);
      const Term *Else = S.Else ? of(*S.Else) : Make.constant(0);
      return Then == Else ? sum(All, Then) : nullptr;
    }
    if (S.Is != Stmt::Kind::Compound && S.Is != Stmt::Kind::Expression &&
        S.Is != Stmt::Kind::Declaration)
      return nullptr;
    forEachChild(S, [&](const Stmt &Child) { All = sum(All, of(Child)); });
    return All;
  }

  Collector &Pass;
  Terms &Make;
  const Stmt &Outermost;
  const VariableSet &Assigned;
  const Variable &V;
};

bool mayLeaveEarly(const Stmt &Loop) {
  return containsStmt(*Loop.Body, [&](const Stmt &S) {
    bool Continues = S.Is == Stmt::Kind::Continue && S.Target == &Loop;
    return S.Is == Stmt::Kind::Return ||
           (S.Target && !Continues && !encloses(*Loop.Body, *S.Target));
  });
}

bool runsToItsBound(const Stmt &Loop, const LoopForm &Form) {
  return Form.ConstantStep && Form.stepsTowardsBound() &&
         Form.Test != NotEqual && !Form.HasOtherTests && !Form.mayWrap() &&
         Form.Bound->Of->isInteger() && !mayLeaveEarly(Loop);
}

const Term *Collector::countRounds(const Term *First, const Term *Last,
                                   int64_t Step) {
  const Term *Span =
      Step > 0 ? Make.subtract(Last, First) : Make.subtract(First, Last);
  const Term *Length = Make.constant(std::abs(Step)), *Zero = Make.constant(0);
  const Term *Count = Make.apply(Divide, Make.add(Span, Length), Length);
  return Make.choice(Make.apply(Greater, Count, Zero), Count, Zero);
}

Strides Collector::findStrides(const Stmt &Loop, const LoopForm &Form,
                               llvm::ArrayRef<const Variable *> Among) {
  Strides Steady;
  VariableSet Assigned = C.Known.assignedBy(Loop);
  for (const Variable *V : Among) {
    bool Counts = V->Of->isPointer() || (V->Of->Is == Type::Kind::Integer &&
                                         V->Of->Size >= 4 && V->Of->Size <= 8);
    if (V != Form.Index && Counts && isTracked(*V) &&
        V->Stored == Variable::Storage::Automatic)
      if (const Term *By =
              StrideFinder(*this, Loop, Assigned, *V).ofRound(Loop))
        Steady[V] = V->Of->isPointer()
                        ? Make.multiply(By, sizeOf(*V->Of->Element))
                        : By;
  }
  return Steady;
}

void Collector::moveInductions(const Strides &Steady, const Term *Rounds,
                               const FlowState &From, FlowState &Into) {
  for (auto [V, Stride] : Steady) {
    const Term *Start = current(From, *V);
    const Term *Moved = Make.multiply(Rounds, Stride);
    Into.Values[V] = V->Of->isPointer() ? Make.offset(Start, Moved)
                                        : arithmetic(Add, *V->Of, Start, Moved);
    if (WrappingInductions.contains(V))
      Into.Values[V] = Make.wrap(Into.Values[V], *V->Of);
  }
}

/// Every rank must be able to work out where its own iterations start.
void Collector::followSplitInductions(const Stmt &Loop, const LoopForm &Form) {
  if (Form.Inductions.empty() || !Form.ConstantStep)
    return;
  Found.Inductions = findStrides(Loop, Form, Form.Inductions);
  Found.Inductions.remove_if([&](const auto &Entry) {
    auto [V, Stride] = Entry;
    bool HasVariableType =
        V->Of->isPointer() && !sizeOf(*V->Of->Element)->isConstant();
    return !Stride->isExact() || C.Known.escapes(*V) || HasVariableType;
  });
  const Term *First =
      Form.First ? Found.Index->Operands[0] : Make.entry(*Form.Index);
  moveInductions(Found.Inductions,
                 Make.apply(Divide, Make.subtract(Found.Index, First),
                            Found.Index->Operands[2]),
                 Now, Now);
}

} // namespace adppg
