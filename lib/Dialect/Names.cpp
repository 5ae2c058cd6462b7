#include "Passes.h"
#include "Translation.h"
#include "adppg/Dialect/Dialect.h"
#include "adppg/Source/UnusedName.h"

#include "clang/Basic/CharInfo.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace adppg {
namespace {

/// The keywords of C++23 and GNU C++ that may be names in C, and the namespaces
/// that the output has.
bool isReserved(StringRef Name) {
  static const llvm::StringSet<> Words = [] {
    llvm::StringSet<> Result;
    for (StringRef Word : llvm::split(
             "adppg alignas alignof and and_eq asm bitand bitor bool catch "
             "char8_t char16_t char32_t class co_await co_return co_yield "
             "compl concept const_cast consteval constexpr constinit decltype "
             "delete dynamic_cast explicit export false friend inline mutable "
             "namespace new noexcept not not_eq nullptr operator or or_eq "
             "private protected public reinterpret_cast requires static_assert "
             "static_cast std template this thread_local throw true try typeid "
             "typename typeof using virtual wchar_t xor xor_eq",
             ' '))
      Result.insert(Word);
    return Result;
  }();
  return Words.contains(Name);
}

/// Whether a system header declares it, as one does wchar_t.
bool isLibraryType(const ASTContext &Context, StringRef Name) {
  return Name.ends_with("_t") &&
         llvm::any_of(Context.getTranslationUnitDecl()->lookup(
                          &Context.Idents.get(Name)),
                      [&](const NamedDecl *Each) {
                        return Context.getSourceManager().isInSystemHeader(
                            Each->getCanonicalDecl()->getLocation());
                      });
}

/// The line that lets C++ read a keyword of C. One line changes less than
/// editing each use, in macros and headers too, would.
StringRef definitionOf(tok::TokenKind Keyword, StringRef Spelling) {
  switch (Keyword) {
  case tok::kw_restrict:
    return Spelling == "restrict" ? "#define restrict __restrict" : "";
  case tok::kw_register:
    return "#define register";
  case tok::kw__Bool:
    return "typedef bool _Bool;";
  case tok::kw__Static_assert:
    return "#define _Static_assert static_assert";
  case tok::kw__Alignof:
    return "#define _Alignof alignof";
  case tok::kw__Thread_local:
    return "#define _Thread_local thread_local";
  case tok::kw___auto_type:
    return "#define __auto_type auto";
  default:
    return "";
  }
}

void translateString(Translation &T, unsigned Token) {
  const SourceManager &SM = T.Context.getSourceManager();
  StringRef Written(SM.getCharacterData(T.All[Token].Location),
                    T.All[Token].Length);
  if (isAsciiIdentifierStart(*Written.end()))
    T.require("#pragma clang diagnostic ignored "
              "\"-Wreserved-user-defined-literal\"");
  std::string Spelling = T.All.spelling(Token);
  bool IsUtf8 = T.is(Token, tok::utf8_string_literal);
  bool HasTrigraph = Written.contains("??") && Written != Spelling;
  if (IsUtf8 || HasTrigraph)
    T.respell(Token, {Spelling.substr(IsUtf8 ? 2 : 0)});
}

void translateToken(Translation &T, unsigned Token) {
  const Tokens::Token &Read = T.All[Token];
  if (tok::isStringLiteral(Read.Kind) || Read.Kind == tok::char_constant)
    return translateString(T, Token);
  if (!Read.Name)
    return;
  StringRef Name = Read.Name->getName();
  if (StringRef Line = definitionOf(Read.Kind, Name); !Line.empty()) {
    if (T.All.libraryConstant(Token).empty())
      T.require(Line.str());
  } else if (Read.Kind == tok::kw__Noreturn) {
    T.respell(Token, {"__attribute__((__noreturn__))"});
  } else if (Name == "linux" || Name == "unix") {
    T.require("#undef " + Name.str());
  } else if (Read.Kind == tok::identifier && isReserved(Name)) {
    if (std::string New = cxxName(T.File, Name); New != Name)
      T.respell(Token, {New});
  }
}

/// Removes each `auto` that is a storage class. One that infers a type stays.
void removeAutoStorageClass(Translation &T) {
  llvm::DenseSet<unsigned> Inferring;
  for (const auto *Variable : T.Found.declarations<VarDecl>())
    if (const AutoType *Auto = Variable->getType()->getContainedAutoType();
        Auto && !Auto->isGNUAutoType())
      Inferring.insert(T.next(T.token(Variable->getBeginLoc()),
                              {tok::kw_auto, tok::equal, tok::semi}));
  for (unsigned Token = 0; Token < T.All.size(); ++Token)
    if (T.is(Token, tok::kw_auto) && !Inferring.contains(Token))
      T.respell(Token, {});
}

bool namesTag(const NamedDecl *Other, const TagDecl *Tag) {
  const auto *Typedef = dyn_cast<TypedefNameDecl>(Other);
  QualType Named = Typedef ? Typedef->getUnderlyingType() : QualType();
  return declaresSameEntity(Other, Tag) ||
         (Typedef && !Named.hasQualifiers() &&
          declaresSameEntity(Named->getAsTagDecl(), Tag));
}

/// In C++ a tag is also an ordinary name: it clashes with a typedef in its own
/// scope, and hides everything in the outer ones.
void renameClashingTags(Translation &T) {
  using Key = std::pair<const IdentifierInfo *, const FunctionDecl *>;
  llvm::DenseMap<Key, llvm::SmallVector<const NamedDecl *, 1>> Declared;
  for (const Decl *Each : T.Context.getTranslationUnitDecl()->decls())
    if (const auto *Named = dyn_cast<NamedDecl>(Each);
        Named && T.isInSystemHeader(Named))
      Declared[{Named->getIdentifier(), nullptr}].push_back(Named);
  for (const auto *Named : T.Found.declarations<NamedDecl>())
    if (!isa<FieldDecl, LabelDecl>(Named))
      Declared[{Named->getIdentifier(), T.Found.around(Named).Function}]
          .push_back(Named);

  auto Rename = [&](const NamedDecl *Node) {
    if (!T.isRenamed(Node))
      T.rename(Node, T.freshName(Node->getName() + "_"));
  };
  auto Check = [&](const TagDecl *Tag, const FunctionDecl *Scope) {
    bool IsLocal = !Tag->isDefinedOutsideFunctionOrMethod();
    for (const NamedDecl *Other :
         Declared.lookup({Tag->getIdentifier(), Scope}))
      if (!namesTag(Other, Tag) && (IsLocal || isa<TypedefNameDecl>(Other)))
        Rename(T.isInSystemHeader(Tag) ? Other : Tag);
  };
  for (const auto *Tag : T.Found.declarations<TagDecl>()) {
    const FunctionDecl *Function = T.Found.around(Tag).Function;

    if (!Tag->getIdentifier() || !Tag->isThisDeclarationADefinition())
      continue;
    Check(Tag, nullptr);
    if (Function)
      Check(Tag, Function);
  }
  llvm::DenseSet<const Decl *> Checked;
  for (const Survey::Reference &Use : T.Found.References)
    if (const auto *Tag = dyn_cast<TagDecl>(Use.Target);
        Tag && Tag->isDefinedOutsideFunctionOrMethod() &&
        Checked.insert(Tag).second)
      Check(Tag, nullptr);
}

void applyRenamings(Translation &T) {
  llvm::DenseSet<SourceLocation> Done;
  auto Apply = [&](SourceLocation Where, const NamedDecl *Node) {
    if (T.isRenamed(Node) && Done.insert(Where).second)
      T.respell(T.token(Where), {T.nameOf(Node)});
  };
  for (const auto *Named : T.Found.declarations<NamedDecl>())
    Apply(Named->getLocation(), Named);
  for (const Survey::Reference &Use : T.Found.References)
    Apply(Use.Where, Use.Target);
}

/// In a C++ structure, members hide the names outside it: `node *node;`.
void qualifyHiddenNames(Translation &T) {
  for (const Survey::Reference &Use : T.Found.References) {
    if (isa<TagDecl>(Use.Target))
      continue;
    bool IsHidden = false;
    for (const RecordDecl *Record = Use.Within.Record; Record;
         Record = T.Found.around(Record).Record)
      IsHidden |= llvm::any_of(Record->lookup(Use.Target->getDeclName()),
                               llvm::IsaPred<FieldDecl, IndirectFieldDecl>);
    if (!IsHidden)
      continue;
    if (Use.Target->isDefinedOutsideFunctionOrMethod())
      T.insertBefore(T.token(Use.Where), {"::"});
    else
      T.unsupported(Use.Where, "a local name that a member also has");
  }
}

} // namespace

std::string cxxName(const Source &File, std::string_view Name) {
  std::string Result(Name);
  if (!isReserved(Name) || isLibraryType(File.context(), Name))
    return Result;
  return unusedName(File, Result + '_',
                    [](const std::string &Taken) { return Taken + '_'; });
}

void translateNames(Translation &T) {
  for (unsigned Token = 0; Token < T.All.size(); ++Token)
    translateToken(T, Token);
  removeAutoStorageClass(T);
  renameClashingTags(T);
  applyRenamings(T);
  qualifyHiddenNames(T);
}

} // namespace adppg
