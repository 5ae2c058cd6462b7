#include "Collector.h"
#include "adppg/Program/Walk.h"

#include "llvm/Support/MathExtras.h"

namespace adppg {
namespace {

/// Whether the body of a loop that steps in its test may see a wrapped index.
/// That the last test wraps an unsigned one does not matter.
bool mayWrapInBody(const LoopForm &Form) {
  if (Form.Index->Of->Signed)
    return Form.mayWrap();
  const Expr &Bound = stripExactConversions(*Form.Bound);
  return Bound.Is != Expr::Kind::Integer ||
         !(Form.Test == Operator::Greater
               ? Bound.Value >= 0
               : Form.Test == Operator::NotEqual && Bound.Value == 0);
}

/// Whether the index of a loop with a `!=` test starts on the near side of the
/// bound.
bool startsBeforeBound(const LoopForm &Form, const Term *First) {
  const Expr &Bound = stripExactConversions(*Form.Bound);
  if (Bound.Is == Expr::Kind::Integer && !Form.ascends())
    return First->isConstant() ? First->Value >= Bound.Value
                               : Bound.Value <= 0 && isNonNegative(First);
  return Form.ascends() && First->equals(0) &&
         (Bound.Is == Expr::Kind::Integer ? Bound.Value >= 0
                                          : !Bound.Of->Signed);
}

/// Whether an ascending index that LoopForm::mayWrap() doubts reaches the bound
/// before it passes the end of its type, in a loop that terminates.
bool reachesBoundBeforeWrap(const LoopForm &Form, const Term *First,
                            bool MayExitEarly) {
  // With a smaller step, a 32-bit index needs billions of values to wrap.
  constexpr int64_t MaxSmallStep = 1 << 16;
  const Type &Of = *Form.Index->Of;
  const int64_t Step = Form.ConstantStep.value_or(0);
  if (!Form.ascends() || Step <= 0 || First->Guessed)
    return false;
  const bool IsWide = Of.Size > 4 || (Of.Size == 4 && Step <= MaxSmallStep);
  // After a wrap, a power of two leads to the same values for ever.
  const bool WouldCycle = llvm::isPowerOf2_64(Step) && !MayExitEarly;
  if (Form.Test == Operator::NotEqual)
    return First->equals(0) && (IsWide || (WouldCycle && !Of.Signed));
  const Expr &Bound = stripExactConversions(*Form.Bound);
  return IsWide || WouldCycle ||
         (Bound.Is == Expr::Kind::Integer && Bound.Value >= 0 &&
          Bound.Value - Form.Shift <=
              llvm::maxIntN(8 * Of.Size + !Of.Signed) - Step);
}

/// Whether the body sees only values from \p First to the bound.
bool staysWithinBounds(const LoopForm &Form, const Term *First,
                       bool MayExitEarly) {
  // Only a loop with another exit can move away from its bound and terminate.
  const bool MayMoveAway =
      !Form.ConstantStep ||
      (Form.Test == Operator::NotEqual && !startsBeforeBound(Form, First));
  if (!Form.stepsTowardsBound() || (MayExitEarly && MayMoveAway))
    return false;
  if (Form.StepsInTest)
    return !mayWrapInBody(Form);
  return !Form.mayWrap() || reachesBoundBeforeWrap(Form, First, MayExitEarly);
}
} // namespace

/// Makes \p Variables stand for whatever they may hold in any round.
void Collector::forget(const VariableSet &Variables, const Stmt *Loop) {
  for (const Variable *V : Variables) {
    if (!isTracked(*V) || !(V->Of->isInteger() || V->Of->isPointer()))
      continue;
    const Term *Value = Make.unknown();
    if (V->Of->isPointer() && Loop) {
      const Term *Old = current(Now, *V);
      // The runtime must know if the end of an array may be walked back from.
      bool Backward = false;
      if (V->Stored == Variable::Storage::Automatic &&
          llvm::all_of(assignmentsIn(*Loop, *V), [&](const Expr *E) {
            std::optional<Increment> By = matchIncrement(*E);
            Backward |= By && By->Subtracts;
            return By.has_value();
          })) {
        Value = advance(Old, *V->Of->Element, Value, Backward);
      } else {
        Value = Make.cursor(*V->Of->Element);
        Sources[Value] = {Old};
      }
    }
    Now.Values[V] = Value;
  }
}

void Collector::feedCursors(const FlowState &From, const FlowState &Head,
                            const VariableSet &Variables) {
  for (const Variable *V : Variables)
    if (const Term *Cursor = current(Head, *V);
        !From.Dead && Cursor->Is == Term::Kind::Cursor)
      Sources[Cursor].push_back(current(From, *V));
}

const Term *Collector::stepOf(const LoopForm &Form) {
  if (Form.ConstantStep)
    return Make.constant(*Form.ConstantStep);
  const Term *Amount =
      unwrapped(value(*Form.Step.Amount), Form.Index->Of->Size);
  return Form.Step.Subtracts ? Make.multiply(Amount, Make.constant(-1))
                             : Amount;
}

const Term *Collector::lastIndex(const LoopForm &Form) {
  const Term *Bound = value(*Form.Bound);
  if (!Form.Bound->Of->isInteger())
    return Make.unknown();
  bool Includes =
      Form.Test == Operator::LessEqual || Form.Test == Operator::GreaterEqual;
  int64_t Short = Includes ? 0 : Form.ascends() ? 1 : -1;
  if (Form.Margin)
    Bound = Make.apply(Form.Shifted->Op == Operator::Add ? Operator::Subtract
                                                         : Operator::Add,
                       Bound, value(*Form.Margin));
  return Make.subtract(Bound, Make.constant(Short + Form.Shift));
}

const Term *Collector::createInnerIndex(const LoopForm &Form, const Term *First,
                                        bool MayExitEarly) {
  using enum Operator;
  if (!staysWithinBounds(Form, First, MayExitEarly))
    return nullptr;
  const Term *Last = lastIndex(Form), *Step = stepOf(Form);
  const Term *Zero = Make.constant(0);
  const Term *Unit = Make.constant(Form.ascends() ? 1 : -1);
  if (Form.StepsInTest) {
    First = Make.add(First, Step);
    Last = Make.add(Last, Step);
  } else if (!Form.ConstantStep && Form.Test == NotEqual) {
    Last = Make.subtract(Make.add(Last, Unit), Step);
  } else if (!Form.ConstantStep && !(Form.ascends() && isNonNegative(Step))) {
    // A step of the other sign is valid only if there is no iteration.
    Step = Make.choice(Make.apply(Form.ascends() ? Greater : Less, Step, Zero),
                       Step, Unit);
  }
  // A negative start compares above every bound of an unsigned type.
  if (Form.Index->Of->Signed && Form.Bound->Of->isInteger() &&
      !Form.Bound->Of->Signed && !isNonNegative(First))
    Last = Make.choice(Make.apply(GreaterEqual, First, Zero), Last,
                       Make.subtract(First, Unit));
  return Make.index(*Form.Index, static_cast<int64_t>(Loops.size()), First,
                    Last, Step);
}

/// Some value from the first to just past the last, if that much is known.
const Term *Collector::indexAfter(const Stmt &Loop, const Term *Index,
                                  bool Counted) {
  const Term *First = Index->Operands[0], *Step = Index->Operands[2];
  if (!Step->isConstant() || !Index->isExact())
    return Make.unknown();
  int64_t Overshoot = std::abs(Step->Value);
  if (!Counted) {
    std::vector<const Expr *> Moves = assignmentsIn(Loop, *Index->Var);
    std::optional<Increment> By = matchIncrement(*Moves.front());
    if (Moves.size() > 1 || !By ||
        containsStmt(*Loop.Body, std::mem_fn(&Stmt::isLoop)))
      return Make.unknown();
    Overshoot = unconverted(*By->Amount).Value;
  }
  const Term *Last = Index->Operands[1];
  bool Ascends = Step->Value > 0;
  const Term *Span = Make.add(Ascends ? Make.subtract(Last, First)
                                      : Make.subtract(First, Last),
                              Make.constant(Overshoot + 1));
  const Term *One = Make.constant(1);
  const Term *Moved = Make.within(
      Make.unknown(),
      Make.choice(Make.apply(Operator::Greater, Span, One), Span, One));
  const Term *After =
      Ascends ? Make.add(First, Moved) : Make.subtract(First, Moved);
  return Index->Var->Of->Signed ? After : Make.wrap(After, *Index->Var->Of);
}

/// Stands for what a callee returns from any iteration of a loop.
const Term *Collector::generalizeResult(const Term *Result) {
  if (Frames.empty() || !Frames.back().Call->Of->isPointer())
    return Make.unknown();
  const Term *Cursor = Make.cursor(*Frames.back().Call->Of->Element);
  Sources[Cursor] = {Result};
  return Cursor;
}

void Collector::loopBody(const Stmt &S) {
  statement(*S.Body);
  land(&S, Stmt::Kind::Continue);
}

void Collector::loop(const Stmt &S) {
  if (&S == Where.Hoisted)
    return loopBody(S);
  if (runsOnce(S)) {
    loopBody(S);
    return land(&S, Stmt::Kind::Break);
  }
  if (S.Init)
    statement(*S.Init);
  VariableSet Changed = C.Known.assignedInRound(S);
  FlowState Before = Now;
  forget(Changed, &S);
  generalizeCells(S);
  const size_t FirstCellRead = CellReads.size();
  FlowState Head = Now;

  std::optional<LoopForm> Form = matchLoop(S, C.Known);
  bool Counted = Form.has_value();
  if (!Counted)
    Form = S.Step ? std::nullopt : matchLoopToSplit(S, C.Known);
  if (!Form)
    Form = matchSweep(S, C.Known);
  const Term *Index = nullptr, *Trips = Make.unknown();
  const bool MayExitEarly = Form && (Form->HasOtherTests || mayLeaveEarly(S));
  if (Form && isTracked(*Form->Index))
    Index =
        createInnerIndex(*Form, current(Before, *Form->Index), MayExitEarly);
  Strides Steady;
  if (Index) {
    Loops.push_back({Index, ++Visits});
    Now.Values[Form->Index] = Index;
    if (Counted)
      Steady = findStrides(S, *Form, Changed.getArrayRef());
    moveInductions(Steady,
                   Make.apply(Operator::Divide,
                              Make.subtract(Index, Index->Operands[0]),
                              Index->Operands[2]),
                   Before, Now);
    Trips = Make.add(
        Make.apply(Operator::Divide,
                   Make.subtract(Index->Operands[1], Index->Operands[0]),
                   Index->Operands[2]),
        Make.constant(1));
  }
  // A loop that is small even if it runs to its bound is not worth splitting.
  const Term *MostTrips =
      Counted || (Index && Form->StepsInTest) ? Trips : Make.unknown();
  if (!Index || !Counted || MayExitEarly) {
    Trips = Make.unknown();
    assume(Make.truth(Trips));
  }

  const Term *CostBefore = std::exchange(LoopCost, Make.constant(0));
  int64_t OperationsBefore = std::exchange(Operations, 0);
  size_t JumpsBefore = Jumps.size();
  if (S.Value && S.Is != Stmt::Kind::Do) {
    condition(*S.Value);
    if (Index && Form->StepsInTest)
      Now.Values[Form->Index] = Index;
    Head.Assigned = Now.Assigned;
    feedCursors(Now, Head, Changed);
    joinCells(S, FirstCellRead, Now, Head);
  }
  loopBody(S);
  if (const Expr *Last = S.Is == Stmt::Kind::Do ? S.Value : S.Step)
    value(*Last);
  feedCursors(Now, Head, Changed);
  joinCells(S, FirstCellRead, Now, Head);
  for (const Jump &Out : llvm::drop_begin(Jumps, JumpsBefore))
    joinCells(S, FirstCellRead, Out.State, Head);
  LoopCost = Make.add(
      CostBefore,
      Make.multiply(MostTrips, Make.add(LoopCost, Make.constant(Operations))));
  Operations = OperationsBefore;
  if (Index) {
    Loops.pop_back();
    Head.Values[Form->Index] =
        Form->StepsInTest ? Make.unknown() : indexAfter(S, Index, Counted);
    if (!Steady.empty() && runsToItsBound(S, *Form) && Index->isExact())
      moveInductions(Steady,
                     countRounds(Index->Operands[0], Index->Operands[1],
                                 *Form->ConstantStep),
                     Before, Head);
  }

  // A condition on a variable may come out otherwise than in an iteration.
  for (const Variable *V : Changed)
    if (const auto Value = Head.Values.find(V);
        Value != Head.Values.end() && Value->second->Is == Term::Kind::Unknown)
      Value->second = Make.unknown();

  // Whoever leaves the loop, by whatever way, knows only what its head knew.
  const Term *Stays = Make.truth(Make.unknown());
  bool Escapes = false;
  for (Jump &Out : llvm::drop_begin(Jumps, JumpsBefore)) {
    feedCursors(Out.State, Head, Changed);
    Out.State.Values = Head.Values;
    Out.State.Cells = Head.Cells;
    Out.State.Path = Head.Path;
    if (Out.State.Result && Out.State.Result->Varies)
      Out.State.Result = generalizeResult(Out.State.Result);
    if (Out.Target != &S) {
      Escapes = true;
      Out.State.Path.push_back(Make.negation(Stays));
    }
  }
  land(&S, Stmt::Kind::Break);
  bool Endless =
      !S.Value || (S.Value->Is == Expr::Kind::Integer && S.Value->Value != 0);
  bool Runs = Endless || S.Is == Stmt::Kind::Do ||
              (Trips->isConstant() && Trips->Value > 1);
  if (Runs && !Now.Dead)
    Head.Assigned = Now.Assigned;
  Now = std::move(Head);
  if (Escapes)
    assume(Stays);
}

void Collector::noteGivens() {
  Hindsight Unused;
  Collector Aside(C, Where, Unused);
  auto Give = [&](Operator Op, const Variable &V, const Term *Value) {
    if (!Value->Varies && canName(V))
      Found.Givens.push_back(Make.apply(Op, Make.entry(V), Value));
  };
  for (const Variable *V : llvm::make_first_range(Found.Scalars))
    if (V->Of->isInteger() && V->Initial && C.Known.isNeverWritten(*V) &&
        unconverted(*V->Initial).Is == Expr::Kind::Integer)
      Give(Operator::Equal, *V, Aside.value(*V->Initial));
  for (const Stmt *Outer = Where.At.Parent; Outer; Outer = Outer->Parent) {
    // Matching a loop takes time in its size, and it may hold many blocks.
    const Expr *Step = Outer->Step;
    std::optional<Increment> By = Step ? matchIncrement(*Step) : std::nullopt;
    if (!By || !Found.Scalars.contains(By->Target))
      continue;
    std::optional<LoopForm> Form = matchLoop(*Outer, C.Known);
    if (!Form || !Form->First)
      continue;
    Operator Onwards =
        Form->ascends() ? Operator::GreaterEqual : Operator::LessEqual;
    Give(Onwards, *Form->Index, Aside.value(*Form->First));
    Give(mirrored(Onwards), *Form->Index, Aside.lastIndex(*Form));
  }
}

void Collector::iteration(const Stmt &Loop, const LoopForm &Form) {
  // Rank 0 works out the start; nothing that it reads for that is the body's.
  const Term *First = Make.unknown();
  if (Form.First && C.Known.isPure(*Form.First)) {
    Hindsight Unused;
    Collector Aside(C, Where, Unused);
    First = Aside.value(*Form.First);
  }
  Found.Index =
      Make.splitIndex(*Form.Index, First, lastIndex(Form), stepOf(Form));
  Now.Values[Form.Index] =
      Form.StepsInTest ? Make.add(Found.Index, stepOf(Form)) : Found.Index;
  followSplitInductions(Loop, Form);
  Now.Assigned.insert(Form.Index);
  if (Form.UsesSymbols && Form.First && !Loop.Init->Declared.empty())
    LocalIndex = Form.Index;
  loopBody(Loop);
  const bool MayWriteIndex =
      TakesIndexAddress &&
      (WrittenObjects.contains(0) ||
       WrittenObjects.contains(Make.getPrivateObject(LocalIndex)->Value));
  if (MayWriteIndex || Learned.AddressTaken.contains(Form.Index))
    refuse(DiagnosticKind::Unsupported, Loop.Range.First,
           "the address of its index is taken");
  if (Form.HasOtherSteps)
    for (const Expr *Step : flatten(*Loop.Step, Operator::Comma))
      if (auto By = matchIncrement(*Step); !By || By->Target != Form.Index)
        value(*Step);
  refuseBackwardJumps(Loop);
  noteGivens();
  // Written subscripts are measured from the value that the body sees.
  if (Form.StepsInTest)
    for (Access &A : Found.Accesses)
      for (const Term *&Subscript : A.Subscripts)
        Subscript = Make.rewrite(Subscript, [&](const Term *T) {
          return T == Found.Index             ? Make.subtract(T, stepOf(Form))
                 : T->Is == Term::Kind::Index ? T
                                              : nullptr;
        });
  for (const Jump &Out : Jumps)
    refuse(DiagnosticKind::Jump, Out.From->Range.First,
           Out.From->Is == Stmt::Kind::Return ? "'return' leaves it early"
           : Out.From->Is == Stmt::Kind::Goto ? "'goto' leaves it early"
                                              : "'break' leaves it early");
}

} // namespace adppg
