#include "adppg/Driver/CommandLine.h"

#include "clang/Driver/Options.h"
#include "clang/Driver/Types.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Option/Arg.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"

#include <algorithm>
#include <cstdlib>

using namespace llvm;
using namespace clang::driver::options;
namespace types = clang::driver::types;

namespace adppg::driver {
namespace {

/// gcc's options that take the next word and are not in Clang's tables.
constexpr StringRef GccOptionsWithValue[] = {"-aux-info", "-dumpbase",
                                             "-dumpbase-ext", "-wrapper"};

Role roleOfInput(StringRef Path, StringRef Language) {
  if (!Language.empty())
    return Language == "c" ? Role::CSource : Role::OtherSource;
  const types::ID Type =
      types::lookupTypeForExtension(sys::path::extension(Path).substr(1));
  if (Type == types::TY_C)
    return Role::CSource;
  return Type == types::TY_INVALID || Type == types::TY_Object
             ? Role::LinkerFile
             : Role::OtherSource;
}

Role roleOfOption(const opt::Arg &Parsed, StringRef Word) {
  const opt::Option &Option = Parsed.getOption();
  auto IsAny = [&](auto... IDs) { return (Option.matches(IDs) || ...); };
  if (IsAny(OPT_Action_Group, OPT_o, OPT_x, OPT__HASH_HASH_HASH))
    return Role::Stage;
  if (IsAny(OPT_M_Group) || Word.starts_with("-Wp,-M"))
    return Role::Dependencies;
  if (IsAny(OPT_std_EQ, OPT_ansi))
    return Role::Standard;
  if (IsAny(OPT_Xclang) || (IsAny(OPT_W_Group) && Word.contains("adppg")))
    return Role::Translator;
  if (IsAny(OPT_W_Group, OPT_w, OPT_pedantic_Group))
    return Role::Warning;
  if (IsAny(OPT_v, OPT_H, OPT_save_temps_EQ))
    return Role::Trace;
  if (IsAny(OPT_l))
    return Role::Library;
  // Clang files these under linking, but they bear on compiling too.
  if (IsAny(OPT_coverage, OPT_specs_EQ, OPT_undef))
    return Role::General;
  return IsAny(OPT_Link_Group) || Option.hasFlag(LinkerInput) ? Role::Link
                                                              : Role::General;
}

Action actionOfOption(const opt::Option &Option) {
  switch (Option.getID()) {
  case OPT_c:
    return Action::Compile;
  case OPT_S:
    return Action::Assembly;
  case OPT_fsyntax_only:
    return Action::CheckSyntax;
  case OPT_E:
  case OPT_M:
  case OPT_MM:
  case OPT__HASH_HASH_HASH:
    return Action::Forward;
  default:
    return Action::Link;
  }
}

std::optional<Action> ownAction(StringRef Word) {
  if (Word.split('=').first == "--report")
    return Action::Report;
  return StringSwitch<std::optional<Action>>(Word)
      .Case("--emit", Action::Emit)
      .Case("--diff", Action::Diff)
      .Case("--explain", Action::Explain)
      .Case("--explain=json", Action::ExplainJson)
      .Case("--version", Action::Version)
      .Case("--help", Action::Help)
      .Default(std::nullopt);
}

bool inspects(Action Goal) {
  return Action::Emit <= Goal && Goal <= Action::Report;
}

Error missingValue(StringRef Option) {
  return createStringError("missing argument to '" + Option + "'");
}

std::string getReproducibleDefinition() {
  return "-D" + std::string(ReproducibleMacro);
}

class Parser {
public:
  explicit Parser(ArrayRef<const char *> Words)
      : Words(Words), List(Words.begin(), Words.end()) {}

  Expected<CommandLine> parse() && {
    if (const char *Wrapper = std::getenv("ADPPG_MPICXX"); Wrapper && *Wrapper)
      Line.MpiCompiler = Wrapper;
    // To the C compiler, -p asks for profiling.
    TakesDatabase = any_of(Words, [](StringRef Word) {
      return inspects(ownAction(Word).value_or(Action::Link));
    });
    while (Next < Words.size())
      if (Error Problem = readArgument())
        return Problem;

    Line.Reproducible = Line.has({getReproducibleDefinition()});
    if (Line.Statistics && Line.Goal < Action::Report)
      return createStringError("--stats is for use with --report");
    if (Line.PlainMpi && Line.Reproducible)
      return createStringError(
          "--reproducible cannot be used with --plain-mpi");
    if (Line.Check && Line.PlainMpi)
      return createStringError(
          "--check needs the runtime, which --plain-mpi does not use");
    if (Line.FromOpenMp)
      Line.takeOverOpenMp();
    if (ReportPath)
      Line.Output = ReportPath;
    const bool NothingToBuild =
        Line.sources().empty() && !Line.Output &&
        Line.words({Role::LinkerFile, Role::Library}).empty();
    if (NothingToBuild)
      request(Action::Forward);
    return std::move(Line);
  }

private:
  void request(Action Goal) { Line.Goal = std::max(Line.Goal, Goal); }

  Error readArgument() {
    const StringRef Word = Words[Next];
    const StringRef Name = Word.split('=').first;
    if (std::optional<Action> Goal = ownAction(Word)) {
      if (inspects(*Goal) && inspects(Line.Goal) && *Goal != Line.Goal)
        return createStringError(
            "choose one of --emit, --diff, --explain and --report");
      request(*Goal);
      if (*Goal == Action::Report)
        return readReportPath();
      ++Next;
      return Error::success();
    }
    if (Name == "--explain")
      return createStringError("unknown format in '" + Word +
                               "'; use --explain or --explain=json");
    if (bool *Switch = StringSwitch<bool *>(Word)
                           .Case("--plain-mpi", &Line.PlainMpi)
                           .Case("--check", &Line.Check)
                           .Case("--from-openmp", &Line.FromOpenMp)
                           .Default(nullptr)) {
      *Switch = true;
      ++Next;
      return Error::success();
    }
    if (Word == "--no-link-time-translation") {
      Line.TranslatesAtLinkTime = false;
      ++Next;
      return Error::success();
    }
    if (Word == "--reproducible") {
      Line.Arguments.push_back({Role::General, {getReproducibleDefinition()}});
      ++Next;
      return Error::success();
    }
    if (Name == "--dump")
      return readDumpStages();
    if (Name == "--stats")
      return readValue(Line.Statistics.emplace());
    if (Name == "--mpicxx")
      return readValue(Line.MpiCompiler);
    if (Name == "--cc")
      return readValue(Line.CCompiler);
    if (Name == "-p" && TakesDatabase)
      return readValue(Line.Database.emplace());
    if (is_contained(GccOptionsWithValue, Word)) {
      Line.Arguments.push_back({Role::General, {Word.str(), ""}});
      return readValue(Line.Arguments.back().Words.back());
    }
    return readCcArgument();
  }

  /// Reads `--name=value` or `--name value`.
  Error readValue(std::string &Value) {
    const StringRef Word = Words[Next++];
    const auto [Name, Joined] = Word.split('=');
    Value = Name == Word && Next < Words.size() ? Words[Next++] : Joined;
    return Value.empty() ? missingValue(Name) : Error::success();
  }

  /// Only after '=': a bare --report would take the source for its output.
  Error readReportPath() {
    if (!StringRef(Words[Next]).contains('='))
      return createStringError("--report needs a file: use --report=FILE");
    return readValue(ReportPath.emplace());
  }

  /// Reads `--dump=STAGE[,STAGE...]`.
  Error readDumpStages() {
    const StringRef Stages = StringRef(Words[Next++]).split('=').second;
    if (Stages.empty())
      return createStringError(
          "--dump needs a stage: use --dump=STAGE[,STAGE...]");
    for (const StringRef Name : split(Stages, ',')) {
      const auto *Match = find(DumpStageNames, std::string_view(Name));
      if (Match == DumpStageNames.end())
        return createStringError(
            "unknown stage '" + Name + "' for --dump; expected one of " +
            join(map_range(DumpStageNames,
                           [](StringRef Stage) { return Stage; }),
                 ", "));
      Line.DumpStages.insert(
          static_cast<DumpStage>(Match - DumpStageNames.begin()));
    }
    return Error::success();
  }

  Error readCcArgument() {
    const unsigned First = Next;
    const StringRef Word = Words[First];
    const std::unique_ptr<opt::Arg> Parsed =
        clang::driver::getDriverOptTable().ParseOneArg(
            List, Next, opt::Visibility(ClangOption));
    if (!Parsed)
      return missingValue(Word);

    const opt::Option &Option = Parsed->getOption();
    if (Option.matches(OPT_INPUT)) {
      Line.Arguments.push_back(
          {roleOfInput(Word, Language), {Word.str()}, Language});
      return Error::success();
    }
    if (Option.matches(OPT_o))
      Line.Output = Parsed->getValue();
    if (Option.matches(OPT_x))
      Language = Parsed->containsValue("none") ? "" : Parsed->getValue();
    request(actionOfOption(Option));
    Line.Arguments.push_back({roleOfOption(*Parsed, Word),
                              {Words.begin() + First, Words.begin() + Next}});
    return Error::success();
  }

  ArrayRef<const char *> Words;
  opt::InputArgList List;
  unsigned Next = 0;
  std::string Language;
  std::optional<std::string> ReportPath;
  bool TakesDatabase = false;
  CommandLine Line;
};

} // namespace

Expected<CommandLine> parseCommandLine(ArrayRef<const char *> Words) {
  BumpPtrAllocator Storage;
  SmallVector<const char *> Expanded(Words);
  if (Error Problem = cl::ExpansionContext(Storage, cl::TokenizeGNUCommandLine)
                          .expandResponseFiles(Expanded))
    return Problem;
  return Parser(Expanded).parse();
}

void CommandLine::takeOverOpenMp() {
  FromOpenMp = true;
  for (Argument &Each : Arguments) {
    const StringRef Name = StringRef(Each.Words.front()).split('=').first;
    if (Name == "-fopenmp")
      Each.Words = {"-D_OPENMP=201511"}; // Version 4.5.
    else if (Name == "-fno-openmp")
      Each.Words = {"-U_OPENMP"};
  }
  std::erase_if(Arguments, [](const Argument &Each) {
    return Each.Words.front() == "-fopenmp-simd";
  });
}

Command CommandLine::words(ArrayRef<Role> Roles) const {
  Command Chosen;
  for (const Argument &Each : Arguments)
    if (is_contained(Roles, Each.Use))
      append_range(Chosen, Each.Words);
  return Chosen;
}

std::vector<const Argument *> CommandLine::sources() const {
  std::vector<const Argument *> Sources;
  for (const Argument &Each : Arguments)
    if (Each.isSource())
      Sources.push_back(&Each);
  return Sources;
}

bool CommandLine::has(ArrayRef<StringRef> Words) const {
  return any_of(Arguments, [&](const Argument &Each) {
    return is_contained(Words, Each.Words.front());
  });
}

bool CommandLine::hasPrefix(StringRef Prefix) const {
  return any_of(Arguments, [&](const Argument &Each) {
    return StringRef(Each.Words.front()).starts_with(Prefix);
  });
}

bool Argument::mayAddCode() const {
  constexpr StringRef Harmless[] = {"-lc",
                                    "-lm",
                                    "-lpthread",
                                    "-lrt",
                                    "-lgomp",
                                    "-s",
                                    "-pie",
                                    "-no-pie",
                                    "-Wl,--as-needed",
                                    "-Wl,--gc-sections",
                                    "-Wl,--no-undefined",
                                    "-Wl,--start-group",
                                    "-Wl,--end-group"};
  const StringRef Word = Words.front();
  return (Use == Role::Link || Use == Role::Library) &&
         !is_contained(Harmless, Word) && !Word.starts_with("-L");
}

bool CommandLine::exportsNoSymbols() const {
  return none_of(Arguments, [](const Argument &Each) {
    return Each.Use == Role::Link && Each.mayAddCode();
  });
}

bool CommandLine::isWholeProgram() const {
  return Goal == Action::Link && sources().size() == 1 &&
         none_of(Arguments, [](const Argument &Each) {
           return Each.Use == Role::LinkerFile || Each.mayAddCode();
         });
}

bool CommandLine::optimizes() const {
  StringRef Level;
  for (const Argument &Each : Arguments)
    if (StringRef Word = Each.Words.front(); Word.consume_front("-O"))
      Level = Word;
  return Level == "fast" || (Level >= "2" && Level <= "9");
}

bool CommandLine::allowsStrictAliasing() const {
  for (const Argument &Each : reverse(Arguments))
    if (is_contained({"-fstrict-aliasing", "-fno-strict-aliasing"},
                     Each.Words.front()))
      return Each.Words.front() == "-fstrict-aliasing";
  return true;
}

PlanOptions CommandLine::getPlanOptions() const {
  return {.WholeProgram = isWholeProgram() || PlainMpi,
          .Optimize = optimizes() && !PlainMpi,
          .Check = Check,
          .Reproducible = Reproducible,
          .CompilesOpenMp = has({"-fopenmp"}),
          .StrictAliasing = allowsStrictAliasing(),
          .PlainMpi = PlainMpi,
          .DumpStages = DumpStages};
}

bool CommandLine::isIsoC() const {
  const Command Modes = words({Role::Standard});
  return !Modes.empty() && !StringRef(Modes.back()).contains("gnu");
}

Command CommandLine::dependencyOptions(StringRef Source) const {
  Command Options = words({Role::Dependencies});
  const std::string Stem = sys::path::stem(Source).str();
  const bool Named = has({"-MD", "-MMD"});
  if (Named && !hasPrefix("-MF")) {
    SmallString<128> File(Output.value_or(Stem + ".o"));
    sys::path::replace_extension(File, "d");
    append_range(Options, Command{"-MF", File.str().str()});
  }
  if (Named && !hasPrefix("-MT") && !hasPrefix("-MQ"))
    append_range(Options, Command{"-MQ", Output.value_or(Stem + ".o")});
  return Options;
}

} // namespace adppg::driver
