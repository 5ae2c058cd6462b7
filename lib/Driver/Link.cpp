#include "Link.h"

#include "Compile.h"
#include "LinkTimeTranslation.h"
#include "SimGrid.h"
#include "StaleInputs.h"
#include "TransportObject.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace adppg::driver {
namespace {

/// \p Line with its sources replaced by \p Objects.
CommandLine replaceSources(CommandLine Line, ArrayRef<std::string> Objects) {
  for (Argument &Each : Line.Arguments)
    if (Each.isSource()) {
      Each = {Role::LinkerFile, {Objects.front()}};
      Objects = Objects.drop_front();
    }
  return Line;
}

/// The user's options and inputs in their order.
Command getLinkArguments(const CommandLine &Line) {
  return Line.words({Role::LinkerFile, Role::Library, Role::Link, Role::Warning,
                     Role::Trace, Role::General});
}

bool isFreestanding(const CommandLine &Line) {
  return Line.has({"-r", "-nostdlib", "-nodefaultlibs"});
}

/// All of the runtime: it must start even in a program with no block, and a
/// library that the program loads later may call any of it.
Command runtimeArguments(const CommandLine &Line,
                         const std::string &TransportObject) {
  Command Words = {"-Wl,--push-state,--whole-archive",
                   runtimeLibrary(),
                   "-Wl,--pop-state,--export-dynamic-symbol=*adppg*",
                   TransportObject,
                   "-pthread",
                   "-ldl",
                   "-lrt"};
  // Workers write their counters with it.
  if (Line.has(
          {"--coverage", "-coverage", "-fprofile-arcs", "-fprofile-generate"}))
    Words.emplace_back("-Wl,-u,__gcov_dump");
  // The wrapper appends MPI's libraries, which an embedded transport loads.
  Words.emplace_back("-Wl,--as-needed");
  return Words;
}

/// OpenMP's own library answers calls such as omp_get_wtime. It starts no
/// thread, so a program must not plan for more than one.
Command openMpArguments(const CommandLine &Line, bool HasRuntime) {
  if (!Line.FromOpenMp)
    return {};
  Command Words = {"-Wl,--push-state,--as-needed", "-lgomp", "-Wl,--pop-state"};
  if (HasRuntime)
    Words.emplace_back("-Wl,--wrap=omp_get_max_threads");
  return Words;
}

bool forbidsUndefinedSymbols(const CommandLine &Line) {
  const std::string Options = "," + join(Line.words({Role::Link}), ",") + ",";
  return any_of(
      ArrayRef<StringRef>{"--no-undefined,", ",-z,defs,", ",-zdefs,"},
      [&](StringRef Form) { return StringRef(Options).contains(Form); });
}

/// Links the objects of \p In.Line, with the runtime unless \p TransportObject
/// is empty. With \p IsTentative, a failure prints nothing.
bool runLinker(Session In, const std::string &TransportObject,
               bool IsTentative) {
  const CommandLine &Line = In.Line;
  const bool HasRuntime = !TransportObject.empty() && !Line.isSharedLibrary();
  // Ranks compare build IDs.
  Command Link =
      (isFreestanding(Line) ? Command{Line.CCompiler}
                            : Command{Line.MpiCompiler, "-Wl,--build-id"}) +
      sanitizerOptions() + getLinkArguments(Line);
  if (!isFreestanding(Line))
    append_range(Link, openMpArguments(Line, HasRuntime));
  if (HasRuntime) {
    append_range(Link, runtimeArguments(Line, TransportObject) +
                           simGridLinkOptions(Line));
  } else if (!TransportObject.empty()) {
    // Only the runtime's symbols may stay undefined. A trial that includes the
    // runtime finds any others.
    Job Trial(In, Link + runtimeArguments(Line, TransportObject) +
                      Command{"-o", In.Files.newPath("trial.so")});
    if (!Trial.succeeded())
      return !IsTentative && Trial.finish();
    Link.emplace_back("-Wl,-z,undefs");
  }
  // A library that depended on MPI would load it before the runtime can isolate
  // it from the program's symbols.
  if (Line.isSharedLibrary() && !isFreestanding(Line))
    Link.emplace_back("-Wl,--as-needed");
  Job Linker(In, Link + Command{"-o", Line.Output.value_or("a.out")},
             {.HoldMessages = IsTentative});
  if (IsTentative && !Linker.succeeded())
    return false;
  if (!Linker.finish() && HasRuntime)
    reportStaleInputs(In, Link);
  return Linker.succeeded();
}

} // namespace

bool compileAndLink(Session In) {
  const CommandLine &Line = In.Line;
  if (!isFreestanding(Line) && !requireMpiCompiler(Line))
    return false;

  std::string TransportObject;
  std::optional<Job> Transport;
  if (!isFreestanding(Line) && !Line.PlainMpi &&
      (!Line.isSharedLibrary() || forbidsUndefinedSymbols(Line))) {
    TransportObject = In.Files.newPath("adppg-transport.o");
    const bool LoadsOnDemand =
        !Line.isSharedLibrary() && simGridLinkOptions(Line).empty();
    Transport.emplace(In, [&] {
      return buildTransportObject(In, LoadsOnDemand, TransportObject)
                 ? EXIT_SUCCESS
                 : EXIT_FAILURE;
    });
  }

  const std::optional<std::vector<std::string>> Objects = compileSources(In);
  if (!Objects)
    return false;
  const CommandLine Compiled = replaceSources(Line, *Objects);
  const std::optional<CommandLine> Translated =
      Line.TranslatesAtLinkTime && !Line.PlainMpi && !Line.isWholeProgram()
          ? translateAtLinkTime({Compiled, In.Files})
          : Compiled;
  if (!Translated || (Transport && !Transport->finish()))
    return false;
  // The errors of a link are to name the user's objects, not temporary ones.
  return (getLinkArguments(*Translated) != getLinkArguments(Compiled) &&
          runLinker({*Translated, In.Files}, TransportObject,
                    /*IsTentative=*/true)) ||
         runLinker({Compiled, In.Files}, TransportObject,
                   /*IsTentative=*/false);
}

} // namespace adppg::driver
