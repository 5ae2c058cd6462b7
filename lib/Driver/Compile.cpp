#include "Compile.h"

#include "CxxCompiler.h"
#include "SimGrid.h"
#include "Unit.h"
#include "adppg/Driver/Scan.h"
#include "adppg/Plan/PlainMpi.h"

#include "llvm/Support/Path.h"
#include "llvm/Support/Threading.h"
#include "llvm/Support/raw_ostream.h"

#include <deque>

using namespace llvm;

namespace adppg::driver {
namespace {

/// Whether the C sources of \p Line become objects that carry their units.
bool embedsUnits(const CommandLine &Line) {
  // Clang's objects for link-time optimization are not ELF files.
  const bool WritesBitcode =
      Line.hasPrefix("-flto") && StringRef(Line.CCompiler).contains("clang");
  const bool WritesSpecialFile =
      Line.Goal == Action::Compile && Line.Output &&
      (*Line.Output == "-" || (sys::fs::exists(*Line.Output) &&
                               !sys::fs::is_regular_file(*Line.Output)));
  return Line.TranslatesAtLinkTime && Line.Goal <= Action::Compile &&
         !Line.PlainMpi && !Line.isWholeProgram() && !WritesBitcode &&
         !WritesSpecialFile && !Line.has({"-Xclang"});
}

/// Whether to leave the blocks of \p Embedded to the link step, which would
/// probably translate them again.
bool shouldDefer(const CommandLine &Line, const Unit &Embedded) {
  if (!Embedded.Summary.hasBlocks())
    return false;
  return Line.Goal == Action::Link ||
         (!Embedded.HasAuxiliaryFiles &&
          analyzeCallGraph({&Embedded.Summary}, /*IsPartial=*/true)
              .Files.front()
              .GainsFromLinking);
}

/// Silences the C compiler's warnings. The user's -Wno-NAME options stay, as
/// since gcc 14 they turn some errors off.
Command getPermissiveOptions(const CommandLine &Line) {
  Command Options = Line.words({Role::Warning});
  std::erase_if(Options,
                [](StringRef Option) { return !Option.starts_with("-Wno-"); });
  return Options + Command{"-w"};
}

bool enablesWarnings(const CommandLine &Line) {
  return !Line.has({"-w"}) &&
         any_of(Line.words({Role::Warning}),
                [](StringRef Option) { return !Option.starts_with("-Wno-"); });
}

/// The steps that turn one source into its output. They start when this is
/// made, and run beside the caller until finish().
class Compilation {
public:
  Compilation(Session In, const Argument &Input, std::string Output)
      : In(In), Input(Input), Output(std::move(Output)), Stopped(!start()) {}

  bool finish() {
    if (!finishOutput())
      return false;
    if (Builder)
      Embedded = Builder->takeResult();
    if (!Embedded || embedUnit(*Embedded, Output))
      return true;
    discardFile(Output);
    return false;
  }

private:
  bool finishOutput() {
    bool Good = (!Original || Original->finish()) && !Stopped;
    if (!Translated)
      return Good;

    Source &File = *Translated->Parsed.File;
    const bool Written = Generated && Generated->succeeded();
    if (Good && Generated && !Written) {
      warnOfRejectedCxx(In.Line, *Translated, *Generated);
      Embedded.reset();
    }
    // Built as C, it would run whole on every rank.
    if (Good && !Written && In.Line.PlainMpi &&
        findMain(*Translated->Parsed.Code))
      Good = fail("'" + Input.path() + "' cannot be built with --plain-mpi");
    Good = File.finishDiagnostics() && Good;
    if (Good && !Written)
      return Job(In, cCommand(getPermissiveOptions(In.Line), Output), Streams)
          .finish();
    if (!Good && Written)
      discardFile(Output);
    return Good;
  }

  bool start() {
    const bool MayTranslate = Input.Use == Role::CSource;
    if (MayTranslate && Input.path() == "-" && !saveStdin())
      return false;
    Command Reporting = In.Line.words({Role::Warning, Role::Trace}) +
                        In.Line.dependencyOptions(Input.path());
    if (errs().has_colors() && !In.Line.hasPrefix("-fdiagnostics-color") &&
        !In.Line.has({"-fno-diagnostics-color"}))
      Reporting.emplace_back("-fdiagnostics-color=always");

    // The C compiler's own preprocessor would take as long as the file is
    // large.
    const std::string Path = Streams.Stdin.value_or(Input.path());
    const bool LooksMarked = MayTranslate && mayBeMarked(readFile(Path));
    if (LooksMarked && !requireModestSize(In.Line, Path))
      return false;
    if (MayTranslate && embedsUnits(In.Line) && sys::fs::is_regular_file(Path))
      Builder.emplace(In, Path);
    const bool Marked = MayTranslate && (In.Line.PlainMpi || isMarked());
    if (Marked && !LooksMarked && !requireModestSize(In.Line, Path))
      return false;
    if (Marked)
      Reporting.emplace_back("-Wno-unknown-pragmas");
    // The C compiler does not see the uses in a clause.
    if (Marked && In.Line.FromOpenMp)
      Reporting = Reporting + Command{"-Wno-unused-variable",
                                      "-Wno-unused-but-set-variable",
                                      "-Wno-unused-parameter"};
    if (Marked && Builder) {
      Embedded = Builder->takeResult();
      Builder.reset();
    }
    if (Embedded)
      Embedded->IsDeferred = shouldDefer(In.Line, *Embedded);
    // Errors in the C itself are the C compiler's to report.
    if (!Marked || (Embedded ? Embedded->IsDeferred : !isValidC())) {
      Original.emplace(In, cCommand(Reporting, Output), Streams);
      return true;
    }

    // Many of its warnings come only when it generates code, which takes as
    // long as the sequential build. Few of them are enabled by default.
    if (!enablesWarnings(In.Line))
      Reporting.emplace_back("-fsyntax-only");
    // Its auxiliary outputs, such as coverage notes, must not replace those of
    // the translation.
    Original.emplace(In,
                     cCommand(Reporting, In.Files.newPath(stem() + ".out")) +
                         Command{"-dumpdir", In.Files.newPath("original-")},
                     Streams);
    Translated = translate(In.Line, Path);
    if (!Translated || Translated->Parsed.File->hasErrors())
      return false;
    return !Translated->Text || startCxx(*Translated->Text);
  }

  /// Several steps read the source, so stdin is kept in a file.
  bool saveStdin() {
    Streams.Stdin = In.Files.newPath("stdin.c");
    return writeFile(*Streams.Stdin, "#line 1 \"<stdin>\"\n" + readFile("-"));
  }

  bool isMarked() {
    const std::string Text = In.Files.newPath(stem() + ".i");
    // If this fails, so will compiling, which says why.
    Job(In, cOnSource({"-w", "-E", "-C", "-o", Text}), Streams).succeeded();
    return mayBeMarked(readFile(Text));
  }

  bool mayBeMarked(StringRef Text) const {
    return mayHoldDirective(Text) ||
           (In.Line.FromOpenMp && mayHoldOpenMp(Text));
  }

  bool isValidC() {
    const std::string Unused = In.Files.newPath(stem() + ".out");
    return Job(In,
               cOnSource(getPermissiveOptions(In.Line) +
                         Command{"-fsyntax-only", "-o", Unused, "-dumpdir",
                                 In.Files.newPath("syntax-")}),
               Streams)
        .succeeded();
  }

  bool startCxx(const std::string &Text) {
    const std::string Path = In.Files.newPath(stem() + ".cpp");
    if (!requireMpiCompiler(In.Line) || !writeFile(Path, Text))
      return false;
    const StringRef Directory = sys::path::parent_path(Input.path());
    Generated.emplace(
        In, Command{In.Line.MpiCompiler, "-iquote",
                    Directory.empty() ? "." : Directory.str()} +
                getCxxOptions(In.Line, *Translated) + getOutputOptions() +
                Command{"-ffile-prefix-map=" + Path + "=" + Input.path(), Path,
                        "-o", Output});
    return true;
  }

  Command getOutputOptions() const {
    Command Options = getStageOptions(In.Line);
    // The link step reads the symbol table.
    if (In.Line.hasPrefix("-flto") && embedsUnits(In.Line))
      Options.emplace_back("-ffat-lto-objects");
    return Options;
  }

  Command cOnSource(const Command &Options) const {
    Command Words = Command{In.Line.CCompiler} +
                    In.Line.words({Role::General, Role::Standard}) + Options;
    if (!Input.Language.empty())
      Words = Words + Command{"-x", Input.Language};
    return Words + Input.Words;
  }

  Command cCommand(const Command &Options, const std::string &To) const {
    return cOnSource(Options + simGridCompileOptions(In.Line) +
                     getOutputOptions() + Command{"-o", To});
  }

  std::string stem() const { return sys::path::stem(Input.path()).str(); }

  Session In;
  const Argument &Input;
  std::string Output;
  JobStreams Streams;
  std::optional<UnitBuilder> Builder;
  std::optional<Unit> Embedded;
  /// The C compiler on the source: the whole job, or for a file that is
  /// translated, the source of its warnings and its dependency file.
  std::optional<Job> Original;
  std::optional<Translation> Translated;
  std::optional<Job> Generated;
  bool Stopped;
};

std::string outputOf(Session In, const Argument &Input) {
  const std::string Name = sys::path::stem(Input.path()).str() +
                           (In.Line.Goal == Action::Assembly ? ".s" : ".o");
  if (In.Line.Goal == Action::Link || In.Line.Goal == Action::CheckSyntax)
    return In.Files.newPath(Name);
  return In.Line.Output.value_or(Name);
}

} // namespace

std::optional<std::vector<std::string>> compileSources(Session In) {
  const unsigned Cores = hardware_concurrency().compute_thread_count();
  std::vector<std::string> Outputs;
  std::deque<Compilation> Running;
  bool Good = true;
  auto FinishAllBut = [&](size_t Count) {
    for (; Running.size() > Count; Running.pop_front())
      Good = Running.front().finish() && Good;
  };
  for (const Argument *Input : In.Line.sources()) {
    FinishAllBut(Cores - 1);
    Outputs.push_back(outputOf(In, *Input));
    Running.emplace_back(In, *Input, Outputs.back());
  }
  FinishAllBut(0);
  return Good ? std::optional(Outputs) : std::nullopt;
}

} // namespace adppg::driver
