#include "Writers.h"
#include "adppg/Analysis/TermPrinter.h"
#include "adppg/Program/Walk.h"

namespace adppg {

std::string printTypePrefix(const Variable &V) {
  if (!V.Of->isPointer())
    return V.Of->Spelling + " ";
  return (V.Of->Element->Const ? "const " : "") + V.Of->Element->Spelling +
         " *";
}

static std::string printLoad(const NamePrinter &Names, const Type &ValueType,
                             const Term *Base, const std::string &Offset) {
  return "adppg::loadAtOffset<" +
         (ValueType.isPointer() ? "void *" : ValueType.Spelling) + ">(" +
         printValue(Names, Base) + ", " + Offset + ")";
}

namespace {
class ValuePrinter : public TermPrinter {
public:
  explicit ValuePrinter(const NamePrinter &Names)
      : TermPrinter(Style::ParenthesizedOperations), Names(Names) {}

private:
  static PrintedTerm widen(const Type &ValueType, const std::string &Text) {
    return {ValueType.isPointer() ? Text : "adppg::Integer(" + Text + ")"};
  }

  std::optional<PrintedTerm> printSpecial(const Term *T) override {
    switch (T->Is) {
    case Term::Kind::Constant:
    case Term::Kind::Operation:
      return std::nullopt;
    case Term::Kind::Entry:
      return widen(*T->Var->Of, Names.getName(*T->Var));
    case Term::Kind::Extent:
      return {{Names.printLength(*T->Var, T->Value)}};
    case Term::Kind::Index:
      return widen(*T->Var->Of, Names.getDeclaredName(*T->Var));
    case Term::Kind::Address:
      return {{(T->Var->Of->isArray() ? "" : "&") + Names.getName(*T->Var)}};
    case Term::Kind::Offset:
      return {{"(const char *)" + print(T->Operands[0]) + " + " +
               print(T->Operands[1])}};
    case Term::Kind::Loaded:
      return widen(*T->Of, printLoad(Names, *T->Of, T->Operands[0], "0"));
    default:
      return printOperand(T, 0);
    }
  }

  const NamePrinter &Names;
};
} // namespace

std::string printValue(const NamePrinter &Names, const Term *T) {
  return ValuePrinter(Names).print(T);
}

std::string printLoad(const NamePrinter &Names, const MemoryReference &Ref) {
  return printLoad(Names, *Ref.ElementType, Ref.Base,
                   printValue(Names, Ref.Offset));
}

std::string printStore(const NamePrinter &Names, const MemoryReference &Ref,
                       const std::string &Value) {
  return (Ref.MustWrite ? "adppg::storeAtOffset(" : "adppg::storeIfChanged(") +
         printValue(Names, Ref.Base) + ", " + printValue(Names, Ref.Offset) +
         ", " + Value + ");";
}

TileWriter::UseSet::UseSet(llvm::ArrayRef<const Stmt *> Statements) {
  for (const Stmt *S : Statements)
    addUses(*S);
}

void TileWriter::UseSet::addUses(const Expr &Root) {
  forEachExpr(Root, [&](const Expr &E) {
    Exprs.push_back(&E);
    if (E.Var)
      Referenced.insert(E.Var);
    if (E.Is == Expr::Kind::Assign && E.Operands[0]->Var)
      Assigned.insert(E.Operands[0]->Var);
  });
}

void TileWriter::UseSet::addUses(const Stmt &Root) {
  forEachStmt(Root, [&](const Stmt &S) {
    Declared.insert(S.Declared.begin(), S.Declared.end());
    for (const Variable *V : S.Declared)
      if (V->Initial)
        Assigned.insert(V);
    forEachOwnExpr(S, [&](const Expr &E) { addUses(E); });
  });
}

void TileWriter::bindReference(const MemoryReference &Ref,
                               const std::string &Replacement) {
  for (const Expr *Lvalue : Ref.Lvalues)
    Bindings[Lvalue] = Replacement;
}

void TileWriter::unbindReference(const MemoryReference &Ref) {
  for (const Expr *Lvalue : Ref.Lvalues)
    Bindings.erase(Lvalue);
}

void TileWriter::emitLaneLoops(llvm::ArrayRef<LaneLoopInfo> LaneLoops,
                               const UseSet &Uses,
                               llvm::function_ref<void()> EmitBody) {
  // The innermost lane loop that has a copy of V; null if there is none or if V
  // is an index.
  auto FindOwner = [&](const Variable *V) -> const LaneLoopInfo * {
    for (const LaneLoopInfo &LaneLoop : LaneLoops)
      if (LaneLoop.Index == V)
        return nullptr;
    for (const LaneLoopInfo &LaneLoop : llvm::reverse(LaneLoops))
      if (LaneLoop.Privates && LaneLoop.Privates->contains(V))
        return &LaneLoop;
    return nullptr;
  };
  auto PrintCopy = [&](const Variable *V, const LaneLoopInfo &Owner) {
    return getArrayName(*V, Owner.ArraySuffix) + Owner.Subscripts;
  };
  for (const LaneLoopInfo &LaneLoop : LaneLoops) {
    Out.openBlock(LaneLoop.Header + " {");
    Out.addLine("const " + printTypePrefix(*LaneLoop.Index) +
                Names.getDeclaredName(*LaneLoop.Index) + " = " +
                LaneLoop.IndexValue + ";");
  }
  for (const Variable *V : Uses.Referenced)
    if (const LaneLoopInfo *Owner = FindOwner(V);
        Owner && !Uses.Declared.contains(V))
      Out.addLine(printTypePrefix(*V) + Names.getDeclaredName(*V) + " = " +
                  PrintCopy(V, *Owner) + ";");
  for (const Expr *E : Uses.Exprs)
    if (auto Binding = Bindings.find(E); Binding != Bindings.end())
      Out.addLine("auto &&" + Parent.ReplacementNames.lookup(E) + " = " +
                  Binding->second + ";");
  EmitBody();
  for (const Variable *V : Uses.Assigned)
    if (const LaneLoopInfo *Owner = FindOwner(V); Owner && Owner->WritesBack)
      Out.addLine(PrintCopy(V, *Owner) + " = " + Names.getDeclaredName(*V) +
                  ";");
  for (size_t Count = LaneLoops.size(); Count > 0; --Count)
    Out.closeBlock("}");
}

void TileWriter::quoteStatements(llvm::ArrayRef<const Stmt *> Statements) {
  bool HasContinue = llvm::any_of(Statements, [](const Stmt *S) {
    return containsStmt(*S, [&](const Stmt &Child) {
      return Child.Is == Stmt::Kind::Continue && !encloses(*S, *Child.Target);
    });
  });
  if (HasContinue)
    Out.openBlock("do {");
  for (const Stmt *S : Statements)
    Out.addLine(Code{S->Range});
  if (HasContinue)
    Out.closeBlock("} while (false);");
}

} // namespace adppg
