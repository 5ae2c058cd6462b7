// Loops that count their iterations without being a 'for' over an integer.
#include "LoopRewriter.h"
#include "adppg/Analysis/LoopForm.h"
#include "adppg/Dialect/Dialect.h"
#include "adppg/Program/Walk.h"

#include "llvm/Support/MathExtras.h"

namespace adppg {
namespace {

/// The increment that ends each iteration of \p Loop, if a header could hold
/// it.
const Stmt *findTrailingStep(const Stmt &Loop) {
  if (Loop.Body->Is != Stmt::Kind::Compound || Loop.Body->Children.empty())
    return nullptr;
  const Stmt &Last = *Loop.Body->Children.back();
  if (Last.Is != Stmt::Kind::Expression || !matchIncrement(*Last.Value))
    return nullptr;
  VariableSet Operands;
  forEachExpr(Last, [&](const Expr &E) { Operands.insert(E.Var); });
  const bool IsTiedToBody = containsStmt(*Loop.Body, [&](const Stmt &S) {
    // A declaration without variables may be of an enumerator or a type.
    return (S.Is == Stmt::Kind::Continue && S.Target == &Loop) ||
           (S.Is == Stmt::Kind::Declaration && S.Declared.empty()) ||
           llvm::any_of(S.Declared, [&](const Variable *V) {
             return Operands.contains(V);
           });
  });
  return IsTiedToBody ? nullptr : &Last;
}

/// `for (Pointer = First; Pointer Test End; Pointer += Step)`
struct PointerRange {
  Increment Step;
  const Expr *First = nullptr; ///< Null if the pointer is set before the loop.
  size_t PointerSide = 0;      ///< The operand of the condition that reads it.
};

/// Whether \p E, before any implicit conversion, points to elements like those
/// of \p Pointer.
bool hasSameElements(const Expr &E, const Variable &Pointer) {
  if (E.Is == Expr::Kind::Convert && E.Range == E.Operands[0]->Range)
    return hasSameElements(*E.Operands[0], Pointer);
  const Type &Element = *Pointer.Of->Element;
  return E.Is != Expr::Kind::Integer && E.Of->isPointer() &&
         E.Of->Element->Is == Element.Is &&
         E.Of->Element->Size == Element.Size &&
         E.Of->Element->Spelling == Element.Spelling;
}

/// Finds the value that \p Init gives to the pointer. Returns false if there is
/// one that cannot be computed from variables before \p Init runs.
bool findFirstPointer(const Stmt &Init, const Facts &Known,
                      PointerRange &Range) {
  const Variable &Pointer = *Range.Step.Target;
  VariableSet Changed = Known.assignedBy(Init);
  Changed.insert(Init.Declared.begin(), Init.Declared.end());
  if (!Changed.contains(&Pointer))
    return true;
  if (llvm::is_contained(Init.Declared, &Pointer))
    Range.First = Pointer.Initial;
  else if (Init.Value)
    for (const Expr *Part : flatten(*Init.Value, Operator::Comma))
      if (Part->Is == Expr::Kind::Assign && Part->Op == Operator::None &&
          Part->Operands[0]->Var == &Pointer)
        Range.First = Part->Operands[1];
  if (!Range.First || !hasSameElements(*Range.First, Pointer) ||
      !Known.isPure(*Range.First) || Known.mayNameAny(*Range.First, Changed))
    return false;
  // Nothing else in Init may store to the pointer, or through an alias.
  bool IsComputable = true;
  forEachExpr(Init, [&](const Expr &E) {
    IsComputable &= E.Is != Expr::Kind::Call &&
                    (E.Is != Expr::Kind::Assign ||
                     (E.Operands[0]->Var && (E.Operands[0]->Var != &Pointer ||
                                             E.Operands[1] == Range.First)));
  });
  forEachExpr(*Range.First, [&](const Expr &E) {
    IsComputable &= E.Is != Expr::Kind::Load || E.Operands[0]->Var;
  });
  return IsComputable;
}

std::optional<PointerRange> matchPointerRange(const Stmt &Loop,
                                              const Facts &Known) {
  const Expr *Test = Loop.Value;
  if (Loop.Is != Stmt::Kind::For || !Test || !Loop.Step ||
      Test->Is != Expr::Kind::Binary || !isComparison(Test->Op) ||
      Test->Op == Operator::Equal)
    return std::nullopt;
  for (const Expr *Part : flatten(*Loop.Step, Operator::Comma)) {
    const std::optional<Increment> Step = matchIncrement(*Part);
    if (!Step || Step->Amount->Is != Expr::Kind::Integer ||
        !llvm::isUInt<16>(Step->Amount->Value))
      continue;
    const Variable &V = *Step->Target;
    if (!V.Of->isPointer() || V.Of->Element->Size == 0 || V.Of->Volatile ||
        V.Stored != Variable::Storage::Automatic || Known.escapes(V) ||
        assignmentsIn(Loop, V).size() != 1)
      continue;
    for (const size_t Side : {0, 1}) {
      const Expr &Current = *Test->Operands[Side],
                 &End = *Test->Operands[1 - Side];
      PointerRange Range{.Step = *Step, .PointerSide = Side};
      if (loadedVariable(Current) == &V && hasSameElements(Current, V) &&
          hasSameElements(End, V) && Known.isPure(End) &&
          !Known.mayNameAny(End, Known.assignedInRound(Loop)) &&
          (!Loop.Init || findFirstPointer(*Loop.Init, Known, Range)))
        return Range;
    }
  }
  return std::nullopt;
}

const Type &getOrCreateLongType(Program &Tree) {
  auto IsLong = [](const Type &T) {
    return T.Spelling == "long" && !T.Const && !T.Volatile;
  };
  const auto Existing = llvm::find_if(Tree.Types, IsLong);
  return Existing != Tree.Types.end()
             ? *Existing
             : Tree.Types.emplace_back(Type{.Is = Type::Kind::Integer,
                                            .Size = sizeof(long),
                                            .Signed = true,
                                            .Spelling = "long"});
}

} // namespace

void moveStepToHeader(LoopRewriter &Rewriter) {
  Stmt &Loop = Rewriter.Loop;
  if (Loop.Is == Stmt::Kind::Do || !Loop.Value || Loop.Step)
    return;
  auto IsCounted = [&](const Stmt &Candidate) {
    return matchLoopToSplit(Candidate, Rewriter.Known) ||
           matchPointerRange(Candidate, Rewriter.Known);
  };
  Stmt Counted = Loop, Body = *Loop.Body;
  Counted.Is = Stmt::Kind::For;
  Counted.Body = &Body;
  // The condition may contain the step, as in `while (n--)`.
  const Stmt *Step = IsCounted(Counted) ? nullptr : findTrailingStep(Loop);
  if (Step) {
    Counted.Step = Step->Value;
    Body.Children.pop_back();
  }
  if (!IsCounted(Counted))
    return;

  const bool IsWhile =
      std::exchange(Loop.Is, Stmt::Kind::For) == Stmt::Kind::While;
  Code StepText;
  if (Step) {
    Loop.Step = Step->Value;
    LoopRewriter::makeMutable(*Loop.Body).Children.pop_back();
    LoopRewriter::makeMutable(*Step) = {.Parent = Step->Parent,
                                        .Range = Step->Range};
    StepText = {" ", Loop.Step->Range};
    Rewriter.Changes.Outer.replace(Step->Range, {});
  }
  const TokenRange Keyword = {Loop.Header.First, Loop.Header.First};
  const TokenRange Parenthesis = {Loop.Header.Last, Loop.Header.Last};
  if (IsWhile) {
    Rewriter.Changes.Inner.respell(Keyword, {"for (;"});
    StepText.insert(StepText.begin(), ");");
  }
  Rewriter.Changes.Inner.wrap(Parenthesis, std::move(StepText), {});
}

/// The header becomes `p_index < (end) - p_begin; p++, p_index += 1`.
void addIntegerIndex(LoopRewriter &Rewriter) {
  Stmt &Loop = Rewriter.Loop;
  const std::optional<PointerRange> Range =
      matchPointerRange(Loop, Rewriter.Known);
  if (!Range)
    return;
  const Variable &Pointer = *Range->Step.Target;
  const Type &Long = getOrCreateLongType(Rewriter.Tree);
  Expr &Test = LoopRewriter::makeMutable(*Loop.Value);
  const Expr *&Current = Test.Operands[Range->PointerSide];
  const Expr *&End = Test.Operands[1 - Range->PointerSide];
  const TokenRange CurrentText = Current->Range, EndText = End->Range,
                   StepText = Loop.Step->Range;
  auto CreateInteger = [&](int64_t Value) {
    return &Rewriter.createExpr({.Is = Expr::Kind::Integer,
                                 .Of = &Long,
                                 .Value = Value,
                                 .Range = StepText});
  };

  Variable &Index = Rewriter.createVariable(Pointer.Name + "_index", Long);
  Variable &Begin =
      Rewriter.createVariable(Pointer.Name + "_begin", *Pointer.Of);
  Index.Initial = CreateInteger(0);
  Begin.Initial =
      Range->First ? Range->First : &Rewriter.createLoad(Pointer, CurrentText);
  Begin.HasPlainType = false;
  Code Declarations = {" long " + Index.Name + " = 0; auto " + Begin.Name +
                       " = "};
  if (Range->First)
    Declarations.emplace_back(Range->First->Range);
  else
    Declarations.emplace_back(cxxName(Rewriter.File, Pointer.Name));
  Declarations.emplace_back(";");
  Rewriter.encloseLoop({&Rewriter.createDeclaration({&Index, &Begin})},
                       std::move(Declarations));

  Current = &Rewriter.createLoad(Index, CurrentText);
  End = &Rewriter.createExpr(
      {.Is = Expr::Kind::Binary,
       .Op = Operator::Subtract,
       .Of = &Long,
       .Operands = {End, &Rewriter.createLoad(Begin, EndText)},
       .Range = EndText});
  const Operator Direction =
      Range->Step.Subtracts ? Operator::Subtract : Operator::Add;
  const int64_t Stride = Range->Step.Amount->Value;
  const Expr &IndexStep =
      Rewriter.createExpr({.Is = Expr::Kind::Assign,
                           .Op = Direction,
                           .Of = &Long,
                           .Computed = &Long,
                           .Operands = {&Rewriter.createLvalue(Index, StepText),
                                        CreateInteger(Stride)},
                           .Range = StepText});
  Loop.Step = &Rewriter.createExpr({.Is = Expr::Kind::Binary,
                                    .Op = Operator::Comma,
                                    .Of = &Long,
                                    .Operands = {Loop.Step, &IndexStep},
                                    .Range = StepText});

  Edits &Changes = Rewriter.Changes.Inner;
  Changes.respell(CurrentText, {Index.Name});
  Changes.wrap(EndText, {"("}, {") - " + Begin.Name});
  Changes.wrap(StepText, {},
               {", " + Index.Name + " " + spelling(Direction) + "= " +
                std::to_string(Stride)});
}

} // namespace adppg
