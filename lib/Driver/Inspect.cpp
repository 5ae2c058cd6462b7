#include "Inspect.h"

#include "Translate.h"
#include "adppg/Driver/Diff.h"

#include "clang/Tooling/JSONCompilationDatabase.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace clang::tooling;

namespace adppg::driver {
namespace {

/// How a compilation database says that \p Source is compiled.
Expected<CompileCommand> lookUp(StringRef Database, StringRef Source) {
  SmallString<128> Path(Database);
  if (sys::fs::is_directory(Path))
    sys::path::append(Path, "compile_commands.json");
  std::string Problem;
  const auto Commands = JSONCompilationDatabase::loadFromFile(
      Path, Problem, JSONCommandLineSyntax::Gnu);
  if (!Commands)
    return createStringError("cannot read '" + Path + "': " + Problem);
  const std::vector<CompileCommand> Found =
      Commands->getCompileCommands(getAbsolutePath(Source));
  if (Found.empty() || Found.front().CommandLine.empty())
    return createStringError("'" + Path + "' has no command for '" + Source +
                             "'");
  return Found.front();
}

/// Enters the directory of the database's command for \p Source, puts its
/// options before those of \p Line, and returns the source's path from there.
Expected<std::string> adoptRecordedCommand(CommandLine &Line,
                                           StringRef Source) {
  Expected<CompileCommand> Entry = lookUp(*Line.Database, Source);
  if (!Entry)
    return Entry.takeError();
  if (const std::error_code Code = sys::fs::set_current_path(Entry->Directory))
    return createFileError(Entry->Directory, Code);
  Expected<CommandLine> Recorded = parseCommandLine(to_vector(
      map_range(drop_begin(Entry->CommandLine),
                [](const std::string &Word) { return Word.c_str(); })));
  if (!Recorded)
    return Recorded.takeError();
  Line.Arguments.insert(Line.Arguments.begin(), Recorded->Arguments.begin(),
                        Recorded->Arguments.end());
  if (Line.FromOpenMp || Recorded->FromOpenMp)
    Line.takeOverOpenMp();
  return Entry->Filename;
}

std::string diffText(const Source &File, StringRef Cxx, bool Coloured) {
  const std::string &Path = File.options().Path;
  SmallString<128> CxxPath(Path);
  sys::path::replace_extension(CxxPath, "cpp");
  std::string Text;
  raw_string_ostream Out(Text);
  Out.enable_colors(Coloured);
  printDiff({Path, File.bytes()}, {CxxPath, Cxx}, Out);
  return Text;
}

/// The text that the action asks for, or none after an error.
std::optional<std::string> produce(const CommandLine &Line,
                                   const std::string &Path) {
  if (!requireModestSize(Line, Path))
    return std::nullopt;
  std::optional<Translation> Result = translate(Line, Path);
  if (!Result || !Result->Parsed.File->finishDiagnostics())
    return std::nullopt;
  if (!Result->Text)
    fail("'" + Path + "' cannot be written as C++");
  else if (Line.Goal == Action::Diff)
    return diffText(*Result->Parsed.File, *Result->Text,
                    !Line.Output && outs().has_colors());
  return Result->Text;
}

/// The options that write the dependency file from any directory.
Command dependencyOptions(const CommandLine &Line, StringRef Source) {
  Command Options = Line.dependencyOptions(Source);
  for (auto [Index, Word] : enumerate(Options))
    if (StringRef File = Word; Index > 0 && Options[Index - 1] == "-MF")
      Word = getAbsolutePath(File);
    else if (File.consume_front("-MF") && !File.empty())
      Word = "-MF" + getAbsolutePath(File);
  return Options;
}

} // namespace

bool inspect(Session In) {
  CommandLine Line = In.Line;
  const Command Sources = Line.words({Role::CSource});
  if (Sources.size() != 1 || Sources.front() == "-" ||
      !Line.words({Role::OtherSource, Role::LinkerFile}).empty())
    return fail("--emit, --diff, --explain and --report take one C file");

  // These are resolved before a database's command changes the directory.
  std::string Path = Sources.front();
  const Command Dependencies = dependencyOptions(Line, Path);
  const std::string Output =
      Line.Output.value_or("-") == "-" ? "-" : getAbsolutePath(*Line.Output);
  if (Line.Statistics)
    Line.Statistics = getAbsolutePath(*Line.Statistics);
  if (Line.Database)
    if (Error Problem = adoptRecordedCommand(Line, Path).moveInto(Path))
      return fail(toString(std::move(Problem)));

  const std::optional<std::string> Text = produce(Line, Path);
  if (!Text)
    return false;
  if (!Dependencies.empty() &&
      !run(In, Command{Line.CCompiler} +
                   Line.words({Role::General, Role::Standard}) + Dependencies +
                   Command{"-w", "-E", "-o", In.Files.newPath("unused.i"), "-x",
                           "c", Path}))
    return false;
  return writeFile(Output, *Text);
}

} // namespace adppg::driver
