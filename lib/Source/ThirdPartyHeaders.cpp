#include "ThirdPartyHeaders.h"

#include "Lexing.h"

#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/HeaderSearchOptions.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace adppg {
namespace {

/// Text that shows a use of a C keyword, and the keyword's C++ definition.
constexpr std::pair<StringRef, StringRef> KeywordDefinitions[] = {
    {"_Bool", "#define _Bool bool\n"},
    {"assert", "#define _Static_assert static_assert\n"},
    {"_Alignof", "#define _Alignof alignof\n"},
    {"_Alignas", "#define _Alignas alignas\n"},
    {"_Thread_local", "#define _Thread_local thread_local\n"},
    {"_Noreturn", "#define _Noreturn __attribute__((__noreturn__))\n"},
    {"restrict", "#define restrict __restrict\n"}};

class ThirdPartyRecorder : public PPCallbacks {
public:
  ThirdPartyRecorder(Preprocessor &PP, std::vector<Directives::Pin> &Pins)
      : PP(PP), SM(PP.getSourceManager()), Pins(Pins) {}

  void InclusionDirective(SourceLocation Hash, const Token &, StringRef Name,
                          bool, CharSourceRange, OptionalFileEntryRef,
                          StringRef, StringRef, const Module *, bool,
                          SrcMgr::CharacteristicKind) override {
    IncludedName = Name;
    if (IsThirdParty.empty())
      Current = {isUserLocation(Hash, PP) ? Hash : SourceLocation()};
  }

  void LexedFileChanged(FileID File, LexedFileChangeReason Reason,
                        SrcMgr::CharacteristicKind Kind, FileID,
                        SourceLocation) override {
    if (Reason == LexedFileChangeReason::EnterFile) {
      if (!IsThirdParty.empty() ||
          (Current.Hash.isValid() && SrcMgr::isSystem(Kind)))
        enterHeader(File);
    } else if (!IsThirdParty.empty()) {
      IsThirdParty.pop_back();
      if (IsThirdParty.empty())
        pinInclusion();
    }
  }

private:
  /// One `#include` of a system header in a file of the user's.
  struct Inclusion {
    SourceLocation Hash;
    bool TestsCplusplus = false, TestsVersion = false;
    /// Lines that must be read with the C++ macros, so before the header.
    std::vector<std::string> PrecedingLines;
  };

  /// Whether the header belongs to the C library, the kernel or the compiler.
  /// These are valid inside `extern "C"`, and only with `__cplusplus` defined.
  bool isImplementationHeader(FileID File) const {
    OptionalFileEntryRef Entry = SM.getFileEntryRefForID(File);
    StringRef Text = SM.getBufferData(File);
    return IncludedName != "omp.h" &&
           (!Entry || Text.contains("GNU C Library") ||
            Text.contains("Linux-syscall-note") ||
            Entry->getName().starts_with(
                PP.getHeaderSearchInfo().getHeaderSearchOpts().ResourceDir));
  }

  void enterHeader(FileID File) {
    const bool IsNested = !IsThirdParty.empty();
    if (IsNested && !IsThirdParty.back())
      return IsThirdParty.push_back(false);
    IsThirdParty.push_back(!isImplementationHeader(File));
    if (!IsThirdParty.back()) {
      addPrecedingLine("#include <" + IncludedName + ">\n");
      return;
    }
    StringRef Text = SM.getBufferData(File);
    Current.TestsCplusplus |= Text.contains("__cplusplus");
    Current.TestsVersion |= Text.contains("__STDC_VERSION__");
    for (auto [Keyword, Definition] : KeywordDefinitions)
      if (Text.contains(Keyword) &&
          (Keyword != "restrict" || PP.getLangOpts().C99))
        addPrecedingLine(Definition.str());
  }

  void addPrecedingLine(const std::string &Line) {
    if (!llvm::is_contained(Current.PrecedingLines, Line))
      Current.PrecedingLines.push_back(Line);
  }

  void pinInclusion() {
    if (!Current.TestsCplusplus && !Current.TestsVersion)
      return;
    const ByteRange Written = getLineRange(Current.Hash, PP);
    std::string Text = bytesOf(Written, PP).str();
    auto Redefine = [&](const std::string &Name) {
      const MacroInfo *Macro = PP.getMacroInfo(PP.getIdentifierInfo(Name));
      const std::string Definition =
          Macro && Macro->getNumTokens() == 1
              ? "#define " + Name + " " +
                    PP.getSpelling(Macro->getReplacementToken(0)) + "\n"
              : "";
      Text = "#pragma push_macro(\"" + Name + "\")\n#undef " + Name +
             " // as in C\n" + Definition + Text + "\n#pragma pop_macro(\"" +
             Name + "\")";
    };
    Redefine("__cplusplus");
    if (Current.TestsVersion)
      Redefine("__STDC_VERSION__");
    Pins.push_back({Written, llvm::join(Current.PrecedingLines, "") + Text});
  }

  Preprocessor &PP;
  const SourceManager &SM;
  std::vector<Directives::Pin> &Pins;
  std::string IncludedName;
  Inclusion Current;
  /// For each header that is open under the current inclusion.
  std::vector<bool> IsThirdParty;
};

} // namespace

void watchThirdPartyHeaders(Preprocessor &PP,
                            std::vector<Directives::Pin> &Pins) {
  PP.addPPCallbacks(std::make_unique<ThirdPartyRecorder>(PP, Pins));
}

} // namespace adppg
