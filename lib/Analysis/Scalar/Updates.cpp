#include "adppg/Analysis/Updates.h"

#include "adppg/Analysis/Library.h"
#include "adppg/Program/Walk.h"

#include "llvm/ADT/STLExtras.h"

#include <array>

namespace adppg {
namespace {
using enum Operator;

/// An update, with the lvalues in it that stand for its target or companions.
struct Match {
  Update Found;
  std::vector<const Expr *> Uses;
};

/// The lvalue that \p E reads, if \p E has exactly the value of \p Target.
const Expr *readOf(const Expr &E, const Expr &Target) {
  const Expr &Value = stripExactConversions(E);
  bool Reads =
      Value.Is == Expr::Kind::Load && sameExpr(*Value.Operands[0], Target);
  return Reads ? Value.Operands[0] : nullptr;
}

/// \p Stored before its one conversion to \p Target's type, which may lose
/// information.
const Expr &getUnroundedValue(const Expr &Stored, const Type &Target) {
  const Expr &Value = stripExactConversions(Stored);
  return Value.Is == Expr::Kind::Convert &&
                 Value.Of->Spelling == Target.Spelling
             ? stripExactConversions(*Value.Operands[0])
             : Value;
}

std::optional<Combine> combineOf(Operator Op) {
  switch (Op) {
  case Add:
  case Subtract:
    return Combine::Add;
  case Multiply:
    return Combine::Multiply;
  case BitAnd:
    return Combine::BitAnd;
  case BitOr:
    return Combine::BitOr;
  case BitXor:
    return Combine::BitXor;
  case And:
    return Combine::And;
  case Or:
    return Combine::Or;
  default:
    return std::nullopt;
  }
}

/// Whether arithmetic in type \p Computed can be regrouped around \p Target.
bool regroups(Combine How, const Type &Target, const Type &Computed) {
  if (How == Combine::And || How == Combine::Or)
    return Target.isInteger() && Computed.isInteger();
  if (Target.Is == Type::Kind::Bool)
    return Computed.isInteger() &&
           (How == Combine::BitAnd || How == Combine::BitOr ||
            Computed.Is == Type::Kind::Bool);
  return Computed.Is == Target.Is && Computed.Size >= Target.Size &&
         !Target.Spelling.empty();
}

bool shortCircuits(Combine How) {
  return How == Combine::And || How == Combine::Or;
}

/// Finds \p Target as an operand of a chain of one operation, not subtracted.
/// Adds the operands to its right to \p Later.
const Expr *findInChain(const Expr &E, const Expr &Target, Combine How,
                        std::vector<const Expr *> &Later) {
  if (E.Is == Expr::Kind::Load)
    return readOf(E, Target);
  if (!regroups(How, *Target.Of, *E.Of))
    return nullptr;
  if (E.Is == Expr::Kind::Convert) {
    // A narrowing conversion may turn a true value into zero.
    const Expr &Operand = *E.Operands[0];
    const bool KeepsTruth =
        E.Of->Size >= Operand.Of->Size ||
        shortCircuits(combineOf(Operand.Op).value_or(Combine::Add));
    return shortCircuits(How) && !KeepsTruth
               ? nullptr
               : findInChain(Operand, Target, How, Later);
  }
  if (E.Is != Expr::Kind::Binary || combineOf(E.Op) != How)
    return nullptr;
  if (const Expr *Left = findInChain(*E.Operands[0], Target, How, Later)) {
    Later.push_back(E.Operands[1]);
    return Left;
  }
  return E.Op == Subtract ? nullptr
                          : findInChain(*E.Operands[1], Target, How, Later);
}

/// `Test ? Then : Else`, or a call of a function that is no more than that.
struct Selection {
  Operator Test;
  const Expr *Left, *Right; ///< The operands of the test.
  bool TakesLeft;           ///< When the test holds; else it takes the other.
};

std::optional<Selection> matchSelection(const Expr &Test, const Expr &Then,
                                        const Expr &Else) {
  if (Test.Is != Expr::Kind::Binary || Test.Op < Less || Test.Op > GreaterEqual)
    return std::nullopt;
  const Expr *Left = Test.Operands[0], *Right = Test.Operands[1];
  for (bool TakesLeft : {true, false})
    if (haveSameValue(*Left, TakesLeft ? Then : Else) &&
        haveSameValue(*Right, TakesLeft ? Else : Then))
      return Selection{Test.Op, Left, Right, TakesLeft};
  return std::nullopt;
}

const Expr *returned(const Stmt *S) {
  return S && unbraced(*S).Is == Stmt::Kind::Return ? unbraced(*S).Value
                                                    : nullptr;
}

std::optional<Selection> matchSelection(const Expr &E);

std::optional<Selection> matchSelectingCall(const Expr &Call) {
  const Function &F = *Call.Callee;
  if (!F.Body || F.Weak || F.Parameters.size() != 2 ||
      Call.Operands.size() != 2 || F.Body->Children.empty())
    return std::nullopt;
  const Stmt &First = *F.Body->Children.front();
  const Stmt *Rest = First.Else ? First.Else : F.Body->Children.back();
  std::optional<Selection> Found;
  if (const Expr *Value = returned(&First); Value && !Value->Callee)
    Found = matchSelection(*Value);
  else if (First.Is == Stmt::Kind::If && F.Body->Children.size() <= 2 &&
           returned(First.Body) && returned(Rest))
    Found =
        matchSelection(*First.Value, *returned(First.Body), *returned(Rest));
  if (!Found)
    return std::nullopt;
  for (const Expr **Side : {&Found->Left, &Found->Right}) {
    const auto Parameter = llvm::find(F.Parameters, loadedVariable(**Side));
    if (stripExactConversions(**Side).Is != Expr::Kind::Load ||
        Parameter == F.Parameters.end())
      return std::nullopt;
    *Side = Call.Operands[Parameter - F.Parameters.begin()];
    if ((*Parameter)->Of->Spelling != Call.Of->Spelling ||
        (*Side)->Of->Spelling != Call.Of->Spelling)
      return std::nullopt;
  }
  return Found;
}

std::optional<Selection> matchSelection(const Expr &E) {
  if (E.Is == Expr::Kind::Conditional && E.Operands.size() == 3)
    return matchSelection(*E.Operands[0], *E.Operands[1], *E.Operands[2]);
  return E.Is == Expr::Kind::Call && E.Callee ? matchSelectingCall(E)
                                              : std::nullopt;
}

/// Whether storing the winner in \p Target keeps the order of the candidates.
bool keepsOrder(const Type &Target, const Expr &Candidate, bool ValueOnly) {
  const Type &Compared = *Candidate.Of;
  if (!holdsAll(Compared, Target))
    return false;
  bool Fits = holdsAll(Target, *stripExactConversions(Candidate).Of);
  // Rounding is monotonic, but makes ties.
  return Fits || (ValueOnly && Target.Is == Type::Kind::Floating);
}

/// Whether a subscript of type \p Value still selects its element after it is
/// stored as \p Target. One that an int cannot hold would select no element.
bool isPositionType(const Type &Target, const Type &Value) {
  return holdsAll(Target, Value) ||
         (Target.isInteger() && Value.isInteger() && Target.Size >= 4);
}

/// Equal integers cannot be told apart, so their extremes need no order.
void preferPlainExtreme(Update &U) {
  if (U.target().Of->isInteger() && U.Companions.empty() && !U.ByPosition &&
      !U.Vacant)
    U.How = U.Wins == Less || U.Wins == LessEqual ? Combine::Min : Combine::Max;
}

/// An assignment, and the value that it stores when a candidate wins.
struct Store {
  const Expr *Assignment, *Value;

  const Expr &target() const { return *Assignment->Operands[0]; }
};

class Matcher {
public:
  explicit Matcher(const Facts &Known) : Known(Known) {}

  std::optional<Match> assignment(const Expr &E) const {
    if (E.Is != Expr::Kind::Assign || E.Operands[0]->BitField)
      return std::nullopt;
    const Expr &Target = *E.Operands[0];
    if (E.Op != None) {
      std::optional<Combine> How = combineOf(E.Op);
      if (!How || !regroups(*How, *Target.Of, *E.Computed))
        return std::nullopt;
      return Match{{*How, &E}, {&Target}};
    }
    if (!Known.isPure(Target))
      return std::nullopt;
    if (const Expr &Last = unconverted(*E.Operands[1]);
        Last.Is == Expr::Kind::Binary)
      return Last.Op == Remainder ? modular(E, Last) : chain(E, Last);
    const Expr &Value = getUnroundedValue(*E.Operands[1], *Target.Of);
    if (std::optional<Match> Found = floatingExtreme(E, Value))
      return Found;
    std::optional<Match> Found = selection(E, Value);
    return Found ? Found : selectedPosition(E, Value);
  }

  std::optional<Match> ifStatement(const Stmt &S) const {
    if (S.Is != Stmt::Kind::If || S.Else || !Known.isPure(*S.Value))
      return std::nullopt;
    std::vector<const Expr *> Assignments;
    bool Plain = true;
    forEachStmt(*S.Body, [&](const Stmt &Part) {
      if (Part.Is == Stmt::Kind::Expression)
        llvm::append_range(Assignments, flatten(*Part.Value, Comma));
      else
        Plain &=
            Part.Is == Stmt::Kind::Compound || Part.Is == Stmt::Kind::Empty;
    });
    if (!Plain || llvm::any_of(Assignments, [&](const Expr *E) {
          return E->Is != Expr::Kind::Assign || E->Op != None ||
                 !Known.isPure(*E->Operands[0]) ||
                 !Known.isPure(*E->Operands[1]);
        }))
      return std::nullopt;
    std::vector<Store> Stores;
    Stores.reserve(Assignments.size());
    for (const Expr *E : Assignments)
      Stores.push_back({E, E->Operands[1]});
    const std::vector<const Expr *> Tests = flatten(*S.Value, And);
    for (auto [Number, Test] : llvm::enumerate(Tests)) {
      std::optional<Match> M = Test->Op == Or && Test->Is == Expr::Kind::Binary
                                   ? firstOrBetter(*Test, *S.Body, Stores)
                                   : guarded(*Test, Stores);
      if (!M)
        continue;
      llvm::append_range(M->Found.SpeculatedOperands,
                         llvm::drop_begin(Tests, Number + 1));
      return M;
    }
    return std::nullopt;
  }

private:
  std::optional<Match> chain(const Expr &E, const Expr &Value) const {
    std::optional<Combine> How = combineOf(Value.Op);
    const Expr &Target = *E.Operands[0];
    std::vector<const Expr *> Later;
    const Expr *Use =
        How ? findInChain(*E.Operands[1], Target, *How, Later) : nullptr;
    if (!Use || (shortCircuits(*How) && !Known.isPure(Value)))
      return std::nullopt;
    Match M{{*How, &E}, {&Target, Use}};
    if (shortCircuits(*How))
      M.Found.SpeculatedOperands = std::move(Later);
    return M;
  }

  /// `target = (target + x) % Modulus`, or with a product.
  static std::optional<Match> modular(const Expr &E, const Expr &Value) {
    const Expr &Target = *E.Operands[0], &Whole = *Value.Operands[0];
    if (!Target.Var || Target.Of->Is != Type::Kind::Integer ||
        Value.Of->Size > 8 || Value.Of->Size < Target.Of->Size ||
        Whole.Is != Expr::Kind::Binary ||
        (Whole.Op != Add && Whole.Op != Multiply) ||
        (E.Operands[1] != &Value && E.Operands[1]->Operands[0] != &Value))
      return std::nullopt;
    bool Adds = Whole.Op == Add;
    std::vector<const Expr *> Parts =
        Adds ? flatten(Whole, Add) : Whole.Operands;
    for (const Expr *Part : Parts) {
      const Expr *Read =
          Part->Is == Expr::Kind::Convert ? Part->Operands[0] : Part;
      if (Read->Is == Expr::Kind::Load && readOf(*Read, Target))
        return Match{
            {.How = Adds ? Combine::Add : Combine::Multiply,
             .Assignment = &E,
             .Modulus = Value.Operands[1],
             .Checked = Adds ? &Whole : Parts[Part == Parts[0] ? 1 : 0]},
            {&Target, Read->Operands[0]}};
    }
    return std::nullopt;
  }

  /// `at = a[i] < a[at] ? i : at`
  std::optional<Match> selectedPosition(const Expr &E,
                                        const Expr &Value) const {
    if (Value.Is != Expr::Kind::Conditional || Value.Operands.size() != 3 ||
        !Known.isPure(Value))
      return std::nullopt;
    const Expr *Kept = readOf(*Value.Operands[2], *E.Operands[0]);
    std::optional<Match> M =
        Kept ? guarded(*Value.Operands[0], {{&E, Value.Operands[1]}})
             : std::nullopt;
    if (!M || !M->Found.ByPosition ||
        !isPositionType(*E.Operands[0]->Of, *Value.Of))
      return std::nullopt;
    M->Found.Taken = Value.Operands[1];
    M->Uses.push_back(Kept);
    return M;
  }

  static std::optional<Match> floatingExtreme(const Expr &E, const Expr &Call) {
    const Expr &Target = *E.Operands[0];
    if (Call.Is != Expr::Kind::Call || !Call.Callee ||
        Target.Of->Is != Type::Kind::Floating ||
        !holdsAll(*Call.Of, *Target.Of))
      return std::nullopt;
    const bool IsMinimum = isMathFunction(*Call.Callee, "fmin");
    if (!IsMinimum && !isMathFunction(*Call.Callee, "fmax"))
      return std::nullopt;
    for (const Expr *Argument : Call.Operands)
      if (const Expr *Use = readOf(*Argument, Target))
        return Match{{IsMinimum ? Combine::Min : Combine::Max, &E},
                     {&Target, Use}};
    return std::nullopt;
  }

  std::optional<Match> selection(const Expr &E, const Expr &Value) const {
    std::optional<Selection> S = matchSelection(Value);
    const Expr &Target = *E.Operands[0];
    if (!S || (Value.Is != Expr::Kind::Call && !Known.isPure(Value)))
      return std::nullopt;
    bool TargetIsLeft = readOf(*S->Left, Target);
    const Expr *Candidate = TargetIsLeft ? S->Right : S->Left;
    if ((!TargetIsLeft && !readOf(*S->Right, Target)) ||
        !keepsOrder(*Target.Of, *Candidate, true))
      return std::nullopt;
    Operator Wins = TargetIsLeft ? mirrored(S->Test) : S->Test;
    bool WinsOtherwise = S->TakesLeft == TargetIsLeft;
    Match M{{.How = Combine::Extreme,
             .Assignment = &E,
             .Wins = WinsOtherwise ? opposite(Wins) : Wins,
             .Candidate = Candidate,
             .TakesNaN = WinsOtherwise && !Target.Of->isInteger()},
            {&Target, readOf(TargetIsLeft ? *S->Left : *S->Right, Target)}};
    if (Value.Is != Expr::Kind::Call)
      M.Uses.push_back(readOf(*Value.Operands[WinsOtherwise ? 1 : 2], Target));
    return M;
  }

  /// Whether \p Old turns into \p New when \p Stores are made. A store may also
  /// convert the value: keepsOrder() judges that for a whole candidate, and
  /// isPositionType() for a part of a subscript.
  enum class Nesting : uint8_t { Whole, Subscript, Other };
  static bool becomes(const Expr &Old, const Expr &New, Nesting Level,
                      llvm::ArrayRef<Store> Stores, Match &M) {
    for (const Store &Each : Stores)
      if (const Expr *Use = readOf(Old, Each.target())) {
        M.Uses.push_back(Use);
        M.Found.Positions.push_back(Each.Value);
        const Type &Target = *Each.target().Of;
        const Expr &Unrounded = getUnroundedValue(*Each.Value, Target);
        const bool MayConvert =
            Level == Nesting::Whole || (Level == Nesting::Subscript &&
                                        isPositionType(Target, *Unrounded.Of));
        return haveSameValue(New, *Each.Value) ||
               (MayConvert && haveSameValue(New, Unrounded));
      }
    if (Old.Operands.empty() || Old.Operands.size() != New.Operands.size())
      return sameExpr(Old, New);
    Expr Shell = New;
    Shell.Operands = Old.Operands;
    const Nesting Inner = Level == Nesting::Subscript || Old.Of->isPointer()
                              ? Nesting::Subscript
                              : Nesting::Other;
    return sameExpr(Old, Shell) &&
           llvm::all_of(llvm::zip(Old.Operands, New.Operands), [&](auto Pair) {
             auto [From, To] = Pair;
             return becomes(*From, *To, Inner, Stores, M);
           });
  }

  /// `if (Candidate Test target) { target = Candidate; companions = ...; }`
  static std::optional<Match> guarded(const Expr &Test, size_t Side,
                                      const Store &Main,
                                      llvm::ArrayRef<Store> Stores) {
    const Expr &Target = Main.target();
    const Expr &Candidate = *Test.Operands[Side];
    const Expr &Best = *Test.Operands[1 - Side];
    Match M{{.How = Combine::Extreme,
             .Assignment = Main.Assignment,
             .Wins = Side == 0 ? Test.Op : mirrored(Test.Op),
             .Candidate = &Candidate,
             .Taken = Main.Assignment,
             .ByPosition = !readOf(Best, Target)},
            {&Target}};
    if (Target.BitField || Candidate.Of->Spelling.empty() ||
        !becomes(Best, Candidate, Nesting::Whole, Stores, M) ||
        !llvm::is_contained(M.Found.Positions, Main.Value))
      return std::nullopt;
    if (M.Found.ByPosition
            ? !Target.Var || !Target.Of->isInteger()
            : !keepsOrder(*Target.Of, Candidate, Stores.size() == 1))
      return std::nullopt;
    for (const Store &Other : Stores) {
      const Expr &Companion = Other.target();
      if (&Other == &Main)
        continue;
      if (!Companion.Var || !Target.Var || Companion.Var == Target.Var)
        return std::nullopt;
      M.Found.Companions.push_back(Companion.Var);
      M.Found.SpeculatedOperands.push_back(Other.Value);
      M.Uses.push_back(&Companion);
    }
    return M;
  }

  static std::optional<Match> guarded(const Expr &Test,
                                      llvm::ArrayRef<Store> Stores) {
    if (Test.Is != Expr::Kind::Binary || Test.Op < Less ||
        Test.Op > GreaterEqual)
      return std::nullopt;
    for (const Store &Main : Stores)
      for (size_t Side : {0, 1})
        if (std::optional<Match> Found = guarded(Test, Side, Main, Stores))
          return Found;
    return std::nullopt;
  }

  /// `if (Vacant || Candidate Test target) Body`, where Vacant looks only at
  /// what Body assigns.
  static std::optional<Match> firstOrBetter(const Expr &Either,
                                            const Stmt &Body,
                                            llvm::ArrayRef<Store> Stores) {
    std::optional<Match> M = guarded(*Either.Operands[1], Stores);
    if (!M || !M->Found.target().Var)
      return std::nullopt;
    M->Found.Vacant = Either.Operands[0];
    M->Found.Guarded = &Body;
    M->Uses.push_back(&Either);
    bool Fits = true;
    forEachExpr(*M->Found.Vacant, [&](const Expr &E) {
      Fits &= E.Is != Expr::Kind::Call && E.Is != Expr::Kind::Dereference;
      if (!E.Var)
        return;
      Fits &= llvm::any_of(Stores, [&](const Store &Each) {
        return Each.target().Var == E.Var;
      });
      M->Uses.push_back(&E);
    });
    return Fits ? M : std::nullopt;
  }

  const Facts &Known;
};
} // namespace

const char *spelling(Combine How) {
  static constexpr std::array Names = {"Add",    "Multiply", "BitAnd", "BitOr",
                                       "BitXor", "And",      "Or",     "Min",
                                       "Max",    "Extreme"};
  return Names[static_cast<size_t>(How)];
}

Updates::Updates(const Program &Code, const Facts &Known) {
  Matcher Find(Known);
  auto Record = [&](std::optional<Match> M) {
    if (!M)
      return;
    if (M->Found.How == Combine::Extreme)
      preferPlainExtreme(M->Found);
    All.push_back(std::move(M->Found));
    for (const Expr *Use : M->Uses)
      Uses.try_emplace(Use, &All.back());
  };
  for (const Stmt &S : Code.Stmts) {
    Record(Find.ifStatement(S));
    const Expr *Discarded = S.Is == Stmt::Kind::Expression ? S.Value : S.Step;
    if (Discarded && !Known.givesValue(S))
      for (const Expr *Part : flatten(unconverted(*Discarded), Comma))
        Record(Find.assignment(*Part));
  }
}

} // namespace adppg
