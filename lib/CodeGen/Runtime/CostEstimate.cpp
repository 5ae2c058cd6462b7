#include "CostEstimate.h"

#include "adppg/Analysis/TermPrinter.h"
#include "adppg/Program/Walk.h"

#include "llvm/ADT/bit.h"

namespace adppg {
namespace {
using enum Operator;

class EstimatePrinter : public TermPrinter {
public:
  explicit EstimatePrinter(const NamePrinter &Names)
      : TermPrinter(Style::ParenthesizedOperands), Names(Names) {}

  bool Failed = false;

private:
  std::optional<PrintedTerm> printSpecial(const Term *T) override {
    switch (T->Is) {
    case Term::Kind::Constant:
      return {{std::to_string(T->Value) + ".0"}};
    case Term::Kind::Entry:
      Failed |= !T->Var->Of->isInteger() || Names.needsAccessor(*T->Var);
      return {{"double(" + Names.getName(*T->Var) + ")"}};
    case Term::Kind::Extent:
      return {{"double(" + Names.printLength(*T->Var, T->Value) + ")"}};
    case Term::Kind::Index:
      return {{"(" + printOperand(T, 0).Text + " + " + printOperand(T, 1).Text +
               ") / 2"}};
    case Term::Kind::Operation:
    case Term::Kind::Choice:
    case Term::Kind::Wrap:
    case Term::Kind::Within:
      return std::nullopt;
    default:
      Failed = true;
      return PrintedTerm{};
    }
  }

  PrintedTerm printInfix(InfixOperation Operation) override {
    const Term *Right = Operation.Source->Operands[1];
    // The program may have enabled trapping on division by zero.
    bool IsConstantDivision =
        Operation.Op == Divide && Right->isConstant() && !Right->equals(0);
    Failed |=
        !IsConstantDivision && !isComparison(Operation.Op) &&
        !llvm::is_contained({Add, Subtract, Multiply, And, Or}, Operation.Op);
    // A quotient by a power of two is exact, and so does not raise FE_INEXACT.
    if (auto Divisor = uint64_t(Right->Value); IsConstantDivision &&
                                               !llvm::has_single_bit(Divisor) &&
                                               llvm::isUInt<32>(Divisor)) {
      uint64_t Scale = 16 * llvm::bit_floor(Divisor);
      Operation.Left.Text += " * " + std::to_string(Scale / Divisor) + ".0";
      Operation.Right.Text = std::to_string(Scale) + ".0";
    }
    return TermPrinter::printInfix(std::move(Operation));
  }

  const NamePrinter &Names;
};

} // namespace

std::optional<std::string> printEstimate(const NamePrinter &Names,
                                         const Term *T) {
  EstimatePrinter Printer(Names);
  std::string Text = Printer.print(T);
  return Printer.Failed ? std::nullopt : std::optional(Text);
}

} // namespace adppg
