#include "CCompiler.h"

#include "Options.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

#include <array>
#include <map>

using namespace llvm;

namespace adppg {
namespace {

constexpr std::array LikeGcc{
    // This also lifts the errors that gcc may only warn of.
    "-w", "-Wno-everything", "-fno-spell-checking", "-fbracket-depth=1024",
    "--no-default-config",
    // glibc needs GNU C 4.7 for CMPLX and 7 for a plain isinf, and then takes
    // these types for keywords.
    "-fgnuc-version=7.5", "-D_Float32=float", "-D_Float32x=double",
    "-D_Float64=double", "-D_Float64x=long double", "-D_Float128=__float128",
    // Fortified headers hide the library's functions behind checking ones.
    "-U_FORTIFY_SOURCE",
    // Clang 21 would refuse a variable of this name.
    "-fno-builtin-sincos",
    // gcc's omp.h gives this attribute arguments, which Clang refuses.
    "-D__malloc__(...)=__malloc__"};

struct CompilerRun {
  bool Succeeded = false;
  std::string Stdout, Stderr;
};

/// Runs the C compiler with \p Arguments, and with \p Input as its last one if
/// that is not empty. Input has a directory of its own, so no header is beside
/// it.
Expected<CompilerRun> runCompiler(StringRef Compiler,
                                  ArrayRef<std::string> Arguments,
                                  StringRef Input = "") {
  ErrorOr<std::string> Program = sys::findProgramByName(Compiler);
  if (!Program)
    return createStringError("cannot find the C compiler '" + Compiler + "'");
  SmallString<128> Directory;
  if (std::error_code Failure =
          sys::fs::createUniqueDirectory("adppg", Directory))
    return createStringError("cannot create a temporary directory: " +
                             Failure.message());
  auto Remover = make_scope_exit(
      [&] { std::ignore = sys::fs::remove_directories(Directory); });
  const std::string InputPath = (Directory + "/input.c").str();
  const std::string StdoutPath = (Directory + "/stdout").str();
  const std::string StderrPath = (Directory + "/stderr").str();
  std::vector<StringRef> Command{Compiler};
  append_range(Command, Arguments);
  if (!Input.empty()) {
    if (std::error_code Failure = sys::writeFileWithEncoding(InputPath, Input))
      return createFileError(InputPath, Failure);
    Command.emplace_back(InputPath);
  }
  const int ExitStatus = sys::ExecuteAndWait(
      *Program, Command, std::nullopt,
      {StringRef(), StringRef(StdoutPath), StringRef(StderrPath)});
  auto ReadText = [](StringRef Path) {
    auto Buffer = MemoryBuffer::getFile(Path);
    return Buffer ? (*Buffer)->getBuffer().str() : "";
  };
  return CompilerRun{ExitStatus == 0, ReadText(StdoutPath),
                     ReadText(StderrPath)};
}

/// As runCompiler(), for a query whose answer depends on no file of the user's.
/// A file is read several times, and most files have the same options.
Expected<CompilerRun> queryCompiler(const std::string &Compiler,
                                    const std::vector<std::string> &Arguments) {
  static std::map<std::pair<std::string, std::vector<std::string>>, CompilerRun>
      Answers;
  if (const auto Known = Answers.find({Compiler, Arguments});
      Known != Answers.end())
    return Known->second;
  Expected<CompilerRun> Run = runCompiler(Compiler, Arguments);
  if (Run)
    Answers[{Compiler, Arguments}] = *Run;
  return Run;
}

bool hasSucceeded(Expected<CompilerRun> Run) {
  return expectedToOptional(std::move(Run)).value_or(CompilerRun()).Succeeded;
}

std::string getStandardOption(const ClangSetup &Setup) {
  const long Version = Setup.getMacroValue("__STDC_VERSION__");
  if (Version == 199409)
    return "-std=iso9899:199409";
  return std::string(Setup.getMacroValue("__STRICT_ANSI__") ? "-std=c"
                                                            : "-std=gnu") +
         (Version > 201710   ? "23"
          : Version > 201112 ? "17"
          : Version > 199901 ? "11"
          : Version > 0      ? "99"
                             : "89");
}

/// Gives Clang the target features that the C compiler's macros show, so that
/// it need not know the processor that -march names.
void addTargetFeatures(ClangSetup &Setup) {
  for (StringRef Line : split(Setup.CompilerMacros, '\n')) {
    if (!Line.consume_front("#define ") || !Line.consume_back(" 1"))
      continue;
    if (Line.starts_with("__FP_FAST_FMA"))
      Setup.CommandLine.push_back("-D" + Line.str());
    if (Line == "__ARM_FEATURE_SVE")
      append_values(Setup.CommandLine, "-Xclang", "-target-feature", "-Xclang",
                    "+sve");
    std::string Option = "-m" + Line.trim('_').lower();
    std::ranges::replace(Option, '_', Line.starts_with("__SSE") ? '.' : '-');
    if (Line.starts_with("__") && isX86FeatureOption(Option))
      Setup.CommandLine.push_back(Option);
  }
}

/// Gives Clang the system directories in the C compiler's `-v` output. The
/// compiler's own go last, as Clang's headers include the C library's next.
void addSystemDirectories(ClangSetup &Setup, StringRef VerboseOutput) {
  const std::string UserPath = sys::Process::GetEnv("CPATH").value_or("");
  std::vector<StringRef> Directories;
  for (StringRef Line : split(VerboseOutput, '\n'))
    if (Line.consume_front(" ") && sys::fs::is_directory(Line) &&
        !is_contained(split(UserPath, ':'), Line))
      Directories.push_back(Line);
  if (Directories.empty())
    return;
  std::ranges::stable_partition(Directories, [&](StringRef Directory) {
    Directory.consume_back("-fixed");
    return !sys::fs::equivalent(Directory, Setup.CompilerHeaders);
  });
  std::vector<std::string> Options{"-nostdlibinc"};
  for (StringRef Directory : Directories)
    append_values(Options, "-idirafter", Directory.str());
  append_range(Setup.CommandLine, Options);
}

} // namespace

long ClangSetup::getMacroValue(StringRef Name) const {
  StringRef Text =
      StringRef(CompilerMacros).split(("#define " + Name + " ").str()).second;
  long Value = 0;
  return Text.consumeInteger(10, Value) ? 0 : Value;
}

Expected<ClangSetup> imitateCompiler(const SourceOptions &Options,
                                     bool Quietly) {
  ClassifiedOptions Classified = classifyOptions(Options.Arguments);
  append_values(Classified.ForQuery, "-w", "-Wp,-v", "-dM", "-E", "-xc", "-");
  Expected<CompilerRun> Query =
      queryCompiler(Options.CCompiler, Classified.ForQuery);
  if (!Query)
    return Query.takeError();
  if (!Query->Succeeded) {
    if (!Quietly)
      errs() << Query->Stderr;
    return createStringError("the C compiler '" + Options.CCompiler +
                             "' failed");
  }
  Expected<CompilerRun> Headers =
      queryCompiler(Options.CCompiler, {"-print-file-name=include"});
  if (!Headers)
    return Headers.takeError();

  // Clang finds its own headers from the path of its driver.
  ClangSetup Setup{{ADPPG_CLANG_DRIVER},
                   std::move(Query->Stdout),
                   StringRef(Headers->Stdout).rtrim().str()};
  Setup.CommandLine.push_back(getStandardOption(Setup));
  addSystemDirectories(Setup, Query->Stderr);
  addTargetFeatures(Setup);
  append_range(Setup.CommandLine, Classified.ForClang);
  append_range(Setup.CommandLine, LikeGcc);
  append_values(Setup.CommandLine, "-fsyntax-only", "-xc", "--", Options.Path);

  if (Classified.Unsupported)
    Setup.RejectionReason = "the analysis does not model the option '" +
                            *Classified.Unsupported + "'";
  // The method 16 widens no standard type.
  else if (!is_contained({0, 16}, Setup.getMacroValue("__FLT_EVAL_METHOD__")))
    Setup.RejectionReason = "its floating arithmetic has excess precision, "
                            "which C++ would round differently";
  return Setup;
}

bool compilerAccepts(const SourceOptions &Options) {
  std::vector<std::string> Arguments =
      classifyOptions(Options.Arguments).ForPreprocessing;
  // Since gcc 14, -Wno-NAME turns some errors off.
  copy_if(Options.Arguments, std::back_inserter(Arguments),
          [](StringRef Option) {
            return Option.starts_with("-Wno-") && !Option.contains("adppg");
          });
  append_values(Arguments, "-w", "-Wfatal-errors", "-fsyntax-only", "-xc",
                Options.Path);
  return hasSucceeded(runCompiler(Options.CCompiler, Arguments));
}

bool compilerPreprocesses(const SourceOptions &Options, StringRef Text) {
  const StringRef Directory = sys::path::parent_path(Options.Path);
  std::vector<std::string> Arguments{"-iquote",
                                     Directory.empty() ? "." : Directory.str()};
  append_range(Arguments, classifyOptions(Options.Arguments).ForPreprocessing);
  append_values(Arguments, "-w", "-E", "-dM");
  return hasSucceeded(runCompiler(Options.CCompiler, Arguments, Text));
}

} // namespace adppg
