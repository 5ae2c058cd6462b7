#include "Descriptors.h"

#include "System/Interpose.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <dirent.h>
#include <fcntl.h>
#include <span>
#include <string>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

// The same number on every architecture, which older headers lack.
#ifndef SYS_close_range
#define SYS_close_range 436 // NOLINT(readability-identifier-naming)
#endif

namespace adppg::process {
namespace {

struct PrivateDescriptor {
  int Number;
  /// Tells it from a later descriptor with the same number.
  ino_t Inode;
};

/// In ascending order.
constinit std::span<const PrivateDescriptor> PrivateDescriptors;
/// The process in which they are private; 0 for none.
constinit std::atomic<pid_t> Owner = 0;

constinit runtime::NextSymbol<int(int)> Close("close");
constinit runtime::NextSymbol<int(int, int)> Dup2("dup2");
constinit runtime::NextSymbol<int(int, int, int)> Dup3("dup3");

/// All zero if \p Descriptor is not open.
struct stat getFileStatus(int Descriptor) {
  struct stat Status{};
  fstat(Descriptor, &Status);
  return Status;
}

/// Sets errno to \p Error if it returns true.
bool rejectIfPrivate(int Descriptor, int Error) {
  if (!Owner)
    return false;
  auto Found = std::ranges::lower_bound(PrivateDescriptors, Descriptor, {},
                                        &PrivateDescriptor::Number);
  if (Found == PrivateDescriptors.end() || Found->Number != Descriptor ||
      getpid() != Owner || getFileStatus(Descriptor).st_ino != Found->Inode)
    return false;
  errno = Error;
  return true;
}

/// In ascending order.
std::vector<int> listOpenDescriptors() {
  std::vector<int> Numbers;
  DIR *Directory = opendir("/proc/self/fd");
  if (!Directory)
    return Numbers;
  while (const dirent *Entry = readdir(Directory))
    if (int Number = std::atoi(Entry->d_name);
        Entry->d_name[0] != '.' && Number != dirfd(Directory))
      Numbers.push_back(Number);
  closedir(Directory);
  std::ranges::sort(Numbers);
  return Numbers;
}

/// MPICH's launcher leaves its own pipes and sockets open at the lowest
/// numbers, among any files that the user passes on.
void closeLauncherDescriptors() {
  constexpr int MaxLeakedNumber = 31;
  if (!std::getenv("HYDI_CONTROL_FD"))
    return;
  for (int Number = STDERR_FILENO + 1; Number <= MaxLeakedNumber; ++Number)
    if (mode_t Mode = getFileStatus(Number).st_mode;
        S_ISFIFO(Mode) || S_ISSOCK(Mode))
      closeDescriptor(Number);
}

/// Moves the inherited connection to the launcher to \p MinNumber or above.
/// Returns its new number, or -1.
int moveLauncherConnection(int MinNumber) {
  const char *Text = std::getenv("PMI_FD");
  int Original = Text ? std::atoi(Text) : -1;
  int Copy = fcntl(Original, F_DUPFD_CLOEXEC, MinNumber);
  if (Copy >= 0) {
    closeDescriptor(Original);
    setenv("PMI_FD", std::to_string(Copy).c_str(), 1);
  }
  return Copy;
}

int closePublicRange(unsigned First, unsigned Last, int Flags) {
  if (First <= Last && getpid() == Owner)
    for (const PrivateDescriptor &Private : PrivateDescriptors) {
      unsigned Number = Private.Number;
      if (Number < First || Number > Last)
        continue;
      if (Number > First &&
          syscall(SYS_close_range, First, Number - 1, Flags) != 0)
        return -1;
      if (Number == Last)
        return 0;
      First = Number + 1;
    }
  return int(syscall(SYS_close_range, First, Last, Flags));
}

} // namespace

DescriptorIsolation::DescriptorIsolation() {
  // Past the usual soft limit of 1024, and not a round number.
  constexpr rlim_t PreferredFirstNumber = 4200;
  getrlimit(RLIMIT_NOFILE, &OriginalLimit);
  rlimit Raised{OriginalLimit.rlim_max, OriginalLimit.rlim_max};
  setrlimit(RLIMIT_NOFILE, &Raised);
  int FirstNumber = int(std::min(PreferredFirstNumber, Raised.rlim_cur / 2));

  int Connection = moveLauncherConnection(FirstNumber);
  closeLauncherDescriptors();
  Inherited = listOpenDescriptors();
  std::erase(Inherited, Connection);
  for (int Number = open("/", O_PATH | O_CLOEXEC); Number >= 0;
       Number = fcntl(Number, F_DUPFD_CLOEXEC, 0)) {
    Placeholders.push_back(Number);
    if (Number >= FirstNumber - 1)
      break;
  }
}

DescriptorIsolation::~DescriptorIsolation() {
  std::ranges::for_each(Placeholders, closeDescriptor);
  // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): it ends the job.
  auto &Opened = *new std::vector<PrivateDescriptor>;
  for (int Number : listOpenDescriptors())
    if (!std::ranges::binary_search(Inherited, Number)) {
      fcntl(Number, F_SETFD, FD_CLOEXEC);
      Opened.push_back({Number, getFileStatus(Number).st_ino});
    }
  setrlimit(RLIMIT_NOFILE, &OriginalLimit);
  PrivateDescriptors = Opened;
  Owner = getpid();
}

void releasePrivateDescriptors() { Owner = 0; }

void closeDescriptor(int Descriptor) { syscall(SYS_close, Descriptor); }

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

[[gnu::weak]] int close(int Descriptor) {
  return rejectIfPrivate(Descriptor, EBADF) ? -1 : (*Close)(Descriptor);
}

[[gnu::weak]] int dup2(int Old, int New) noexcept {
  return rejectIfPrivate(New, EBUSY) ? -1 : (*Dup2)(Old, New);
}

[[gnu::weak]] int dup3(int Old, int New, int Flags) noexcept {
  return rejectIfPrivate(New, EBUSY) ? -1 : (*Dup3)(Old, New, Flags);
}

[[gnu::weak]] int close_range(unsigned First, unsigned Last,
                              int Flags) noexcept {
  return closePublicRange(First, Last, Flags);
}

[[gnu::weak]] void closefrom(int First) noexcept {
  First = std::max(First, 0);
  if (closePublicRange(First, ~0U, 0) == 0)
    return;
  // Linux before 5.9 has no close_range().
  for (int Number = First, Limit = getdtablesize(); Number < Limit; ++Number)
    if (!rejectIfPrivate(Number, EBADF))
      closeDescriptor(Number);
}
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

} // namespace adppg::process
