#include "Forward.h"

#include "adppg/Driver/Scan.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace adppg::driver {
namespace {

/// A comment that changes whenever a comment directive of \p Input does, or
/// nothing if it has none.
std::string getCommentDigest(Session In, const Argument &Input) {
  // A pipe can be read only once.
  if (Input.Use != Role::CSource || !sys::fs::is_regular_file(Input.path()))
    return "";
  const std::string Path = In.Files.newPath("commented.i");
  Job(In, Command{In.Line.CCompiler} +
              In.Line.words({Role::General, Role::Standard}) +
              Command{"-w", "-E", "-C", "-o", Path, "-xc", Input.path()})
      .succeeded();
  const std::string Text = readFile(Path);
  return mayHoldCommentDirective(Text)
             ? "/* adppg-cc comment digest " + utohexstr(xxh3_64bits(Text)) +
                   " */\n"
             : "";
}

} // namespace

bool forwardToCCompiler(Session In) {
  Command Words = {In.Line.CCompiler};
  for (const Argument &Each : In.Line.Arguments)
    if (Each.Use != Role::Translator)
      append_range(Words, Each.Words);
  if (!run(In, Words))
    return false;
  if (!In.Line.has({"-E"}) || In.Line.has({"-M", "-MM", "-dM", "-###"}))
    return true;
  std::string Digests;
  for (const Argument *Input : In.Line.sources())
    Digests += getCommentDigest(In, *Input);
  const std::string Output = In.Line.Output.value_or("-");
  return Digests.empty() || writeFile(Output, sys::fs::is_regular_file(Output)
                                                  ? readFile(Output) + Digests
                                                  : Digests);
}

} // namespace adppg::driver
