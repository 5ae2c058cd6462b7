#include "adppg/Analysis/TermPrinter.h"

#include "adppg/Program/Walk.h"

#include "llvm/ADT/StringExtras.h"

namespace adppg {
namespace {

bool needsParentheses(Precedence Outer, Precedence Inner, bool IsRightOperand) {
  using enum Precedence;
  return Inner != Primary &&
         (Inner > Outer || Inner == Bitwise || Outer == Bitwise ||
          (Inner == Outer && (IsRightOperand || Outer == Relational)) ||
          (Outer == LogicalOr && Inner == LogicalAnd));
}

PrintedTerm parenthesize(const PrintedTerm &Printed) {
  return {"(" + Printed.Text + ")", Printed.IsWide};
}

class DumpPrinter : public TermPrinter {
public:
  DumpPrinter() : TermPrinter(Style::Minimal) {}

private:
  std::optional<PrintedTerm> printSpecial(const Term *T) override {
    switch (T->Is) {
    case Term::Kind::Constant:
    case Term::Kind::Operation:
    case Term::Kind::Choice:
      return std::nullopt;
    case Term::Kind::Entry:
    case Term::Kind::Index:
      return {{T->Var->Name}};
    case Term::Kind::Extent:
      return {
          {"extent(" + T->Var->Name + ", " + std::to_string(T->Value) + ")"}};
    case Term::Kind::Unknown:
      return {{"unknown"}};
    case Term::Kind::Wrap:
      return {{printCall("wrap<" + T->Of->Spelling + ">", T->Operands)}};
    case Term::Kind::Within:
      return {{printCall("within", T->Operands)}};
    case Term::Kind::Loaded:
      return {{printCall("load", T->Operands)}};
    case Term::Kind::Address:
      return {{"&" + T->Var->Name}};
    case Term::Kind::Offset:
      return {{printCall("offset", T->Operands)}};
    case Term::Kind::Cursor:
      return {{"cursor" + std::to_string(T->Value)}};
    case Term::Kind::Private:
      return {{"private" + std::to_string(T->Value)}};
    case Term::Kind::ReadOnly:
      return {{"readonly"}};
    case Term::Kind::Stream:
      return {{"stream"}};
    case Term::Kind::Function:
      return {{"&" + T->Callee->Name}};
    }
    llvm_unreachable("unknown kind of term");
  }
};
} // namespace

Precedence getPrecedence(Operator Op) {
  switch (Op) {
  case Operator::Multiply:
  case Operator::Divide:
  case Operator::Remainder:
    return Precedence::Multiplicative;
  case Operator::Add:
  case Operator::Subtract:
    return Precedence::Additive;
  case Operator::And:
    return Precedence::LogicalAnd;
  case Operator::Or:
    return Precedence::LogicalOr;
  default:
    return isComparison(Op) ? Precedence::Relational : Precedence::Bitwise;
  }
}

PrintedTerm TermPrinter::printSubterm(const Term *T) {
  if (std::optional<PrintedTerm> Special = printSpecial(T))
    return std::move(*Special);
  switch (T->Is) {
  case Term::Kind::Constant:
    return PrintedTerm::makeNarrow(T->Value == INT64_MIN
                                       ? "(-__LONG_LONG_MAX__ - 1)"
                                       : std::to_string(T->Value));
  case Term::Kind::Operation:
    return printOperation(T);
  case Term::Kind::Choice:
    return printChoice(T);
  case Term::Kind::Wrap:
  case Term::Kind::Within:
    return printSubterm(T->Operands[0]);
  default:
    llvm_unreachable("printSpecial must print this kind of term");
  }
}

PrintedTerm TermPrinter::printOperand(const Term *Parent, size_t OperandIndex) {
  const Term *Operand = Parent->Operands[OperandIndex];
  PrintedTerm Printed = printSubterm(Operand);
  return Layout == Style::ParenthesizedOperands && !Operand->Operands.empty()
             ? parenthesize(Printed)
             : Printed;
}

std::string TermPrinter::printCall(const std::string &Callee,
                                   llvm::ArrayRef<const Term *> Arguments) {
  std::vector<std::string> Printed;
  for (const Term *Argument : Arguments)
    Printed.push_back(print(Argument));
  return Callee + "(" + llvm::join(Printed, ", ") + ")";
}

PrintedTerm TermPrinter::printOperation(const Term *T) {
  InfixOperation Operation{T, T->Op, printOperand(T, 0), printOperand(T, 1)};
  const Term *Right = T->Operands[1];
  if (Layout == Style::Minimal && T->Op == Operator::Add &&
      Right->isConstant() && Right->Value < 0 && Right->Value != INT64_MIN) {
    Operation.Op = Operator::Subtract;
    Operation.Right.Text = std::to_string(-Right->Value);
  }
  return printInfix(std::move(Operation));
}

PrintedTerm TermPrinter::printInfix(InfixOperation Operation) {
  auto &[Source, Op, Left, Right] = Operation;
  const Precedence Outer = getPrecedence(Op);
  if (needsParentheses(Outer, Left.Outermost, /*IsRightOperand=*/false))
    Left = parenthesize(Left);
  if (needsParentheses(Outer, Right.Outermost, /*IsRightOperand=*/true))
    Right = parenthesize(Right);
  PrintedTerm Printed{Left.Text + " " + spelling(Op) + " " + Right.Text,
                      Left.IsWide || Right.IsWide, Outer};
  return Layout == Style::ParenthesizedOperations ? parenthesize(Printed)
                                                  : Printed;
}

PrintedTerm TermPrinter::printChoice(const Term *T) {
  std::string Text = printOperand(T, 0).Text;
  Text += " ? " + printOperand(T, 1).Text;
  Text += " : " + printOperand(T, 2).Text;
  return PrintedTerm::makeNarrow(
      Layout == Style::ParenthesizedOperands ? Text : "(" + Text + ")");
}

std::string printTerm(const Term *T) { return DumpPrinter().print(T); }

} // namespace adppg
