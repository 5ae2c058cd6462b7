// Lowers expressions.
#include "Lowering.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/RecordLayout.h"
#include "clang/Basic/Builtins.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using llvm::dyn_cast;
using llvm::isa;
using llvm::SaveAndRestore;

namespace adppg::frontend {
namespace {

using Kind = Expr::Kind;

/// Keeps this stage and the later ones, which all recurse, within their stack.
constexpr unsigned MaxExpressionDepth = 1000;

Operator operatorOf(clang::BinaryOperatorKind Written) {
  static constexpr std::pair<clang::BinaryOperatorKind, Operator> Table[] = {
      {clang::BO_Add, Operator::Add},
      {clang::BO_Sub, Operator::Subtract},
      {clang::BO_Mul, Operator::Multiply},
      {clang::BO_Div, Operator::Divide},
      {clang::BO_Rem, Operator::Remainder},
      {clang::BO_Shl, Operator::ShiftLeft},
      {clang::BO_Shr, Operator::ShiftRight},
      {clang::BO_And, Operator::BitAnd},
      {clang::BO_Or, Operator::BitOr},
      {clang::BO_Xor, Operator::BitXor},
      {clang::BO_LT, Operator::Less},
      {clang::BO_LE, Operator::LessEqual},
      {clang::BO_GT, Operator::Greater},
      {clang::BO_GE, Operator::GreaterEqual},
      {clang::BO_EQ, Operator::Equal},
      {clang::BO_NE, Operator::NotEqual},
      {clang::BO_LAnd, Operator::And},
      {clang::BO_LOr, Operator::Or},
      {clang::BO_Comma, Operator::Comma}};
  for (const auto &[From, To] : Table)
    if (From == Written)
      return To;
  return Operator::None;
}

/// Whether \p Written is the value of a C23 `constexpr` variable.
bool isConstexprLoad(const clang::Expr &Written) {
  const auto *Load = dyn_cast<clang::ImplicitCastExpr>(&Written);
  if (!Load || Load->getCastKind() != clang::CK_LValueToRValue)
    return false;
  const auto *Name = dyn_cast<clang::DeclRefExpr>(Load->IgnoreParenImpCasts());
  const auto *Declared =
      Name ? dyn_cast<clang::VarDecl>(Name->getDecl()) : nullptr;
  return Declared && Declared->isConstexpr();
}

bool isHint(const clang::CallExpr &Call) {
  const unsigned Id = Call.getBuiltinCallee();
  return Id == clang::Builtin::BI__builtin_expect ||
         Id == clang::Builtin::BI__builtin_expect_with_probability ||
         Id == clang::Builtin::BI__builtin_unpredictable ||
         Id == clang::Builtin::BI__builtin_assume_aligned;
}

/// A builtin that asks about its argument without evaluating it.
bool isQuestion(const clang::Expr &Written) {
  const auto *Call = dyn_cast<clang::CallExpr>(&Written);
  const unsigned Id = Call ? Call->getBuiltinCallee() : 0;
  return Id == clang::Builtin::BI__builtin_constant_p ||
         Id == clang::Builtin::BI__builtin_classify_type;
}

/// The bits of a floating literal, or of an imaginary one's coefficient.
std::string encodeLiteral(const clang::Expr &Literal) {
  if (const auto *Imaginary = dyn_cast<clang::ImaginaryLiteral>(&Literal))
    return encodeLiteral(*Imaginary->getSubExpr());
  const auto *Floating = dyn_cast<clang::FloatingLiteral>(&Literal);
  return llvm::toString(
      Floating ? Floating->getValue().bitcastToAPInt()
               : llvm::cast<clang::IntegerLiteral>(Literal).getValue(),
      /*Radix=*/16, /*Signed=*/false);
}

/// The function that a designator names, through any `*` and `&`.
const clang::FunctionDecl *namedFunction(const clang::Expr &Written) {
  const clang::QualType Of = Written.getType();
  if (!Of->isFunctionType() && !Of->isFunctionPointerType())
    return nullptr;
  return llvm::dyn_cast_if_present<clang::FunctionDecl>(
      Written.getReferencedDeclOfCallee());
}

/// The function that \p Call runs. Clang's <tgmath.h> has overloads that only
/// pass their arguments to a function of the C library.
const clang::FunctionDecl *resolveCallee(const clang::CallExpr &Call) {
  const clang::FunctionDecl *Callee = Call.getDirectCallee();
  const auto *Body =
      Callee && Callee->getName().starts_with("__tg_")
          ? llvm::dyn_cast_if_present<clang::CompoundStmt>(Callee->getBody())
          : nullptr;
  const auto *Return = Body && Body->size() == 1
                           ? dyn_cast<clang::ReturnStmt>(Body->body_front())
                           : nullptr;
  const auto *Inner =
      Return ? llvm::dyn_cast_if_present<clang::CallExpr>(Return->getRetValue())
             : nullptr;
  return Inner ? Inner->getDirectCallee() : Callee;
}

} // namespace

const Expr *Lowering::expression(const clang::Expr *Written) {
  if (!Written)
    return nullptr;
  Written = Written->IgnoreParens();
  const SaveAndRestore Deeper(ExpressionDepth, ExpressionDepth + 1);
  // An lvalue stays with the operator that says how it is used.
  if (ExpressionDepth > MaxExpressionDepth && Written->isPRValue())
    return tooDeep(*Written);
  if (const Expr *Folded = constant(*Written))
    return Folded;
  return lower(*Written);
}

/// Cuts what lies too deep into pieces, all operands of one opaque node.
const Expr *Lowering::tooDeep(const clang::Expr &Written) {
  Expr *Rest = make(Kind::Opaque, Written);
  Rest->Name = "deeply nested expression";
  if (CutOff) {
    CutOff->push_back(&Written);
    return Rest;
  }
  llvm::SmallVector<const clang::Expr *> Pieces = {&Written};
  const SaveAndRestore Collect(CutOff, &Pieces);
  const SaveAndRestore Afresh(ExpressionDepth, 0U);
  while (!Pieces.empty())
    Rest->Operands.push_back(expression(Pieces.pop_back_val()));
  return Rest;
}

const Expr *Lowering::constant(const clang::Expr &Written) {
  const clang::QualType Of = Written.getType();
  if (!(Of->isIntegerType() || Of->isPointerType()) || namesStorage(Written))
    return nullptr;
  clang::Expr::EvalResult Result;
  llvm::APSInt Value(1);
  if (const auto *Cast = dyn_cast<clang::CastExpr>(&Written);
      Cast && Of->isPointerType()) {
    if (!Cast->getSubExpr()->isNullPointerConstant(
            Context, clang::Expr::NPC_NeverValueDependent))
      return nullptr;
  } else if (Written.isIntegerConstantExpr(Context) &&
             Written.EvaluateAsInt(Result, Context,
                                   clang::Expr::SE_AllowUndefinedBehavior,
                                   /*InConstantContext=*/true)) {
    Value = Result.Val.getInt();
  } else {
    return nullptr;
  }
  const bool KeepsBits = Value.isUnsigned() && Value.getBitWidth() == 64;
  if (!KeepsBits && !Value.isRepresentableByInt64())
    return nullptr;
  Expr *Folded =
      make(Kind::Integer, type(Of), rangeOf(*Written.IgnoreParenImpCasts()));
  Folded->Value = Value.extOrTrunc(64).getSExtValue();
  return Folded;
}

/// Whether evaluating this could reach an object, a function or a label.
bool Lowering::namesStorage(const clang::Expr &Written, unsigned Nesting) {
  const clang::Expr *E = Written.IgnoreParens();
  if (isConstexprLoad(*E))
    return false;
  if (const auto *Name = dyn_cast<clang::DeclRefExpr>(E))
    return !isa<clang::EnumConstantDecl>(Name->getDecl());
  if (const auto *Size = dyn_cast<clang::UnaryExprOrTypeTraitExpr>(E))
    return Size->getKind() == clang::UETT_SizeOf &&
           Size->getTypeOfArgument()->isVariableArrayType();
  if (isQuestion(*E))
    return false;
  if (Nesting > MaxExpressionDepth || E->isGLValue() ||
      E->getType()->isVariablyModifiedType() ||
      isa<clang::StmtExpr, clang::AddrLabelExpr, clang::StringLiteral>(E))
    return true;

  if (const auto Known = NamesStorage.find(E); Known != NamesStorage.end())
    return Known->second;
  const bool Names = llvm::any_of(E->children(), [&](const clang::Stmt *Child) {
    const auto *Operand = llvm::dyn_cast_if_present<clang::Expr>(Child);
    return Operand && namesStorage(*Operand, Nesting + 1);
  });
  if (isa<clang::BinaryOperator>(E))
    NamesStorage[E] = Names;
  return Names;
}

const Expr *Lowering::lower(const clang::Expr &Written) {
  if (const clang::FunctionDecl *Named = namedFunction(Written)) {
    Expr *Address =
        make(Kind::Function, type(Context.getPointerType(Named->getType())),
             rangeOf(*Written.IgnoreParenImpCasts()));
    Address->Callee = &function(*Named);
    return Written.getType()->isPointerType()
               ? converted(Address, type(Written.getType()))
               : Address;
  }
  if (const auto *Name = dyn_cast<clang::DeclRefExpr>(&Written))
    if (const auto *Declared = dyn_cast<clang::VarDecl>(Name->getDecl())) {
      const Variable &Var = variable(*Declared);
      Expr *Named = make(Kind::Variable, Var.Of, rangeOf(Written));
      Named->Var = &Var;
      return Named;
    }
  if (const auto *E = dyn_cast<clang::CastExpr>(&Written))
    return cast(*E);
  if (const auto *E = dyn_cast<clang::BinaryOperator>(&Written))
    return binary(*E);
  if (const auto *E = dyn_cast<clang::UnaryOperator>(&Written))
    return unary(*E);
  if (const auto *E = dyn_cast<clang::ArraySubscriptExpr>(&Written))
    return subscript(*E);
  if (const auto *E = dyn_cast<clang::MemberExpr>(&Written))
    return member(*E);
  if (const auto *E = dyn_cast<clang::CallExpr>(&Written))
    return call(*E);
  if (const auto *E = dyn_cast<clang::AbstractConditionalOperator>(&Written))
    return conditional(*E);
  if (const auto *E = dyn_cast<clang::UnaryExprOrTypeTraitExpr>(&Written))
    return variableSize(*E);
  if (const auto *E = dyn_cast<clang::FullExpr>(&Written))
    return expression(E->getSubExpr());
  if (const auto *E = dyn_cast<clang::OpaqueValueExpr>(&Written);
      E && E->getSourceExpr())
    return expression(E->getSourceExpr());
  if (isa<clang::FloatingLiteral, clang::ImaginaryLiteral>(Written)) {
    Expr *Literal = make(Kind::Floating, Written);
    Literal->Name = encodeLiteral(Written);
    return Literal;
  }
  return literal(Written);
}

/// Strings, braced lists and the other expressions that make an object.
const Expr *Lowering::literal(const clang::Expr &Written) {
  const auto *Predefined = dyn_cast<clang::PredefinedExpr>(&Written);
  if (const auto *Text = Predefined
                             ? Predefined->getFunctionName()
                             : dyn_cast<clang::StringLiteral>(&Written)) {
    Expr *String = make(Kind::String, Written);
    if (Text->getCharByteWidth() == 1)
      String->Name = Text->getString();
    return String;
  }
  if (const auto *List = dyn_cast<clang::InitListExpr>(&Written)) {
    if (List->getType()->isScalarType() && List->getNumInits() == 1)
      return expression(List->getInit(0));
    Expr *Values = make(Kind::Initializers, Written);
    addInitializers(List, *Values, /*Offset=*/0);
    return Values;
  }
  if (const auto *E = dyn_cast<clang::CompoundLiteralExpr>(&Written)) {
    Expr *Object =
        make(Kind::CompoundLiteral, Written, {expression(E->getInitializer())});
    addLengths(E->getTypeSourceInfo()->getType(), *Object);
    return Object;
  }
  if (const auto *E = dyn_cast<clang::MaterializeTemporaryExpr>(&Written))
    return make(Kind::CompoundLiteral, Written, {expression(E->getSubExpr())});
  if (const auto *E = dyn_cast<clang::StmtExpr>(&Written)) {
    Expr *Statements = make(Kind::Statements, Written);
    Statements->Body = statement(E->getSubStmt());
    return Statements;
  }
  return opaque(Written);
}

const Expr *Lowering::cast(const clang::CastExpr &Written) {
  const Expr *Operand = expression(Written.getSubExpr());
  const clang::CastKind How = Written.getCastKind();
  if (How == clang::CK_FunctionToPointerDecay)
    return Operand;
  const Kind Is = How == clang::CK_LValueToRValue        ? Kind::Load
                  : How == clang::CK_ArrayToPointerDecay ? Kind::Address
                                                         : Kind::Convert;
  const auto *Explicit = dyn_cast<clang::ExplicitCastExpr>(&Written);
  if (!Explicit)
    return make(Is, type(Written.getType()), Operand->Range, {Operand});
  Expr *Converted = make(Is, Written, {Operand});
  addLengths(Explicit->getTypeAsWritten(), *Converted);
  return Converted;
}

const Expr *Lowering::unary(const clang::UnaryOperator &Written) {
  if (Written.isIncrementDecrementOp())
    return increment(Written);
  const clang::UnaryOperatorKind Op = Written.getOpcode();
  if (Op == clang::UO_Real || Op == clang::UO_Imag)
    return complexPart(Written);

  const Expr *Operand = expression(Written.getSubExpr());
  // A function stands for its address, so `*` and `&` leave it as it is.
  if (Op == clang::UO_Plus || Written.getType()->isFunctionType() ||
      Written.getSubExpr()->getType()->isFunctionType())
    return Operand;
  if (Op == clang::UO_AddrOf)
    return make(Kind::Address, Written, {Operand});
  if (Op == clang::UO_Deref)
    return make(Kind::Dereference, Written, {Operand});
  Expr *Result = make(Kind::Unary, Written, {Operand});
  Result->Op = Op == clang::UO_Minus ? Operator::Negate
               : Op == clang::UO_Not ? Operator::Complement
                                     : Operator::Not;
  return Result;
}

const Expr *Lowering::increment(const clang::UnaryOperator &Written) {
  clang::QualType Computed = Written.getType().getAtomicUnqualifiedType();
  if (Context.isPromotableIntegerType(Computed))
    Computed = Context.getPromotedIntegerType(Computed);
  const Position Sign = positionOf(Written.getOperatorLoc());
  Expr *One = make(Kind::Integer,
                   type(Computed->isIntegerType() ? Computed : Context.IntTy),
                   {Sign, Sign});
  One->Value = 1;
  Expr *Result =
      make(Kind::Assign, Written, {expression(Written.getSubExpr()), One});
  Result->Op = Written.isIncrementOp() ? Operator::Add : Operator::Subtract;
  Result->YieldsOld = Written.isPostfix();
  Result->Computed = type(Computed);
  return Result;
}

const Expr *Lowering::complexPart(const clang::UnaryOperator &Written) {
  const bool IsReal = Written.getOpcode() == clang::UO_Real;
  if (!Written.getSubExpr()->getType()->isAnyComplexType())
    return IsReal ? expression(Written.getSubExpr()) : opaque(Written);
  Expr *Part = make(Kind::Member, Written, {expression(Written.getSubExpr())});
  Part->Name = IsReal ? "__real__" : "__imag__";
  Part->Bytes = Part->Of->Size;
  Part->Value = IsReal ? 0 : Part->Bytes;
  return Part;
}

const Expr *Lowering::binary(const clang::BinaryOperator &Written) {
  Expr *Result =
      make(Written.isAssignmentOp() ? Kind::Assign : Kind::Binary, Written,
           {expression(Written.getLHS()), expression(Written.getRHS())});
  clang::BinaryOperatorKind Op = Written.getOpcode();
  if (const auto *Update = dyn_cast<clang::CompoundAssignOperator>(&Written)) {
    Op = clang::BinaryOperator::getOpForCompoundAssignment(Op);
    Result->Computed = type(Update->getComputationResultType());
  } else if (Op == clang::BO_Add && Result->Operands[1]->Of->isPointer()) {
    std::swap(Result->Operands[0], Result->Operands[1]);
  }
  Result->Op = operatorOf(Op);
  return Result;
}

const Expr *
Lowering::conditional(const clang::AbstractConditionalOperator &Written) {
  if (const auto *Short = dyn_cast<clang::BinaryConditionalOperator>(&Written))
    return make(
        Kind::Conditional, Written,
        {converted(expression(Short->getCommon()), type(Written.getType())),
         expression(Short->getFalseExpr())});
  return make(Kind::Conditional, Written,
              {expression(Written.getCond()), expression(Written.getTrueExpr()),
               expression(Written.getFalseExpr())});
}

const Expr *Lowering::subscript(const clang::ArraySubscriptExpr &Written) {
  const clang::Expr &Base = *Written.getBase();
  const bool IsVector = !Base.getType()->isPointerType();
  if (IsVector && Base.isPRValue())
    return opaque(Written);
  const Expr *Start =
      IsVector ? converted(escaping(Base),
                           type(Context.getPointerType(Written.getType())))
               : expression(&Base);
  Expr *Sum = make(Kind::Binary, Start->Of, rangeOf(Written),
                   {Start, expression(Written.getIdx())});
  Sum->Op = Operator::Add;
  return make(Kind::Dereference, Sum->Of->Element, Sum->Range, {Sum});
}

const Expr *Lowering::member(const clang::MemberExpr &Written) {
  const Expr *Record = expression(Written.getBase());
  if (Written.isArrow())
    Record = make(Kind::Dereference, Record->Of->Element, rangeOf(Written),
                  {Record});
  const auto *Field = llvm::cast<clang::FieldDecl>(Written.getMemberDecl());
  const uint64_t FirstBit = Context.getFieldOffset(Field);
  const uint64_t Width = Context.getCharWidth();
  Expr *Part = make(Kind::Member, Written, {Record});
  Part->Name = Field->getName();
  Part->BitField = Field->isBitField();
  Part->Value = FirstBit / Width;
  Part->Bytes = Part->BitField
                    ? llvm::divideCeil(FirstBit % Width +
                                           Field->getBitWidth()
                                               ->EvaluateKnownConstInt(Context)
                                               .getZExtValue(),
                                       Width)
                    : Part->Of->Size;
  return Part;
}

const Expr *Lowering::call(const clang::CallExpr &Written) {
  if (isHint(Written) &&
      llvm::none_of(llvm::drop_begin(Written.arguments()),
                    [&](const clang::Expr *E) { return namesStorage(*E); }))
    return converted(expression(Written.getArg(0)), type(Written.getType()));

  Expr *Call = make(Kind::Call, Written);
  if (const clang::FunctionDecl *Callee = resolveCallee(Written))
    Call->Callee = &function(*Callee);
  else
    Call->Operands.push_back(expression(Written.getCallee()));
  // Builtins such as va_start may take an lvalue.
  for (const clang::Expr *Argument : Written.arguments())
    Call->Operands.push_back(escaping(*Argument));
  return Call;
}

const Expr *
Lowering::variableSize(const clang::UnaryExprOrTypeTraitExpr &Written) {
  Expr *Size = make(Kind::VariableSize, Written);
  Size->Computed = type(Written.getTypeOfArgument());
  if (Written.isArgumentType())
    addLengths(Written.getArgumentType(), *Size);
  else
    Size->Operands.push_back(escaping(*Written.getArgumentExpr()));
  return Size;
}

const Expr *Lowering::opaque(const clang::Expr &Written) {
  Expr *Result = make(Kind::Opaque, Written);
  Result->Name = isa<clang::AtomicExpr>(Written)      ? "atomic operation"
                 : isa<clang::VAArgExpr>(Written)     ? "va_arg"
                 : isa<clang::AddrLabelExpr>(Written) ? "address of a label"
                                                      : "compiler extension";
  for (const clang::Stmt *Child : Written.children())
    if (const auto *Operand = llvm::dyn_cast_if_present<clang::Expr>(Child))
      Result->Operands.push_back(escaping(*Operand));
  return Result;
}

const Expr *Lowering::escaping(const clang::Expr &Written) {
  const Expr *Operand = expression(&Written);
  if (Written.isPRValue() || Written.getType()->isFunctionType())
    return Operand;
  return make(Kind::Address, type(Context.getPointerType(Written.getType())),
              Operand->Range, {Operand});
}

std::optional<int64_t>
Lowering::getElementOffset(const clang::InitListExpr &List,
                           unsigned Number) const {
  if (const clang::ArrayType *Array = Context.getAsArrayType(List.getType()))
    return Number *
           Context.getTypeSizeInChars(Array->getElementType()).getQuantity();
  const clang::RecordDecl *Record = List.getType()->getAsRecordDecl();
  if (!Record || Record->isUnion() ||
      llvm::any_of(Record->fields(),
                   std::mem_fn(&clang::FieldDecl::isBitField)))
    return std::nullopt;
  return Context.getASTRecordLayout(Record).getFieldOffset(Number) /
         Context.getCharWidth();
}

void Lowering::addInitializers(const clang::Expr *Written, Expr &List,
                               std::optional<int64_t> Offset) {
  // Tables of constants would take much memory, and tell the analysis little.
  constexpr int64_t MaxSizeWithConstants = 128;
  if (const auto *Braced = dyn_cast<clang::InitListExpr>(Written)) {
    // A designated range repeats one expression, which is evaluated once.
    const clang::Expr *Previous = nullptr;
    for (auto [Number, Value] : llvm::enumerate(Braced->inits())) {
      if (!Value || Value == std::exchange(Previous, Value))
        continue;
      const std::optional<int64_t> Element =
          Offset ? getElementOffset(*Braced, Number) : std::nullopt;
      addInitializers(Value, List,
                      Element ? std::optional(*Offset + *Element)
                              : std::nullopt);
    }
  } else if (const auto *Update =
                 dyn_cast<clang::DesignatedInitUpdateExpr>(Written)) {
    addInitializers(Update->getBase(), List, std::nullopt);
    addInitializers(Update->getUpdater(), List, std::nullopt);
  } else if (namesStorage(*Written) || (Offset && CurrentFunction &&
                                        List.Of->Size <= MaxSizeWithConstants &&
                                        Written->getBeginLoc().isValid() &&
                                        Written->getType()->isIntegerType())) {
    List.Operands.push_back(expression(Written));
    List.Offsets.push_back(Offset.value_or(-1));
  }
}

void Lowering::addLengths(clang::QualType Written, Expr &Lowered) {
  std::vector<const Type *> Bounds;
  addBounds(Written, Bounds, Lowered.Operands);
  for (const Type *Array : Bounds)
    Lowered.Operands.push_back(Array->Length);
}

/// Clang finds where `a + b + ...` begins by walking the whole chain.
TokenRange Lowering::rangeOf(const clang::Expr &Written) {
  llvm::SmallVector<const clang::Expr *> Chain;
  const clang::Expr *Leftmost = Written.IgnoreImpCasts();
  while (!Beginnings.contains(Leftmost) &&
         isa<clang::BinaryOperator>(Leftmost)) {
    Chain.push_back(Leftmost);
    Leftmost =
        llvm::cast<clang::BinaryOperator>(Leftmost)->getLHS()->IgnoreImpCasts();
  }
  clang::SourceLocation First = Beginnings.lookup(Leftmost);
  if (First.isInvalid())
    First = Leftmost->getBeginLoc();
  for (const clang::Expr *Link : Chain)
    Beginnings[Link] = First;
  return {positionOf(First), positionOf(Written.getEndLoc())};
}

Expr *Lowering::make(Kind Is, const Type *Of, TokenRange Range,
                     std::vector<const Expr *> Operands) {
  return &Code.Exprs.emplace_back(Expr{
      .Is = Is, .Of = Of, .Operands = std::move(Operands), .Range = Range});
}

Expr *Lowering::make(Kind Is, const clang::Expr &Written,
                     std::vector<const Expr *> Operands) {
  return make(Is, type(Written.getType()), rangeOf(Written),
              std::move(Operands));
}

const Expr *Lowering::converted(const Expr *Value, const Type *To) {
  return Value->Of == To ? Value
                         : make(Kind::Convert, To, Value->Range, {Value});
}

} // namespace adppg::frontend
