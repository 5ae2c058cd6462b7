#include "HelperLibrary.h"

#include "adppg/Plan/SpmdLoop.h"
#include "adppg/Source/UnusedName.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

namespace adppg::plain {
namespace {
using llvm::StringRef;

/// Each helper starts with a line `//: name`, and uses only those before it.
constexpr StringRef HelperSource =
#include "Helpers.cpp.in.inc"
    ;

bool isIdentifierCharacter(char Character) {
  return llvm::isAlnum(Character) || Character == '_' || Character == '$' ||
         !llvm::isASCII(Character);
}

/// Returns \p Text with each `@name` replaced by `Rename(name)`.
std::string
replaceMarkedNames(StringRef Text,
                   llvm::function_ref<std::string(StringRef)> Rename) {
  std::string Result;
  for (size_t MarkerOffset = 0;
       (MarkerOffset = Text.find('@')) != StringRef::npos;) {
    StringRef Identifier =
        Text.substr(MarkerOffset + 1).take_while(isIdentifierCharacter);
    Result += Text.take_front(MarkerOffset).str() +
              (Identifier.empty() ? "@" : Rename(Identifier));
    Text = Text.substr(MarkerOffset + 1 + Identifier.size());
  }
  return Result + Text.str();
}

/// Returns \p Text with an @ before each of \p HelperNames, except in comments
/// and member accesses.
std::string markHelperNames(StringRef Text,
                            const llvm::StringSet<> &HelperNames) {
  std::string Result;
  while (!Text.empty()) {
    StringRef Token =
        Text.starts_with("//")
            ? Text.take_until([](char Character) { return Character == '\n'; })
            : Text.take_while(isIdentifierCharacter);
    if (Token.empty())
      Token = Text.take_front();
    if (HelperNames.contains(Token) && !Result.ends_with('.'))
      Result += '@';
    Result += Token;
    Text = Text.drop_front(Token.size());
  }
  return Result;
}

template <class EditList, class Visitor>
void forEachText(EditList &Generated, Visitor Visit) {
  for (auto &Change : Generated.Changes)
    for (auto *Side : {&Change.Before, &Change.After})
      for (auto &Piece : *Side)
        if (auto *Text = std::get_if<std::string>(&Piece))
          Visit(*Text);
}

std::string printUserOperation(const Type &ValueType,
                               const std::string &Value) {
  return "@get_user_op<" + ValueType.Spelling +
         ">([](auto @left, auto @right) { return " + Value + "; })";
}
} // namespace

bool usesHelper(const Edits &Generated, StringRef HelperName) {
  bool IsUsed = false;
  forEachText(Generated, [&](const std::string &Text) {
    replaceMarkedNames(Text, [&](StringRef Identifier) {
      IsUsed |= Identifier == HelperName;
      return "";
    });
  });
  return IsUsed;
}

void addEditsWithHelpers(const Source &File, Edits Generated, Edits &Changes) {
  llvm::StringSet<> UsedNames;
  auto Rename = [&](StringRef Identifier) {
    UsedNames.insert(Identifier);
    return unusedName(
        File, Identifier.str(),
        [](const std::string &Conflicting) { return "mpi_" + Conflicting; });
  };
  forEachText(Generated, [&](std::string &Text) {
    Text = replaceMarkedNames(Text, Rename);
  });
  llvm::append_range(Changes.Changes, Generated.Changes);

  llvm::SmallVector<StringRef> Sections;
  HelperSource.split(Sections, "//: ", -1, /*KeepEmpty=*/false);
  llvm::StringSet<> HelperNames;
  for (StringRef Section : Sections)
    HelperNames.insert(Section.split('\n').first);
  std::string Text;
  for (StringRef Section : llvm::reverse(Sections))
    if (auto [HelperName, Body] = Section.split('\n');
        UsedNames.contains(HelperName))
      Text.insert(
          0, replaceMarkedNames(markHelperNames(Body, HelperNames), Rename));

  // After the dialect's lines, which choose what the C library declares.
  Changes.Prologue += "#define OMPI_SKIP_MPICXX 1 // Only MPI's C interface.\n"
                      "#define MPICH_SKIP_MPICXX 1\n"
                      "#include <mpi.h>\n";
  for (const char *Header : {"map", "vector"})
    if (StringRef(Text).contains(std::string("std::") + Header))
      Changes.Prologue += std::string("#include <") + Header + ">\n";
  Changes.Prologue += "\n" + Text + "\n";
}

std::string getMpiDatatype(const Type &ValueType) {
  if (!hasMpiDatatype(ValueType))
    return "";
  if (ValueType.Is == Type::Kind::Bool)
    return "MPI_C_BOOL";
  if (ValueType.Is == Type::Kind::Complex && ValueType.Element)
    return "MPI_C_" + StringRef(ValueType.Element->Spelling).upper() +
           "_COMPLEX";
  std::string TypeName = ValueType.Spelling;
  if (TypeName == "char")
    TypeName = ValueType.Signed ? "signed char" : "unsigned char";
  if (TypeName == "unsigned int")
    TypeName = "unsigned";
  std::ranges::replace(TypeName, ' ', '_');
  return "MPI_" + StringRef(TypeName).upper();
}

std::string printBroadcast(const NamePrinter &Names, const Variable &V,
                           const std::string &SourceRank,
                           const std::string &Comm) {
  std::string VariableName = Names.getName(V), Datatype = getMpiDatatype(*V.Of);
  return "MPI_Bcast(" +
         (Datatype.empty() ? "(void *)&" + VariableName + ", sizeof " +
                                 VariableName + ", MPI_BYTE"
                           : "&" + VariableName + ", 1, " + Datatype) +
         ", " + SourceRank + ", " + Comm + ");";
}

MpiReduction getMpiReduction(Combine Op, const Type &ValueType) {

  if (ValueType.Is == Type::Kind::Bool) {
    bool IsDisjunction = llvm::is_contained(
        {Combine::Add, Combine::BitOr, Combine::Or, Combine::Max}, Op);
    return Op == Combine::BitXor ? MpiReduction{"MPI_LXOR", "false"}
           : IsDisjunction       ? MpiReduction{"MPI_LOR", "false"}
                                 : MpiReduction{"MPI_LAND", "true"};
  }
  // Some MPI libraries saturate narrow sums, and compare unsigned as signed.
  auto GetArithmeticOp = [&](const char *NativeOp, const std::string &Symbol) {
    return ValueType.isInteger() && ValueType.Size < 4
               ? printUserOperation(ValueType,
                                    "(0u + @left) " + Symbol + " @right")
               : NativeOp;
  };
  auto GetMinMaxOp = [&](const char *NativeOp, const std::string &Symbol) {
    if (ValueType.isInteger() && ValueType.Signed)
      return std::string(NativeOp);
    return printUserOperation(
        ValueType, "@right " + Symbol + " @left" +
                       (ValueType.isInteger() ? "" : " || @left != @left") +
                       " ? @right : @left");
  };
  switch (Op) {
  case Combine::Add:
    return {GetArithmeticOp("MPI_SUM", "+"),
            ValueType.isInteger() ? "0" : "-0.0"};
  case Combine::Multiply:
    return {GetArithmeticOp("MPI_PROD", "*"), "1"};
  case Combine::BitAnd:
    return {"MPI_BAND", "~0"};
  case Combine::BitOr:
    return {"MPI_BOR", "0"};
  case Combine::BitXor:
    return {"MPI_BXOR", "0"};
  // A rank that made no update still has the initial value, which need not be 0
  // or 1.
  case Combine::And:
    return {printUserOperation(
                ValueType,
                "@right == 0 || (@right == 1 && @left) ? @right : @left"),
            ""};
  case Combine::Or:
    return {printUserOperation(ValueType, "@right == 1 ? @right : @left"), ""};
  case Combine::Min:
    return {GetMinMaxOp("MPI_MIN", "<"), ""};
  case Combine::Max:
    return {GetMinMaxOp("MPI_MAX", ">"), ""};
  case Combine::Extreme:
    break;
  }
  llvm_unreachable("MPI has no such reduction");
}

} // namespace adppg::plain
