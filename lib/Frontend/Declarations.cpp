// Lowers types, variables and functions.
#include "Lowering.h"
#include "adppg/Source/WideCharacters.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SaveAndRestore.h"

using llvm::dyn_cast;
using llvm::isa;

namespace adppg::frontend {
namespace {

Type::Kind kindOf(const clang::Type &Of) {
  if (Of.isVoidType())
    return Type::Kind::Void;
  if (Of.isBooleanType())
    return Type::Kind::Bool;
  if (Of.isIntegerType())
    return Type::Kind::Integer;
  if (Of.isRealFloatingType())
    return Type::Kind::Floating;
  if (Of.isAnyComplexType())
    return Type::Kind::Complex;
  if (Of.isPointerType())
    return Type::Kind::Pointer;
  if (Of.isArrayType())
    return Type::Kind::Array;
  if (Of.isRecordType())
    return Type::Kind::Record;
  return Of.isFunctionType() ? Type::Kind::Function : Type::Kind::Other;
}

/// Without qualifiers or _Atomic, and an enumeration as its integer type.
clang::QualType representation(clang::QualType Canonical) {
  const clang::QualType Plain = Canonical.getAtomicUnqualifiedType();
  if (const auto *Enum = Plain->getAs<clang::EnumType>())
    if (Enum->getDecl()->isComplete())
      return Enum->getDecl()->getIntegerType().getCanonicalType();
  return Plain.getCanonicalType();
}

/// The declaration that knows most about a variable's type.
const clang::VarDecl &fullest(const clang::VarDecl &Declared) {
  if (const clang::VarDecl *Definition = Declared.getDefinition())
    return *Definition;
  if (const clang::VarDecl *Tentative = Declared.getActingDefinition())
    return *Tentative;
  return *Declared.getMostRecentDecl();
}

bool isInSystemHeader(const clang::Decl *Declared) {
  return !Declared->isImplicit() &&
         Declared->getASTContext().getSourceManager().isInSystemHeader(
             Declared->getLocation());
}

/// Whether a header of the C library has this declaration. Other libraries'
/// headers may be system headers too, and may reuse a name that C leaves free.
bool isInStandardHeader(const clang::Decl *Declared) {
  namespace path = llvm::sys::path;
  static constexpr llvm::StringRef Headers[] = {
      "alloca.h", "assert.h",   "complex.h", "ctype.h",
      "errno.h",  "inttypes.h", "malloc.h",  "math.h",
      "omp.h",    "pthread.h",  "stdio.h",   "stdlib.h",
      "string.h", "strings.h",  "time.h",    "unistd.h"};
  static constexpr llvm::StringRef Directories[] = {"bits", "netinet", "sys"};
  const clang::SourceManager &Files =
      Declared->getASTContext().getSourceManager();
  const llvm::StringRef Path =
      Files.getFilename(Files.getExpansionLoc(Declared->getLocation()));
  return isInSystemHeader(Declared) &&
         (llvm::is_contained(Headers, path::filename(Path)) ||
          llvm::is_contained(Directories,
                             path::filename(path::parent_path(Path))));
}

} // namespace

void Lowering::lowerFile() {
  std::vector<llvm::StringRef> Aliased;
  for (const clang::Decl *Declared :
       Context.getTranslationUnitDecl()->decls()) {
    if (Declared->isImplicit() || isInSystemHeader(Declared))
      continue;
    if (const auto *Alias = Declared->getAttr<clang::AliasAttr>())
      Aliased.push_back(Alias->getAliasee());
    if (const auto *Var = dyn_cast<clang::VarDecl>(Declared))
      variable(*Var);
    else if (const auto *F = dyn_cast<clang::FunctionDecl>(Declared);
             F && F->doesThisDeclarationHaveABody())
      define(*F);
  }
  // Not recursively: each of many variables may point to the next.
  while (!Uninitialized.empty()) {
    const clang::VarDecl &Var = *Uninitialized.pop_back_val();
    variable(Var).Initial = expression(Var.getAnyInitializer());
  }

  // Under its other name, anything may reach what has an alias.
  llvm::sort(Aliased);
  auto Expose = [&](auto &Entities) {
    for (auto &Entity : Entities)
      Entity.External |= llvm::binary_search(Aliased, Entity.Name);
  };
  Expose(Code.Variables);
  Expose(Code.Functions);
}

const Type *Lowering::type(clang::QualType Written) {
  const clang::QualType Canonical = Written.getCanonicalType();
  if (const Type *Known = Types.lookup(Canonical))
    return Known;

  Type Described = describe(Canonical);
  const void *Identity = Described.Length;
  if (!Described.Element)
    Identity = representation(Canonical).getTypePtr();
  const Type *&Unique =
      UniqueTypes[{Described.Is, Described.Size, Described.Const,
                   Described.Volatile, Described.Element, Identity}];
  if (!Unique)
    Unique = &Code.Types.emplace_back(std::move(Described));
  return Types[Canonical] = Unique;
}

Type Lowering::describe(clang::QualType Canonical) {
  const clang::QualType Plain = representation(Canonical);
  Type Described{.Is = kindOf(*Plain)};
  if (!Plain->isIncompleteType() && !Plain->isFunctionType() &&
      Plain->isConstantSizeType())
    Described.Size = Context.getTypeSizeInChars(Canonical).getQuantity();
  Described.Signed = Plain->isSignedIntegerType();
  Described.WrapsOnOverflow =
      Described.Signed && Context.getLangOpts().isSignedOverflowDefined();
  Described.IsUnion = Plain->isUnionType();
  Described.Const = Canonical.isConstQualified();
  Described.Volatile =
      Canonical.isVolatileQualified() || Canonical->isAtomicType();

  if (const clang::ArrayType *Array = Context.getAsArrayType(Canonical)) {
    Described.Element = type(Array->getElementType());
    Described.Const = Described.Element->Const;
    Described.Volatile = Described.Element->Volatile;
    Described.HoldsPointer = Described.Element->HoldsPointer;
    if (const auto *Variable = dyn_cast<clang::VariableArrayType>(Array)) {
      const clang::Expr *Length = Variable->getSizeExpr();
      Described.Length = Lengths.lookup(Length);
      if (!Described.Length)
        Described.Length = expression(Length);
      Lengths[Length] = Described.Length;
    }
  } else if (Plain->isPointerType()) {
    Described.Element = type(Plain->getPointeeType());
    Described.HoldsPointer = true;
  } else if (const clang::RecordDecl *Record = Plain->getAsRecordDecl()) {
    describeRecord(*Record, Described);
  } else if (const auto *Complex = Plain->getAs<clang::ComplexType>()) {
    Described.Element = type(Complex->getElementType());
  } else if (Plain->isFunctionType()) {
    Described.Signature = Plain.getAsString(Context.getPrintingPolicy());
  }

  if (Plain->isArithmeticType()) {
    clang::PrintingPolicy Spelled = Context.getPrintingPolicy();
    Spelled.Bool = true;
    Described.Spelling = Plain.getAsString(Spelled);
  }
  return Described;
}

void Lowering::describeRecord(const clang::RecordDecl &Record,
                              Type &Described) {
  const clang::QualType FileType = Context.getFILEType();
  Described.IsFile =
      !FileType.isNull() &&
      clang::declaresSameEntity(FileType->getAsRecordDecl(), &Record);
  if (!Record.getDefinition())
    return;
  for (const clang::FieldDecl *Field : Record.getDefinition()->fields()) {
    const clang::QualType Part = Context.getBaseElementType(Field->getType());
    // What a pointer points to is left alone: it may be this record.
    if (Part.getAtomicUnqualifiedType()->isPointerType()) {
      Described.HoldsPointer = true;
      Described.Volatile |= Part.isVolatileQualified() || Part->isAtomicType();
    } else {
      const Type *Lowered = type(Part);
      Described.HoldsPointer |= Lowered->HoldsPointer;
      Described.Volatile |= Lowered->Volatile;
    }
  }
}

/// Follows the declarator, and so stops at a typedef: its lengths were
/// evaluated where it was declared.
void Lowering::addBounds(clang::QualType Written,
                         std::vector<const Type *> &Bounds,
                         std::vector<const Expr *> &Effects) {
  while (Written->isVariablyModifiedType() &&
         !isa<clang::TypedefType, clang::TypeOfExprType>(Written)) {
    if (isa<clang::VariableArrayType>(Written) && type(Written)->Length)
      Bounds.push_back(type(Written));
    if (const auto *Array = dyn_cast<clang::ArrayType>(Written))
      Written = Array->getElementType();
    else if (const auto *Pointer = dyn_cast<clang::PointerType>(Written))
      Written = Pointer->getPointeeType();
    else if (const auto *F = dyn_cast<clang::FunctionType>(Written))
      Written = F->getReturnType();
    else if (const auto *Atomic = dyn_cast<clang::AtomicType>(Written))
      Written = Atomic->getValueType();
    else
      Written = Written->getLocallyUnqualifiedSingleStepDesugaredType();
  }
  // The operand of typeof is evaluated if its type has a variable length.
  if (const auto *TypeOf = dyn_cast<clang::TypeOfExprType>(Written);
      TypeOf && Written->isVariablyModifiedType() &&
      TypeOf->getUnderlyingExpr()->HasSideEffects(Context))
    Effects.push_back(escaping(*TypeOf->getUnderlyingExpr()));
}

Variable &Lowering::variable(const clang::VarDecl &Declared) {
  const clang::VarDecl *First = Declared.getCanonicalDecl();
  if (Variable *Known = Variables.lookup(First))
    return *Known;
  Variable &Var = Code.Variables.emplace_back();
  Variables[First] = &Var;
  Var.Id = Code.Variables.size() - 1;

  const clang::VarDecl &Latest = *Declared.getMostRecentDecl();
  Var.Name = Latest.getName();
  Var.Of = type(fullest(Declared).getType());
  for (clang::QualType Level = Latest.getType(); !Level.isNull();
       Level = Level->isArrayType() ? Context.getBaseElementType(Level)
                                    : Level->getPointeeType())
    Var.HasPlainType &= !Level->isEnumeralType() &&
                        !Level.isRestrictQualified() &&
                        !isWideCharacter(Context, Level);
  if (Latest.getTLSKind() != clang::VarDecl::TLS_None)
    Var.Stored = Variable::Storage::ThreadLocal;
  else if (Latest.hasGlobalStorage())
    Var.Stored = Variable::Storage::Static;
  Var.External = Latest.hasExternalFormalLinkage();
  Var.MayBeAlias = Latest.hasAttr<clang::AliasAttr>() ||
                   Latest.hasAttr<clang::AsmLabelAttr>();
  Var.InSystemHeader = llvm::any_of(Latest.redecls(), isInSystemHeader);
  Var.Declared = positionOf(First->getLocation());
  if (const auto *Cleanup = Latest.getAttr<clang::CleanupAttr>()) {
    Var.HasCleanup = true;
    function(*Cleanup->getFunctionDecl()).RunsByItself = true;
  }

  if (Latest.hasLinkage())
    Uninitialized.push_back(First);
  else if (const auto *Owner = llvm::dyn_cast_if_present<clang::FunctionDecl>(
               Latest.getDeclContext()->getNonClosureAncestor()))
    Var.Owner = &function(*Owner);
  return Var;
}

Function &Lowering::function(const clang::FunctionDecl &Declared) {
  Function *&Known = Functions[Declared.getCanonicalDecl()];
  if (Known)
    return *Known;
  Function &F = *(Known = &Code.Functions.emplace_back());

  const clang::FunctionDecl &Latest = *Declared.getMostRecentDecl();
  const clang::FunctionDecl *Definition = Latest.getDefinition();
  F.Name = Latest.getName();
  F.External = Latest.hasExternalFormalLinkage();
  F.FromLibrary = Definition
                      ? isInSystemHeader(Definition)
                      : Latest.getBuiltinID() != 0 ||
                            llvm::any_of(Latest.redecls(), isInSystemHeader);
  F.IsStandard =
      F.FromLibrary && (Latest.getBuiltinID() != 0 ||
                        llvm::any_of(Latest.redecls(), isInStandardHeader));
  F.Variadic = Latest.isVariadic();
  F.Const = Latest.hasAttr<clang::ConstAttr>();
  F.Pure = Latest.hasAttr<clang::PureAttr>();
  // Clang adds the attribute only to the functions that it treats as builtins.
  static constexpr llvm::StringRef ReturningTwice[] = {
      "setjmp", "sigsetjmp", "builtin_setjmp", "getcontext", "vfork"};
  F.ReturnsTwice =
      Latest.hasAttr<clang::ReturnsTwiceAttr>() ||
      llvm::is_contained(ReturningTwice, Latest.getName().ltrim('_'));
  F.Weak = Latest.isWeak();
  F.RunsByItself = Latest.hasAttr<clang::ConstructorAttr>() ||
                   Latest.hasAttr<clang::DestructorAttr>();
  F.Declared = positionOf(Declared.getCanonicalDecl()->getLocation());
  return F;
}

void Lowering::define(const clang::FunctionDecl &Definition) {
  Function &F = function(Definition);
  const llvm::SaveAndRestore<const Function *> In(CurrentFunction, &F);
  Stmt &Body = Code.Stmts.emplace_back();
  const llvm::SaveAndRestore<const Stmt *> Within(CurrentStatement, &Body);
  F.Body = &Body;
  // This may replace a gnu_inline definition, the library's or the user's.
  F.FromLibrary = F.IsStandard = false;
  F.IsInlineOnly = Definition.isInlined() && F.External &&
                   !Definition.isInlineDefinitionExternallyVisible();
  F.Parameters.clear();
  for (clang::ParmVarDecl *Parameter : Definition.parameters()) {
    F.Parameters.push_back(&variable(*Parameter));
    addBounds(Parameter->getOriginalType(), Body.Bounds, Body.Operands);
    addLocalName(*Parameter, Body);
  }
  fillStatement(*Definition.getBody(), Body);
  resolveGotos();
}

void Lowering::declare(clang::Decl &Declared, Stmt &Declaration) {
  const Stmt *Scope = Declaration.Parent;
  while (Scope->Is == Stmt::Kind::Label || Scope->Is == Stmt::Kind::Case)
    Scope = Scope->Parent;
  addLocalName(Declared, *Scope);

  if (const auto *Alias = dyn_cast<clang::TypedefNameDecl>(&Declared))
    addBounds(Alias->getUnderlyingType(), Declaration.Bounds,
              Declaration.Operands);
  const auto *Written = dyn_cast<clang::VarDecl>(&Declared);
  if (!Written || Written->hasLinkage())
    return;
  addBounds(Written->getType(), Declaration.Bounds, Declaration.Operands);
  Variable &Var = variable(*Written);
  Var.Initial = expression(Written->getInit());
  Declaration.Declared.push_back(&Var);
}

void Lowering::addLocalName(clang::Decl &Declared, const Stmt &Scope) {
  auto *Named = dyn_cast<clang::NamedDecl>(&Declared);
  if (Named && Named->getIdentifier() &&
      !isa<clang::FieldDecl, clang::IndirectFieldDecl, clang::LabelDecl>(Named))
    Locals[Named->getIdentifier()].push_back({Named, &Scope, CurrentFunction});
  if (const auto *Tag = dyn_cast<clang::TagDecl>(&Declared))
    for (clang::Decl *Inner : Tag->decls())
      addLocalName(*Inner, Scope);
}

llvm::ArrayRef<LocalName>
Lowering::localsNamed(const clang::IdentifierInfo &Name) const {
  const auto Found = Locals.find(&Name);
  if (Found == Locals.end())
    return {};
  return Found->second;
}

} // namespace adppg::frontend
