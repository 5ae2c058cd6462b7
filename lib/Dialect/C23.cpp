#include "Conversions.h"
#include "Passes.h"
#include "Types.h"

#include "clang/AST/ExprCXX.h"
#include "clang/Lex/Lexer.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace adppg {
namespace {

long getCompilerMacroValue(Translation &T, StringRef Name) {
  Preprocessor &PP = T.File.preprocessor();
  const MacroInfo *Macro = PP.getMacroInfo(PP.getIdentifierInfo(Name));
  return Macro && Macro->getNumTokens() == 1
             ? std::atol(PP.getSpelling(Macro->getReplacementToken(0)).c_str())
             : 0;
}

/// Clang's mode differs from the C compiler's for gcc 12's draft of C23, and
/// for C23 with old-style definitions.
void refuseModeDependentTokens(Translation &T) {
  const bool CompilerHasC23Types =
      getCompilerMacroValue(T, "__STDC_VERSION__") > 201710 &&
      (T.File.isCompiledByClang() ||
       getCompilerMacroValue(T, "__GNUC__") >= 13);
  if (CompilerHasC23Types == static_cast<bool>(T.Context.getLangOpts().C23))
    return;
  llvm::DenseSet<SourceLocation> VariableNames;
  for (const auto *Variable : T.Found.declarations<VarDecl>())
    VariableNames.insert(Variable->getLocation());
  for (unsigned Token = 0; Token + 1 < T.All.size(); ++Token) {
    unsigned Next = Token + 1;
    while (T.is(Next, tok::kw_const) || T.is(Next, tok::kw_volatile) ||
           T.is(Next, tok::kw_static))
      ++Next;
    if (T.is(Token, tok::utf8_string_literal) ||
        T.is(Token, tok::kw_constexpr) ||
        (T.is(Token, tok::kw_auto) &&
         VariableNames.contains(T.All[Next].Location)))
      T.unsupported(T.All[Token].Location,
                    "'" + T.All.spelling(Token) + "' in this language mode");
  }
}

/// C23 makes structures with the same tag and members one type; C++ would
/// assume that they do not alias.
void refuseCompatibleTags(Translation &T) {
  if (getCompilerMacroValue(T, "__STDC_VERSION__") <= 201710)
    return;
  llvm::StringSet<> Signatures;
  for (const auto *Record : T.Found.declarations<RecordDecl>()) {
    if (!Record->getIdentifier() || !Record->isThisDeclarationADefinition())
      continue;
    std::string Signature = Record->getName().str();
    for (const FieldDecl *Field : Record->fields())
      Signature += " " + Field->getName().str();
    if (!Signatures.insert(Signature).second)
      T.unsupported(Record->getLocation(),
                    "a compatible redefinition of a tag");
  }
}

/// Whether \p Node chooses by a type that is, or derives from, a floating one.
bool comparesFloatingType(const Expr *Node) {
  QualType Type;
  if (const auto *Generic = dyn_cast<GenericSelectionExpr>(Node))
    Type = Generic->isExprPredicate()
               ? Generic->getControllingExpr()->getType()
               : Generic->getControllingType()->getType();
  else if (const auto *Trait = dyn_cast<TypeTraitExpr>(Node))
    Type = Trait->getArg(0)->getType();
  else
    return false;
  while (Type->isPointerType() || Type->isArrayType())
    Type = QualType(Type->getPointeeOrArrayElementType(), 0);
  return Type->isFloatingType();
}

void refuseExtendedTypes(Translation &T) {
  bool ComparesTypes = false;
  for (const auto *Node : T.Found.statements<Expr>()) {
    ComparesTypes |= comparesFloatingType(Node);
    // The syntactic form of a nested initializer has no type.
    if (!Node->getType().isNull() && Node->getType()->isBitIntType() &&
        !T.File.isCompiledByClang())
      T.unsupported(Node->getExprLoc(), "a '_BitInt'");
    // C evaluates it in float, and not every C++ compiler does.
    if (const auto *Operation = dyn_cast<BinaryOperator>(Node);
        Operation && Operation->getType()->isFloat16Type() &&
        Operation->getOpcode() != BO_Assign)
      T.unsupported(Node->getExprLoc(), "'_Float16' arithmetic");
  }
  // Clang reads each _FloatN as the standard type of the same format.
  const SourceManager &SM = T.Context.getSourceManager();
  for (unsigned Token = 0; ComparesTypes && Token < T.All.size(); ++Token)
    if (const SourceLocation Where =
            SM.getTopMacroCallerLoc(T.All[Token].Location);
        Where.isMacroID() &&
        Lexer::getImmediateMacroName(Where, SM, T.Context.getLangOpts())
            .starts_with("_Float"))
      T.unsupported(Where, "a '_FloatN' type in a file that selects by type");
}

/// The elements of a u8 string are unsigned in C23, and char in C++17.
void translateUtf8String(Translation &T, const StringLiteral *Literal) {
  // The message of a static assertion has no type.
  if (!Literal->isUTF8() || Literal->getType().isNull())
    return;
  const ConstantArrayType *Array =
      T.Context.getAsConstantArrayType(Literal->getType());
  const Stmt *Parent = T.Found.around(Literal).Parent;
  while (isa_and_nonnull<ParenExpr, GenericSelectionExpr>(Parent))
    Parent = T.Found.around(Parent).Parent;
  if (isa_and_nonnull<ImplicitCastExpr, UnaryOperator>(Parent))
    T.wrap(T.span(Literal),
           join("(*(unsigned char (*)[", std::to_string(Array->getZExtSize()),
                "])"),
           {")"});
}

/// Whether C++ would give `typeof(Operand)` other elements.
bool isUtf8Operand(TypeLoc Written) {
  auto Typeof = Written.getAs<TypeOfExprTypeLoc>();
  const auto *Literal =
      Typeof
          ? dyn_cast<StringLiteral>(Typeof.getUnderlyingExpr()->IgnoreParens())
          : nullptr;
  return Literal && Literal->isUTF8();
}

} // namespace

void refuseUnsupportedC23(Translation &T) {
  refuseModeDependentTokens(T);
  refuseCompatibleTags(T);
  refuseExtendedTypes(T);
}

void translateUtf8Literal(Translation &T, const Stmt *Node) {
  if (!T.Context.getLangOpts().C23)
    return;
  if (const auto *String = dyn_cast<StringLiteral>(Node))
    translateUtf8String(T, String);
  else if (const auto *Character = dyn_cast<CharacterLiteral>(Node);
           Character && Character->getKind() == CharacterLiteralKind::UTF8)
    castTo(T, Character, Character->getType());
}

void translateUnqualifiedTypeof(Translation &T) {
  llvm::DenseSet<unsigned> TranslatedKeywords;
  for (TypeLoc Written : T.Found.Types) {
    if (!isa<TypeOfType, TypeOfExprType>(Written.getTypePtr()))
      continue;
    const std::optional<unsigned> Keyword = T.All.find(Written.getBeginLoc());
    if (!Keyword ||
        (!T.is(*Keyword, tok::kw_typeof_unqual) && !isUtf8Operand(Written)) ||
        !TranslatedKeywords.insert(*Keyword).second)
      continue;
    // Spelling the type would evaluate its lengths again.
    if (Written.getType()->isVariablyModifiedType())
      T.unsupported(Written.getBeginLoc(),
                    "'typeof_unqual' of a variably modified type");
    T.respell(
        {*Keyword, T.closing(*Keyword + 1)},
        join("__typeof__(", declaration(T, Written.getType(), *Keyword), ")"));
  }
}

} // namespace adppg
