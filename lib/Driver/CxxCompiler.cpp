#include "CxxCompiler.h"

#include "SimGrid.h"
#include "adppg/Plan/PlainMpi.h"

using namespace llvm;

namespace adppg::driver {

Command getStageOptions(const CommandLine &Line) {
  switch (Line.Goal) {
  case Action::CheckSyntax:
    return {"-fsyntax-only"};
  case Action::Assembly:
    return {"-S"};
  case Action::Link:
    // Coverage notes, profiles and split debug information go beside the
    // program, not beside its temporary objects.
    return {"-c", "-dumpdir", Line.Output.value_or("a") + "-"};
  default:
    return {"-c"};
  }
}

Command getCxxOptions(const CommandLine &Line, const Translation &Translated) {
  Command Options =
      Translated.Options + Command{"-std=gnu++17", "-w", "-fno-finite-loops"};
  if (Line.isIsoC())
    Options.emplace_back("-ffp-contract=off");
  // g++ 12 rejects one, and no translated file has excess precision.
  Command UserOptions = Line.words({Role::General});
  std::erase_if(UserOptions, [](StringRef Option) {
    return Option.starts_with("-fexcess-precision=");
  });
  return Options + sanitizerOptions() + UserOptions +
         simGridCompileOptions(Line) + Command{"-isystem", runtimeHeaders()};
}

void warnOfRejectedCxx(const CommandLine &Line, const Translation &Translated,
                       Job &Failed) {
  const Program &Code = *Translated.Parsed.Code;
  const Position Where = Code.Blocks.empty() ? findMain(Code)->Declared
                                             : Code.Blocks.front().Begin;
  Translated.Parsed.File->report(
      {DiagnosticKind::Unsupported,
       Where,
       "this file runs sequentially: '" + Line.MpiCompiler +
           "' could not compile its translation",
       {{Where, "its output:\n" + Failed.messages()}}});
}

} // namespace adppg::driver
