#include "Calls.h"
#include "Conversions.h"
#include "Initializers.h"
#include "Operators.h"
#include "Passes.h"
#include "Types.h"

#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace adppg {
namespace {

/// Whether C++ might give the expression another type, such as bool for `a < b`
/// or char for 'a'.
bool mayChangeType(Translation &T, const Expr *Value) {
  Value = Value->IgnoreParens();
  if (const auto *Binary = dyn_cast<BinaryOperator>(Value))
    return Binary->isComparisonOp() || Binary->isLogicalOp() ||
           (Binary->isCommaOp() && !Binary->getType()->isRecordType());
  if (const auto *Unary = dyn_cast<UnaryOperator>(Value))
    return Unary->getOpcode() == UO_LNot;
  if (const auto *Choice = dyn_cast<ConditionalOperator>(Value))
    return llvm::any_of(
        std::array{Choice->getTrueExpr(), Choice->getFalseExpr()},
        [&](const Expr *Side) {
          Side = Side->IgnoreImpCasts();
          return mayChangeType(T, Side) ||
                 !T.Context.hasSameUnqualifiedType(Side->getType(),
                                                   Choice->getType());
        });
  if (const auto *Block = dyn_cast<StmtExpr>(Value))
    return Block->getType()->isScalarType();
  StringRef Constant = T.All.libraryConstant(T.token(Value->getBeginLoc()));
  return isa<CharacterLiteral>(Value) || Value->getEnumConstantDecl() ||
         llvm::is_contained({"true", "false", "NULL"}, Constant);
}

/// For the operands of sizeof and typeof, whose type is what counts.
void keepType(Translation &T, const Expr *Value) {
  if (!Value->getType()->isScalarType() || !mayChangeType(T, Value))
    return;
  const Expr *Inner = Value->IgnoreParens();
  castTo(T, Inner, Value->getType());
  if (Inner == Value || Value->getBeginLoc().isMacroID())
    T.wrap(T.span(Value), {"("}, {")"});
}

void translateSizeof(Translation &T, const UnaryExprOrTypeTraitExpr *Node) {
  QualType Type = Node->getTypeOfArgument();
  if (Type->isVoidType() || Type->isFunctionType())
    T.respell(
        T.span(Node),
        {llvm::toString(Node->EvaluateKnownConstInt(T.Context), 10) + "ul"});
  else if (!Node->isArgumentType())
    keepType(T, Node->getArgumentExpr());
}

/// Leaves just the operand that _Generic or __builtin_choose_expr picks.
void keepChoice(Translation &T, const Expr *Node, const Expr *Chosen) {
  TokenSpan Whole = T.span(Node);
  TokenSpan Kept = T.span(Chosen);
  T.respell({Whole.First, Kept.First - 1}, {"("});
  T.respell({Kept.Last + 1, Whole.Last}, {")"});
}

bool isVolatileRecord(const Expr *Place) {
  return Place->getType()->isRecordType() &&
         Place->getType().isVolatileQualified() && Place->isLValue();
}

/// C++ copies no volatile structure.
void dropVolatile(Translation &T, const Expr *Place) {
  QualType Plain =
      T.Context.getPointerType(Place->getType().getUnqualifiedType());
  T.wrap(T.span(Place),
         join("(*(", declaration(T, Plain, T.span(Place).First), ")&"), {")"});
}

void translateCast(Translation &T, const CastExpr *Cast) {
  const Expr *Operand = Cast->getSubExpr();
  QualType To = Cast->getType();
  if (isa<ImplicitCastExpr>(Cast)) {
    if (Cast->getCastKind() == CK_LValueToRValue && isVolatileRecord(Operand))
      dropVolatile(T, Operand);
    return;
  }
  QualType From = unconverted(Operand)->getType();
  if (Cast->getCastKind() == CK_ToUnion) {
    T.insertAfter(T.span(Operand).First - 1,
                  join("{.", T.nameOf(Cast->getTargetUnionField()), " = "));
    return T.wrap(T.span(Cast), {}, {"}"});
  }
  if ((From->isAnyComplexType() && To->isRealType()) ||
      (Cast->getCastKind() == CK_PointerToIntegral &&
       (To->isEnumeralType() ||
        T.Context.getTypeSize(To) < T.Context.getTypeSize(From))))
    convert(T, Operand, To);
}

/// In C++ one large enumerator widens them all, and inside the braces each has
/// the type of its initializer.
bool changesType(Translation &T, const DeclRefExpr *Use, const EnumDecl *Enum) {
  if (exceedsInt(Enum))
    return true;
  std::optional<unsigned> End = T.All.find(Enum->getEndLoc());
  return End && T.token(Use->getLocation()) < *End &&
         llvm::any_of(
             Enum->enumerators(),
             [&](const EnumConstantDecl *Each) {
               return Each->getInitExpr() && Each->getInitExpr()
                                                 ->IgnoreImpCasts()
                                                 ->getType()
                                                 ->isUnsignedIntegerType();
             });
}

/// Whether more than the truth of a macro like isdigit() is used.
bool usesMask(const Survey &Found, const DeclRefExpr *Bit) {
  const Stmt *Mask = Found.userOf(Found.userOf(Bit));
  const Stmt *User = Mask ? Found.userOf(Mask) : nullptr;
  if (const auto *Binary = dyn_cast_or_null<BinaryOperator>(User))
    return !Binary->isLogicalOp();
  return !isa_and_nonnull<IfStmt, WhileStmt, DoStmt, ForStmt, UnaryOperator,
                          ConditionalOperator>(User);
}

void translateName(Translation &T, const DeclRefExpr *Name) {
  const auto *Constant = dyn_cast<EnumConstantDecl>(Name->getDecl());
  if (!Constant)
    return;
  if (changesType(T, Name, cast<EnumDecl>(Constant->getDeclContext())))
    castTo(T, Name, Name->getType());
  // C's isdigit() gives a mask and C++'s gives 1, so C's is written out.
  if (Constant->getName() == "_ISdigit" && usesMask(T.Found, Name))
    T.respell(T.span(Name), {"_ISdigit"});
}

/// C folds such tricks as `(size_t)&((T *)0)->member` where C++ wants a
/// constant expression.
void foldAddresses(Translation &T, const Expr *Value) {
  Expr::EvalResult Result;
  auto IsTrick = [](const Stmt *Part) {
    const auto *Cast = dyn_cast<CastExpr>(Part);
    return Cast && Cast->getCastKind() == CK_PointerToIntegral;
  };
  if (Value && contains(Value, IsTrick) &&
      Value->EvaluateAsInt(Result, T.Context))
    T.respell(T.span(Value), {llvm::toString(Result.Val.getInt(), 10)});
}

/// An enumeration is passed as an integer, and g++ traps on reading one.
void translateVaArg(Translation &T, const VAArgExpr *Read) {
  const auto *Enum = Read->getType()->getAs<EnumType>();
  if (!Enum)
    return;
  TokenSpan Span = T.span(Read);
  T.respell({T.next(Span.First + 2, {tok::comma}) + 1, Span.Last - 1},
            declaration(T, Enum->getDecl()->getPromotionType(), Span.First));
}

void translateReturn(Translation &T, const ReturnStmt *Return) {
  const FunctionDecl *Function = T.Found.around(Return).Function;
  QualType Type = Function->getReturnType();
  if (const Expr *Value = Return->getRetValue()) {
    convert(T, Value, Type);
    if (Function->isMain() && Type->isVoidType())
      T.wrap(T.span(Value), {}, {", 0"});
  } else if (!Type->isVoidType() || Function->isMain()) {
    T.insertAfter(T.token(Return->getReturnLoc()), {" {}"});
  }
}

void translateNode(Translation &T, const Stmt *Node) {
  translateAtomicUse(T, Node);
  translateUtf8Literal(T, Node);
  translateOperator(T, Node);
  if (const auto *Assignment = dyn_cast<BinaryOperator>(Node)) {
    if (Assignment->isAssignmentOp() && isVolatileRecord(Assignment->getLHS()))
      dropVolatile(T, Assignment->getLHS());
  } else if (const auto *Cast = dyn_cast<CastExpr>(Node)) {
    translateCast(T, Cast);
  } else if (const auto *Name = dyn_cast<DeclRefExpr>(Node)) {
    translateName(T, Name);
  } else if (const auto *Call = dyn_cast<CallExpr>(Node)) {
    translateCall(T, Call);
  } else if (const auto *Read = dyn_cast<VAArgExpr>(Node)) {
    translateVaArg(T, Read);
  } else if (const auto *Return = dyn_cast<ReturnStmt>(Node)) {
    translateReturn(T, Return);
  } else if (const auto *Literal = dyn_cast<CompoundLiteralExpr>(Node)) {
    translateCompoundLiteral(T, Literal);
  } else if (const auto *Sizeof = dyn_cast<UnaryExprOrTypeTraitExpr>(Node)) {
    translateSizeof(T, Sizeof);
  } else if (const auto *Generic = dyn_cast<GenericSelectionExpr>(Node)) {
    keepChoice(T, Generic, Generic->getResultExpr());
  } else if (const auto *Choice = dyn_cast<ChooseExpr>(Node)) {
    keepChoice(T, Choice, Choice->getChosenSubExpr());
  } else if (const auto *Trait = dyn_cast<TypeTraitExpr>(Node)) {
    T.respell(T.span(Trait),
              {Trait->EvaluateKnownConstInt(T.Context).isZero() ? "0" : "1"});
  } else if (const auto *Constant = dyn_cast<ConstantExpr>(Node)) {
    if (isa_and_nonnull<CaseStmt>(T.Found.around(Node).Parent))
      foldAddresses(T, Constant);
  } else if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Node)) {
    if (Element->getBase()->getType()->isVoidPointerType())
      T.wrap(T.span(Element->getBase()), {"((char *)"}, {")"});
  }
}

void translateOperandsOf(Translation &T, const Decl *Node) {
  if (const auto *Variable = dyn_cast<VarDecl>(Node)) {
    const Expr *Value = Variable->getInit();
    if (Value && Variable->getType()->getAs<AutoType>() &&
        (mayChangeType(T, Value->IgnoreImpCasts()) || pointsToLiteral(Value)))
      castTo(T, Value, Variable->getType().getCanonicalType());
    else if (Value)
      translateInitializer(T, Value, Variable->getType(), {T.nameOf(Variable)});
  } else if (const auto *Constant = dyn_cast<EnumConstantDecl>(Node)) {
    foldAddresses(T, Constant->getInitExpr());
  } else if (const auto *Assertion = dyn_cast<StaticAssertDecl>(Node)) {
    foldAddresses(T, Assertion->getAssertExpr());
  }
}

} // namespace

void translateExpressions(Translation &T) {
  for (const Stmt *Node : T.Found.Statements)
    translateNode(T, Node);
  keepAssignmentOrder(T);
  for (const Decl *Node : T.Found.Declarations)
    translateOperandsOf(T, Node);
  for (TypeLoc Written : T.Found.Types) {
    if (auto Typeof = Written.getAs<TypeOfExprTypeLoc>())
      keepType(T, Typeof.getUnderlyingExpr());
    else if (auto Array = Written.getAs<ConstantArrayTypeLoc>())
      foldAddresses(T, Array.getSizeExpr());
  }
}

} // namespace adppg
