#include "Translate.h"

#include "Workspace.h"
#include "adppg/Analysis/Normalization.h"
#include "adppg/CodeGen/PlainMpi.h"
#include "adppg/CodeGen/Runtime.h"
#include "adppg/Dialect/Dialect.h"
#include "adppg/Plan/PlainMpi.h"
#include "adppg/Report/Explain.h"
#include "adppg/Report/Page.h"
#include "adppg/Source/MacroChecks.h"
#include "adppg/Source/Size.h"
#include "adppg/Source/Tokens.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/WithColor.h"

#include <cerrno>
#include <new>
#include <sys/resource.h>

namespace adppg::driver {
namespace {

/// The stages recurse over expressions, which generated C makes very deep.
/// Under a cap on memory, most is left for the heap.
unsigned getStackSize() {
  rlimit Cap{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &Cap);
  return std::min<rlim_t>(1U << 30, Cap.rlim_cur / 8);
}

/// Jumps out of the stages, as no exception may pass through Clang.
[[noreturn]] void exitOutOfMemory() { llvm::sys::Process::Exit(ENOMEM); }

SourceOptions getSourceOptions(const CommandLine &Line,
                               const std::string &Path) {
  return {Path, Line.CCompiler,
          Line.words({Role::General, Role::Standard, Role::Warning,
                      Role::Translator})};
}

CallGraphFacts analyzeOwnCalls(const CommandLine &Line, const Program &Code) {
  const FileSummary Summary = summarizeFile(Code, Line.optimizes());
  return analyzeCallGraph({&Summary}, /*IsPartial=*/false).Facts;
}

/// Whether __LINE__ is ever expanded, so that line directives bear on the
/// output.
bool usesLineNumbers(const Source &File) {
  const Tokens &All = File.tokens();
  return llvm::any_of(llvm::seq(All.size()), [&](unsigned Index) {
    return All.expansionOf(Index) && All.expansionOf(Index)->UsesLine;
  });
}

std::optional<std::string> writePage(const CommandLine &Line,
                                     const Plan &ProgramPlan,
                                     const std::string &Cxx) {
  PageOptions Options{Cxx, Line.PlainMpi};
  if (Line.Statistics) {
    auto Buffer = llvm::MemoryBuffer::getFile(*Line.Statistics);
    llvm::Error Problem = Buffer ? readStatistics((*Buffer)->getBuffer())
                                       .moveInto(Options.Statistics)
                                 : llvm::errorCodeToError(Buffer.getError());
    if (Problem) {
      fail(*Line.Statistics + ": " + toString(std::move(Problem)));
      return std::nullopt;
    }
  }
  return reportPage(ProgramPlan, Options);
}

std::optional<Translation> runStages(const CommandLine &Line,
                                     const std::string &Path,
                                     const LinkContext *Linked) {
  std::optional<ParsedFile> Parsed =
      readProgram(getSourceOptions(Line, Path), Line.FromOpenMp);
  if (!Parsed)
    return std::nullopt;
  Source &File = *Parsed->File;
  Program &Code = *Parsed->Code;
  auto Result = [&](std::optional<std::string> Text) {
    return Translation{std::move(*Parsed), std::move(Text)};
  };
  // With no runtime, main itself must start MPI and send the other ranks away.
  const bool MayStayC =
      Line.Goal < Action::Emit && !(Line.PlainMpi && findMain(Code));
  if (Code.Blocks.empty() && MayStayC && !Linked)
    return Result(std::nullopt);

  PlanOptions Options = Line.getPlanOptions();
  Options.Calls = Linked ? Linked->Calls : analyzeOwnCalls(Line, Code);
  if (Linked && Linked->ImportUnits) {
    Linked->ImportUnits(Code);
    Options.WholeProgram = Linked->IsClosed;
    Options.StrictAliasing &= Linked->AllowsStrictAliasing;
  }
  // The source, or a compilation database's command, may define the macro.
  Options.Reproducible |= File.hasMacro(ReproducibleMacro);
  const NormalizationEdits Normalized =
      Line.PlainMpi ? NormalizationEdits()
                    : normalizeLoops(Code, File, Options.WholeProgram);
  Plan ProgramPlan = planProgram(Code, File, Options);
  if (Line.Goal == Action::Explain)
    return Result(explain(ProgramPlan));
  if (Line.Goal == Action::ExplainJson)
    return Result(explainJson(ProgramPlan));
  // A file without parallel loops may still gather for those of other files.
  const bool NeedsRuntime =
      ProgramPlan.hasParallelWork() || !ProgramPlan.Functions.empty();
  if ((!NeedsRuntime || Line.PlainMpi) && MayStayC)
    return Result(std::nullopt);

  Edits Changes;
  if (!translateDialect(File, Changes))
    return Result(std::nullopt);
  if (Line.PlainMpi)
    emitPlainMpi(ProgramPlan, Changes);
  else
    emitPlan(ProgramPlan, Changes);
  Normalized.applyTo(Changes);
  if (Line.Goal == Action::Emit && ProgramPlan.hasParallelWork())
    Changes.Prologue.insert(0, writeMacroChecks(File));
  const bool ForReading =
      Line.Goal == Action::Diff ||
      (Line.Goal == Action::Emit && Line.PlainMpi && !usesLineNumbers(File));
  std::string Cxx = File.render(Changes, /*LineDirectives=*/!ForReading);
  if (Line.PlainMpi)
    Cxx = indentPlainMpi(Cxx);
  if (Line.Goal == Action::Report) {
    std::optional<std::string> Page = writePage(Line, ProgramPlan, Cxx);
    return Page ? std::optional(Result(std::move(Page))) : std::nullopt;
  }
  Translation Done = Result(std::move(Cxx));
  // The walk over a rank's ranges takes registers from the user's inner loops.
  // A stencil has more pairs of arrays to test than gcc would vectorise with.
  if (Line.optimizes())
    Done.Options = {"-funroll-loops", "-ftree-vectorize",
                    "--param=vect-max-version-for-alias-checks=64"};
  if (ProgramPlan.IgnoresMathErrno)
    Done.Options.emplace_back("-fno-math-errno");
  return Done;
}

/// Runs \p Stages on a large stack, and reports a crash or a lack of memory.
bool runGuarded(const std::string &Path, llvm::function_ref<void()> Stages) {
  llvm::CrashRecoveryContext::Enable();
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { exitOutOfMemory(); });
  const std::new_handler Usual = std::set_new_handler(exitOutOfMemory);
  llvm::CrashRecoveryContext Guard;
  const bool Finished = Guard.RunSafelyOnThread(Stages, getStackSize());
  std::set_new_handler(Usual);
  llvm::remove_bad_alloc_error_handler();
  if (!Finished && Guard.RetCode == ENOMEM)
    fail("out of memory while translating '" + Path + "'");
  else if (!Finished)
    fail("internal error while translating '" + Path +
         "'; this is a bug in adppg-cc");
  return Finished;
}

} // namespace

bool requireModestSize(const CommandLine &Line, const std::string &Path) {
  std::optional<LineAndColumn> At;
  if (!runGuarded(Path, [&] { At = findExcess(getSourceOptions(Line, Path)); }))
    return false;
  if (At)
    llvm::WithColor::error(
        llvm::errs(),
        llvm::formatv("{0}:{1}:{2}", At->File, At->Line, At->Column).str())
        << "the file expands to over " << MostMillionsOfTokens
        << " million tokens, the limit of the translator; move its blocks to "
           "a smaller file\n";
  return !At;
}

std::optional<FlattenedSource> flatten(const CommandLine &Line,
                                       const std::string &Path) {
  std::optional<FlattenedSource> Result;
  runGuarded(Path,
             [&] { Result = flattenSource(getSourceOptions(Line, Path)); });
  return Result;
}

std::optional<ParsedFile> parseQuietly(const CommandLine &Line,
                                       const std::string &Path) {
  SourceOptions Options = getSourceOptions(Line, Path);
  Options.Arguments.emplace_back("-w");
  std::optional<ParsedFile> Result;
  runGuarded(Path, [&] { Result = readProgram(Options, Line.FromOpenMp); });
  if (!Result || !Result->File->isUnderstood())
    return std::nullopt;
  return Result;
}

std::optional<Translation> translate(const CommandLine &Line,
                                     const std::string &Path,
                                     const LinkContext *Linked) {
  std::optional<Translation> Result;
  runGuarded(Path, [&] { Result = runStages(Line, Path, Linked); });
  return Result;
}

} // namespace adppg::driver
