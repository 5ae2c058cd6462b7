#include "Job.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/raw_ostream.h"

#include <fcntl.h>
#include <unistd.h>

using namespace llvm;

namespace adppg::driver {
namespace {

/// Quotes words as a response file, or a reader of -v, expects them.
std::string spell(ArrayRef<StringRef> Words) {
  std::string Text;
  raw_string_ostream Out(Text);
  for (const StringRef Word : Words)
    sys::printArg(Out << ' ', Word, /*Quote=*/true);
  return Text + '\n';
}

std::string findProgram(StringRef Name) {
  const ErrorOr<std::string> Path = sys::findProgramByName(Name);
  return Path ? *Path : Name.str();
}

} // namespace

Command operator+(Command First, const Command &Second) {
  append_range(First, Second);
  return First;
}

bool requireProgram(StringRef Name, StringRef Remedy) {
  const ErrorOr<std::string> Path = sys::findProgramByName(Name);
  return (Path && sys::fs::can_execute(*Path)) ||
         fail("cannot find '" + Name + "': " + Remedy);
}

bool requireMpiCompiler(const CommandLine &Line) {
  return requireProgram(Line.MpiCompiler,
                        "install an MPI (libopenmpi-dev or libmpich-dev on "
                        "Debian), or name its C++ wrapper with --mpicxx");
}

Job::Job(Session In, const Command &Words, const JobStreams &Streams)
    : Name(Words.front()) {
  const std::string Program = findProgram(Name);
  SmallVector<StringRef> Arguments(Words.begin(), Words.end());
  if (In.Line.has({"-v"}) && In.Line.Goal < Action::Forward)
    errs() << spell(Arguments);

  std::string ResponseFile;
  if (!sys::commandLineFitsWithinSystemLimits(Program, Arguments)) {
    const std::string Path = In.Files.newPath("arguments");
    if (!writeFile(Path, spell(ArrayRef(Arguments).drop_front()))) {
      Status = -1;
      return;
    }
    ResponseFile = "@" + Path;
    Arguments = {Name, ResponseFile};
  }

  if (Streams.HoldMessages)
    MessageFile = In.Files.newPath("messages");
  const std::optional<StringRef> Redirects[] = {Streams.Stdin, Streams.Stdout,
                                                MessageFile};
  bool NotStarted = false;
  Process = sys::ExecuteNoWait(Program, Arguments, std::nullopt, Redirects,
                               /*MemoryLimit=*/0, &Mishap, &NotStarted);
  if (NotStarted)
    Status = -1;
}

Job::Job(Session In, function_ref<int()> Main)
    : Name("adppg-cc"), MessageFile(In.Files.newPath("messages")) {
  Process.Pid = fork();
  if (Process.Pid < 0) {
    Mishap = errnoAsErrorCode().message();
    Status = -1;
  } else if (Process.Pid == 0) {
    dup2(open(MessageFile->c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC,
              S_IRUSR | S_IWUSR),
         STDERR_FILENO);
    // The parent runs the destructors, which remove the workspace.
    _exit(Main());
  }
}

int Job::waitForStatus() {
  if (!Status)
    Status = sys::Wait(Process, std::nullopt, &Mishap).ReturnCode;
  return *Status;
}

std::string Job::messages() {
  succeeded();
  return MessageFile ? readFile(*MessageFile) : "";
}

bool Job::finish() {
  errs() << messages();
  if (!Mishap.empty())
    fail("'" + Name + "' failed: " + Mishap);
  return succeeded();
}

bool run(Session In, const Command &Words) {
  return Job(In, Words, {.HoldMessages = false}).finish();
}

} // namespace adppg::driver
