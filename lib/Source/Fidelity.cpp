#include "Fidelity.h"

#include "Layout.h"
#include "Lexing.h"
#include "Options.h"

#include "clang/Basic/TargetInfo.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace adppg {
namespace {

/// Catches options that a wrapper script or a specs file adds.
bool haveSameScalarTypes(const ClangSetup &Setup, const Preprocessor &PP) {
  const TargetInfo &Target = PP.getTargetInfo();
  const std::pair<StringRef, long> ExpectedValues[] = {
      {"__SIZEOF_LONG__", Target.getLongWidth() / 8},
      {"__SIZEOF_POINTER__", Target.getPointerWidth(LangAS::Default) / 8},
      {"__SIZEOF_WCHAR_T__", Target.getWCharWidth() / 8},
      {"__SIZEOF_LONG_DOUBLE__", Target.getLongDoubleWidth() / 8},
      {"__CHAR_UNSIGNED__", !PP.getLangOpts().CharIsSigned}};
  return llvm::all_of(ExpectedValues, [&](const auto &Entry) {
    return Setup.getMacroValue(Entry.first) == Entry.second;
  });
}

/// Whether gcc's pragma or attribute \p Name may change the program's meaning.
/// \p Arguments is the text after the name.
bool changesMeaning(StringRef Name, StringRef Arguments) {
  if (Name == "scalar_storage_order" || Name == "hardbool")
    return true;
  if (Name == "target")
    return Arguments.contains("387") || Arguments.contains("both");
  if (Name != "optimize")
    return false;
  SmallVector<StringRef> Words;
  llvm::SplitString(Arguments.split("//").first.split("/*").first, Words,
                    " \t\",()");
  return !llvm::all_of(Words, [](StringRef Word) {
    const std::string Option = (Word.starts_with("-")   ? ""
                                : Word.starts_with("O") ? "-"
                                : isDigit(Word.front()) ? "-O"
                                                        : "-f") +
                               Word.str();
    // These two only permit optimizations.
    return isHarmlessOption(Option) || Option == "-ffast-math" ||
           Option == "-fno-math-errno";
  });
}

std::optional<Discrepancy> findIgnoredPragma(const Tokens &All) {
  for (unsigned Index = 0; Index <= All.size(); ++Index)
    for (const Tokens::Pragma &Pragma : All.pragmasBefore(Index)) {
      StringRef Text = Pragma.Text;
      Text.consume_front("GCC");
      auto [Name, Arguments] = llvm::getToken(Text, " \t(\"");
      if (changesMeaning(Name, Arguments))
        return Discrepancy{Pragma.Location,
                           "the analysis does not model '#pragma " +
                               Pragma.Text + "'"};
    }
  return std::nullopt;
}

std::optional<Discrepancy> findIgnoredAttribute(const Tokens &All) {
  // The token that closes the bracket at Open.
  auto FindClosing = [&](unsigned Open) {
    for (int Depth = 0; Open + 1 < All.size(); ++Open) {
      const tok::TokenKind Kind = All[Open].Kind;
      Depth += llvm::is_contained({tok::l_paren, tok::l_square}, Kind);
      Depth -= llvm::is_contained({tok::r_paren, tok::r_square}, Kind);
      if (Depth == 0)
        break;
    }
    return Open;
  };
  unsigned AttributeEnd = 0;
  for (unsigned Index = 0; Index + 1 < All.size(); ++Index) {
    const tok::TokenKind Kind = All[Index].Kind;
    const tok::TokenKind NextKind = All[Index + 1].Kind;
    if (Kind == tok::kw___attribute ||
        (Kind == tok::l_square && NextKind == tok::l_square))
      AttributeEnd = FindClosing(Index + 1);
    if (Index >= AttributeEnd || Kind != tok::identifier)
      continue;
    const StringRef Name = All[Index].Name->getName().trim('_');
    if (changesMeaning(
            Name, NextKind == tok::l_paren
                      ? All.expandedText({Index + 1, FindClosing(Index + 1)})
                      : ""))
      return Discrepancy{All[Index].Location,
                         "the analysis does not model this '" + Name.str() +
                             "' attribute"};
  }
  return std::nullopt;
}

/// A header that -include names cannot be edited.
bool isInForcedHeader(ByteRange Written, const Tokens &All) {
  const SourceManager &SM = All.preprocessor().getSourceManager();
  return SM.isBeforeInTranslationUnit(
      Written.Begin, SM.getLocForStartOfFile(SM.getMainFileID()));
}

/// Whether the C compiler decides the first \p Count conditions as Clang did.
bool haveSameBranches(const SourceOptions &Options, const Tokens &All,
                      const Directives &Seen, size_t Count) {
  Directives Probes{{}, Seen.Includes};
  llvm::copy_if(
      Seen.Pins, std::back_inserter(Probes.Pins),
      [](const Directives::Pin &Pin) { return Pin.OnlyResolvesPath; });
  std::string FinalTests;
  for (size_t Index = 0; Index < Count; ++Index) {
    const auto &[Written, Holds] = Seen.Conditions[Index];
    if (isInForcedHeader(Written, All))
      continue;
    const std::string Marker = "ADPPG_BRANCH_" + std::to_string(Index);
    Probes.Pins.push_back({Written, bytesOf(Written, All.preprocessor()).str() +
                                        "\n#define " + Marker});
    FinalTests +=
        (Holds ? "#ifndef " : "#ifdef ") + Marker + "\n#error\n#endif\n";
  }
  return compilerPreprocesses(Options, layOut(All, Probes, {}).Text + "\n\n" +
                                           FinalTests);
}

std::optional<Discrepancy> findDifferingCondition(const SourceOptions &Options,
                                                  const Tokens &All,
                                                  const Directives &Seen) {
  const size_t Count = Seen.Conditions.size();
  if (Count == 0 || haveSameBranches(Options, All, Seen, Count))
    return std::nullopt;
  const Directives::Condition &First = *llvm::partition_point(
      ArrayRef(Seen.Conditions).drop_back(),
      [&](const Directives::Condition &Condition) {
        return haveSameBranches(Options, All, Seen,
                                &Condition - Seen.Conditions.data() + 1);
      });
  return Discrepancy{First.Written.Begin,
                     "Clang and the C compiler decide this condition "
                     "differently"};
}

} // namespace

std::optional<Discrepancy> findDiscrepancy(const SourceOptions &Options,
                                           const ClangSetup &Setup,
                                           const Tokens &All,
                                           const Directives &Seen) {
  const SourceManager &SM = All.preprocessor().getSourceManager();
  const SourceLocation Start = SM.getLocForStartOfFile(SM.getMainFileID());
  if (Setup.RejectionReason)
    return Discrepancy{Start, *Setup.RejectionReason};
  if (!haveSameScalarTypes(Setup, All.preprocessor()))
    return Discrepancy{Start, "Clang and the C compiler have different scalar "
                              "types"};
  if (std::optional<Discrepancy> Found = findIgnoredPragma(All))
    return Found;
  if (std::optional<Discrepancy> Found = findIgnoredAttribute(All))
    return Found;
  for (const Directives::Pin &Pin : Seen.Pins)
    if (isInForcedHeader(Pin.Written, All))
      return Discrepancy{Pin.Written.Begin,
                         "C++ may read this directive differently, and "
                         "-include brings it in"};
  return findDifferingCondition(Options, All, Seen);
}

} // namespace adppg
