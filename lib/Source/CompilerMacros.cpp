#include "CompilerMacros.h"

#include "clang/Lex/PPCallbacks.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace adppg {
namespace {

bool namesCompiler(StringRef Name) {
  return Name.starts_with("__GNUC") || Name.starts_with("__clang") ||
         Name == "__VERSION__" || Name == "__STDC_VERSION__";
}

/// Exchanges the macros on which the compilers differ whenever reading passes
/// between the user's files and the system's.
class MacroSwitch : public PPCallbacks {
public:
  MacroSwitch(Preprocessor &PP, llvm::SetVector<IdentifierInfo *> Theirs)
      : PP(PP), Theirs(std::move(Theirs)) {}

  void FileChanged(SourceLocation Where, FileChangeReason,
                   SrcMgr::CharacteristicKind Kind, FileID) override {
    bool InPredefines =
        PP.getSourceManager().getFileID(Where) == PP.getPredefinesFileID();
    ReachedPredefines |= InPredefines;
    bool IsUsers =
        ReachedPredefines && !InPredefines && !SrcMgr::isSystem(Kind);
    if (IsUsers == ShowsTheirs)
      return;
    if (!Hidden)
      Hidden = differences();
    ShowsTheirs = IsUsers;
    for (auto &[Name, Macro] : *Hidden)
      Macro = exchange(Name, Macro, Where);
  }

private:
  using Definitions = std::vector<std::pair<IdentifierInfo *, MacroInfo *>>;

  MacroInfo *exchange(IdentifierInfo *Name, MacroInfo *With,
                      SourceLocation Where) {
    MacroInfo *Old = PP.getMacroInfo(Name);
    if (With)
      PP.appendDefMacroDirective(Name, With, Where);
    else if (Old)
      PP.appendMacroDirective(Name, new (PP.getPreprocessorAllocator())
                                        UndefMacroDirective(Where));
    return Old;
  }

  /// The C compiler's definitions are read before all others.
  MacroInfo *theirDefinition(const IdentifierInfo *Name) const {
    MacroDirective *First = PP.getLocalMacroDirectiveHistory(Name);
    while (First->getPrevious())
      First = First->getPrevious();
    return First->getMacroInfo();
  }

  /// Clang's other macros stay, as those of its own headers expand to them.
  bool isClangFeature(StringRef Name, const MacroInfo &Macro) const {
    if (Macro.isBuiltinMacro())
      return !Theirs.contains(PP.getIdentifierInfo("__clang__")) &&
             llvm::is_contained({"__has_feature", "__has_extension",
                                 "__has_warning", "__is_identifier"},
                                Name);
    return namesCompiler(Name) ||
           (Macro.getNumTokens() == 1 &&
            PP.getSourceManager().isWrittenInBuiltinFile(
                Macro.getDefinitionLoc()) &&
            PP.getSpelling(Macro.getReplacementToken(0)) == "1");
  }

  Definitions differences() const {
    Definitions Result;
    for (IdentifierInfo *Name : Theirs)
      if (!Name->hasMacroDefinition() || namesCompiler(Name->getName()))
        Result.emplace_back(Name, theirDefinition(Name));
    for (const auto &Entry : PP.macros()) {
      IdentifierInfo *Name = PP.getIdentifierInfo(Entry.first->getName());
      const MacroInfo *Macro = PP.getMacroInfo(Name);
      if (Macro && !Theirs.contains(Name) &&
          isClangFeature(Name->getName(), *Macro))
        Result.emplace_back(Name, nullptr);
    }
    return Result;
  }

  Preprocessor &PP;
  llvm::SetVector<IdentifierInfo *> Theirs;
  std::optional<Definitions> Hidden;
  bool ReachedPredefines = false;
  bool ShowsTheirs = false;
};

} // namespace

void adoptCompilerMacros(Preprocessor &PP, StringRef Listing) {
  // Defining and undefining each leaves its parsed form in the macro's history.
  std::string Text = "# 1 \"<built-in>\" 3\n";
  llvm::SetVector<IdentifierInfo *> Names;
  for (StringRef Line : llvm::split(Listing, '\n')) {
    StringRef Rest = Line;
    if (!Rest.consume_front("#define "))
      continue;
    StringRef Spelling = Rest.take_front(Rest.find_first_of(" ("));
    IdentifierInfo *Name = PP.getIdentifierInfo(Spelling);
    if (!Name->hasMacroDefinition() && Names.insert(Name))
      Text += (Line + "\n#undef " + Spelling + "\n").str();
  }
  PP.setPredefines(Text + PP.getPredefines());
  PP.addPPCallbacks(std::make_unique<MacroSwitch>(PP, std::move(Names)));
}

bool describesCompilation(StringRef Name) {
  return namesCompiler(Name) || Name.starts_with("_Float") ||
         llvm::is_contained({"__STRICT_ANSI__", "__COUNTER__", "__BASE_FILE__",
                             "__INCLUDE_LEVEL__", "__TIMESTAMP__", "_OPENMP"},
                            Name);
}

bool isC23LibraryMacro(StringRef Name) {
  return llvm::is_contained({"ckd_add", "ckd_sub", "ckd_mul", "unreachable"},
                            Name);
}

} // namespace adppg
