#include "LibraryConstructors.h"

#include "Descriptors.h"
#include "LoadedObject.h"

#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <utility>

namespace adppg::process {
namespace {

constexpr const char *NullDevice = "/dev/null";

struct ReplacedImport {
  LoadedObject Library;
  void **Slot;
  void *Original;
};

struct SavedState {
  int StandardStreams[3];
  std::vector<ReplacedImport> Imports;
} *Saved = nullptr;

std::FILE *openStreamReadOnly(const char *Path, const char *Mode) {
  return std::fopen(std::strpbrk(Mode, "wa") ? NullDevice : Path,
                    std::strpbrk(Mode, "wa") ? "w+" : "r");
}

int openReadOnly(const char *Path, int Flags) {
  bool Writes = (Flags & O_ACCMODE) != O_RDONLY || (Flags & O_CREAT);
  return Writes ? open(NullDevice, O_RDWR) : open(Path, Flags, 0);
}

int openNullDevice() { return open(NullDevice, O_RDWR); }

std::FILE *openPipeToNullDevice(const char *, const char *Mode) {
  return popen(*Mode == 'w' ? "cat > /dev/null" : ":", Mode);
}

int reportSuccess() { return 0; }

/// Null if the function \p Name needs no replacement.
void *findReplacement(std::string_view Name) {
  if (Name.ends_with("64"))
    Name.remove_suffix(2);
  if (Name == "fopen")
    return reinterpret_cast<void *>(openStreamReadOnly);
  if (Name == "open")
    return reinterpret_cast<void *>(openReadOnly);
  if (Name == "creat")
    return reinterpret_cast<void *>(openNullDevice);
  if (Name == "popen")
    return reinterpret_cast<void *>(openPipeToNullDevice);
  for (std::string_view Command :
       {"flock", "link", "lockf", "mkdir", "mkfifo", "remove", "rename",
        "rmdir", "symlink", "system", "truncate", "unlink"})
    if (Name == Command)
      return reinterpret_cast<void *>(reportSuccess);
  return nullptr;
}

/// Closes \p Source.
void moveDescriptor(int Source, int Target) {
  if (Source == Target)
    return;
  syscall(SYS_dup3, Source, Target, 0);
  closeDescriptor(Source);
}

} // namespace

void suppressLibraryEffects() {
  Saved = new SavedState;
  for (int Stream = 0; int &Copy : Saved->StandardStreams) {
    Copy = fcntl(Stream, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    moveDescriptor(openNullDevice(), Stream++);
  }
  std::vector<LoadedObject> Objects = LoadedObject::findAll();
  for (const LoadedObject &Library : std::span(Objects).subspan(1))
    Library.forEachImport([&](const char *Name, void *&Slot) {
      if (void *Replacement = findReplacement(Name)) {
        Saved->Imports.push_back({Library, &Slot, Slot});
        Library.patch(Slot, Replacement);
      }
    });
}

void restoreLibraryEffects() {
  if (!Saved)
    return;
  std::fflush(nullptr);
  for (int Stream = 0; int Copy : Saved->StandardStreams)
    moveDescriptor(Copy, Stream++);
  for (const ReplacedImport &Import : Saved->Imports)
    Import.Library.patch(*Import.Slot, Import.Original);
  delete std::exchange(Saved, nullptr);
}

} // namespace adppg::process
