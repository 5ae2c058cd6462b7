#include "Initializers.h"

#include "Conversions.h"
#include "Types.h"

using namespace clang;

namespace adppg {
namespace {

/// Clang marks the elements of a literal at file scope as constant.
const Expr *unmarked(const Expr *Value) {
  const auto *Constant = dyn_cast_or_null<ConstantExpr>(Value);
  return Constant ? unmarked(Constant->getSubExpr()) : Value;
}

const InitListExpr *semanticList(const Expr *Value) {
  const auto *List = dyn_cast<InitListExpr>(unmarked(Value));
  return List && !List->isSemanticForm() ? List->getSemanticForm() : List;
}

bool isOmitted(const Expr *Value) {
  return !Value || isa<ImplicitValueInitExpr, NoInitExpr>(unmarked(Value));
}

std::vector<const FieldDecl *> initializedFields(const RecordDecl *Record) {
  std::vector<const FieldDecl *> Fields;
  for (const FieldDecl *Field : Record->fields())
    if (!Field->isUnnamedBitField())
      Fields.push_back(Field);
  return Fields;
}

/// The type of each element, as it is written: Clang's lists lose typedefs.
std::vector<QualType> elementTypes(ASTContext &Context,
                                   const InitListExpr *List, QualType Type) {
  std::vector<QualType> Types;
  if (const FieldDecl *Member = List->getInitializedFieldInUnion()) {
    Types.push_back(Member->getType());
  } else if (const RecordDecl *Record = Type->getAsRecordDecl()) {
    for (const FieldDecl *Field : initializedFields(Record))
      Types.push_back(Field->getType());
  } else if (const ArrayType *Array = Context.getAsArrayType(Type);
             Array && !List->isStringLiteralInit()) {
    Type = Array->getElementType();
  } else if (const auto *Vector = Type->getAs<VectorType>()) {
    Type = Vector->getElementType();
  }
  Types.resize(List->getNumInits(), Type);
  return Types;
}

class InitializerTranslator {
public:
  explicit InitializerTranslator(Translation &T) : T(T) {}

  void translate(const Expr *Value, QualType Type, const Code &Name) {
    const InitListExpr *List = semanticList(Value);
    if (!List)
      return translateLeaf(Value, Type, Name);
    // The bytes of #embed are not tokens, so the list stays as it is.
    if (contains(List, [&](const Stmt *Part) { return isEmbedded(Part); })) {
      if (!T.Context.getBaseElementType(Type)->isRealType())
        T.unsupported(List->getBeginLoc(), "this initializer with #embed");
      return T.allowNarrowing();
    }
    translateLeaves(List, Type);
    const InitListExpr *Written = List->getSyntacticForm();
    if (Written && (!readsTheSame(Written) || NeedsRewriting))
      T.respell(T.span(Written), positional(List));
  }

private:
  /// Clang turns the data for an array of characters into a string.
  bool isEmbedded(const Stmt *Node) const {
    return isa<EmbedExpr>(Node) ||
           (isa<StringLiteral>(Node) && Node->getBeginLoc().isValid() &&
            Node->getBeginLoc().isFileID() && !T.All.find(Node->getBeginLoc()));
  }

  void translateLeaves(const InitListExpr *List, QualType Type) {
    for (auto [Value, Element] :
         llvm::zip(List->inits(), elementTypes(T.Context, List, Type))) {
      if (isOmitted(Value))
        continue;
      if (!Leaves.insert(unmarked(Value)).second) {
        if (Value->HasSideEffects(T.Context))
          T.unsupported(Value->getExprLoc(), "a repeated side effect");
      } else if (const InitListExpr *Inner = semanticList(Value)) {
        translateLeaves(Inner, Element);
      } else if (isa<DesignatedInitUpdateExpr>(Value)) {
        T.unsupported(List->getBeginLoc(), "a partly overridden initializer");
      } else if (!isCharacterOfString(Value)) {
        allowNarrowing(Value);
        translateLeaf(Value, Element, {});
      }
    }
  }

  /// Clang takes a string apart when a designator overrides part of it.
  bool isCharacterOfString(const Expr *Value) {
    return isa<IntegerLiteral>(Value->IgnoreImpCasts()) &&
           tok::isStringLiteral(T.All[T.token(Value->getBeginLoc())].Kind);
  }

  void allowNarrowing(const Expr *Value) {
    const Expr *Written = unconverted(Value);
    QualType To = Value->getType();
    if (!To->isArithmeticType() ||
        T.Context.hasSameUnqualifiedType(Written->getType(), To))
      return;
    // Small literals are the common case, and fit every type but _Bool.
    const auto *Number = dyn_cast<IntegerLiteral>(Written);
    if (!Number || Number->getValue().ugt(To->isBooleanType() ? 1 : 127))
      T.allowNarrowing();
  }

  void translateLeaf(const Expr *Value, QualType Type, const Code &Name) {
    if (!Type->isArrayType())
      return convert(T, Value, Type, Name);
    const Expr *Bare = Value->IgnoreParenImpCasts();
    if (const auto *Text = dyn_cast<StringLiteral>(Bare))
      translateString(Text, Value, Type);
    else if (const auto *Literal = dyn_cast<CompoundLiteralExpr>(Bare))
      T.respell(T.span(Value), {T.quote(Literal->getInitializer())});
  }

  /// C++ wants room for the null, and wide characters of its own types.
  void translateString(const StringLiteral *Text, const Expr *Value,
                       QualType Type) {
    const ConstantArrayType *Array = T.Context.getAsConstantArrayType(Type);
    uint64_t Room = Array ? Array->getZExtSize() : Text->getLength() + 1;
    QualType Element = T.Context.getAsArrayType(Type)->getElementType();
    if (Room > Text->getLength() &&
        (Text->getCharByteWidth() == 1 || isWideCharacter(T.Context, Element)))
      return;
    std::string Units;
    for (uint64_t At = 0; At < std::min<uint64_t>(Room, Text->getLength() + 1);
         ++At)
      Units +=
          (At == 0 ? "" : ", ") +
          std::to_string(At < Text->getLength() ? Text->getCodeUnit(At) : 0);
    T.allowNarrowing();
    T.respell(T.span(Value), {"{" + Units + "}"});
    NeedsRewriting = true;
  }

  /// The place that a designator of one step names, if C++ could read it.
  std::optional<uint64_t> placeOf(const DesignatedInitExpr *Designated,
                                  const InitListExpr *Meaning) {
    const DesignatedInitExpr::Designator &Step = *Designated->getDesignator(0);
    const Expr *Value = Designated->getInit();
    if (Designated->size() != 1 || Designated->usesGNUSyntax() ||
        Step.isArrayRangeDesignator())
      return std::nullopt;
    QualType Type =
        Step.isFieldDesignator()
            ? Step.getFieldDecl()->getType()
            : T.Context.getAsArrayType(Meaning->getType())->getElementType();
    bool OmitsBraces = !Type->isScalarType() && !isa<InitListExpr>(Value) &&
                       Value->getType()->isScalarType();
    if (OmitsBraces)
      return std::nullopt;
    if (Step.isFieldDesignator())
      return Step.getFieldDecl()->getFieldIndex();
    return Designated->getArrayIndex(Step)
        ->EvaluateKnownConstInt(T.Context)
        .getZExtValue();
  }

  /// C++ wants designators on all values or none, in order, and in an array
  /// without gaps.
  bool hasPlainDesignators(const InitListExpr *Written,
                           const InitListExpr *Meaning) {
    if (llvm::none_of(Written->inits(), llvm::IsaPred<DesignatedInitExpr>))
      return true;
    uint64_t Next = 0;
    for (const Expr *Each : Written->inits()) {
      const auto *Designated = dyn_cast<DesignatedInitExpr>(Each);
      std::optional<uint64_t> Place =
          Designated ? placeOf(Designated, Meaning) : std::nullopt;
      if (!Place || *Place < Next ||
          (*Place > Next && Meaning->getType()->isArrayType()))
        return false;
      Next = *Place + 1;
    }
    return true;
  }

  bool readsTheSame(const Expr *Value) {
    if (const auto *Designated = dyn_cast<DesignatedInitExpr>(Value))
      return readsTheSame(Designated->getInit());
    const auto *List = dyn_cast<InitListExpr>(Value);
    // A value that was overridden, or is one too many, initializes nothing.
    if (!List)
      return Leaves.contains(unmarked(Value));
    if (List->getSyntacticForm())
      List = List->getSyntacticForm();
    const InitListExpr *Meaning = semanticList(List);
    return Meaning && !Meaning->getType()->isScalarType() &&
           (List->getNumInits() > 0 || Leaves.contains(Meaning) ||
            Leaves.empty()) &&
           hasPlainDesignators(List, Meaning) &&
           llvm::all_of(List->inits(),
                        [&](const Expr *Each) { return readsTheSame(Each); });
  }

  Code element(const Expr *Value) {
    if (isOmitted(Value))
      return {"{}"};
    if (const InitListExpr *List = semanticList(Value))
      return positional(List);
    if (isCharacterOfString(Value)) {
      T.allowNarrowing();
      return {llvm::toString(Value->EvaluateKnownConstInt(T.Context), 10)};
    }
    return {T.quote(Value)};
  }

  /// `.member = value` for a union's member, or for each of an unnamed one's.
  void appendDesignated(Code &Text, const FieldDecl *Field, const Expr *Value) {
    if (isOmitted(Value))
      return;
    const InitListExpr *List = semanticList(Value);
    if (!Field->isAnonymousStructOrUnion() || !List) {
      llvm::append_range(Text, join(Text.empty() ? "." : ", .", T.nameOf(Field),
                                    " = ", element(Value)));
    } else if (const FieldDecl *Member = List->getInitializedFieldInUnion()) {
      appendDesignated(Text, Member, List->getInit(0));
    } else {
      for (auto [Inner, Part] :
           llvm::zip(initializedFields(Field->getType()->getAsRecordDecl()),
                     List->inits()))
        appendDesignated(Text, Inner, Part);
    }
  }

  Code positional(const InitListExpr *List) {
    ArrayRef<const Expr *> Values = List->inits();
    if (Values.size() == 1 &&
        (List->getType()->isScalarType() || List->isStringLiteralInit()))
      return element(Values[0]);
    while (!List->getType()->isArrayType() && !Values.empty() &&
           isOmitted(Values.back()))
      Values = Values.drop_back();
    Code Text;
    const FieldDecl *Member = List->getInitializedFieldInUnion();
    if (Member && Member->getFieldIndex() != 0 && !Values.empty())
      appendDesignated(Text, Member, Values[0]);
    else
      for (const Expr *Value : Values)
        llvm::append_range(Text,
                           join(Text.empty() ? "" : ", ", element(Value)));
    return join("{", Text, "}");
  }

  Translation &T;
  llvm::DenseSet<const Expr *> Leaves;
  bool NeedsRewriting = false;
};

/// Whether the literal's address is taken, or any of it is assigned.
bool servesAsObject(const Survey &Found, const Expr *Literal) {
  const Stmt *Parent = Found.around(Literal).Parent;
  while (isa_and_nonnull<ParenExpr, MemberExpr, GenericSelectionExpr>(Parent))
    Parent = Found.around(Parent).Parent;
  if (const auto *Cast = dyn_cast_or_null<ImplicitCastExpr>(Parent))
    return Cast->getCastKind() == CK_ArrayToPointerDecay;
  return isa_and_nonnull<UnaryOperator, BinaryOperator>(Parent);
}

/// Where possible at the start of the block, which no other edit encloses.
void declareInBlock(Translation &T, const CompoundLiteralExpr *Literal,
                    const Code &Line) {
  const Stmt *Statement = T.enclosingStatement(Literal);
  const auto *Block = dyn_cast<CompoundStmt>(T.Found.around(Statement).Parent);
  QualType Base = Literal->getType();
  while (Base->isArrayType() || Base->isPointerType())
    Base = QualType(Base->getPointeeOrArrayElementType(), 0);
  const TagDecl *Tag = Base->getAsTagDecl();
  if (Block && (!Tag || Tag->isDefinedOutsideFunctionOrMethod()))
    T.startBlockWith(Block, Line);
  else
    T.hoist(Literal, T.span(Literal).Last, Line);
}

} // namespace

void translateInitializer(Translation &T, const Expr *Value, QualType Type,
                          const Code &Name) {
  InitializerTranslator(T).translate(Value, Type, Name);
}

void translateCompoundLiteral(Translation &T,
                              const CompoundLiteralExpr *Literal) {
  if (Literal->getLParenLoc().isInvalid())
    return;
  QualType Type = Literal->getType();
  const Expr *Value = Literal->getInitializer();
  translateInitializer(T, Value, Type);
  TokenSpan Span = T.span(Literal);
  TokenSpan Braces{T.closing(Span.First) + 1, Span.Last};
  if (Type->isScalarType())
    T.wrap(Braces, {"("}, {")"});
  if (!servesAsObject(T.Found, Literal))
    return;
  std::string Name = T.freshName("literal");
  if (!T.enclosingStatement(Literal)) {
    T.hoist(nullptr, Span.Last,
            join("static ", declaration(T, Type, Span.First, Name), " = ",
                 T.All.range(Braces), ";"));
    return T.respell(Span, {Name});
  }
  Type = withoutConst(T.Context, Type);
  if (needsInitializer(T.Context, Type))
    return T.unsupported(Literal->getBeginLoc(),
                         "the address of a literal with const members");
  if (!Type->isArrayType()) {
    declareInBlock(T, Literal,
                   join(declaration(T, Type, Span.First, Name), ";"));
    return T.wrap(Span, join("(", Name, " = "), {")"});
  }
  // Only as a member can an array be assigned.
  std::string Member = T.freshName("array");
  declareInBlock(T, Literal,
                 join("struct { ", declaration(T, Type, Span.First, Member),
                      "; } ", Name, ";"));
  T.respell({Span.First, Braces.First - 1},
            join("(", Name, " = decltype(", Name, "){"));
  T.wrap(Span, {}, {"})." + Member});
}

} // namespace adppg
