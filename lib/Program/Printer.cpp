#include "adppg/Program/Printer.h"

#include "adppg/Program/Walk.h"

#include "llvm/ADT/StringExtras.h"

namespace adppg {
namespace {

std::string printType(const Type &T) {
  if (!T.Spelling.empty())
    return T.Spelling;
  switch (T.Is) {
  case Type::Kind::Void:
    return "void";
  case Type::Kind::Function:
    return "function";
  case Type::Kind::Pointer:
    return "pointer<" + printType(*T.Element) + ">";
  case Type::Kind::Array:
    return "array<" + printType(*T.Element) +
           (T.Size > 0 ? ", " + std::to_string(T.Size / T.Element->Size) : "") +
           ">";
  default:
    return "bytes<" + std::to_string(T.Size) + ">";
  }
}

class ProgramPrinter {
public:
  ProgramPrinter(const Program &Code, llvm::raw_ostream &Out)
      : Code(Code), Out(Out) {}

  void printFunction(const Function &F) {
    Out << "function " << F.Name << '(';
    llvm::interleaveComma(F.Parameters, Out,
                          [&](const Variable *V) { printVariable(*V); });
    Out << ')';
    printStmt(*F.Body);
    Out << '\n';
  }

private:
  void printVariable(const Variable &V) {
    Out << V.Name << ": " << printType(*V.Of);
    if (V.Initial) {
      Out << " = ";
      printExpr(*V.Initial);
    }
  }

  /// Prints `Name(operand, ...)`.
  void printNode(const std::string &Name, const Expr &E,
                 const char *Separator = ", ") {
    Out << Name << '(';
    llvm::interleave(
        E.Operands, Out, [&](const Expr *Operand) { printExpr(*Operand); },
        Separator);
    Out << ')';
  }

  void printInfix(const std::string &Symbol, const Expr &E) {
    printNode("", E, (" " + Symbol + " ").c_str());
  }

  void printExpr(const Expr &E) {
    using Kind = Expr::Kind;
    switch (E.Is) {
    case Kind::Integer:
      Out << E.Value;
      return;
    case Kind::Floating:
      Out << "floating<" << E.Name << '>';
      return;
    case Kind::String:
      (Out << '"').write_escaped(E.Name) << '"';
      return;
    case Kind::Variable:
      Out << E.Var->Name;
      return;
    case Kind::Function:
      Out << '&' << E.Callee->Name;
      return;
    case Kind::Load:
      return printNode("load", E);
    case Kind::Address:
      return printNode("address", E);
    case Kind::Dereference:
      return printNode("deref", E);
    case Kind::Member:
      return printNode("member<" + E.Name + ">", E);
    case Kind::Convert:
      return printNode("convert<" + printType(*E.Of) + ">", E);
    case Kind::Unary:
      return printNode(spelling(E.Op), E);
    case Kind::Binary:
      return printInfix(spelling(E.Op), E);
    case Kind::Conditional:
      return printNode("select", E);
    case Kind::Assign:
      Out << (E.YieldsOld ? "postfix" : "");
      return printInfix(
          std::string(E.Op == Operator::None ? "" : spelling(E.Op)) + "=", E);
    case Kind::Call:
      return printNode(E.Callee ? "call<" + E.Callee->Name + ">" : "call", E);
    case Kind::Initializers:
      return printNode("initializers", E);
    case Kind::CompoundLiteral:
      return printNode("literal", E);
    case Kind::VariableSize:
      return printNode("sizeof<" + printType(*E.Computed) + ">", E);
    case Kind::Statements:
      Out << "statements";
      return printStmt(*E.Body);
    case Kind::Opaque:
      return printNode("opaque<" + E.Name + ">", E);
    }
  }

  /// Starts a line for \p S, one level below the current one.
  void printStmt(const Stmt &S) {
    // In the order of Stmt::Kind.
    static constexpr std::array KindNames = {
        "empty", "expression", "declare", "compound", "if",    "for",
        "while", "do",         "switch",  "case",     "label", "goto",
        "break", "continue",   "return",  "opaque"};
    static_assert(KindNames.size() ==
                  static_cast<size_t>(Stmt::Kind::Opaque) + 1);
    (Out << '\n').indent(2 * ++Depth);
    for (const Block &B : Code.Blocks)
      if (llvm::is_contained(B.Statements, &S))
        Out << "DOALL ";
    Out << KindNames[static_cast<size_t>(S.Is)];
    if (const std::string &Name =
            S.Is == Stmt::Kind::Goto && S.Target ? S.Target->Name : S.Name;
        !Name.empty())
      Out << ' ' << Name;
    llvm::ListSeparator Separator(",");
    for (const Variable *V : S.Declared) {
      Out << Separator << ' ';
      printVariable(*V);
    }
    if (S.Declared.empty())
      forEachOwnExpr(S, [&](const Expr &E) {
        Out << Separator << ' ';
        printExpr(E);
      });
    forEachChild(S, [&](const Stmt &Child) { printStmt(Child); });
    --Depth;
  }

  const Program &Code;
  llvm::raw_ostream &Out;
  unsigned Depth = 0;
};

} // namespace

void printProgram(const Program &Code, llvm::raw_ostream &Out) {
  for (const Function &F : Code.Functions)
    if (F.Body)
      ProgramPrinter(Code, Out).printFunction(F);
}

} // namespace adppg
