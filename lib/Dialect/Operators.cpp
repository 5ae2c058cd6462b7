#include "Operators.h"

#include "Conversions.h"
#include "Types.h"

using namespace clang;

namespace adppg {
namespace {

/// GNU C counts these pointers in bytes.
bool pointsToSizeless(QualType Type) {
  return Type->isVoidPointerType() || Type->isFunctionPointerType();
}

/// C computes with an enumeration as unsigned where C++ would use int.
void promoteEnum(Translation &T, const Expr *Operand) {
  const Expr *Value = unconverted(Operand);
  const auto *Enum = Value->getType()->getAs<EnumType>();
  if (Enum && !Value->getSourceBitField() &&
      Enum->getDecl()->getPromotionType()->isUnsignedIntegerType())
    castTo(T, Value, Enum->getDecl()->getPromotionType());
}

/// C++ forgets that the value of \p Whole came from a narrow bit-field.
void promoteBitField(Translation &T, const Expr *Whole, const Expr *Operand) {
  const FieldDecl *Field = Operand->IgnoreParenImpCasts()->getSourceBitField();
  QualType Int = T.Context.IntTy;
  if (!Field || T.Context.hasSameUnqualifiedType(Field->getType(), Int) ||
      T.Context.getTypeSize(Field->getType()) < T.Context.getTypeSize(Int))
    return;
  unsigned Width = getBitWidth(Field);
  if (Width > T.Context.getIntWidth(Int))
    return;
  bool FillsUnsigned = Width == T.Context.getIntWidth(Int) &&
                       Field->getType()->isUnsignedIntegerType();
  castTo(T, Whole, FillsUnsigned ? T.Context.UnsignedIntTy : Int);
}

/// Bit-fields wider than int have a type of just their width in gcc's C.
unsigned oddWidth(Translation &T, const Expr *Operand) {
  const FieldDecl *Field = unconverted(Operand)->getSourceBitField();
  unsigned Width = Field ? getBitWidth(Field) : 0;
  return Width > T.Context.getIntWidth(T.Context.IntTy) &&
                 Width < T.Context.getIntWidth(Field->getType()) &&
                 Field->getType()->isUnsignedIntegerType() &&
                 !T.File.isCompiledByClang()
             ? Width
             : 0;
}

void checkOddWidth(Translation &T, const Expr *Node, const Expr *Left,
                   const Expr *Right) {
  auto IsNarrow = [&](const Expr *Operand) {
    return oddWidth(T, Operand) != 0 ||
           T.Context.getTypeSize(unconverted(Operand)->getType()) <
               T.Context.getTypeSize(Node->getType());
  };
  if ((oddWidth(T, Left) != 0 || oddWidth(T, Right) != 0) &&
      Node->getType()->isIntegerType() && IsNarrow(Left) && IsNarrow(Right))
    T.unsupported(Node->getExprLoc(),
                  "arithmetic that wraps at a wide bit-field's width");
}

bool isValueUsed(Translation &T, const Expr *Node) {
  const Stmt *User = T.Found.userOf(Node);
  if (const auto *Loop = dyn_cast_or_null<ForStmt>(User))
    return Loop->getCond() && Loop->getCond()->IgnoreParenImpCasts() == Node;
  return !isa_and_nonnull<CompoundStmt>(User) ||
         isa_and_nonnull<StmtExpr>(T.Found.around(User).Parent);
}

/// Spells out `Target Operator= Amount`, for the types that lack it in C++.
void expandUpdate(Translation &T, const Expr *Node, const Expr *Target,
                  StringRef Operator, const Code &Amount, bool YieldsOld) {
  QualType Type = Target->getType().getUnqualifiedType();
  unsigned Token = T.span(Node).First;
  Code Place{T.quote(Target)};
  Code Setup;
  if (Target->HasSideEffects(T.Context) && !isa<DeclRefExpr>(Target)) {
    if (Target->refersToBitField())
      return T.unsupported(Node->getExprLoc(), "this update of a bit-field");
    std::string Name = T.freshName("target");
    Setup = join("auto &", Name, " = ", Place, "; ");
    Place = {Name};
  }
  Code Result;
  if (YieldsOld && isValueUsed(T, Node)) {
    std::string Name = T.freshName("old");
    Setup = join(Setup, "auto ", Name, " = ", Place, "; ");
    Result = join(" ", Name, ";");
  }
  Code Operand = Place;
  if (pointsToSizeless(Type))
    Operand = join("(char *)", Place);
  else if (const auto *Enum = Type->getAs<EnumType>();
           Enum && !Target->refersToBitField())
    Operand =
        join("(", declaration(T, Enum->getDecl()->getPromotionType(), Token),
             ")", Place);
  const auto *Update = dyn_cast<CompoundAssignOperator>(Node);
  bool IsComplex =
      Update && Update->getComputationResultType()->isAnyComplexType();
  Code Cast = Type->isAnyComplexType() || !IsComplex
                  ? join("(", declaration(T, Type, Token), ")")
                  : Code{"__real__ "};
  Code Store =
      join(Place, " = ", Cast, "(", Operand, " ", Operator, " ", Amount, ")");
  if (!Setup.empty())
    Store = join("({ ", Setup, Store, ";", Result, " })");
  else if (isValueUsed(T, Node))
    Store = join("(", Store, ")");
  T.respell(T.span(Node), Store);
}

void translateUnary(Translation &T, const UnaryOperator *Node) {
  const Expr *Operand = Node->getSubExpr();
  QualType Type = Operand->getType();
  if (Node->isIncrementDecrementOp()) {
    if (Type->isEnumeralType() || Type->isBooleanType() ||
        Type->isAnyComplexType() || pointsToSizeless(Type))
      expandUpdate(T, Node, Operand, Node->isIncrementOp() ? "+" : "-", {"1"},
                   Node->isPostfix());
    if (Node->isPostfix() && isValueUsed(T, Node) &&
        !T.File.isCompiledByClang())
      promoteBitField(T, Node, Operand);
  } else if (Node->getOpcode() == UO_Deref && Type->isVoidPointerType()) {
    castTo(T, Operand, T.Context.getPointerType(T.Context.CharTy));
  } else if (Node->isArithmeticOp() && Node->getOpcode() != UO_LNot) {
    promoteEnum(T, Operand);
    checkOddWidth(T, Node, Operand, Operand);
  }
}

void translatePointerComparison(Translation &T, const BinaryOperator *Node) {
  const Expr *Left = unconverted(Node->getLHS());
  const Expr *Right = unconverted(Node->getRHS());
  if (Node->isEqualityOp() && (isNullInCxx(T, Left) || isNullInCxx(T, Right)))
    return;
  QualType A = Left->getType();
  QualType B = Right->getType();
  if (A->isPointerType() && B->isPointerType() && !isNullInCxx(T, Left) &&
      !isNullInCxx(T, Right) && !A->isFunctionPointerType() &&
      !B->isFunctionPointerType() &&
      (A->isVoidPointerType() || B->isVoidPointerType() ||
       isSameInCxx(T.Context, A->getPointeeType(), B->getPointeeType())))
    return;
  for (const Expr *Side : {Left, Right})
    T.prefix(Side, {"(void *)"});
}

void translateArithmetic(Translation &T, const BinaryOperator *Node) {
  const Expr *Left = Node->getLHS();
  const Expr *Right = Node->getRHS();
  if (pointsToSizeless(Left->getType()) || pointsToSizeless(Right->getType())) {
    for (const Expr *Side : {Left, Right})
      if (Side->getType()->isPointerType())
        T.prefix(Side, {"(char *)"});
    if (Node->getType()->isPointerType())
      castTo(T, Node, Node->getType());
    return;
  }
  if (Left->getType()->isPointerType() && Right->getType()->isPointerType()) {
    if (Left->getType().getCanonicalType()->isVariablyModifiedType() ||
        Right->getType().getCanonicalType()->isVariablyModifiedType())
      convert(T, Right, Left->getType(), join("&*(", T.quote(Left), ")"));
    return;
  }
  if (!Node->isEqualityOp() || Left->getType() != T.Context.UnsignedIntTy) {
    promoteEnum(T, Left);
    promoteEnum(T, Right);
  }
  if (Node->isAdditiveOp() || Node->getOpcode() == BO_Mul)
    checkOddWidth(T, Node, Left, Right);
  else if (Node->getOpcode() == BO_Shl)
    checkOddWidth(T, Node, Left, Left);
}

void translateAssignment(Translation &T, const BinaryOperator *Node) {
  const Expr *Target = Node->getLHS();
  QualType Type = Target->getType();
  const auto *Update = dyn_cast<CompoundAssignOperator>(Node);
  if (!Update)
    return convert(T, Node->getRHS(), Type, {T.quote(Target)});
  promoteEnum(T, Node->getRHS());
  if (Type->isEnumeralType() || pointsToSizeless(Type) ||
      (Update->getComputationResultType()->isAnyComplexType() &&
       !Type->isAnyComplexType()))
    expandUpdate(T, Node, Target, Node->getOpcodeStr().drop_back(),
                 join("(", T.quote(Node->getRHS()), ")"), /*YieldsOld=*/false);
}

void translateBinary(Translation &T, const BinaryOperator *Node) {
  if (Node->isAssignmentOp())
    translateAssignment(T, Node);
  else if (Node->isComparisonOp() && Node->getLHS()->getType()->isPointerType())
    translatePointerComparison(T, Node);
  else if (!Node->isLogicalOp() && !Node->isCommaOp())
    translateArithmetic(T, Node);
}

/// Whether C++ would find no common type for the sides of a conditional, even
/// though each converts to the one that C finds.
bool needsCommonType(Translation &T, const Expr *Side, const Expr *Other,
                     QualType Common) {
  if (Common->isAnyComplexType())
    return Side->getType() != Common;
  if (!Common->isPointerType())
    return false;
  if (isNullInCxx(T, Side))
    return isNullInCxx(T, Other) || !Other->getType()->isPointerType();
  return Common->isVoidPointerType() && !Side->getType()->isVoidPointerType() &&
         !Other->getType()->isVoidPointerType();
}

void translateConditional(Translation &T,
                          const AbstractConditionalOperator *Node) {
  const auto *Short = dyn_cast<BinaryConditionalOperator>(Node);
  const Expr *Then =
      unconverted(Short ? Short->getCommon() : Node->getTrueExpr());
  const Expr *Else = unconverted(Node->getFalseExpr());
  QualType Type = Node->getType();
  for (auto [Side, Other] : {std::pair(Then, Else), std::pair(Else, Then)}) {
    promoteEnum(T, Side);
    promoteBitField(T, Side, Side);
    if (needsCommonType(T, Side, Other, Type))
      castTo(T, Side, Type);
    else if (!pointsToLiteral(Side) ||
             !isSameInCxx(T.Context, Side->getType(), Type))
      convert(T, Side, Type, join("&*(", T.quote(Other), ")"));
  }
}

} // namespace

void translateOperator(Translation &T, const Stmt *Node) {
  if (const auto *Unary = dyn_cast<UnaryOperator>(Node))
    translateUnary(T, Unary);
  else if (const auto *Binary = dyn_cast<BinaryOperator>(Node))
    translateBinary(T, Binary);
  else if (const auto *Choice = dyn_cast<AbstractConditionalOperator>(Node))
    translateConditional(T, Choice);
  else if (const auto *Block = dyn_cast<StmtExpr>(Node);
           Block && Block->getType()->isIntegerType() &&
           !T.File.isCompiledByClang())
    if (const auto *Last = dyn_cast<Expr>(Block->getSubStmt()->body_back()))
      promoteBitField(T, Last, Last);
}

} // namespace adppg
