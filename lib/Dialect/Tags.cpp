#include "Passes.h"
#include "Types.h"

using namespace clang;

namespace adppg {
namespace {

/// From `struct` to the attributes after the closing brace.
TokenSpan definitionSpan(Translation &T, const TagDecl *Tag) {
  TokenSpan Span = T.span(Tag->getSourceRange());
  while (T.is(Span.Last + 1, tok::kw___attribute))
    Span.Last = T.closing(Span.Last + 2);
  return Span;
}

/// Whether the definition lies in an expression or a function's declarator,
/// where C++ allows none.
bool isMisplaced(Translation &T, const TagDecl *Tag, TokenSpan Span) {
  const Stmt *Parent = T.Found.around(Tag).Parent;
  if (Parent && !isa<DeclStmt>(Parent))
    return true;
  unsigned Start = Parent ? T.token(Parent->getBeginLoc())
                          : T.topLevelItem(Span.First).First;
  if (T.next(Start, {tok::kw_struct, tok::kw_union, tok::kw_enum, tok::equal,
                     tok::semi}) != Span.First)
    return true;
  const Decl *Next = Tag->getNextDeclInContext();
  return isa_and_nonnull<FunctionDecl>(Next) && !T.isInSystemHeader(Next) &&
         !Next->isImplicit() && T.token(Next->getBeginLoc()) <= Span.First;
}

/// C gives a nested tag or enumerator the scope around its structure.
bool mustMove(Translation &T, const TagDecl *Tag, TokenSpan Span) {
  if (T.isMoved(Tag))
    return true;
  const Surroundings &Around = T.Found.around(Tag);
  if (Around.Record && !isa_and_nonnull<Expr>(Around.Parent))
    return Tag->isEnum() || Tag->getIdentifier() || T.isRenamed(Tag);
  return isMisplaced(T, Tag, Span);
}

/// An empty structure has size 0 in GNU C, and 1 in C++.
void keepEmpty(Translation &T, const RecordDecl *Record) {
  if (llvm::all_of(Record->fields(), [&](const FieldDecl *Field) {
        return Field->isUnnamedBitField() && getBitWidth(Field) == 0;
      }))
    T.insertBefore(T.token(Record->getBraceRange().getEnd()),
                   join("char ", T.freshName("empty"), "[0]; "));
}

/// C++ cannot copy a structure with a volatile structure in it, so the
/// qualifier moves from such a member to its uses.
void moveVolatileToUses(Translation &T) {
  llvm::DenseSet<const Decl *> Moved;
  for (const auto *Field : T.Found.declarations<FieldDecl>()) {
    QualType Element = T.Context.getBaseElementType(Field->getType());
    if (!Element->isRecordType() || !Element.isVolatileQualified())
      continue;
    unsigned Name = T.token(Field->getLocation());
    unsigned Word = T.next(T.token(Field->getBeginLoc()),
                           {tok::kw_volatile, tok::comma, tok::semi});
    if (Word < Name && T.is(Word, tok::kw_volatile) &&
        T.is(T.next(Name, {tok::comma, tok::semi}), tok::semi)) {
      T.respell(Word, {});
      Moved.insert(Field);
    }
  }
  for (const auto *Use : T.Found.statements<MemberExpr>()) {
    const auto *User = dyn_cast_or_null<Expr>(T.Found.userOf(Use));
    if (!Moved.contains(Use->getMemberDecl()) || !Use->isLValue() ||
        !isa_and_nonnull<MemberExpr, ArraySubscriptExpr>(User))
      continue;
    TokenSpan Span = T.span(Use);
    T.wrap(Span,
           join("(*(",
                declaration(T, T.Context.getPointerType(Use->getType()),
                            Span.First),
                ")&"),
           {")"});
  }
}

/// Clang's C++ allows no qualifier on an unnamed bit-field.
void unqualifyPadding(Translation &T, const FieldDecl *Field) {
  unsigned Start = T.token(Field->getBeginLoc());
  if (!T.is(T.next(Start, {tok::comma, tok::semi}), tok::semi))
    return;
  for (unsigned Token = Start; !T.is(Token, tok::colon); ++Token)
    if (T.is(Token, tok::kw_const) || T.is(Token, tok::kw_volatile))
      T.respell(Token, {});
}

/// The flexible array that a member ends in, however deep inside it.
const FieldDecl *innerFlexibleArray(const FieldDecl *Member) {
  const RecordDecl *Inner =
      Member->getType()->getBaseElementTypeUnsafe()->getAsRecordDecl();
  if (!Inner || !Inner->hasFlexibleArrayMember())
    return nullptr;
  const FieldDecl *Last = nullptr;
  for (const FieldDecl *Each : Inner->fields())
    Last = Each;
  return Last->getType()->isIncompleteArrayType() ? Last
                                                  : innerFlexibleArray(Last);
}

/// g++ refuses a flexible array that does not end the outermost structure.
void boundInnerFlexibleArrays(Translation &T) {
  llvm::DenseSet<const FieldDecl *> Done;
  for (const auto *Member : T.Found.declarations<FieldDecl>()) {
    const FieldDecl *Array = innerFlexibleArray(Member);
    if (!Array || !Member->getNextDeclInContext() ||
        T.isInSystemHeader(Array) || !Done.insert(Array).second)
      continue;
    if (auto Written =
            Array->getTypeSourceInfo()->getTypeLoc().getAs<ArrayTypeLoc>())
      T.insertAfter(T.token(Written.getLBracketLoc()), {"0"});
  }
}

} // namespace

void translateTags(Translation &T) {
  moveVolatileToUses(T);
  boundInnerFlexibleArrays(T);
  for (const auto *Field : T.Found.declarations<FieldDecl>())
    if (Field->isUnnamedBitField())
      unqualifyPadding(T, Field);
  for (const auto *Tag : T.Found.declarations<TagDecl>()) {
    if (!Tag->isThisDeclarationADefinition()) {
      if (Tag->isEnum() && Tag->isFirstDecl() &&
          !cast<EnumDecl>(Tag)->isFixed())
        T.unsupported(Tag->getLocation(),
                      "an enumeration used before it is defined");
      continue;
    }
    if (const auto *Record = dyn_cast<RecordDecl>(Tag))
      keepEmpty(T, Record);
    TokenSpan Span = definitionSpan(T, Tag);
    if (mustMove(T, Tag, Span)) {
      const Stmt *Within = T.Found.around(Tag).Parent;
      // Its enumerators would outlive the statement, and might hide other
      // names.
      if (Tag->isEnum() &&
          isa_and_nonnull<IfStmt, SwitchStmt, WhileStmt, DoStmt, ForStmt>(
              T.enclosingStatement(Within)))
        T.unsupported(Tag->getLocation(),
                      "an enumeration defined in a condition");
      T.hoist(Within, Span.Last, join(T.All.range(Span), ";"));
      T.moveOut(Span, T.is(Span.Last + 1, tok::semi)
                          ? Code()
                          : join(Tag->getKindName(), " ", T.nameOf(Tag)));
    }
    if (!Tag->getIdentifier() && T.isRenamed(Tag))
      T.insertBefore(T.next(Span.First, {tok::colon, tok::l_brace}),
                     join(T.nameOf(Tag), " "));
  }
}

} // namespace adppg
