#include "SharedFile.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <ranges>
#include <span>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace adppg::runtime {
namespace {

/// The arena is followed by an image of the 47-bit address space.
constexpr Integer SharedFileSize = SharedArena.getSize() + (Integer(1) << 47);

constinit int SharedFile = -1;
constinit std::atomic<bool> IsPrivatized = false;
/// The ranges that moveToSharedFile() has remapped. It must not allocate.
constinit Extent MovedRanges[512] = {};
constinit std::size_t MovedRangeCount = 0;

/// Tells which pages of an anonymous mapping have ever been touched, as reading
/// all of a large .bss would take a page fault for each.
class PageMapReader {
public:
  PageMapReader() = default;
  PageMapReader(const PageMapReader &) = delete;
  ~PageMapReader() { syscall(SYS_close, File); }

  /// Calls must be in ascending order of \p PageNumber.
  bool mayBePopulated(Integer PageNumber) {
    constexpr std::uint64_t PresentOrSwapped = 3ULL << 62;
    if (PageNumber >= FirstPageNumber + std::ssize(Entries)) {
      FirstPageNumber = PageNumber;
      std::ranges::fill(Entries, PresentOrSwapped);
      syscall(SYS_pread64, File, Entries, sizeof Entries,
              PageNumber * sizeof *Entries);
    }
    return Entries[PageNumber - FirstPageNumber] & PresentOrSwapped;
  }

private:
  int File = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
  Integer FirstPageNumber = 0;
  std::uint64_t Entries[512];
};

void copyNonZeroPages(const Mapping &Source, char *Destination) {
  const Integer PageSize = getpagesize();
  PageMapReader PageMap;
  for (Integer Offset = 0; Offset < Source.getSize(); Offset += PageSize) {
    const char *Page = toPointer(Source.Begin + Offset);
    if ((Source.Inode || PageMap.mayBePopulated(toAddress(Page) / PageSize)) &&
        (*Page || std::memcmp(Page, Page + 1, PageSize - 1) != 0))
      std::memcpy(Destination + Offset, Page, PageSize);
  }
}

} // namespace

bool mapSharedArena(int Descriptor) {
  if (!mapUnusedRange(SharedArena, PROT_READ | PROT_WRITE, MAP_SHARED,
                      Descriptor))
    return false;
  // A core dump would allocate every hole in the file.
  madvise(toPointer(SharedArena.Begin), SharedArena.getSize(), MADV_DONTDUMP);
  return true;
}

bool createSharedFile() {
  // privatizeSharedFile() needs the kernel to accept a private mapping as well.
  rlimit FileSize{};
  if (getrlimit(RLIMIT_FSIZE, &FileSize) != 0 ||
      FileSize.rlim_cur != RLIM_INFINITY ||
      !mapUnusedRange(SharedArena, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE))
    return false;
  munmap(toPointer(SharedArena.Begin), SharedArena.getSize());
  const int File = memfd_create(SharedFileName, MFD_CLOEXEC);
  if (File >= 0 && ftruncate(File, SharedFileSize) == 0 && mapSharedArena(File))
    SharedFile = File;
  else
    syscall(SYS_close, File);
  return SharedFile >= 0;
}

int getSharedFileDescriptor() { return SharedFile; }

Integer getSharedFileOffset(Address Pointer) {
  return SharedArena.getSize() + Pointer;
}

Address getSharedFileAddress(Integer Offset) {
  return Offset < SharedArena.getSize() ? SharedArena.Begin + Offset
                                        : Offset - SharedArena.getSize();
}

bool moveToSharedFile(const Mapping &Private) {
  if (MovedRangeCount == std::size(MovedRanges))
    return false;
  const std::size_t Size = Private.getSize();
  void *Copy = mmap(nullptr, Size, PROT_READ | PROT_WRITE, MAP_SHARED,
                    SharedFile, getSharedFileOffset(Private.Begin));
  if (Copy == MAP_FAILED)
    return false;
  copyNonZeroPages(Private, static_cast<char *>(Copy));
  munmap(Copy, Size);
  if (mmap(toPointer(Private.Begin), Size, Private.getProtection(),
           MAP_SHARED | MAP_FIXED, SharedFile,
           getSharedFileOffset(Private.Begin)) == MAP_FAILED)
    return false;
  MovedRanges[MovedRangeCount++] = Private;
  return true;
}

bool isBackedBySharedFile(Address Pointer) {
  // The stack, which is the usual case, was moved last.
  return std::ranges::any_of(
             std::views::reverse(std::span(MovedRanges, MovedRangeCount)),
             [&](const Extent &Range) {
               return containsAddress(Range, Pointer);
             }) ||
         (SharedFile >= 0 && containsAddress(SharedArena, Pointer));
}

void privatizeSharedFile() {
  if (SharedFile < 0 || IsPrivatized.exchange(true))
    return;
  for (const Mapping &Entry : readMappings())
    if (Entry.IsInSharedFile &&
        mmap(toPointer(Entry.Begin), Entry.getSize(), Entry.getProtection(),
             MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, SharedFile,
             off_t(Entry.FileOffset)) == MAP_FAILED)
      std::abort(); // Two processes would overwrite each other's variables.
}

int discardPages(Extent Pages) {
  void *Begin = toPointer(Pages.Begin);
  if (!isBackedBySharedFile(Pages.Begin))
    return madvise(Begin, Pages.getSize(), MADV_DONTNEED);
  if (!IsPrivatized)
    return madvise(Begin, Pages.getSize(), MADV_REMOVE);
  // MADV_DONTNEED would expose the contents of the file.
  return mmap(Begin, Pages.getSize(), PROT_READ | PROT_WRITE,
              MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1,
              0) == MAP_FAILED
             ? -1
             : 0;
}

} // namespace adppg::runtime
