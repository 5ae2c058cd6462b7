// Lowers statements.
#include "Lowering.h"

#include "clang/AST/Stmt.h"
#include "llvm/Support/SaveAndRestore.h"

using llvm::dyn_cast;
using llvm::isa;
using llvm::SaveAndRestore;

namespace adppg::frontend {
namespace {

/// Keeps this stage and the later ones, which all recurse, within their stack.
constexpr unsigned MaxStatementDepth = 4096;

} // namespace

Stmt *Lowering::statement(const clang::Stmt *Written) {
  if (!Written)
    return nullptr;
  Stmt &Lowered = Code.Stmts.emplace_back();
  Lowered.Parent = CurrentStatement;
  const SaveAndRestore<const Stmt *> Within(CurrentStatement, &Lowered);
  const SaveAndRestore Deeper(StatementDepth, StatementDepth + 1);
  if (StatementDepth <= MaxStatementDepth) {
    fillStatement(*Written, Lowered);
    return &Lowered;
  }
  const Position First = positionOf(Written->getBeginLoc());
  Lowered.Range = {First, First};
  if (!File.hasErrors())
    File.report({DiagnosticKind::Error, First,
                 "statements and labels are nested more than " +
                     std::to_string(MaxStatementDepth) + " deep"});
  return &Lowered;
}

void Lowering::fillStatement(const clang::Stmt &Written, Stmt &Lowered) {
  if (const auto *Attributed = dyn_cast<clang::AttributedStmt>(&Written)) {
    fillStatement(*Attributed->getSubStmt(), Lowered);
    // A loop's hints are pragmas, which are not among its tokens.
    if (!Lowered.isLoop())
      Lowered.Range.First = positionOf(Written.getBeginLoc());
    return;
  }
  if (const auto *Value = dyn_cast<clang::Expr>(&Written)) {
    Lowered.Is = Stmt::Kind::Expression;
    Lowered.Value = expression(Value);
    Lowered.Range = rangeOf(*Value);
    Lowered.Range.Last = tokenAfter(File, Lowered.Range.Last);
    return;
  }

  Lowered.Range.First = positionOf(Written.getBeginLoc());
  if (fillControl(Written, Lowered))
    return;
  Lowered.Range.Last = positionOf(Written.getEndLoc());
  if (const auto *Compound = dyn_cast<clang::CompoundStmt>(&Written)) {
    Lowered.Is = Stmt::Kind::Compound;
    for (const clang::Stmt *Child : Compound->body())
      Lowered.Children.push_back(statement(Child));
  } else if (const auto *Declaration = dyn_cast<clang::DeclStmt>(&Written)) {
    Lowered.Is = Stmt::Kind::Declaration;
    for (clang::Decl *Declared : Declaration->decls())
      declare(*Declared, Lowered);
  } else if (fillJump(Written, Lowered)) {
    Lowered.Range.Last = tokenAfter(File, Lowered.Range.Last);
  } else if (!isa<clang::NullStmt>(Written)) {
    fillOpaque(Written, Lowered);
  }
}

/// The statements that have a body.
bool Lowering::fillControl(const clang::Stmt &Written, Stmt &Lowered) {
  if (const auto *If = dyn_cast<clang::IfStmt>(&Written)) {
    Lowered.Is = Stmt::Kind::If;
    Lowered.Value = expression(If->getCond());
    Lowered.Body = statement(If->getThen());
    Lowered.Else = statement(If->getElse());
  } else if (const auto *For = dyn_cast<clang::ForStmt>(&Written)) {
    Lowered.Is = Stmt::Kind::For;
    Lowered.Header = {Lowered.Range.First, positionOf(For->getRParenLoc())};
    Lowered.Init = statement(For->getInit());
    Lowered.Value = expression(For->getCond());
    Lowered.Step = expression(For->getInc());
    Lowered.Body = body(For->getBody(), Lowered);
  } else if (const auto *While = dyn_cast<clang::WhileStmt>(&Written)) {
    Lowered.Is = Stmt::Kind::While;
    Lowered.Header = {Lowered.Range.First, positionOf(While->getRParenLoc())};
    Lowered.Value = expression(While->getCond());
    Lowered.Body = body(While->getBody(), Lowered);
  } else if (const auto *Do = dyn_cast<clang::DoStmt>(&Written)) {
    Lowered.Is = Stmt::Kind::Do;
    Lowered.Body = body(Do->getBody(), Lowered);
    Lowered.Value = expression(Do->getCond());
    Lowered.Range.Last = tokenAfter(File, positionOf(Do->getRParenLoc()));
    return true;
  } else if (const auto *Switch = dyn_cast<clang::SwitchStmt>(&Written)) {
    Lowered.Is = Stmt::Kind::Switch;
    Lowered.Value = expression(Switch->getCond());
    Lowered.Body = body(Switch->getBody(), Lowered);
  } else if (const auto *Case = dyn_cast<clang::SwitchCase>(&Written)) {
    Lowered.Is = Stmt::Kind::Case;
    Lowered.Name = isa<clang::DefaultStmt>(Case) ? "default" : "";
    Lowered.Body = statement(Case->getSubStmt());
  } else if (const auto *Label = dyn_cast<clang::LabelStmt>(&Written)) {
    Lowered.Is = Stmt::Kind::Label;
    Lowered.Name = Label->getName();
    Labels[Label->getDecl()] = &Lowered;
    Lowered.Body = statement(Label->getSubStmt());
  } else {
    return false;
  }
  Lowered.Range.Last = (Lowered.Else ? Lowered.Else : Lowered.Body)->Range.Last;
  return true;
}

/// Only the body: as in GCC, a jump in a loop's header is the outer loop's.
const Stmt *Lowering::body(const clang::Stmt *Written, Stmt &Owner) {
  const SaveAndRestore<const Stmt *> Breaks(BreakTarget, &Owner);
  const SaveAndRestore<const Stmt *> Continues(
      ContinueTarget, Owner.isLoop() ? &Owner : ContinueTarget);
  return statement(Written);
}

bool Lowering::fillJump(const clang::Stmt &Written, Stmt &Lowered) {
  if (const auto *Return = dyn_cast<clang::ReturnStmt>(&Written)) {
    Lowered.Is = Stmt::Kind::Return;
    Lowered.Value = expression(Return->getRetValue());
  } else if (const auto *Goto = dyn_cast<clang::GotoStmt>(&Written)) {
    Lowered.Is = Stmt::Kind::Goto;
    Gotos.emplace_back(&Lowered, Goto->getLabel());
  } else if (isa<clang::BreakStmt>(Written) && BreakTarget) {
    Lowered.Is = Stmt::Kind::Break;
    Lowered.Target = BreakTarget;
  } else if (isa<clang::ContinueStmt>(Written) && ContinueTarget) {
    Lowered.Is = Stmt::Kind::Continue;
    Lowered.Target = ContinueTarget;
  } else {
    return false;
  }
  return true;
}

void Lowering::fillOpaque(const clang::Stmt &Written, Stmt &Lowered) {
  Lowered.Is = Stmt::Kind::Opaque;
  Lowered.Name = isa<clang::AsmStmt>(Written)            ? "asm"
                 : isa<clang::IndirectGotoStmt>(Written) ? "computed goto"
                                                         : "compiler extension";
  for (const clang::Stmt *Child : Written.children())
    if (const auto *Operand = llvm::dyn_cast_if_present<clang::Expr>(Child))
      Lowered.Operands.push_back(escaping(*Operand));
    else if (Child)
      Lowered.Children.push_back(statement(Child));
  Lowered.Range.Last = Lowered.Children.empty()
                           ? tokenAfter(File, Lowered.Range.Last)
                           : Lowered.Children.back()->Range.Last;
}

void Lowering::resolveGotos() {
  for (const auto &[Goto, Label] : std::exchange(Gotos, {}))
    Goto->Target = Labels.lookup(Label);
  Labels.clear();
}

} // namespace adppg::frontend
