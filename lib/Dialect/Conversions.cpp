#include "Conversions.h"

#include "Types.h"

using namespace clang;

namespace adppg {
namespace {

/// C's enumerators are ints, but C++'s have their enumeration's type.
bool hasEnumType(const Expr *Value, const TagDecl *Enum) {
  Value = Value->IgnoreParenImpCasts();
  if (const auto *Choice = dyn_cast<ConditionalOperator>(Value))
    // Operands of the enumeration's own type have been cast to an integer.
    return llvm::all_of(
        std::array{Choice->getTrueExpr(), Choice->getFalseExpr()},
        [&](const Expr *Side) {
          return !unconverted(Side)->getType()->isEnumeralType() &&
                 hasEnumType(Side, Enum);
        });
  if (const EnumConstantDecl *Constant = Value->getEnumConstantDecl())
    return Constant->getDeclContext() == Enum &&
           !exceedsInt(cast<EnumDecl>(Enum));
  return declaresSameEntity(Value->getType()->getAsTagDecl(), Enum) &&
         isa<DeclRefExpr, MemberExpr, ArraySubscriptExpr, CallExpr,
             CStyleCastExpr>(Value);
}

/// Whether \p Value names a function to which the C++ gives parameters that
/// this expression's type lacks.
bool gainsParameters(const Expr *Value) {
  Value = Value->IgnoreParenImpCasts();
  if (const auto *Address = dyn_cast<UnaryOperator>(Value))
    return gainsParameters(Address->getSubExpr());
  const auto *Name = dyn_cast<DeclRefExpr>(Value);
  const auto *Function =
      Name ? dyn_cast<FunctionDecl>(Name->getDecl()) : nullptr;
  return Function && Name->getType()->isFunctionNoProtoType() &&
         (!Function->isDefined() || prototypeOf(Function));
}

bool pointerConverts(Translation &T, const Expr *Value, QualType To) {
  if (isNullInCxx(T, Value))
    return true;
  if (!Value->getType()->isPointerType() || gainsParameters(Value))
    return false;
  ASTContext &Context = T.Context;
  QualType From = Value->getType()->getPointeeType();
  To = To->getPointeeType();
  Qualifiers Has = Context.getBaseElementType(From).getQualifiers();
  Qualifiers Gets = Context.getBaseElementType(To).getQualifiers();
  const auto *Literal = dyn_cast<StringLiteral>(Value->IgnoreParenImpCasts());
  if (Literal && Literal->getCharByteWidth() > 1)
    return Gets.hasConst() && isWideCharacter(Context, To) &&
           Context.hasSameUnqualifiedType(From, To);
  if (pointsToLiteral(Value) && !Gets.hasConst()) {
    // Both compilers allow this much, which spares most of the casts.
    if (!isa<StringLiteral>(Value->IgnoreImpCasts()) ||
        !Context.hasSameType(To, Context.CharTy))
      return false;
    T.require("#pragma GCC diagnostic ignored \"-Wwrite-strings\"");
  }
  if (Has.getCVRQualifiers() & ~Gets.getCVRQualifiers())
    return false;
  if (To->isVoidType())
    return !From->isFunctionType();
  return isSameInCxx(Context, From, To) && (!To->isArrayType() || Has == Gets);
}

} // namespace

const Expr *unconverted(const Expr *Value) {
  while (const auto *Cast = dyn_cast<ImplicitCastExpr>(Value)) {
    if (llvm::is_contained({CK_LValueToRValue, CK_ArrayToPointerDecay,
                            CK_FunctionToPointerDecay},
                           Cast->getCastKind()))
      break;
    Value = Cast->getSubExpr();
  }
  const auto *Constant = dyn_cast<ConstantExpr>(Value);
  return Constant ? unconverted(Constant->getSubExpr()) : Value;
}

bool pointsToLiteral(const Expr *Value) {
  Value = Value->IgnoreParenImpCasts();
  if (isa<StringLiteral>(Value))
    return true;
  if (const auto *Block = dyn_cast<StmtExpr>(Value)) {
    const auto *Result =
        dyn_cast_or_null<Expr>(Block->getSubStmt()->body_back());
    return Result && pointsToLiteral(Result);
  }
  if (const auto *Address = dyn_cast<UnaryOperator>(Value)) {
    const Expr *Operand = Address->getSubExpr()->IgnoreParens();
    const auto *Element = dyn_cast<ArraySubscriptExpr>(Operand);
    return Address->getOpcode() == UO_AddrOf &&
           pointsToLiteral(Element ? Element->getBase() : Operand);
  }
  if (!Value->getType()->isPointerType())
    return false;
  if (const auto *Choice = dyn_cast<AbstractConditionalOperator>(Value))
    return pointsToLiteral(Choice->getTrueExpr()) ||
           pointsToLiteral(Choice->getFalseExpr());
  const auto *Binary = dyn_cast<BinaryOperator>(Value);
  return Binary && !Binary->isAssignmentOp() &&
         (pointsToLiteral(Binary->getRHS()) ||
          (Binary->isAdditiveOp() && pointsToLiteral(Binary->getLHS())));
}

bool isNullInCxx(Translation &T, const Expr *Value) {
  const Expr *Bare = Value->IgnoreParenImpCasts();
  if (Bare->getType()->isNullPtrType())
    return true;
  if (!isa<IntegerLiteral, CStyleCastExpr>(Bare) ||
      isa<GenericSelectionExpr, ChooseExpr>(Value->IgnoreImpCasts()))
    return false;
  StringRef Constant = T.All.libraryConstant(T.token(Bare->getBeginLoc()));
  const auto *Number = dyn_cast<IntegerLiteral>(Bare);
  return Constant == "NULL" ||
         (Number && Number->getValue() == 0 && Constant != "false");
}

void castTo(Translation &T, const Expr *Value, QualType Type) {
  T.prefix(Value, join("(",
                       declaration(T, Type.getUnqualifiedType(),
                                   T.token(Value->getBeginLoc())),
                       ")"));
}

void convert(Translation &T, const Expr *Value, QualType To,
             const Code &Model) {
  Value = unconverted(Value);
  QualType From = Value->getType();
  if (To->isPointerType()) {
    if (pointerConverts(T, Value, To))
      return;
    if (!Model.empty() && To.getCanonicalType()->isVariablyModifiedType())
      return T.prefix(Value, join("(__typeof__(", Model, "))"));
    return castTo(T, Value, To);
  }
  if (From->isNullPtrType() && To->isBooleanType())
    return castTo(T, Value, To);
  if (From->isAnyComplexType() && To->isBooleanType())
    return T.wrap(T.span(Value), {"(("}, {") != 0)"});
  if (From->isAnyComplexType() && To->isRealType())
    T.prefix(Value, {"__real__ "});
  bool LosesPointer =
      From->isPointerType() && To->isIntegerType() && !To->isBooleanType();
  if (LosesPointer)
    T.prefix(Value, {"(long)"});
  if ((To->isEnumeralType() && !hasEnumType(Value, To->getAsTagDecl())) ||
      (To->isVoidType() && !From->isVoidType()) ||
      ((To->isVectorType() ||
        (To->isAnyComplexType() && From->isEnumeralType())) &&
       !T.Context.hasSameUnqualifiedType(From, To)))
    castTo(T, Value, To);
}

} // namespace adppg
