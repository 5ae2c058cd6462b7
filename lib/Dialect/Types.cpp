#include "Types.h"

#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace adppg {
namespace {

std::string qualifierWords(Qualifiers Present) {
  return std::string(Present.hasConst() ? "const " : "") +
         (Present.hasVolatile() ? "volatile " : "") +
         (Present.hasRestrict() ? "__restrict " : "");
}

/// Spells types from the inside out, as C's declarators read.
class Speller {
public:
  Speller(Translation &T, unsigned Token) : T(T), Token(Token) {}

  Code spell(QualType Qualified, const Code &Inner) {
    auto [Bare, Present] = Qualified.split();
    std::string Words = qualifierWords(Present);
    if (std::optional<Code> Name = specifier(Bare))
      return join(Words, *Name, Inner.empty() ? "" : " ", Inner);
    if (const auto *Pointer = dyn_cast<PointerType>(Bare))
      return spellPointer(Pointer->getPointeeType(), join("*", Words, Inner));
    if (const auto *Array = dyn_cast<ArrayType>(Bare))
      return spell(T.Context.getQualifiedType(Array->getElementType(), Present),
                   join(Inner, "[", length(Array), "]"));
    if (const auto *Function = dyn_cast<FunctionType>(Bare))
      return spell(Function->getReturnType(),
                   join(Inner, "(",
                        parameters(dyn_cast<FunctionProtoType>(Function)),
                        ")"));
    if (const auto *Atomic = dyn_cast<AtomicType>(Bare))
      return spell(T.Context.getQualifiedType(Atomic->getValueType(), Present),
                   Inner);
    QualType Plainer = Qualified.getSingleStepDesugaredType(T.Context);
    if (Plainer != Qualified)
      return spell(Plainer, Inner);
    return refuse(Qualified);
  }

  Code parameters(const FunctionProtoType *Function) {
    Code List;
    if (!Function)
      return List;
    for (QualType Each : Function->getParamTypes())
      List = join(List, List.empty() ? "" : ", ",
                  spell(passedType(T.Context, Each), {}));
    if (Function->isVariadic())
      List = join(List, List.empty() ? "..." : ", ...");
    return List;
  }

private:
  Code refuse(QualType Type) {
    T.unsupported(T.All[Token].Location,
                  "a use of the type '" + Type.getAsString() + "'");
    return {};
  }

  Code spellPointer(QualType Pointee, const Code &Inner) {
    const Type *Bare = Pointee.getTypePtr();
    bool IsNamed = isa<ElaboratedType, TypedefType>(Bare) &&
                   Bare->getAs<TypedefType>() &&
                   isUsable(Bare->getAs<TypedefType>()->getDecl());
    bool BindsTighter = Bare->isArrayType() || Bare->isFunctionType();
    return spell(Pointee,
                 BindsTighter && !IsNamed ? join("(", Inner, ")") : Inner);
  }

  bool isDeclared(const Decl *Node) const {
    return Node->getLocation().isInvalid() ||
           T.File.isBefore({Node->getLocation().getRawEncoding()},
                           T.All.range({Token, Token}).First);
  }

  bool isUsable(const TypedefNameDecl *Name) const {
    return Name->getDeclContext()->isFileContext() &&
           isDeclared(Name->getCanonicalDecl());
  }

  std::optional<Code> specifier(const Type *Bare) {
    if (const auto *Typedef = dyn_cast<TypedefType>(Bare);
        Typedef && isUsable(Typedef->getDecl()))
      return join(T.mayBeHidden(Typedef->getDecl()) ? "::" : "",
                  T.nameOf(Typedef->getDecl()));
    if (isa<BuiltinType>(Bare) && Bare->isNullPtrType())
      return join("decltype(nullptr)");
    if (const auto *Builtin = dyn_cast<BuiltinType>(Bare))
      return join(Builtin->isBooleanType()
                      ? "bool"
                      : Builtin->getName(T.Context.getPrintingPolicy()));
    if (const auto *Tag = dyn_cast<TagType>(Bare))
      return tag(Tag->getDecl());
    if (const auto *Complex = dyn_cast<ComplexType>(Bare))
      return join("_Complex ",
                  spell(Complex->getElementType().getCanonicalType(), {}));
    if (const auto *Vector = dyn_cast<VectorType>(Bare))
      return join(
          "__typeof__(", spell(Vector->getElementType(), {}),
          " __attribute__((vector_size(",
          std::to_string(T.Context.getTypeSizeInChars(Bare).getQuantity()),
          "))))");
    return std::nullopt;
  }

  Code tag(const TagDecl *Tag) {
    if (Tag == T.Context.getVaListTagDecl())
      return {"__typeof__(**(__builtin_va_list *)0)"};
    // An enumeration cannot be named before it is defined.
    if ((Tag->isEnum() && !isDeclared(Tag)) ||
        (!Tag->getIdentifier() && T.isInSystemHeader(Tag)))
      return refuse(T.Context.getTagDeclType(Tag));
    return join(Tag->getKindName(), " ", T.nameOf(Tag));
  }

  Code length(const ArrayType *Array) {
    if (const auto *Constant = dyn_cast<ConstantArrayType>(Array))
      return {std::to_string(Constant->getZExtSize())};
    const auto *Variable = dyn_cast<VariableArrayType>(Array);
    if (Variable && Variable->getSizeExpr())
      return {T.quote(Variable->getSizeExpr())};
    return {};
  }

  Translation &T;
  unsigned Token;
};

bool haveSameParameters(ASTContext &Context, const FunctionType *A,
                        const FunctionType *B) {
  auto Parameters = [](const FunctionType *Function) {
    const auto *Prototype = dyn_cast<FunctionProtoType>(Function);
    return Prototype
               ? std::pair(Prototype->getParamTypes(), Prototype->isVariadic())
               : std::pair(ArrayRef<QualType>(), false);
  };
  auto [First, FirstIsVariadic] = Parameters(A);
  auto [Second, SecondIsVariadic] = Parameters(B);
  return FirstIsVariadic == SecondIsVariadic &&
         std::ranges::equal(First, Second, [&](QualType X, QualType Y) {
           return isSameInCxx(Context, passedType(Context, X),
                              passedType(Context, Y));
         });
}

} // namespace

Code declaration(Translation &T, QualType Type, unsigned Token,
                 const std::string &Name) {
  return Speller(T, Token).spell(Type, Name.empty() ? Code() : Code{Name});
}

Code parameterList(Translation &T, const FunctionProtoType *Function,
                   unsigned Token) {
  return Speller(T, Token).parameters(Function);
}

QualType passedType(ASTContext &Context, QualType Type) {
  if (!Type->isPointerType() ||
      !Type.getCanonicalType()->isVariablyModifiedType())
    return Type;
  Qualifiers Present =
      Context.getBaseElementType(Type->getPointeeType()).getQualifiers();
  Present.removeRestrict();
  return Context.getPointerType(
      Context.getQualifiedType(Context.VoidTy, Present));
}

const FunctionProtoType *prototypeOf(const FunctionDecl *Function) {
  const FunctionDecl *Definition = Function->getDefinition();
  if (Definition)
    return Definition->getType()->getAs<FunctionProtoType>();
  // Merging with a builtin's type loses typedefs, so the written one is better.
  const FunctionProtoType *Merged = nullptr;
  for (const FunctionDecl *Each : Function->redecls()) {
    const TypeSourceInfo *Written = Each->getTypeSourceInfo();
    if (Written && Written->getType()->isFunctionProtoType())
      return Written->getType()->getAs<FunctionProtoType>();
    if (!Merged)
      Merged = Each->getType()->getAs<FunctionProtoType>();
  }
  return Merged;
}

bool isSameInCxx(ASTContext &Context, QualType A, QualType B) {
  if (A->isPointerType() && B->isPointerType())
    return A->getPointeeType().getCVRQualifiers() ==
               B->getPointeeType().getCVRQualifiers() &&
           isSameInCxx(Context, A->getPointeeType(), B->getPointeeType());
  const auto *First = A->getAs<FunctionType>();
  const auto *Second = B->getAs<FunctionType>();
  if (First && Second)
    return isSameInCxx(Context, First->getReturnType(),
                       Second->getReturnType()) &&
           haveSameParameters(Context, First, Second);
  return Context.hasSameUnqualifiedType(A, B) &&
         isWideCharacter(Context, A) == isWideCharacter(Context, B);
}

bool exceedsInt(const EnumDecl *Enum) {
  return Enum->getNumPositiveBits() >= 32 || Enum->getNumNegativeBits() > 32;
}

unsigned getBitWidth(const FieldDecl *Field) {
  return Field->getBitWidth()
      ->EvaluateKnownConstInt(Field->getASTContext())
      .getZExtValue();
}

bool needsInitializer(ASTContext &Context, QualType Type) {
  QualType Element = Context.getBaseElementType(Type);
  const auto *Record = Element->getAs<RecordType>();
  return Element.isConstQualified() ||
         (Record &&
          llvm::any_of(Record->getDecl()->fields(), [&](const FieldDecl *Each) {
            return !Each->isUnnamedBitField() &&
                   needsInitializer(Context, Each->getType());
          }));
}

QualType withoutConst(ASTContext &Context, QualType Type) {
  Qualifiers Present;
  QualType Bare = Context.getUnqualifiedArrayType(Type, Present);
  Present.removeConst();
  return Context.getQualifiedType(Bare, Present);
}

} // namespace adppg
