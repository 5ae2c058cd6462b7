#ifndef ADPPG_ANALYSIS_TERMPRINTER_H
#define ADPPG_ANALYSIS_TERMPRINTER_H

#include "adppg/Analysis/Term.h"

#include "llvm/ADT/ArrayRef.h"

#include <string>

namespace adppg {

/// From the highest to the lowest. Bitwise operators and shifts are always
/// parenthesized.
enum class Precedence : uint8_t {
  Primary,
  Multiplicative,
  Additive,
  Relational,
  LogicalAnd,
  LogicalOr,
  Bitwise,
};

Precedence getPrecedence(Operator Op);

struct PrintedTerm {
  std::string Text;
  /// The value has the printer's arithmetic type, in which operations do not
  /// overflow. Otherwise it has an integer type of the source program.
  bool IsWide = true;
  Precedence Outermost = Precedence::Primary;

  /// Returns a literal or a variable, in its source type.
  static PrintedTerm makeNarrow(std::string Text) {
    return {std::move(Text), /*IsWide=*/false};
  }
};

/// Prints a term as a C++ expression. This class has the traversal, the infix
/// operators and the parentheses; a subclass spells the leaves and any operator
/// that its target treats specially.
class TermPrinter {
public:
  virtual ~TermPrinter() = default;

  std::string print(const Term *T) { return printSubterm(T).Text; }

protected:
  enum class Style : uint8_t {
    /// Parentheses only for correctness or clarity, and `a - 1` for `a + -1`.
    Minimal,
    /// Parentheses around each operand that is not a leaf.
    ParenthesizedOperands,
    /// Parentheses around each operation, so that the result is an operand.
    ParenthesizedOperations,
  };

  /// An operation whose operands are printed, but not yet parenthesized.
  struct InfixOperation {
    const Term *Source;
    Operator Op; ///< Subtract if Source adds a negative constant.
    PrintedTerm Left, Right;
  };

  explicit TermPrinter(Style Layout) : Layout(Layout) {}

  /// Is called first for every subterm. It may return nothing for a Constant,
  /// an Operation or a Choice, which are then printed as in C, and for a Wrap
  /// or a Within, which are then printed as their first operand.
  virtual std::optional<PrintedTerm> printSpecial(const Term *T) = 0;
  /// Joins the operands. An override may first convert them.
  virtual PrintedTerm printInfix(InfixOperation Operation);

  PrintedTerm printSubterm(const Term *T);
  /// Prints an operand of \p Parent, with the parentheses of
  /// Style::ParenthesizedOperands.
  PrintedTerm printOperand(const Term *Parent, size_t OperandIndex);
  /// Returns `Callee(Arguments...)`. Prints \p Arguments from left to right.
  std::string printCall(const std::string &Callee,
                        llvm::ArrayRef<const Term *> Arguments);

private:
  PrintedTerm printOperation(const Term *T);
  PrintedTerm printChoice(const Term *T);

  Style Layout;
};

/// Prints any term with the source program's names, for stage dumps.
std::string printTerm(const Term *T);

} // namespace adppg

#endif
