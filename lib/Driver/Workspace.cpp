#include "Workspace.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/WithColor.h"

#include <array>
#include <cerrno>
#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

using namespace llvm;

namespace adppg::driver {
namespace {

/// The workspace's path, where a signal handler can find it.
SmallString<128> Directory;

/// With no call that a signal handler may not make.
void emptyDirectory(int Parent, const char *Name) {
  const int Opened = openat(Parent, Name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
  alignas(dirent64) std::array<char, 4096> Entries;
  for (ssize_t Size = 0;
       (Size = getdents64(Opened, Entries.data(), Entries.size())) > 0;)
    for (ssize_t At = 0; At < Size;) {
      const auto *Entry = reinterpret_cast<const dirent64 *>(&Entries[At]);
      const StringRef EntryName = Entry->d_name;
      if (EntryName != "." && EntryName != ".." &&
          unlinkat(Opened, Entry->d_name, 0) != 0) {
        emptyDirectory(Opened, Entry->d_name);
        unlinkat(Opened, Entry->d_name, AT_REMOVEDIR);
      }
      At += Entry->d_reclen;
    }
  close(Opened);
}

void removeDirectoryAndExit() {
  // A compiler that is still running may add files until the directory has
  // gone.
  constexpr int MaxSweepCount = 100;
  for (int Sweep = 0;
       Sweep < MaxSweepCount && rmdir(Directory.data()) != 0 && errno != ENOENT;
       ++Sweep)
    emptyDirectory(AT_FDCWD, Directory.data());
  _exit(1);
}

std::string installedPath(StringRef UnderPrefix) {
  SmallString<128> Path(sys::path::parent_path(
      sys::fs::getMainExecutable("adppg-cc", /*MainExecAddr=*/&Directory)));
  sys::path::append(Path, "..", UnderPrefix);
  sys::path::remove_dots(Path, /*remove_dot_dot=*/true);
  return Path.str().str();
}

void reportUnremoved(StringRef Path, std::error_code Code) {
  if (Code)
    WithColor::warning(errs(), "adppg-cc")
        << "cannot remove '" << Path << "': " << Code.message() << '\n';
}

Error writeInPlace(StringRef Path, StringRef Contents) {
  std::error_code Code;
  raw_fd_ostream Out(Path, Code);
  if (!Code) {
    (Out << Contents).flush();
    Code = Out.error();
    Out.clear_error();
  }
  return errorCodeToError(Code);
}

} // namespace

bool fail(const Twine &Message) {
  WithColor::error(errs(), "adppg-cc") << Message << '\n';
  return false;
}

std::string readFile(StringRef Path) {
  const auto Buffer = MemoryBuffer::getFileOrSTDIN(Path);
  return Buffer ? (*Buffer)->getBuffer().str() : "";
}

Error writeAtomically(StringRef Path, StringRef Contents) {
  Expected<sys::fs::TempFile> Draft =
      sys::fs::TempFile::create(Path + ".%%%%%%.tmp");
  if (!Draft)
    return Draft.takeError();
  if (Error Problem = writeInPlace(Draft->TmpName, Contents))
    return joinErrors(std::move(Problem), Draft->discard());
  return Draft->keep(Path);
}

bool writeFile(StringRef Path, StringRef Contents) {
  // Renaming over a device, a pipe or a link would replace it.
  const sys::fs::file_type Type =
      sys::fs::get_file_type(Path, /*Follow=*/false);
  const bool Replaceable =
      Path != "-" && (Type == sys::fs::file_type::regular_file ||
                      Type == sys::fs::file_type::status_error);
  if (Error Problem = Replaceable ? writeAtomically(Path, Contents)
                                  : writeInPlace(Path, Contents))
    return fail("cannot write '" + Path + "': " + toString(std::move(Problem)));
  return true;
}

void discardFile(StringRef Path) {
  if (sys::fs::get_file_type(Path, /*Follow=*/false) ==
      sys::fs::file_type::regular_file)
    reportUnremoved(Path, sys::fs::remove(Path));
}

std::string getAbsolutePath(StringRef Path) {
  SmallString<128> Absolute(Path);
  if (sys::fs::make_absolute(Absolute))
    return Path.str();
  sys::path::remove_dots(Absolute);
  return Absolute.str().str();
}

std::string runtimeHeaders() { return installedPath(ADPPG_RUNTIME_HEADERS); }
std::string runtimeLibrary() { return installedPath(ADPPG_RUNTIME_LIBRARY); }
std::string transportSource() { return installedPath(ADPPG_TRANSPORT_SOURCE); }

std::vector<std::string> sanitizerOptions() {
  SmallVector<StringRef> Words;
  SplitString(ADPPG_SANITIZER_OPTIONS, Words);
  return {Words.begin(), Words.end()};
}

bool Workspace::create() {
  if (const std::error_code Code =
          sys::fs::createUniqueDirectory("adppg", Directory)) {
    fail("cannot create the temporary directory '" + Directory +
         "': " + Code.message());
    Directory.clear();
    return false;
  }
  Directory.c_str(); // Ends it with a null, for rmdir.
  sys::SetInterruptFunction(removeDirectoryAndExit);
  return true;
}

Workspace::~Workspace() {
  if (!Directory.empty())
    reportUnremoved(Directory, sys::fs::remove_directories(
                                   Directory, /*IgnoreErrors=*/false));
}

std::string Workspace::newPath(const Twine &Name) {
  const std::string Subdirectory =
      (Directory + "/" + Twine(getpid()) + "-" + Twine(++PathCount)).str();
  // A failure is reported when the file is written.
  std::ignore = sys::fs::create_directory(Subdirectory);
  return (Subdirectory + "/" + Name).str();
}

bool Workspace::contains(StringRef Path) const {
  return Path.starts_with(Directory);
}

} // namespace adppg::driver
