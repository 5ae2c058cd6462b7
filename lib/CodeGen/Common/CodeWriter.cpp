#include "CodeWriter.h"

#include "adppg/Dialect/Dialect.h"
#include "adppg/Program/Walk.h"
#include "adppg/Source/UnusedName.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

namespace adppg {
namespace {

/// Declares \p Declarator with type \p T, if \p T is derived from built-in C
/// types.
std::optional<std::string> printType(const Type &T,
                                     const std::string &Declarator) {
  if (T.Volatile)
    return std::nullopt;
  if (T.isPointer())
    return printType(*T.Element, (T.Const ? "*const " : "*") + Declarator);
  if (T.isArray()) {
    if (T.Size == 0)
      return std::nullopt;
    bool NeedsParentheses =
        Declarator.starts_with('*') || Declarator.starts_with('&');
    return printType(*T.Element,
                     (NeedsParentheses ? "(" + Declarator + ")" : Declarator) +
                         "[" + std::to_string(T.Size / T.Element->Size) + "]");
  }
  if (T.Spelling.empty() && T.Is != Type::Kind::Void)
    return std::nullopt;
  return (T.Const ? "const " : "") +
         (T.Spelling.empty() ? "void" : T.Spelling) +
         (Declarator.empty() ? "" : " " + Declarator);
}

bool isLocatedBySymbol(const Variable &V) {
  return !V.External && (V.Owner || !V.File.empty());
}

} // namespace

bool NamePrinter::needsAccessor(const Variable &V) const {
  return isStaticOutOfScope(C, V, Func);
}

std::string NamePrinter::getAccessorName(const Variable &V) const {
  return makeUniqueName(isLocatedBySymbol(V)
                            ? "static" + std::to_string(V.Id) + "_" + V.Name
                            : "address_of_" + V.Name);
}

void NamePrinter::declareAccessor(const Variable &V, Edits &Changes) const {
  std::string Signature = (isLocatedBySymbol(V) ? "static adppg::HiddenStatic &"
                                                : "static void *") +
                          getAccessorName(V) + "()";
  if (Changes.Prologue.find(Signature) != std::string::npos)
    return;
  if (isLocatedBySymbol(V)) {
    // The runtime recognizes a symbol of this name as its own.
    Changes.Prologue +=
        Signature + " {\n  static adppg::HiddenStatic adppg_found(" +
        printFileLiteral(V.File.empty() ? C.File.options().Path : V.File) +
        ", " + printStringLiteral(V.Name) + ", " + std::to_string(V.Of->Size) +
        ");\n  return adppg_found;\n}\n";
    return;
  }
  Changes.Prologue += Signature + ";\n";
  std::string TargetName = cxxName(C.File, V.Name);
  if (!V.Declared.isValid()) {
    TargetName = makeUniqueName("extern_" + V.Name);
    Changes.Epilogue += "extern char " + TargetName + "[] __asm__(" +
                        printStringLiteral(V.Name) + ");\n";
  }
  Changes.Epilogue += Signature + " { return (void *)&" + TargetName + "; }\n";
}

std::string NamePrinter::getName(const Variable &V) const {
  if (needsAccessor(V)) {
    std::string PointerType =
        V.Of->isPointer() ? V.Of->Element->IsFile ? "_IO_FILE **" : "void **"
        : V.Of->Spelling.empty()
            ? "char (*)[" + std::to_string(std::max<int64_t>(V.Of->Size, 1)) +
                  "]"
            : V.Of->Spelling + " *";
    return "(*(" + PointerType + ")" + getAccessorName(V) +
           (isLocatedBySymbol(V) ? "().Address)" : "())");
  }
  bool IsShadowed = !V.Owner && llvm::any_of(C.Known.locals(Func),
                                             [&](const Variable *Local) {
                                               return Local->Name == V.Name;
                                             });
  return (IsShadowed ? "::" : "") + cxxName(C.File, V.Name);
}

std::string NamePrinter::getDeclaredName(const Variable &V) const {
  return cxxName(C.File, V.Name);
}

std::string NamePrinter::makeUniqueName(std::string PreferredName) const {
  return unusedName(
      C.File, std::move(PreferredName),
      [](const std::string &Conflicting) { return "adppg_" + Conflicting; });
}

std::string NamePrinter::printDeclaration(const Variable &V,
                                          bool AsReference) const {
  // The C compiler knew that nothing aliases such a local variable.
  const bool IsUnaliased =
      V.Stored == Variable::Storage::Automatic && !C.Known.escapes(V);
  const char *Reference = IsUnaliased ? "&__restrict " : "&";
  std::string Declarator = (AsReference ? Reference : "") + getName(V);
  std::optional<std::string> Declaration = printType(*V.Of, Declarator);
  return Declaration && V.HasPlainType
             ? *Declaration
             : "decltype(" + getName(V) + ") " + Declarator;
}

std::string NamePrinter::printFirstElement(const Variable &V,
                                           unsigned SubscriptCount) const {
  std::string Text = getName(V);
  for (unsigned Level = 0; Level < SubscriptCount; ++Level)
    Text += "[0]";
  return Text;
}

std::string NamePrinter::printElementType(const Variable &V,
                                          unsigned SubscriptCount) const {
  const Type *T = V.Of;
  for (unsigned Level = 0; Level < SubscriptCount; ++Level)
    T = T->Element;
  return V.HasPlainType && !T->Spelling.empty() && !T->Volatile
             ? (T->Const ? "const " : "") + T->Spelling
             : "__typeof__(" + printFirstElement(V, SubscriptCount) + ")";
}

std::string NamePrinter::printLength(const Variable &V,
                                     unsigned SubscriptCount) const {
  return "adppg::getArrayLength(sizeof " +
         printFirstElement(V, SubscriptCount) + ", sizeof " +
         printFirstElement(V, SubscriptCount + 1) + ")";
}

void LineBuffer::addLine(Code Line) {
  Line.insert(Line.begin(), std::string(2 * size_t{Depth}, ' '));
  Lines.push_back(std::move(Line));
}

void LineBuffer::openBlock(std::string Line) {
  addLine(std::move(Line));
  ++Depth;
}

void LineBuffer::closeBlock(std::string Line) {
  --Depth;
  addLine(std::move(Line));
}

Code LineBuffer::formatAsPrefix() const {
  Code Text;
  for (const Code &Line : Lines) {
    llvm::append_range(Text, Line);
    Text.emplace_back("\n" + BaseIndentation);
  }
  return Text;
}

Code LineBuffer::formatAsSuffix() const {
  Code Text;
  for (const Code &Line : Lines) {
    Text.emplace_back("\n" + BaseIndentation);
    llvm::append_range(Text, Line);
  }
  return Text;
}

LineBuffer LineBuffer::takeLines() {
  LineBuffer Result = *this;
  Lines.clear();
  return Result;
}

Code operator+(Code Left, const Code &Right) {
  llvm::append_range(Left, Right);
  return Left;
}

Code quoteExpr(const Expr &E) {
  if (E.Is == Expr::Kind::Integer && !E.Range.First.isValid())
    return {std::to_string(E.Value)};
  if (unconverted(E).Op == Operator::Comma)
    return {"(", E.Range, ")"};
  return {E.Range};
}

std::string printNonNegativeTest(const NamePrinter &Names,
                                 llvm::ArrayRef<const Variable *> Variables) {
  std::string Test;
  for (const Variable *V : Variables)
    Test += (Test.empty() ? "" : " && ") + Names.getName(*V) + " >= 0";
  return Test;
}

std::string printFileLiteral(std::string_view Path) {
  return printStringLiteral(llvm::sys::path::stem(Path));
}

std::string printStringLiteral(std::string_view Text) {
  std::string Literal;
  llvm::raw_string_ostream(Literal).write_escaped(Text);
  return '"' + Literal + '"';
}

} // namespace adppg
