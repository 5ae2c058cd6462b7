#include "Translation.h"

#include "adppg/Dialect/Dialect.h"
#include "adppg/Source/UnusedName.h"

#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace adppg {
namespace {

bool opens(tok::TokenKind Kind) {
  return Kind == tok::l_paren || Kind == tok::l_square || Kind == tok::l_brace;
}

/// The statement that ends where \p Node does, if that is another.
const Stmt *lastSubstatement(const Stmt *Node) {
  if (const auto *If = dyn_cast<IfStmt>(Node))
    return If->getElse() ? If->getElse() : If->getThen();
  const Stmt *Last = nullptr;
  if (isa<ForStmt, WhileStmt, SwitchStmt, SwitchCase, LabelStmt,
          AttributedStmt>(Node))
    for (const Stmt *Child : Node->children())
      Last = Child;
  return Last;
}

bool isBodyOf(const Stmt *Node, const Stmt *Parent) {
  if (const auto *If = dyn_cast<IfStmt>(Parent))
    return Node != If->getCond();
  if (const auto *Do = dyn_cast<DoStmt>(Parent))
    return Node == Do->getBody();
  return isa<ForStmt, WhileStmt, SwitchStmt>(Parent) &&
         Node == lastSubstatement(Parent);
}

} // namespace

Translation::Translation(Source &File)
    : File(File), Context(File.context()), All(File.tokens()), Found(Context) {
  findTopLevelItems();
  for (const auto *Each : Found.declarations<NamedDecl>())
    if (Found.around(Each).Function && !isa<FieldDecl>(Each))
      InnerNames.insert(Each->getIdentifier());
}

void Translation::findTopLevelItems() {
  llvm::DenseMap<unsigned, unsigned> FunctionEnds;
  for (const auto *Function : Found.declarations<FunctionDecl>())
    if (Function->doesThisDeclarationHaveABody())
      FunctionEnds[token(Function->getLocation())] =
          token(Function->getEndLoc());
  int Depth = 0;
  for (unsigned Token = 0; Token < All.size(); ++Token) {
    if (auto End = FunctionEnds.find(Token); End != FunctionEnds.end())
      ItemEnds.push_back(Token = std::max(Token, End->second));
    else if (is(Token, tok::l_brace) || is(Token, tok::r_brace))
      Depth += is(Token, tok::l_brace) ? 1 : -1;
    else if (Depth == 0 && is(Token, tok::semi))
      ItemEnds.push_back(Token);
  }
}

unsigned Translation::token(SourceLocation Where) {
  std::optional<unsigned> Index = All.find(Where);
  if (!Index)
    unsupported(Where, "code that lies partly in a system header");
  return Index.value_or(0);
}

TokenSpan Translation::span(SourceRange Range) {
  return {token(Range.getBegin()), token(Range.getEnd())};
}

TokenSpan Translation::statementSpan(const Stmt *Node) {
  const Stmt *Last = Node;
  while (const Stmt *Inner = lastSubstatement(Last))
    Last = Inner;
  TokenSpan Span = span(Node->getSourceRange());
  if (!isa<CompoundStmt, NullStmt, DeclStmt>(Last))
    ++Span.Last;
  return Span;
}

unsigned Translation::closing(unsigned Open) const {
  return next(Open + 1, {tok::r_paren, tok::r_square, tok::r_brace});
}

unsigned Translation::next(unsigned Start,
                           std::initializer_list<tok::TokenKind> Kinds) const {
  for (; Start < All.size(); ++Start) {
    if (llvm::is_contained(Kinds, All[Start].Kind))
      return Start;
    if (opens(All[Start].Kind))
      Start = closing(Start);
  }
  return All.size() - 1;
}

TokenSpan Translation::topLevelItem(unsigned Token) const {
  auto End = llvm::lower_bound(ItemEnds, Token);
  return {End == ItemEnds.begin() ? 0 : *std::prev(End) + 1,
          End == ItemEnds.end() ? All.size() - 1 : *End};
}

const Stmt *Translation::enclosingStatement(const Stmt *Node) const {
  while (Node) {
    const Stmt *Parent = Found.around(Node).Parent;
    if (Parent && (isa<CompoundStmt>(Parent) || isBodyOf(Node, Parent)))
      return Node;
    Node = Parent;
  }
  return nullptr;
}

bool Translation::isInSystemHeader(const Decl *Node) const {
  return Context.getSourceManager().isInSystemHeader(Node->getLocation());
}

void Translation::wrap(TokenSpan Span, Code Before, Code After) {
  if (!Obstacle)
    Changes.wrap(All.range(Span), std::move(Before), std::move(After));
}

void Translation::respell(TokenSpan Span, Code With) {
  if (!Obstacle)
    Changes.respell(All.range(Span), std::move(With));
}

void Translation::moveOut(TokenSpan Span, Code With) {
  if (!Obstacle)
    Changes.replace(All.range(Span), std::move(With));
}

void Translation::insertBefore(unsigned Token, Code Text) {
  wrap({Token, Token}, std::move(Text), {});
}

void Translation::insertAfter(unsigned Token, Code Text) {
  wrap({Token, Token}, {}, std::move(Text));
}

void Translation::prefix(const Expr *Node, const Code &Prefix) {
  if (isa<BinaryOperator, AbstractConditionalOperator>(Node->IgnoreImpCasts()))
    wrap(span(Node), join(Prefix, "("), {")"});
  else
    wrap(span(Node), Prefix, {});
}

std::string Translation::indentation(unsigned Token) const {
  return File.indentation(All.range({Token, Token}).First);
}

void Translation::startBlockWith(const CompoundStmt *Block, const Code &Line) {
  unsigned Brace = token(Block->getLBracLoc());
  insertAfter(Brace, join("\n", indentation(Brace + 1), Line));
}

void Translation::hoist(const Stmt *Within, unsigned Token, Code Line) {
  const Stmt *Statement = enclosingStatement(Within);
  TokenSpan Before = Statement ? statementSpan(Statement) : topLevelItem(Token);
  Hoisted &Place = HoistedLines[Before.First];
  Place.Before = Before;
  Place.NeedsBraces =
      Statement && !isa<CompoundStmt>(Found.around(Statement).Parent);
  Place.Lines.emplace(Token, std::move(Line));
}

void Translation::require(const std::string &Line) {
  if (!llvm::is_contained(Required, Line))
    Required.push_back(Line);
}

void Translation::unsupported(SourceLocation Where, const llvm::Twine &What) {
  if (!Obstacle)
    Obstacle = {DiagnosticKind::Unsupported,
                {Where.getRawEncoding()},
                ("this file runs sequentially: " + What +
                 " cannot be translated to C++")
                    .str()};
}

std::string Translation::freshName(const llvm::Twine &Stem) {
  unsigned &Count = NamesFromStem[Stem.str()];
  auto Next = [&](const std::string &) {
    return Stem.str() + std::to_string(++Count);
  };
  return unusedName(File, Next(""), Next);
}

void Translation::rename(const NamedDecl *Node, std::string Name) {
  NewNames.try_emplace(Node->getCanonicalDecl(), std::move(Name));
}

bool Translation::isRenamed(const NamedDecl *Node) const {
  return NewNames.contains(Node->getCanonicalDecl());
}

std::string Translation::nameOf(const NamedDecl *Node) {
  if (isa<TagDecl>(Node) && !Node->getIdentifier() && !isRenamed(Node))
    rename(Node, freshName("unnamed"));
  return isRenamed(Node) ? NewNames.at(Node->getCanonicalDecl())
                         : cxxName(File, Node->getName());
}

bool Translation::mayBeHidden(const NamedDecl *Node) const {
  return InnerNames.contains(Node->getIdentifier());
}

bool Translation::finish(Edits &Into) {
  for (const auto &[First, Place] : HoistedLines) {
    Code Lines{Place.NeedsBraces ? "{ " : ""};
    for (const auto &[Order, Line] : Place.Lines)
      llvm::append_range(Lines, join(Line, "\n", indentation(First)));
    wrap(Place.Before, std::move(Lines), {Place.NeedsBraces ? " }" : ""});
  }
  if (Obstacle) {
    File.report(*Obstacle);
    return false;
  }
  Into.Changes.insert(Into.Changes.begin(), Changes.Changes.begin(),
                      Changes.Changes.end());
  for (const std::string &Line : Required)
    Into.Opening += Line + '\n';
  Into.Opening += "extern \"C\" {\n";
  Into.Closing = Closing + "} // extern \"C\"\n";
  return true;
}

} // namespace adppg
