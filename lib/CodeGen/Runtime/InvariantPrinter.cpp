#include "InvariantPrinter.h"

namespace adppg {

PrintedTerm InvariantPrinter::printInfix(InfixOperation Operation) {
  if (!Operation.Left.IsWide && !Operation.Right.IsWide)
    Operation.Left = {"adppg::Expr(" + Operation.Left.Text + ")"};
  return TermPrinter::printInfix(std::move(Operation));
}

std::optional<PrintedTerm> InvariantPrinter::printSpecial(const Term *T) {
  switch (T->Is) {
  case Term::Kind::Constant:
  case Term::Kind::Operation:
  case Term::Kind::Within:
    return std::nullopt;
  case Term::Kind::Entry:
    return PrintedTerm::makeNarrow(Names.getName(*T->Var));
  case Term::Kind::Extent:
    return PrintedTerm::makeNarrow(Names.printLength(*T->Var, T->Value));
  case Term::Kind::Choice:
    return {{printCall("adppg::makeSelect", T->Operands)}};
  case Term::Kind::Wrap:
    return {
        {printCall("adppg::convertTo<" + T->Of->Spelling + ">", T->Operands)}};
  default:
    return {{"adppg::makeUnknown()"}};
  }
}

} // namespace adppg
