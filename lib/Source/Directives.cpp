#include "Directives.h"

#include "CompilerMacros.h"
#include "Lexing.h"
#include "ThirdPartyHeaders.h"

#include "clang/Basic/CharInfo.h"
#include "clang/Lex/PPCallbacks.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/SmallPtrSet.h"

#include <array>

using namespace clang;

namespace adppg {
namespace {

/// Reserved names that no choice of language, compiler or option changes.
constexpr StringRef Platforms[] = {
    "__linux__", "__linux",     "__unix__",   "__unix",      "__APPLE__",
    "__MACH__",  "__FreeBSD__", "__CYGWIN__", "__MINGW32__", "__x86_64__",
    "__i386__",  "__aarch64__", "__arm__",    "__powerpc__", "__VA_ARGS__",
    "__STDC__",  "_WIN32",      "_WIN64",     "_MSC_VER"};

/// Names that a C++ preprocessor knows without any definition, or that the C++
/// compiler predefines and the translation may undefine.
constexpr StringRef CxxPreprocessorNames[] = {"true", "false", "linux", "unix"};

class DirectiveRecorder : public PPCallbacks {
public:
  DirectiveRecorder(Preprocessor &PP, Directives &Into)
      : PP(PP), SM(PP.getSourceManager()), Into(Into) {}

  void If(SourceLocation Where, SourceRange,
          ConditionValueKind Value) override {
    decide(Where, Value == CVK_True);
  }
  void Elif(SourceLocation Where, SourceRange, ConditionValueKind Value,
            SourceLocation) override {
    decide(Where, Value == CVK_True, Value != CVK_NotEvaluated);
  }
  void Ifdef(SourceLocation Where, const Token &,
             const MacroDefinition &Macro) override {
    decide(Where, static_cast<bool>(Macro));
  }
  void Ifndef(SourceLocation Where, const Token &,
              const MacroDefinition &Macro) override {
    decide(Where, !Macro);
  }

  using PPCallbacks::Elifdef;
  void Elifdef(SourceLocation Where, const Token &,
               const MacroDefinition &Macro) override {
    decide(Where, static_cast<bool>(Macro));
  }
  using PPCallbacks::Elifndef;
  void Elifndef(SourceLocation Where, const Token &,
                const MacroDefinition &Macro) override {
    decide(Where, !Macro);
  }

  /// The translation is compiled in another directory.
  void EmbedDirective(SourceLocation Hash, StringRef Name, bool IsAngled,
                      OptionalFileEntryRef File,
                      const LexEmbedParametersResult &) override {
    if (!File || IsAngled || !isUserLocation(Hash, PP))
      return;
    const ByteRange Written = getLineRange(Hash, PP);
    auto [Before, After] = bytesOf(Written, PP).split('"' + Name.str() + '"');
    Into.Pins.push_back(
        {Written, Before.str() + quoteAbsolutePath(*File, PP) + After.str(),
         /*OnlyResolvesPath=*/true});
  }

  void InclusionDirective(SourceLocation Hash, const Token &, StringRef Name,
                          bool IsAngled, CharSourceRange,
                          OptionalFileEntryRef File, StringRef, StringRef,
                          const Module *, bool,
                          SrcMgr::CharacteristicKind Characteristic) override {
    Pending = File && isUserLocation(Hash, PP);
    if (!Pending)
      return;
    // libstdc++'s <complex.h> includes <complex> unless its guard is defined,
    // and then undefines `complex`.
    const std::string IncludeComplex =
        PP.isMacroDefined("_Complex_I")
            ? ""
            : "#define _GLIBCXX_COMPLEX\n#include <complex.h>\n"
              "#undef _GLIBCXX_COMPLEX\n#define complex _Complex";
    if (Name == "complex.h" && IsAngled && isSystem(Characteristic))
      Into.Pins.push_back({getLineRange(Hash, PP), IncludeComplex});
    // C++'s is another library, and the calls are written out anyway.
    if (Name == "tgmath.h" && IsAngled)
      Into.Pins.push_back(
          {getLineRange(Hash, PP), "#include <math.h>\n" + IncludeComplex});
    if (Name == "stdatomic.h" && IsAngled)
      Into.Pins.push_back(
          {getLineRange(Hash, PP), "#include <adppg/stdatomic.h>"});
    // libstdc++ has a header of this name, which is empty before C++26.
    if (Name == "stdbit.h" && IsAngled)
      Into.Pins.push_back(
          {getLineRange(Hash, PP), "#include " + quoteAbsolutePath(*File, PP)});
    auto FindBeside = [&](FileID Other) -> OptionalFileEntryRef {
      OptionalFileEntryRef Entry = SM.getFileEntryRefForID(Other);
      if (IsAngled || !Entry)
        return std::nullopt;
      return SM.getFileManager().getOptionalFileRef(
          (Entry->getDir().getName() + "/" + Name).str());
    };
    bool IsBeside = FindBeside(SM.getFileID(Hash)) == File;
    OptionalFileEntryRef Namesake = FindBeside(SM.getMainFileID());
    Into.Includes.push_back({getLineRange(Hash, PP),
                             *File,
                             {},
                             IsBeside,
                             !IsBeside && Namesake && !(Namesake == File)});
  }
  void LexedFileChanged(FileID File, LexedFileChangeReason Reason,
                        SrcMgr::CharacteristicKind, FileID,
                        SourceLocation) override {
    if (Pending && Reason == LexedFileChangeReason::EnterFile)
      Into.Includes.back().Entered = File;
    Pending = false;
  }

private:
  std::vector<RawToken> line(SourceLocation Start) const {
    return lexRaw(bytesFrom(Start, PP), PP, /*OneLine=*/true);
  }

  /// What the value of a name in a condition depends on, in increasing order.
  enum class Dependency : uint8_t { None, CCompiler, Language };

  Dependency
  getDependency(StringRef Name,
                llvm::SmallPtrSetImpl<const MacroInfo *> &Seen) const {
    if (!isValidAsciiIdentifier(Name, /*AllowDollar=*/true) ||
        Name == "defined" || llvm::is_contained(Platforms, Name))
      return Dependency::None;
    if (describesCompilation(Name) ||
        llvm::is_contained(CxxPreprocessorNames, Name))
      return Dependency::Language;
    auto Known = PP.getIdentifierTable().find(Name);
    const MacroInfo *Macro = Known == PP.getIdentifierTable().end()
                                 ? nullptr
                                 : PP.getMacroInfo(Known->second);
    // In C++ the library defines at least the macros of GNU C11.
    if (!Macro)
      return Name.starts_with("_") || !PP.getLangOpts().GNUMode ||
                     !PP.getLangOpts().C11
                 ? Dependency::Language
                 : Dependency::CCompiler;
    if (Macro->isBuiltinMacro() ||
        SM.isInSystemHeader(Macro->getDefinitionLoc()))
      return Dependency::Language;
    Dependency Result = Dependency::None;
    if (Seen.insert(Macro).second)
      for (const Token &Part : Macro->tokens())
        if (const IdentifierInfo *Inner = Part.getIdentifierInfo();
            Inner && !llvm::is_contained(Macro->params(), Inner))
          Result = std::max(Result, getDependency(Inner->getName(), Seen));
    return Result;
  }

  /// Whether the text that follows \p Start begins with these tokens.
  bool isFollowedBy(SourceLocation Start, ArrayRef<StringRef> Words) const {
    StringRef Rest = bytesFrom(Start, PP);
    for (StringRef Word : Words) {
      std::vector<RawToken> Line = lexRaw(Rest, PP, /*OneLine=*/true);
      if (Line.empty() || Line.front().Text != Word)
        return false;
      Rest = Rest.drop_front(Line.front().Text.end() - Rest.begin());
    }
    return true;
  }

  /// Header guards and `extern "C"` brackets do no harm, and pinning them
  /// would write out nearly every header.
  bool isHarmless(SourceLocation Where, ArrayRef<RawToken> Line) const {
    auto Next = [&](ArrayRef<StringRef> Words) {
      return isFollowedBy(getLineRange(Where, PP).End, Words);
    };
    StringRef Name = Line.back().Text;
    if (Line.front().Text == "ifndef")
      return Name.contains_insensitive("_h") && !Name.starts_with("__has_") &&
             Next({"#", "define", Name});
    return std::ranges::count(Line, "__cplusplus", &RawToken::Text) != 0 &&
           (Next({"extern", "\"C\"", "{", "#", "endif"}) ||
            Next({"}", "#", "endif"}) || Next({"}", ";", "#", "endif"}));
  }

  void decide(SourceLocation Where, bool Holds, bool WasEvaluated = true) {
    if (!WasEvaluated || !isUserLocation(Where, PP))
      return;
    std::vector<RawToken> Line = line(Where);
    llvm::SmallPtrSet<const MacroInfo *, 8> Seen;
    // Whether these are directives depends on the language mode.
    Dependency Strongest =
        llvm::is_contained({"elifdef", "elifndef"}, Line.front().Text)
            ? Dependency::Language
            : Dependency::None;
    for (const RawToken &Part : llvm::drop_begin(Line))
      Strongest = std::max(Strongest, getDependency(Part.Text, Seen));
    if (Strongest == Dependency::None || isHarmless(Where, Line))
      return;
    ByteRange Written = getLineRange(Where, PP);
    Into.Conditions.push_back({Written, Holds});
    if (Strongest != Dependency::Language)
      return;
    // The comment keeps the old condition, and so the number of lines.
    std::string Old = bytesOf(Written, PP).str();
    for (size_t At = 0; (At = Old.find("*/", At)) != std::string::npos;)
      Old.insert(++At, " ");
    std::string Name = Line.front().Text.starts_with("el") ? "elif" : "if";
    Into.Pins.push_back(
        {Written, Name + (Holds ? " 1" : " 0") + " /* " + Old + " */"});
  }

  Preprocessor &PP;
  const SourceManager &SM;
  Directives &Into;
  bool Pending = false;
};

} // namespace

void Directives::watch(Preprocessor &PP) {
  PP.addPPCallbacks(std::make_unique<DirectiveRecorder>(PP, *this));
  watchThirdPartyHeaders(PP, Pins);
}

} // namespace adppg
