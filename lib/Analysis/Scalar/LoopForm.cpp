#include "adppg/Analysis/LoopForm.h"

#include "adppg/Program/Walk.h"

#include "llvm/Support/MathExtras.h"

namespace adppg {
namespace {
using enum Operator;

const Variable *getLoadedVariable(const Expr &E) {
  return E.Is == Expr::Kind::Load ? E.Operands[0]->Var : nullptr;
}

/// The variable that \p E reads, if only the conversion to the type of \p E may
/// change the value, and that one drops no bits.
const Variable *widenedVariable(const Expr &E) {
  const bool Widens =
      E.Is == Expr::Kind::Convert && E.Of->Size >= E.Operands[0]->Of->Size;
  return getLoadedVariable(stripExactConversions(Widens ? *E.Operands[0] : E));
}

std::optional<int64_t> constantOf(const Expr &E) {
  const Expr &Value = stripExactConversions(E);
  return Value.Is == Expr::Kind::Integer ? std::optional(Value.Value)
                                         : std::nullopt;
}

/// Matches `Index` or `Index +/- constant`, giving that constant.
std::optional<int64_t> matchShifted(const Expr &E, const Variable &Index) {
  if (widenedVariable(E) == &Index)
    return 0;
  if (E.Is != Expr::Kind::Binary || (E.Op != Add && E.Op != Subtract) ||
      !E.Of->isInteger() || widenedVariable(*E.Operands[0]) != &Index)
    return std::nullopt;
  std::optional<int64_t> Shift = constantOf(*E.Operands[1]);
  if (!Shift || !llvm::isInt<16>(*Shift))
    return std::nullopt;
  int64_t Signed = E.Op == Add ? *Shift : -*Shift;
  // Unsigned `i - 1` wraps at the very index where loops often start.
  return holdsAll(*E.Of, *Index.Of) && (E.Of->Signed || Signed > 0)
             ? std::optional(Signed)
             : std::nullopt;
}

/// Matches `Index +/- Margin`, where ranks need no memory to work that out.
bool matchMargin(const Expr &E, LoopForm &Form) {
  if (E.Is != Expr::Kind::Binary || (E.Op != Add && E.Op != Subtract) ||
      !E.Of->isInteger() || E.Of->Size > 8)
    return false;
  bool IndexFirst = widenedVariable(*E.Operands[0]) == Form.Index;
  if (!IndexFirst &&
      (E.Op != Add || widenedVariable(*E.Operands[1]) != Form.Index))
    return false;
  Form.Shifted = &E;
  Form.Margin = E.Operands[IndexFirst ? 1 : 0];
  return true;
}

bool isSteadyMargin(const LoopForm &Form, const Facts &Known) {
  bool Steady = Form.Bound->Of->isInteger() && Form.Test != NotEqual;
  forEachExpr(*Form.Margin, [&](const Expr &E) {
    const Variable *V = E.Is == Expr::Kind::Load ? E.Operands[0]->Var : nullptr;
    Steady &= E.Is != Expr::Kind::Call &&
              (E.Is != Expr::Kind::Load || (V && !Known.escapes(*V)));
  });
  // An unsigned sum must not wrap where the loop starts.
  return Steady &&
         (Form.Shifted->Of->Signed ||
          (Form.Shifted->Op == Add && Form.ascends() &&
           (!Form.Index->Of->Signed ||
            (Form.First && constantOf(*Form.First).value_or(-1) >= 0))));
}

bool matchTest(const Expr &E, LoopForm &Form, bool AllowsMargin = false) {
  if (E.Is != Expr::Kind::Binary || !isComparison(E.Op) || E.Op == Equal)
    return false;
  for (size_t Side : {0, 1})
    if (auto Shift = matchShifted(*E.Operands[Side], *Form.Index);
        Shift || (AllowsMargin && matchMargin(*E.Operands[Side], Form))) {
      Form.Test = Side == 0 ? E.Op : mirrored(E.Op);
      Form.Bound = E.Operands[1 - Side];
      Form.Shift = Shift.value_or(0);
      return Form.Bound->Of->isInteger() ||
             Form.Bound->Of->Is == Type::Kind::Floating;
    }
  return false;
}

const Expr *matchFirst(const Stmt *Init, const Variable &Index) {
  if (!Init)
    return nullptr;
  if (Init->Declared.size() == 1 && Init->Declared.front() == &Index)
    return Index.Initial && Index.Initial->Is != Expr::Kind::Initializers
               ? Index.Initial
               : nullptr;
  const Expr *E = Init->Value;
  bool Sets = E && E->Is == Expr::Kind::Assign && E->Op == None &&
              E->Operands[0]->Var == &Index;
  return Sets ? E->Operands[1] : nullptr;
}

bool isInvariant(const Expr &E, const VariableSet &Assigned,
                 const Facts &Known) {
  return Known.isPure(E) && !Known.mayNameAny(E, Assigned);
}
} // namespace

std::optional<Increment> matchIncrement(const Expr &E) {
  if (E.Is != Expr::Kind::Assign || E.Operands[0]->Is != Expr::Kind::Variable)
    return std::nullopt;
  const Variable *Target = E.Operands[0]->Var;
  const int64_t ByteCount = Target->Of->Size;
  const Expr &Sum = stripModularConversions(*E.Operands[1], ByteCount);
  auto IsTarget = [&](const Expr *Operand) {
    return getLoadedVariable(stripModularConversions(*Operand, ByteCount)) ==
           Target;
  };
  std::optional<Increment> Found;
  if (E.Op == Add || E.Op == Subtract)
    Found = {Target, E.Operands[1], E.Op == Subtract};
  else if (E.Op != None || Sum.Is != Expr::Kind::Binary ||
           (Target->Of->isPointer() && Sum.Of != Target->Of))
    return std::nullopt;
  else if ((Sum.Op == Add || Sum.Op == Subtract) && IsTarget(Sum.Operands[0]))
    Found = {Target, Sum.Operands[1], Sum.Op == Subtract};
  else if (Sum.Op == Add && IsTarget(Sum.Operands[1]))
    Found = {Target, Sum.Operands[0], false};
  return Found && Found->Amount->Of->isInteger() ? Found : std::nullopt;
}

bool Increment::isOverflowUndefined() const {
  const Type &Of = *Target->Of;
  return Of.Signed && Of.Size >= 4 && !Of.WrapsOnOverflow &&
         holdsAll(Of, *Amount->Of);
}

bool LoopForm::mayWrap() const {
  const Type &Of = *Index->Of;
  if (Of.Signed && !holdsAll(*Bound->Of, Of))
    return true;
  // A wider step wraps without undefined behaviour, but a bound in the way
  // stops the index first.
  if (Of.Signed && Of.Size >= 4 && !Of.WrapsOnOverflow)
    return !stepsTowardsBound() && !Step.isOverflowUndefined();
  if (!stepsTowardsBound() || !ConstantStep || Test == NotEqual)
    return true;
  bool Unit = *ConstantStep == 1 || *ConstantStep == -1;
  bool Strict = Test == Less || Test == Greater;
  if (Unit && Strict && Shift == 0 &&
      holdsAll(Of, *stripExactConversions(*Bound).Of))
    return false;
  return Of.Size < 8 || !ascends();
}

static std::optional<LoopForm>
matchCounted(const Stmt &Loop, const Facts &Known, bool AllowsMargin) {
  if (Loop.Is != Stmt::Kind::For || !Loop.Value || !Loop.Step)
    return std::nullopt;
  std::vector<const Expr *> Steps = flatten(*Loop.Step, Comma);
  std::vector<const Expr *> Tests = flatten(*Loop.Value, And);
  for (const Expr *Step : Steps) {
    std::optional<Increment> By = matchIncrement(*Step);
    if (!By || By->Target->Of->Is != Type::Kind::Integer ||
        By->Target->Of->Size > 8 || By->Target->Of->Volatile)
      continue;
    VariableSet Assigned = Known.assignedBy(*Loop.Body);
    Assigned.set_union(Known.assignedBy(*Loop.Value));
    for (const Expr *Other : Steps)
      if (Other != Step)
        Assigned.set_union(Known.assignedBy(*Other));
    if (!Assigned.insert(By->Target) ||
        !isInvariant(*By->Amount, Assigned, Known))
      continue;

    LoopForm Form{.Index = By->Target, .Step = *By};
    if (!matchTest(*Tests.front(), Form, AllowsMargin) ||
        !isInvariant(*Form.Bound, Assigned, Known))
      continue;
    if (std::optional<int64_t> Amount = constantOf(*By->Amount)) {
      auto Bits = static_cast<uint64_t>(*Amount);
      Form.ConstantStep = llvm::SignExtend64(By->Subtracts ? -Bits : Bits,
                                             8 * Form.Index->Of->Size);
    }
    if (Form.ConstantStep == 0)
      continue;
    Form.First = matchFirst(Loop.Init, *Form.Index);
    if (Form.Margin && (!isInvariant(*Form.Margin, Assigned, Known) ||
                        !isSteadyMargin(Form, Known)))
      continue;
    Form.HasOtherTests = Tests.size() > 1;
    Form.HasOtherSteps = Steps.size() > 1;
    return Form;
  }
  return std::nullopt;
}

/// What a test that is no comparison is compared with. It has no text.
static const Expr &impliedZero() {
  static const Type Wide{.Is = Type::Kind::Integer,
                         .Size = 8,
                         .Signed = true,
                         .Spelling = "long long"};
  static const Expr Zero{.Is = Expr::Kind::Integer, .Of = &Wide};
  return Zero;
}

/// `for (...; Index-- > Bound;)`, or with `--Index`, or with no `> Bound`.
static std::optional<LoopForm> matchCountdown(const Stmt &Loop,
                                              const Facts &Known) {
  if (Loop.Is != Stmt::Kind::For || !Loop.Value || Loop.Step)
    return std::nullopt;
  const Expr &Test = *Loop.Value;
  const bool Compares =
      Test.Is == Expr::Kind::Binary &&
      llvm::is_contained({Greater, GreaterEqual, NotEqual}, Test.Op);
  const Expr &Step = Compares ? *Test.Operands[0] : Test;
  std::optional<Increment> By = matchIncrement(Step);
  if (!By || !By->Subtracts || constantOf(*By->Amount) != 1 ||
      Step.Of->Is != Type::Kind::Integer || Step.Of->Size > 8 ||
      By->Target->Of->Volatile)
    return std::nullopt;
  // `--i` must not wrap before it is tested.
  if (!Step.YieldsOld && !By->isOverflowUndefined())
    return std::nullopt;
  LoopForm Form{.Index = By->Target,
                .Test = Compares ? Test.Op : NotEqual,
                .Bound = Compares ? Test.Operands[1] : &impliedZero(),
                .Shift = Step.YieldsOld ? 0 : -1,
                .Step = *By,
                .ConstantStep = -1,
                .First = matchFirst(Loop.Init, *By->Target),
                .StepsInTest = true};
  VariableSet Assigned = Known.assignedBy(*Loop.Body);
  if (!Assigned.insert(Form.Index) ||
      !isInvariant(*Form.Bound, Assigned, Known))
    return std::nullopt;
  return Form;
}

std::optional<LoopForm> matchLoop(const Stmt &Loop, const Facts &Known) {
  return matchCounted(Loop, Known, /*AllowsMargin=*/false);
}

std::optional<LoopForm> matchLoopToSplit(const Stmt &Loop, const Facts &Known) {
  return Loop.Step ? matchCounted(Loop, Known, /*AllowsMargin=*/true)
                   : matchCountdown(Loop, Known);
}

std::optional<LoopForm> matchSweep(const Stmt &Loop, const Facts &Known) {
  if (Loop.Is == Stmt::Kind::Do || !Loop.Value)
    return std::nullopt;
  const Expr &Test = *flatten(*Loop.Value, And).front();
  if (Test.Is != Expr::Kind::Binary || Test.Op == NotEqual)
    return std::nullopt;
  VariableSet Assigned = Known.assignedInRound(Loop);
  for (const Expr *Side : Test.Operands) {
    LoopForm Form{.Index = widenedVariable(*Side)};
    const Variable *V = Form.Index;
    if (!V || !Assigned.contains(V) ||
        V->Stored != Variable::Storage::Automatic ||
        V->Of->Is != Type::Kind::Integer || !V->Of->Signed || V->Of->Size < 4 ||
        V->Of->Size > 8 || V->Of->WrapsOnOverflow || !matchTest(Test, Form) ||
        !isInvariant(*Form.Bound, Assigned, Known))
      continue;
    Form.ConstantStep = Form.ascends() ? 1 : -1;
    if (llvm::all_of(assignmentsIn(Loop, *V), [&](const Expr *E) {
          std::optional<Increment> By = matchIncrement(*E);
          return By && By->isOverflowUndefined() &&
                 constantOf(*By->Amount) > 0 && By->Subtracts != Form.ascends();
        }))
      return Form;
  }
  return std::nullopt;
}

} // namespace adppg
