#include "adppg/Driver/Driver.h"

#include "Compile.h"
#include "Forward.h"
#include "Inspect.h"
#include "Job.h"
#include "Link.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace adppg::driver {
namespace {

constexpr StringRef Help = R"(usage: adppg-cc [options] file...

Builds C programs whose loops are marked DOALL into MPI programs. It takes the
options of cc, and these:

  --emit             write the generated C++, to stdout without -o
  --diff             show a unified diff from the source to that C++
  --explain[=json]   show each block's parallel loops, def-use chains, model,
                     partition and transfers
  --report=FILE      write the same as one HTML page, with diagrams
  --stats=FILE       with --report: add the times from an ADPPG_STATS file
  --plain-mpi        generate standalone code on bare MPI calls, for teaching
  --reproducible     make floating-point reductions bit-identical to the
                     sequential program
  --check            verify directives at run time, and stop at a violation
  --from-openmp      read 'omp parallel for' and 'omp for' as DOALL
  --no-link-time-translation
                     translate each file when it is compiled, without the
                     others, for objects that another driver links
  --dump=STAGE,...   print stages of the compiler to stderr: program, effects,
                     dependences, loops, variables, transformations, gathers,
                     execution, regions
  -p DATABASE        unless building: take the file's options from a
                     compile_commands.json, or from the directory that has one
  --mpicxx=PROGRAM   the MPI C++ wrapper (default: $ADPPG_MPICXX, or mpicxx)
  --cc=PROGRAM       the C compiler (default: cc)
  -Wno-adppg-NAME    silence one of adppg-cc's warnings
  -v                 show the commands that are run
  --version, --help

Mark a loop:
  #pragma DOALL
  for (int i = 0; i < n; i++) sum += f(i);

Examples:
  adppg-cc -O3 pi.c -o pi && mpirun -n 4 ./pi
  adppg-cc --diff pi.c
  make CC=adppg-cc
  cmake -DCMAKE_C_COMPILER=adppg-cc -S . -B build

See also: man adppg-cc
)";

/// Refuses a command that would fail halfway, or overwrite its own input.
bool checkFiles(const CommandLine &Line) {
  for (const std::string &Path :
       Line.words({Role::CSource, Role::OtherSource, Role::LinkerFile})) {
    if (Path == "-")
      continue;
    if (const std::error_code Code =
            sys::fs::access(Path, sys::fs::AccessMode::Exist))
      return fail(Path + ": " + Code.message());
    if (Line.Output && sys::fs::is_regular_file(Path) &&
        sys::fs::equivalent(Path, *Line.Output))
      return fail("input file '" + Path + "' is the same as the output file");
  }
  return true;
}

bool compileOnly(Session In) {
  const size_t Count = In.Line.sources().size();
  if (Count == 0)
    return fail("no source files to compile");
  if (Count > 1 && In.Line.Output && In.Line.Goal != Action::CheckSyntax)
    return fail("cannot use -o with -c or -S and several files");
  return compileSources(In).has_value();
}

bool perform(Session In) {
  switch (In.Line.Goal) {
  case Action::Link:
    return checkFiles(In.Line) && compileAndLink(In);
  case Action::Compile:
  case Action::Assembly:
  case Action::CheckSyntax:
    return checkFiles(In.Line) && compileOnly(In);
  case Action::Forward:
    return forwardToCCompiler(In);
  case Action::Emit:
  case Action::Diff:
  case Action::Explain:
  case Action::ExplainJson:
  case Action::Report:
    return checkFiles(In.Line) && inspect(In);
  case Action::Version:
    // Build systems learn from the rest which options they may use.
    return writeFile("-", "adppg-cc " ADPPG_VERSION "\n") &&
           run(In, {In.Line.CCompiler, "--version"});
  case Action::Help:
    return writeFile("-", Help);
  }
  llvm_unreachable("unknown action");
}

} // namespace

bool runDriver(ArrayRef<const char *> Words) {
  Expected<CommandLine> Line = parseCommandLine(Words);
  if (!Line)
    return fail(toString(Line.takeError()));
  Workspace Files;
  return (Line->Goal == Action::Help ||
          requireProgram(Line->CCompiler, "install a C compiler (gcc on "
                                          "Debian), or name one with --cc")) &&
         Files.create() && perform({*Line, Files});
}

} // namespace adppg::driver
