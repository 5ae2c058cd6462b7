#ifndef ADPPG_LIB_CODEGEN_RUNTIME_INVARIANTPRINTER_H
#define ADPPG_LIB_CODEGEN_RUNTIME_INVARIANTPRINTER_H

#include "CodeGen/Common/CodeWriter.h"
#include "adppg/Analysis/TermPrinter.h"

namespace adppg {

/// Prints a loop-invariant term as an adppg::Expr, whose arithmetic neither
/// overflows nor traps. A wide term has that type.
class InvariantPrinter : public TermPrinter {
public:
  explicit InvariantPrinter(const NamePrinter &Names)
      : TermPrinter(Style::Minimal), Names(Names) {}

private:
  PrintedTerm printInfix(InfixOperation Operation) override;
  std::optional<PrintedTerm> printSpecial(const Term *T) override;

  const NamePrinter &Names;
};

} // namespace adppg

#endif
