#include "RootLayout.h"

#include "Memory/SharedFile.h"
#include "PrivateStack.h"
#include "ProgramMappings.h"
#include "Symbols.h"
#include "Threads/Team.h"
#include "Trampolines.h"

#include <algorithm>
#include <cstring>
#include <dlfcn.h>
#include <fstream>
#include <gnu/lib-names.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/// glibc 2.32 and later. While it is set, libstdc++ uses no atomic operations.
// NOLINTNEXTLINE(readability-redundant-declaration): this one is weak.
extern "C" [[gnu::weak]] char __libc_single_threaded;

namespace adppg::process {
namespace {

using runtime::Address;
using runtime::Mapping;

bool isSingleThreaded() {
  // The directory has a link for each thread, besides the usual two.
  struct stat Status{};
  return stat("/proc/self/task", &Status) == 0 && Status.st_nlink == 3;
}

bool canShareAddressSpace(const std::vector<LoadedObject> &Objects) {
  // Every rank has its own copy of any other executable at the same addresses.
  const bool IsRelocatable = Objects.front().getLoadBias() != 0;
  // A sanitizer or a preloaded allocator must see the program's allocations.
  const bool UsesLibcAllocator =
      runtime::isAllocatorInterposed() &&
      dlsym(RTLD_NEXT, "malloc") == findInLibrary(LIBC_SO, "malloc");
  return CanWriteTrampolines && IsRelocatable && UsesLibcAllocator &&
         Objects.front().containsAddress(
             reinterpret_cast<void *>(canShareAddressSpace)) &&
         isSingleThreaded() &&
         std::ranges::none_of(Objects, &LoadedObject::hasTextRelocations) &&
         std::ranges::none_of(Objects, mayCreateUntrackedMemory);
}

RootLayout::RegionKind
classifyMapping(const Mapping &Entry,
                const std::vector<LoadedObject> &Objects) {
  using enum RootLayout::RegionKind;
  if (Entry.IsWritable || !Entry.Inode)
    return Shared;
  const void *LastByte = runtime::toPointer(Entry.End - 1);
  for (const LoadedObject &Object : Objects) {
    if (Object.isRelocationReadOnly(LastByte))
      return Shared;
    if (Entry.IsExecutable && isSystemCode(Object) &&
        Object.containsAddress(runtime::toPointer(Entry.Begin)))
      return SystemCode;
  }
  return ReadOnlyFile;
}

/// A shared mapping cannot grow, so this extends \p Stack to its limit.
void extendStack(Mapping &Stack, Address PreviousEnd) {
  // The larger it is, the more likely it is to overlap another rank's stack.
  constexpr rlim_t MaxSharedBytes = 256 << 20;
  rlimit Limit{};
  getrlimit(RLIMIT_STACK, &Limit);
  const Integer Size =
      std::min(Integer(std::min(Limit.rlim_cur, MaxSharedBytes)),
               (Stack.End - PreviousEnd) / 2);
  Stack.Begin = std::min(Stack.Begin, Stack.End - (Size & -getpagesize()));
}

/// Lets the stack grow beyond \p SharedStack, up to whatever limit the program
/// sets.
void mapStackContinuation(const Mapping &SharedStack) {
  runtime::mapUnusedRange(
      {SharedStack.Begin - getpagesize(), SharedStack.Begin},
      SharedStack.getProtection(), MAP_PRIVATE | MAP_ANONYMOUS | MAP_GROWSDOWN);
}

/// The kernel reads /proc/PID/cmdline and environ only from anonymous memory.
/// This points it to a private copy, if it allows that.
void preserveCommandLine() {
  // The numbers of the fields in /proc/PID/stat, from the one after the name.
  enum StatField { First = 3, Code = 26, Stack = 28, Data = 45, Strings = 48 };
  std::string Line;
  std::getline(std::ifstream("/proc/self/stat"), Line, '\0');
  std::vector<unsigned long long> Fields(First);
  for (std::size_t Space = Line.find(' ', Line.rfind(')')); Space != Line.npos;
       Space = Line.find(' ', Space + 1))
    Fields.push_back(std::strtoull(&Line[Space], nullptr, 10));
  if (Fields.size() <= Strings + 3)
    return;
  const std::size_t Size = Fields[Strings + 3] - Fields[Strings];
  void *Copy = mmap(nullptr, Size, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (Copy == MAP_FAILED)
    return;
  std::memcpy(Copy, runtime::toPointer(Address(Fields[Strings])), Size);
  const unsigned long long Offset = runtime::toAddress(Copy) - Fields[Strings];
  prctl_mm_map Map{.start_code = Fields[Code],
                   .end_code = Fields[Code + 1],
                   .start_data = Fields[Data],
                   .end_data = Fields[Data + 1],
                   .start_brk = Fields[Data + 2],
                   .brk = static_cast<unsigned long long>(syscall(SYS_brk, 0)),
                   .start_stack = Fields[Stack],
                   .arg_start = Fields[Strings] + Offset,
                   .arg_end = Fields[Strings + 1] + Offset,
                   .env_start = Fields[Strings + 2] + Offset,
                   .env_end = Fields[Strings + 3] + Offset,
                   .exe_fd = ~0U};
  prctl(PR_SET_MM, PR_SET_MM_MAP, &Map, sizeof Map, 0);
}

/// Returns false if some mapping cannot be shared.
bool describeMappings(RootLayout &Layout) {
  Address PreviousEnd = 0;
  for (Mapping &Entry : runtime::readMappings()) {
    if (Entry.isMainStack())
      extendStack(Entry, PreviousEnd);
    PreviousEnd = Entry.End;
    // The others are the kernel's: [vdso], [vvar] and [vsyscall].
    if (!Entry.IsReadable || Entry.IsInSharedFile ||
        Entry.Path.starts_with("[v"))
      continue;
    if (Entry.IsShared && Entry.IsWritable)
      return false;
    Layout.Regions.push_back({Entry, classifyMapping(Entry, Layout.Objects)});
  }
  return !Layout.Regions.empty();
}

bool moveRegionsToSharedFile(const RootLayout &Layout) {
  constexpr std::size_t StackBytes = 1 << 18;
  bool IsMoved = false;
  runOnPrivateStack(StackBytes, [&] {
    IsMoved = std::ranges::all_of(Layout.Regions, [](const auto &Region) {
      if (Region.Kind != RootLayout::RegionKind::Shared)
        return true;
      if (!runtime::moveToSharedFile(Region))
        return false;
      if (Region.isMainStack())
        mapStackContinuation(Region);
      return true;
    });
  });
  return IsMoved;
}

/// A child process must not write to its parent's memory.
void prepareToFork() {
  const int SavedErrno = errno;
  runtime::waitForOtherRanks();
  runtime::stopSharingMemory();
  runtime::privatizeSharedFile();
  errno = SavedErrno;
}

} // namespace

const RootLayout *shareAddressSpace() {
  if (!canShareAddressSpace(LoadedObject::findAll()) ||
      !runtime::createSharedFile())
    return nullptr;
  pthread_atfork(prepareToFork, nullptr, nullptr);
  runtime::startSharingMemory();
  auto *Layout = new RootLayout{{}, LoadedObject::findAll()};
  const bool IsDescribed = describeMappings(*Layout);
  preserveCommandLine();
  if (!IsDescribed || !moveRegionsToSharedFile(*Layout)) {
    runtime::stopSharingMemory();
    return nullptr;
  }
  if (&__libc_single_threaded)
    __libc_single_threaded = 0;
  return Layout;
}

} // namespace adppg::process
