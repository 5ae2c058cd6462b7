#include "LoopRewriter.h"

#include "adppg/Source/UnusedName.h"

#include "llvm/ADT/STLExtras.h"

namespace adppg {

Variable &LoopRewriter::createVariable(const std::string &Name,
                                       const Type &Of) {
  auto GetNextName = [](const std::string &Used) { return Used + "_"; };
  std::string Unique = unusedName(File, Name, GetNextName);
  // Variables that earlier rewrites created have no token in the file.
  while (llvm::any_of(Created,
                      [&](const Variable *V) { return V->Name == Unique; }))
    Unique = unusedName(File, GetNextName(Unique), GetNextName);
  Variable &V = Tree.Variables.emplace_back(
      Variable{.Name = Unique,
               .Of = &Of,
               .Owner = &Owner,
               .Declared = Owner.Body->Range.First,
               .Id = static_cast<unsigned>(Tree.Variables.size())});
  Created.push_back(&V);
  return V;
}

const Expr &LoopRewriter::createLvalue(const Variable &V, TokenRange Range) {
  return createExpr(
      {.Is = Expr::Kind::Variable, .Of = V.Of, .Var = &V, .Range = Range});
}

const Expr &LoopRewriter::createLoad(const Variable &V, TokenRange Range) {
  return createExpr({.Is = Expr::Kind::Load,
                     .Of = V.Of,
                     .Operands = {&createLvalue(V, Range)},
                     .Range = Range});
}

const Stmt &
LoopRewriter::createDeclaration(std::vector<const Variable *> Declared) {
  return Tree.Stmts.emplace_back(
      Stmt{.Is = Stmt::Kind::Declaration,
           .Declared = std::move(Declared),
           .Range = {Loop.Range.First, Loop.Range.First}});
}

void LoopRewriter::encloseLoop(std::vector<const Stmt *> Before,
                               Code BeforeText,
                               const std::vector<const Stmt *> &After,
                               Code AfterText) {
  Stmt &Scope = Tree.Stmts.emplace_back(Stmt{.Is = Stmt::Kind::Compound,
                                             .Parent = Loop.Parent,
                                             .Children = std::move(Before),
                                             .Range = Loop.Range});
  Scope.Children.push_back(&Loop);
  llvm::append_range(Scope.Children, After);
  Stmt &Parent = makeMutable(*Loop.Parent);
  for (const Stmt **Child : {&Parent.Body, &Parent.Else})
    if (*Child == &Loop)
      *Child = &Scope;
  std::ranges::replace(Parent.Children, &Loop, &Scope);
  for (const Stmt *Child : Scope.Children)
    makeMutable(*Child).Parent = &Scope;

  const std::string Newline = "\n" + File.indentation(Loop.Range.First);
  BeforeText.insert(BeforeText.begin(), "{");
  BeforeText.emplace_back(Newline);
  AfterText.insert(AfterText.begin(), Newline);
  AfterText.emplace_back("}");
  // The scopes of earlier rewrites enclose this one.
  std::vector<Edit> &Scopes = Changes.Outer.Changes;
  Scopes.insert(Scopes.begin(),
                {Loop.Range, std::move(BeforeText), std::move(AfterText)});
}

} // namespace adppg
