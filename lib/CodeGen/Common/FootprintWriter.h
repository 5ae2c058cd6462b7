#ifndef ADPPG_LIB_CODEGEN_COMMON_FOOTPRINTWRITER_H
#define ADPPG_LIB_CODEGEN_COMMON_FOOTPRINTWRITER_H

#include "CodeWriter.h"
#include "adppg/Analysis/TermPrinter.h"

#include "llvm/ADT/StringSet.h"

namespace adppg {

/// The terms that a FootprintWriter may print for these accesses.
std::vector<const Term *> collectTerms(llvm::ArrayRef<Access> Accesses);
std::vector<const Term *> collectTerms(const Effects &Iteration);

/// Describes accesses to an adppg::Footprint, in the language of its describe()
/// method. Each is preceded by definitions of the names that it uses.
class FootprintWriter : TermPrinter {
public:
  /// \p DescriptorName names the adppg::Footprint. \p UsedTerms must include
  /// every term that will be printed.
  FootprintWriter(Context &C, const Function &Func, std::string DescriptorName,
                  llvm::ArrayRef<const Term *> UsedTerms, LineBuffer &Out);

  /// \p Entries must have been planned for \p Accesses.
  void emitAccesses(llvm::ArrayRef<Access> Accesses,
                    llvm::ArrayRef<FootprintEntry> Entries);
  /// Defines the cursors of \p Iteration. Must precede emitAccesses().
  void defineCursors(const Effects &Iteration);
  /// \p T as an adppg::Expr, or as an integer that converts to one. Unless \p T
  /// is a constant, the value is unknown if the footprint is not needed.
  std::string printExpr(const Term *T);

private:
  std::optional<PrintedTerm> printSpecial(const Term *T) override;
  std::string addName(const Term *T, const std::string &PreferredName);
  /// Returns a name for \p T, whose value is the C++ expression \p Argument.
  std::string defineParameter(const Term *T, const std::string &PreferredName,
                              std::string Argument);
  std::string defineVariable(const Term *T, const std::string &PreferredName,
                             const std::string &Initializer);
  void addStatement(const std::string &Statement);
  /// Emits the call that describes the pending statements.
  void flushStatements();
  void emitCall(const std::string &Call);
  /// The C++ call of \p MethodName that evaluates \p Text.
  std::string printEvaluation(const char *MethodName,
                              const std::string &Text) const;
  /// The unit in bytes of subscripts of the name for \p Pointer, or 0 if it has
  /// no elements but bytes.
  int64_t getElementSize(const Term *Pointer) const;
  std::string printBasePointer(const Term *Pointer);
  std::string printMemoryRange(const Term *Base, const Term *Offset,
                               const Term *Size);
  std::string printLoadedRange(const Term *Load);
  /// Returns an empty string if \p Entry is unconditional.
  std::string printGuard(const FootprintEntry &Entry);
  void emitEntry(const Access &A, const FootprintEntry &Entry);

  Context &C;
  Terms &Builder;
  NamePrinter Names;
  std::string DescriptorName;
  LineBuffer &Out;
  llvm::DenseMap<const Term *, std::string> DefinedNames;
  /// The names of the variables in the used terms, and all that are defined.
  llvm::StringSet<> ReservedNames, UsedNames;
  llvm::StringSet<> EmittedText;
  /// These are pending until flushStatements().
  std::vector<std::string> Parameters, Arguments, Statements;
};

} // namespace adppg

#endif
