// The parent process parses each imported unit once. Each translation runs in a
// child process, which links those programs into its own.
#include "LinkTimeTranslation.h"

#include "Cache.h"
#include "CxxCompiler.h"
#include "ForeignCode.h"
#include "SymbolResolution.h"
#include "adppg/Program/Link.h"
#include "adppg/Program/Walk.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Threading.h"
#include "llvm/Support/WithColor.h"

#include <sys/wait.h>

using namespace llvm;

namespace adppg::driver {
namespace {

/// Above this number of units, a closed program is not worth parsing them all.
constexpr size_t MaxClosedUnitCount = 64;

/// The exit status of a child process. Any other one is an internal error.
enum TranslationStatus : uint8_t {
  Replaced = 0,
  Unchanged = 10,
  ErrorReported = 11,
  InternalError = 12,
};

struct LinkedUnit {
  LinkedObject &Object;
  const Unit &Embedded;
  /// The runtime finds its statics in the symbol table under this file's stem.
  std::string SymbolPath = Embedded.SourcePath;
  bool IsSelected = false;
  std::set<size_t> Imports;
  std::optional<ExtractedUnit> Extracted; ///< Only if it is needed and usable.
  std::unique_ptr<Program> Code;          ///< Only if it is imported.
  std::string OutputPath;
  std::unique_ptr<Job> Child;
};

std::string replaceAll(StringRef Text, StringRef Old, StringRef New) {
  return join(split(Text, Old), New);
}

class LinkTimeTranslator {
public:
  LinkTimeTranslator(Session In, LinkInputs &Inputs)
      : In(In), Symbols(resolveSymbols(In.Line, Inputs)) {
    for (LinkedObject &Object : Inputs.Objects)
      if (Object.Embedded)
        Units.push_back({Object, *Object.Embedded});
    selectUnits();
    Calls.IsolatedFunctions = findIsolatedFunctions(In.Line, Inputs);
  }

  bool run() {
    makeSymbolPathsUnique();
    parseImports();
    const unsigned CoreCount = hardware_concurrency().compute_thread_count();
    unsigned RunningCount = 0;
    // The largest units start first, as they are likely to finish last.
    std::vector<LinkedUnit *> Queue;
    for (LinkedUnit &Each : Units)
      if (Each.IsSelected && Each.Extracted)
        Queue.push_back(&Each);
    llvm::sort(Queue, [](const LinkedUnit *A, const LinkedUnit *B) {
      return A->Embedded.Source.Text.size() > B->Embedded.Source.Text.size();
    });
    for (LinkedUnit *Next : Queue) {
      if (RunningCount++ >= CoreCount)
        waitForAnyTranslation();
      startTranslation(*Next, /*UsesOtherUnits=*/true);
    }
    bool Succeeded = true;
    for (LinkedUnit &Each : Units)
      Succeeded = (!Each.IsSelected || finishTranslation(Each)) &&
                  prepareOriginal(Each) && Succeeded;
    return Succeeded;
  }

private:
  void selectUnits() {
    std::vector<const FileSummary *> Summaries;
    Summaries.reserve(Units.size());
    for (const LinkedUnit &Each : Units)
      Summaries.push_back(&Each.Embedded.Summary);
    CallGraphAnalysis Graph = analyzeCallGraph(Summaries, /*IsPartial=*/false);
    Calls = std::move(Graph.Facts);
    Symbols.IsClosed &= Units.size() <= MaxClosedUnitCount;
    for (auto [Index, Each, Result] : enumerate(Units, Graph.Files)) {
      Each.IsSelected =
          Each.Embedded.IsDeferred ||
          (Result.GainsFromLinking && !Each.Embedded.HasAuxiliaryFiles);
      Each.Imports = std::move(Result.Imports);
      if (Symbols.IsClosed)
        Each.Imports.insert(seq(Units.size()).begin(), seq(Units.size()).end());
      Each.Imports.erase(Index);
    }
  }

  void makeSymbolPathsUnique() {
    StringMap<unsigned> StemCounts;
    for (const LinkedUnit &Each : Units)
      ++StemCounts[sys::path::stem(Each.SymbolPath)];
    for (auto [Index, Each] : enumerate(Units))
      if (Each.IsSelected && StemCounts[sys::path::stem(Each.SymbolPath)] > 1)
        Each.SymbolPath += "-" + utostr(Index) + ".c";
  }

  void parseImports() {
    std::set<size_t> Imported;
    for (const LinkedUnit &Each : Units)
      if (Each.IsSelected)
        Imported.insert(Each.Imports.begin(), Each.Imports.end());
    for (auto [Index, Each] : enumerate(Units)) {
      if (Each.IsSelected || Imported.contains(Index))
        Each.Extracted = extractIfCurrent(Each);
      if (!Imported.contains(Index))
        continue;
      if (Each.Extracted)
        if (std::optional<ParsedFile> Parsed =
                parseQuietly(Each.Extracted->Line, Each.Extracted->Path))
          Each.Code = std::move(Parsed->Code);
      Symbols.IsClosed &= Each.Code != nullptr;
    }
  }

  /// No result if a system header has changed since the object was compiled.
  std::optional<ExtractedUnit>
  extractIfCurrent(const LinkedUnit &Linked) const {
    const Unit &Embedded = Linked.Embedded;
    std::optional<ExtractedUnit> Extracted =
        extractUnit(In, Embedded, Linked.SymbolPath);
    const std::optional<FlattenedSource> Source =
        Extracted ? flatten(Extracted->Line, Extracted->Path) : std::nullopt;
    if (!Source || Source->HeaderDigest != Embedded.Source.HeaderDigest)
      return std::nullopt;
    return Extracted;
  }

  void startTranslation(LinkedUnit &Target, bool UsesOtherUnits) {
    Target.OutputPath =
        In.Files.newPath(sys::path::stem(Target.Embedded.SourcePath) + ".o");
    Target.Child = std::make_unique<Job>(In, [&] {
      return translateUnit(Target, *Target.Extracted,
                           UsesOtherUnits ? getLinkContext(Target)
                                          : LinkContext{.Calls = Calls});
    });
  }

  /// Waits until one more translation has finished.
  void waitForAnyTranslation() {
    siginfo_t Finished{};
    waitid(P_ALL, 0, &Finished, WEXITED | WNOWAIT);
    Job *Chosen = nullptr;
    for (const LinkedUnit &Each : Units)
      if (Each.Child && Each.Child->isRunning() &&
          (!Chosen || Each.Child->getProcessId() == Finished.si_pid))
        Chosen = Each.Child.get();
    if (Chosen)
      Chosen->succeeded();
  }

  bool finishTranslation(LinkedUnit &Target) {
    auto HasInternalError = [&] {
      return !is_contained({Replaced, Unchanged, ErrorReported},
                           Target.Child->waitForStatus());
    };
    // A loop may need edits in an imported function, which has no source here.
    if (Target.Child && HasInternalError())
      startTranslation(Target, /*UsesOtherUnits=*/false);
    if (Target.Child && Target.Child->succeeded()) {
      Target.Object.ReplacementPath = Target.OutputPath;
      return Target.Child->finish();
    }
    if (!Target.Embedded.IsDeferred)
      return true;
    if (Target.Child)
      Target.Child->finish();
    else
      WithColor::warning(errs(), "adppg-cc")
          << "'" << Target.Embedded.SourcePath
          << "' runs sequentially: its system headers have changed since it "
             "was compiled; recompile it\n";
    return !Target.Child || Target.Child->waitForStatus() == Unchanged;
  }

  /// Adapts a copy of an object that no translation replaces, if need be.
  bool prepareOriginal(const LinkedUnit &Target) const {
    LinkedObject &Input = Target.Object;
    if (!Input.ReplacementPath.empty())
      return true;
    std::string Bytes = Input.Bytes;
    auto ClearSectionNames = [&](StringRef Prefix) {
      if (const auto Object = RelocatableObject::parse(Bytes))
        Bytes = Object->clearSectionNames(Prefix);
    };
    if (Target.Embedded.IsDeferred)
      ClearSectionNames(LinkerWarningSection);
    if (Target.Code && needsStaticSymbols(*Target.Code))
      ClearSectionNames(".gnu.lto_");
    if (Bytes == Input.Bytes)
      return true;
    Input.ReplacementPath = In.Files.newPath(sys::path::filename(Input.Path));
    return writeFile(Input.ReplacementPath, Bytes);
  }

  /// Whether a parallel loop may look up a static variable of \p Code in the
  /// symbol table, from which link-time optimization would remove it.
  bool needsStaticSymbols(const Program &Code) const {
    bool UsesStatics = false;
    for (const Function &F : Code.Functions)
      if (F.Body && !F.InOtherFile && Calls.LoopCallees.contains(F.Name))
        forEachExpr(*F.Body, [&](const Expr &E) {
          UsesStatics |= E.Var && E.Var->Stored == Variable::Storage::Static &&
                         !E.Var->External && !E.Var->Of->Const;
        });
    return UsesStatics;
  }

  LinkContext getLinkContext(const LinkedUnit &Target) const {
    auto ImportUnits = [this, &Target](Program &Code) {
      for (const size_t Index : Target.Imports)
        if (const LinkedUnit &Other = Units[Index]; Other.Code)
          link(Code, *Other.Code, Other.SymbolPath, Symbols.TrustedNames);
    };
    const bool AllowsStrictAliasing = all_of(Target.Imports, [&](size_t Index) {
      const std::optional<ExtractedUnit> &Other = Units[Index].Extracted;
      return !Other || Other->Line.allowsStrictAliasing();
    });
    return {Calls, Symbols.IsClosed, AllowsStrictAliasing, ImportUnits};
  }

  /// Runs in the child process.
  TranslationStatus translateUnit(const LinkedUnit &Target,
                                  ExtractedUnit Extracted,
                                  const LinkContext &Context) const {
    CommandLine &Line = Extracted.Line;
    Line.DumpStages = In.Line.DumpStages;
    for (const Argument &Each : In.Line.Arguments)
      if (Each.Use == Role::Translator || Each.Words.front() == "-w")
        Line.Arguments.push_back(Each);
    // Any other unit has had its warnings.
    if (!Target.Embedded.IsDeferred)
      Line.Arguments.push_back({Role::Warning, {"-w"}});
    const std::optional<Translation> Translated =
        translate(Line, Extracted.Path, &Context);
    if (!Translated)
      return InternalError;
    Source &File = *Translated->Parsed.File;
    const bool IsCompiled = Translated->Text && !File.hasErrors() &&
                            compileUnit(Target, Extracted, *Translated);
    if (!File.finishDiagnostics())
      return ErrorReported;
    return IsCompiled ? Replaced : Unchanged;
  }

  bool compileUnit(const LinkedUnit &Target, const ExtractedUnit &Extracted,
                   const Translation &Translated) const {
    const Unit &Embedded = Target.Embedded;
    const std::string Text = replaceAll(Translated.Text.value_or(""),
                                        Extracted.Path, Embedded.SourcePath);
    Command Options = getCxxOptions(Extracted.Line, Translated);
    if (needsStaticSymbols(*Translated.Parsed.Code))
      Options.emplace_back("-fno-lto");
    if (!Embedded.Directory.empty())
      Options.insert(Options.begin(),
                     "-fdebug-prefix-map=" + getAbsolutePath("") + "=" +
                         Embedded.Directory);
    // The key is the generated code, so no stale analysis can be reused.
    CacheEntry Entry(In, Options, {Target.SymbolPath, Text});
    const bool IsCacheable = !Embedded.HasAuxiliaryFiles &&
                             !StringRef(Text).contains("__DATE__") &&
                             !StringRef(Text).contains("__TIME__");
    if (IsCacheable && Entry.restore(Target.OutputPath))
      return true;
    const std::string Path =
        In.Files.newPath(sys::path::stem(Target.SymbolPath) + ".cpp");
    if (!writeFile(Path, Text))
      return false;
    Job Compiler(
        In, Command{In.Line.MpiCompiler} + Options + getStageOptions(In.Line) +
                Entry.createDependencyOptions() +
                Command{"-ffile-prefix-map=" + Path + "=" + Target.SymbolPath,
                        Path, "-o", Target.OutputPath});
    if (!Compiler.succeeded() && Embedded.IsDeferred)
      warnOfRejectedCxx(Extracted.Line, Translated, Compiler);
    if (Compiler.succeeded() && IsCacheable)
      Entry.store(Target.OutputPath);
    return Compiler.succeeded();
  }

  Session In;
  SymbolResolution Symbols;
  CallGraphFacts Calls;
  std::vector<LinkedUnit> Units;
};

} // namespace

std::optional<CommandLine> translateAtLinkTime(Session In) {
  LinkInputs Inputs = findLinkInputs(In);
  CommandLine Line = In.Line;
  if (!LinkTimeTranslator(In, Inputs).run() ||
      !applyReplacements(Inputs.Objects, Line, In.Files))
    return std::nullopt;
  return Line;
}

} // namespace adppg::driver
