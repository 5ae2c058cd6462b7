#ifndef ADPPG_LIB_CODEGEN_PLAINMPI_INSPECTORWRITER_H
#define ADPPG_LIB_CODEGEN_PLAINMPI_INSPECTORWRITER_H

#include "CodeGen/Common/CodeWriter.h"
#include "adppg/Analysis/TermPrinter.h"
#include "adppg/Plan/SpmdLoop.h"

namespace adppg::plain {

/// Prints the inspector: the code with which every rank computes which rank
/// accesses which elements.
class InspectorWriter : public TermPrinter {
public:
  InspectorWriter(const Context &Ctx, const Function &Func)
      : TermPrinter(Style::Minimal), Ctx(Ctx), Names(Ctx, Func) {}

  /// Defines the lengths of the variable-length arrays that \p Loop needs.
  void emitArrayLengths(const SpmdLoop &Loop, LineBuffer &Out);
  /// Fills in the footprint object of each array of \p Loop. A loop that \p
  /// IsRepeated may execute zero times, so it has no must-writes.
  void emitInspector(const SpmdLoop &Loop, const std::string &Suffix,
                     bool IsRepeated, LineBuffer &Out);

private:
  /// A wide term is a long long.
  std::optional<PrintedTerm> printSpecial(const Term *T) override;
  PrintedTerm printInfix(InfixOperation Operation) override;
  /// Names \p Index, distinctly from every other name in \p Spans.
  std::string declareIndexName(const Term *Index,
                               llvm::ArrayRef<ElementSpan> Spans);
  std::string printNest(const ElementSpan &Span);

  const Context &Ctx;
  NamePrinter Names;
  llvm::DenseMap<const Term *, std::string> TermNames;
};

/// Returns the name of the footprint of \p Array in the loop with \p Suffix.
std::string getFootprintName(const Variable &Array, const std::string &Suffix);

} // namespace adppg::plain

#endif
