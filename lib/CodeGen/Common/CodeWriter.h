// What the code generators share: printing of names, types and lines of C++.
#ifndef ADPPG_LIB_CODEGEN_COMMON_CODEWRITER_H
#define ADPPG_LIB_CODEGEN_COMMON_CODEWRITER_H

#include "adppg/Plan/Plan.h"
#include "adppg/Source/Edits.h"

namespace adppg {

/// Prints variables and their types as code in one function must spell them.
class NamePrinter {
public:
  NamePrinter(const Context &C, const Function &Func) : C(C), Func(Func) {}

  /// The lvalue that refers to \p V.
  std::string getName(const Variable &V) const;
  /// The name under which to declare a replacement for \p V.
  std::string getDeclaredName(const Variable &V) const;
  /// Whether \p V is declared after this function, in another function, or only
  /// in another file. getName() then dereferences an accessor's result, with a
  /// type that matches only the size and representation of \p V.
  bool needsAccessor(const Variable &V) const;
  /// The function that returns the address of \p V, or its adppg::HiddenStatic.
  std::string getAccessorName(const Variable &V) const;
  void declareAccessor(const Variable &V, Edits &Changes) const;
  /// \p PreferredName, changed if it conflicts with one of the user's names.
  std::string makeUniqueName(std::string PreferredName) const;
  /// Declares a variable with the name and type of \p V, or a reference to that
  /// type.
  std::string printDeclaration(const Variable &V, bool AsReference) const;
  /// The C++ type of \p V after \p SubscriptCount subscripts.
  std::string printElementType(const Variable &V,
                               unsigned SubscriptCount) const;
  /// \p V with \p SubscriptCount subscripts of zero.
  std::string printFirstElement(const Variable &V,
                                unsigned SubscriptCount) const;
  /// The length of the array that \p V is after \p SubscriptCount subscripts.
  std::string printLength(const Variable &V, unsigned SubscriptCount) const;

private:
  const Context &C;
  const Function &Func;
};

/// Lines to insert around a statement, indented to match the user's code.
class LineBuffer {
public:
  explicit LineBuffer(std::string Indentation)
      : BaseIndentation(std::move(Indentation)) {}

  void addLine(Code Line);
  void addLine(std::string Line) { addLine(Code{std::move(Line)}); }
  /// Adds \p Line, and indents the lines after it.
  void openBlock(std::string Line);
  void closeBlock(std::string Line);

  /// Text to insert before a statement, which then starts a new line.
  Code formatAsPrefix() const;
  /// Text to insert after a statement.
  Code formatAsSuffix() const;
  /// Removes and returns the lines so far. The indentation depth is unchanged.
  LineBuffer takeLines();
  unsigned getDepth() const { return Depth; }

private:
  std::string BaseIndentation;
  unsigned Depth = 0;
  std::vector<Code> Lines;
};

Code operator+(Code Left, const Code &Right);

/// The user's expression \p E, usable as a function argument.
Code quoteExpr(const Expr &E);
/// The test that none of \p Variables is negative; empty if there are none.
std::string printNonNegativeTest(const NamePrinter &Names,
                                 llvm::ArrayRef<const Variable *> Variables);
/// \p Text as a C++ string literal, safe in a comment too.
std::string printStringLiteral(std::string_view Text);
/// The string literal that identifies the source file \p Path to
/// adppg/statics.h.
std::string printFileLiteral(std::string_view Path);

} // namespace adppg

#endif
