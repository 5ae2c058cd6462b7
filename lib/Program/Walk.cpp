#include "adppg/Program/Walk.h"

#include "llvm/ADT/STLExtras.h"

#include <array>
#include <tuple>

namespace adppg {

void forEachChild(const Stmt &S, StmtVisitor Visit) {
  for (const Stmt *Child : {S.Init, S.Body, S.Else})
    if (Child)
      Visit(*Child);
  for (const Stmt *Child : S.Children)
    Visit(*Child);
}

void forEachOwnExpr(const Stmt &S, ExprVisitor Visit) {
  for (const Type *Array : S.Bounds)
    if (Array->Length)
      Visit(*Array->Length);
  for (const Variable *V : S.Declared)
    if (V->Initial && V->Stored == Variable::Storage::Automatic)
      Visit(*V->Initial);
  for (const Expr *E : {S.Value, S.Step})
    if (E)
      Visit(*E);
  for (const Expr *E : S.Operands)
    Visit(*E);
}

namespace {
struct Walker {
  StmtVisitor OnStmt;
  ExprVisitor OnExpr;

  void walk(const Stmt &S) const {
    if (OnStmt)
      OnStmt(S);
    forEachOwnExpr(S, [&](const Expr &E) { walk(E); });
    forEachChild(S, [&](const Stmt &Child) { walk(Child); });
  }
  void walk(const Expr &E) const {
    if (OnExpr)
      OnExpr(E);
    for (const Expr *Operand : E.Operands)
      walk(*Operand);
    if (E.Body)
      walk(*E.Body);
  }
};
} // namespace

void forEachStmt(const Stmt &Root, StmtVisitor Visit) {
  Walker{Visit, nullptr}.walk(Root);
}
void forEachExpr(const Stmt &Root, ExprVisitor Visit) {
  Walker{nullptr, Visit}.walk(Root);
}
void forEachExpr(const Expr &Root, ExprVisitor Visit) {
  Walker{nullptr, Visit}.walk(Root);
}

std::vector<const Expr *> assignmentsIn(const Stmt &Loop, const Variable &V) {
  std::vector<const Expr *> Assignments;
  auto Note = [&](const Expr &E) {
    if (E.Is == Expr::Kind::Assign && E.Operands[0]->Var == &V)
      Assignments.push_back(&E);
  };
  forEachExpr(*Loop.Body, Note);
  forEachOwnExpr(Loop, [&](const Expr &E) { forEachExpr(E, Note); });
  return Assignments;
}

bool runsOnce(const Stmt &S) {
  return S.Is == Stmt::Kind::Do && S.Value->Is == Expr::Kind::Integer &&
         S.Value->Value == 0;
}

bool containsStmt(const Stmt &Root,
                  llvm::function_ref<bool(const Stmt &)> Matches) {
  bool Found = false;
  forEachStmt(Root, [&](const Stmt &S) { Found |= Matches(S); });
  return Found;
}

bool encloses(const Stmt &Outer, const Stmt &Inner) {
  for (const Stmt *S = &Inner; S; S = S->Parent)
    if (S == &Outer)
      return true;
  return false;
}

const Stmt &unbraced(const Stmt &S) {
  bool Lone = S.Is == Stmt::Kind::Compound && S.Children.size() == 1;
  return Lone ? unbraced(*S.Children.front()) : S;
}

const Expr &unconverted(const Expr &E) {
  return E.Is == Expr::Kind::Convert ? unconverted(*E.Operands[0]) : E;
}

const Expr &stripExactConversions(const Expr &E) {
  const Type *From = E.Is == Expr::Kind::Convert ? E.Operands[0]->Of : nullptr;
  const bool IsExact = From && (holdsAll(*E.Of, *From) ||
                                (E.Of->isPointer() && From->isPointer()));
  return IsExact ? stripExactConversions(*E.Operands[0]) : E;
}

const Expr &stripModularConversions(const Expr &E, int64_t ByteCount) {
  const Expr &Value = stripExactConversions(E);
  const bool KeepsLowBytes =
      Value.Is == Expr::Kind::Convert && Value.Of->Is == Type::Kind::Integer &&
      Value.Of->Size >= ByteCount && Value.Operands[0]->Of->isInteger();
  return KeepsLowBytes ? stripModularConversions(*Value.Operands[0], ByteCount)
                       : Value;
}

const Variable *loadedVariable(const Expr &E) {
  const Expr &Value = unconverted(E);
  return Value.Is == Expr::Kind::Load ? Value.Operands[0]->Var : nullptr;
}

const Variable *enclosingVariable(const Expr &E) {
  switch (E.Is) {
  case Expr::Kind::Variable:
    return E.Var;
  case Expr::Kind::Binary:
    if (E.Op != Operator::Add && E.Op != Operator::Subtract)
      return nullptr;
    [[fallthrough]];
  case Expr::Kind::Convert:
  case Expr::Kind::Address:
  case Expr::Kind::Dereference:
  case Expr::Kind::Member:
    return enclosingVariable(*E.Operands[0]);
  default:
    return nullptr;
  }
}

bool sameExpr(const Expr &A, const Expr &B) {
  using enum Expr::Kind;
  // The tree does not record the constants of a list or of a wide string.
  if (llvm::is_contained(
          {Initializers, CompoundLiteral, Statements, Opaque, Assign}, A.Is) ||
      (A.Is == String && A.Of->Element->Size > 1))
    return false;
  auto GetFields = [](const Expr &E) {
    return std::tie(E.Is, E.Op, E.Of, E.Computed, E.Value, E.Bytes, E.Var,
                    E.Callee, E.Name);
  };
  return GetFields(A) == GetFields(B) &&
         std::ranges::equal(
             A.Operands, B.Operands,
             [](const Expr *X, const Expr *Y) { return sameExpr(*X, *Y); });
}

bool haveSameValue(const Expr &A, const Expr &B) {
  return sameExpr(stripExactConversions(A), stripExactConversions(B));
}

bool isTrappingDivision(const Expr &E) {
  if ((E.Op != Operator::Divide && E.Op != Operator::Remainder) ||
      !(E.Computed ? E.Computed : E.Of)->isInteger())
    return false;
  const Expr &Divisor = stripExactConversions(*E.Operands[1]);
  return Divisor.Is != Expr::Kind::Integer || Divisor.Value == 0 ||
         Divisor.Value == -1;
}

std::vector<const Expr *> flatten(const Expr &E, Operator Op) {
  if (E.Is != Expr::Kind::Binary || E.Op != Op)
    return {&E};
  std::vector<const Expr *> Parts = flatten(*E.Operands[0], Op);
  llvm::append_range(Parts, flatten(*E.Operands[1], Op));
  return Parts;
}

bool holdsAll(const Type &To, const Type &From) {
  if (From.Is == Type::Kind::Bool)
    return true;
  // Two floating types of one size may differ in precision and in range.
  if (To.Is == Type::Kind::Floating)
    return From.isInteger()
               ? To.Size >= 2 * From.Size
               : From.Is == To.Is &&
                     (To.Size > From.Size || To.Spelling == From.Spelling);
  if (To.Is != Type::Kind::Integer || From.Is != To.Is)
    return false;
  return To.Signed == From.Signed ? To.Size >= From.Size
                                  : To.Signed && To.Size > From.Size;
}

bool isComparison(Operator Op) {
  return Op >= Operator::Less && Op <= Operator::NotEqual;
}

namespace {
using enum Operator;
Operator pick(Operator Comparison, const std::array<Operator, 6> &Table) {
  return Table[static_cast<size_t>(Comparison) - static_cast<size_t>(Less)];
}
} // namespace

Operator mirrored(Operator Comparison) {
  return pick(Comparison,
              {Greater, GreaterEqual, Less, LessEqual, Equal, NotEqual});
}

Operator opposite(Operator Comparison) {
  return pick(Comparison,
              {GreaterEqual, Greater, LessEqual, Less, NotEqual, Equal});
}

const char *spelling(Operator Op) {
  static constexpr std::array Spellings = {
      "",   "+", "-",  "*",  "/",  "%",  "<<", ">>", "&", "|", "^", "<",
      "<=", ">", ">=", "==", "!=", "&&", "||", ",",  "-", "~", "!"};
  return Spellings[static_cast<size_t>(Op)];
}

} // namespace adppg
