#include "ProgramMappings.h"

#include "Collectives/Messages/SharedMemory.h"
#include "Descriptors.h"
#include "Memory/Protection.h"
#include "Memory/SharedHeap.h"
#include "Support/IntegerMath.h"
#include "Symbols.h"
#include "System/Interpose.h"
#include "Threads/Team.h"
#include "Trampolines.h"
#include "adppg/sequential.h"

#include <algorithm>
#include <dlfcn.h>
#include <fcntl.h>
#include <gnu/lib-names.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

namespace adppg::process {
namespace {

using runtime::Extent;

/// The flags of mmap() that do not affect what a mapping contains.
constexpr int HintFlags = MAP_NORESERVE | MAP_POPULATE | MAP_NONBLOCK;

// If the runtime is linked without redirect-imports, it shares the slots that
// trackMappings() patches.
constinit runtime::NextSymbol<void *(void *, std::size_t, int, int, int, off_t)>
    NextMmap("mmap");
constinit runtime::NextSymbol<int(void *, std::size_t)> NextMunmap("munmap");
constinit runtime::NextSymbol<int(void *, std::size_t, int)>
    NextMadvise("madvise");
constinit runtime::NextSymbol<int(decltype(RLIMIT_AS), const rlimit *)>
    NextSetrlimit("setrlimit");

Integer roundUpToPage(std::size_t Size) {
  return runtime::ceilDiv(Integer(Size), getpagesize()) * getpagesize();
}

/// Returns null on failure.
void *mapAnonymousMemory(std::size_t Size) {
  // This gives the block a span to itself, and thus its exact size.
  constexpr std::size_t Alignment = 1 << 16;
  return runtime::allocateSharedBlock(roundUpToPage(Size), Alignment,
                                      /*IsZeroed=*/true,
                                      runtime::BlockTable::Live);
}

/// Maps a regular file at the same new address on every rank of the team.
/// Returns null on failure.
void *mapFileOnTeam(std::size_t Size, int Protection, int Flags, int Descriptor,
                    off_t Offset) {
  // Each mapping costs a round trip to the other ranks, which never unmap it.
  constexpr int MaxMappingCount = 256;
  constexpr Integer Alignment = 2 << 20;
  static int MappingCount = 0;
  static runtime::Address NextBegin = runtime::SharedFileMappings.Begin;
  struct stat Status{};
  if (!detail::Thread.CanDistribute || ++MappingCount > MaxMappingCount ||
      fstat(Descriptor, &Status) != 0 || !S_ISREG(Status.st_mode) ||
      Integer(Size) >= runtime::SharedFileMappings.End - NextBegin)
    return nullptr;
  const Extent Range{NextBegin, NextBegin + roundUpToPage(Size)};
  NextBegin = (Range.End / Alignment + 1) * Alignment;
  if (!runtime::mapUnusedRange(Range, Protection, Flags, Descriptor, Offset))
    return nullptr;

  const collectives::FileHandle Handle = collectives::describeFile(Descriptor);
  std::atomic<bool> HasFailed = false;
  if (!runtime::runOnOtherRanks([&] {
        const int File = collectives::openFile(
            Handle, Protection & PROT_WRITE ? O_RDWR : O_RDONLY);
        if (!runtime::mapUnusedRange(Range, Protection, Flags & ~HintFlags,
                                     File, Offset))
          HasFailed = true;
        closeDescriptor(File);
      }) ||
      HasFailed)
    runtime::stopSharingMemory();
  return runtime::toPointer(Range.Begin);
}

/// Returns null unless the mapping is of a kind that can be shared.
void *tryMapShared(std::size_t Size, int Protection, int Flags, int Descriptor,
                   off_t Offset) {
  const int Kind = Flags & ~HintFlags;
  if (Size == 0 || Size > std::size_t(runtime::SharedArena.getSize()))
    return nullptr;
  if (Kind == (MAP_PRIVATE | MAP_ANONYMOUS) &&
      Protection == (PROT_READ | PROT_WRITE))
    return mapAnonymousMemory(Size);
  if (Kind == MAP_SHARED || (Kind == MAP_PRIVATE && Protection == PROT_READ))
    return mapFileOnTeam(Size, Protection, Flags, Descriptor, Offset);
  return nullptr;
}

/// Tests whether the new mapping of a file at \p Begin aliases another.
void detectAliases(runtime::Address Begin, int Flags) {
  static constinit std::atomic<bool> HasSharedMapping = false;
  if (Flags & MAP_SHARED)
    HasSharedMapping = true;
  if (!HasSharedMapping || runtime::mayHaveAliasedMappings())
    return;
  const std::vector<runtime::Mapping> Mappings = runtime::readMappings();
  auto Found = std::ranges::upper_bound(Mappings, Begin, {}, &Extent::End);
  if (Found == Mappings.end() || runtime::hasAliasedPages(Mappings, *Found))
    runtime::noteAliasedMappings();
}

void *mapForProgram(void *Hint, std::size_t Size, int Protection, int Flags,
                    int Descriptor, off_t Offset) {
  const int SavedErrno = errno;
  void *Begin = !Hint && runtime::isSharingMemory()
                    ? tryMapShared(Size, Protection, Flags, Descriptor, Offset)
                    : nullptr;
  if (!Begin) {
    Begin = (*NextMmap)(Hint, Size, Protection, Flags, Descriptor, Offset);
    if (Begin == MAP_FAILED)
      return Begin;
    runtime::stopSharingMemory();
  }
  if (!(Flags & MAP_ANONYMOUS))
    detectAliases(runtime::toAddress(Begin), Flags);
  errno = SavedErrno;
  return Begin;
}

int unmapForProgram(void *Begin, std::size_t Size) {
  const runtime::Address Start = runtime::toAddress(Begin);
  if (!runtime::isSharingMemory() || !runtime::isInSharedHeap(Start))
    return (*NextMunmap)(Begin, Size);
  if (runtime::findSharedBlockStart(Start) != Start ||
      Integer(runtime::getSharedBlockSize(Begin)) != roundUpToPage(Size))
    return runtime::discardPages({Start, Start + roundUpToPage(Size)});
  std::free(Begin);
  return 0;
}

int adviseForProgram(void *Begin, std::size_t Size, int Advice) {
  const runtime::Address Start = runtime::toAddress(Begin);
  if (runtime::isBackedBySharedFile(Start) &&
      (Advice == MADV_DONTNEED || Advice == MADV_FREE))
    return runtime::discardPages({Start, Start + roundUpToPage(Size)});
  return (*NextMadvise)(Begin, Size, Advice);
}

int setLimitForProgram(decltype(RLIMIT_AS) Resource, const rlimit *Limit) {
  // The unused part of the shared heap would exceed any limit on the address
  // space, and no limit on private data would apply to it.
  if ((Resource == RLIMIT_AS || Resource == RLIMIT_DATA) && Limit &&
      Limit->rlim_cur != RLIM_INFINITY)
    runtime::stopSharingMemory();
  return (*NextSetrlimit)(Resource, Limit);
}

/// Null if the function \p Name needs no replacement.
void *findMappingFunction(std::string_view Name) {
  if (Name == "mmap" || Name == "mmap64")
    return reinterpret_cast<void *>(mapForProgram);
  if (Name == "munmap")
    return reinterpret_cast<void *>(unmapForProgram);
  if (Name == "madvise")
    return reinterpret_cast<void *>(adviseForProgram);
  if (Name == "setrlimit" || Name == "setrlimit64")
    return reinterpret_cast<void *>(setLimitForProgram);
  return nullptr;
}

void forEachProgramImport(
    const LoadedObject &Object,
    runtime::FunctionRef<void(std::string_view Name, void *&Slot)> Visit) {
  if (isSystemCode(Object) || isRuntimeDependency(Object))
    return;
  Object.forEachImport([&](const char *Name, void *&Slot) {
    if (!isRuntimeImport(Slot))
      Visit(Name, Slot);
  });
}

} // namespace

bool mayCreateUntrackedMemory(const LoadedObject &Object) {
  constexpr std::string_view Functions[] = {
      "_Fork",   "brk",       "clone",   "mlockall", "mremap",
      "prlimit", "prlimit64", "pvalloc", "sbrk",     "shmat"};
  bool IsFound = false;
  forEachProgramImport(Object, [&](std::string_view Name, void *&) {
    // System libraries such as libgomp need syscall() for futexes.
    IsFound |= std::ranges::count(Functions, Name) > 0 ||
               (Name == "syscall" &&
                Object.getFileName().find(".so.") == std::string_view::npos);
  });
  return IsFound;
}

void trackMappings(const LoadedObject &Object) {
  forEachProgramImport(Object, [&](std::string_view Name, void *&Slot) {
    if (Name == "shmat" || Name == "mremap")
      runtime::noteAliasedMappings();
    void *Replacement = findMappingFunction(Name);
    if (!Replacement)
      return;
    const std::string Function(Name);
    // A definition in the program or in a preloaded library must stay in use.
    if (dlsym(RTLD_DEFAULT, Function.c_str()) !=
            findInLibrary(LIBC_SO, Function.c_str()) ||
        !Object.patch(Slot, Replacement)) {
      runtime::stopSharingMemory();
      runtime::noteAliasedMappings();
    }
  });
}

} // namespace adppg::process
