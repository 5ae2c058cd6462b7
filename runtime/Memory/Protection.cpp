#include "Protection.h"

#include "SharedFile.h"
#include "System/Interpose.h"
#include "adppg/sequential.h"

#include <algorithm>
#include <cerrno>
#include <linux/futex.h>
#include <ranges>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace adppg::runtime {

static constinit std::atomic<Integer> ProtectionChangeCount = 0;
static constinit std::atomic<bool> MayHaveAliases = false;
static constinit NextSymbol<int(void *, std::size_t, int)>
    NextMprotect("mprotect");

Integer getProtectionChangeCount() { return ProtectionChangeCount; }

bool isReadable(Address Pointer) {
  // With no waiter to wake or requeue, this only loads the aligned word.
  Address Word = Pointer & -Address(sizeof(int));
  int Unused = 0;
  return syscall(SYS_futex, Word, FUTEX_CMP_REQUEUE_PRIVATE, 0, nullptr,
                 &Unused, 0) >= 0 ||
         errno != EFAULT;
}

/// The end of the pages of \p Mapped that lie within its file.
static Address findEndOfFile(const Mapping &Mapped) {
  if (!Mapped.Inode || isReadable(Mapped.End - 1))
    return Mapped.End;
  const Integer PageSize = getpagesize();
  auto Pages = std::views::iota(Mapped.Begin / PageSize, Mapped.End / PageSize);
  return PageSize * *std::ranges::partition_point(Pages, [&](Integer Page) {
           return isReadable(Page * PageSize);
         });
}

std::optional<Mapping> findReadableMapping(const std::vector<Mapping> &Mappings,
                                           Address Pointer,
                                           bool MergesAnonymous) {
  auto First = std::ranges::upper_bound(Mappings, Pointer, {}, &Mapping::End);
  if (First == Mappings.end() || !containsAddress(*First, Pointer) ||
      !First->IsReadable)
    return std::nullopt;
  auto CanMerge = [&](const Mapping &Lower, const Mapping &Upper) {
    return Lower.End == Upper.Begin && Lower.IsReadable && Upper.IsReadable &&
           Lower.Inode == Upper.Inode && Lower.IsHeap == Upper.IsHeap &&
           (Lower.Inode || MergesAnonymous) && isReadable(Lower.End - 1) &&
           isReadable(Upper.Begin);
  };
  while (First != Mappings.begin() && CanMerge(First[-1], *First))
    --First;
  Mapping Merged = *First;
  auto Last = First;
  for (; Last + 1 != Mappings.end() && CanMerge(*Last, Last[1]); ++Last) {
    Merged.IsWritable &= Last[1].IsWritable;
    Merged.IsShared |= Last[1].IsShared;
  }
  Merged.End = findEndOfFile(*Last);
  return containsAddress(Merged, Pointer) ? std::optional(Merged)
                                          : std::nullopt;
}

bool hasAliasedPages(const std::vector<Mapping> &Mappings,
                     const Mapping &Mapped) {
  auto GetEndOffset = [](const Mapping &Entry) {
    return Entry.FileOffset + (Entry.End - Entry.Begin);
  };
  auto AreAliases = [&](const Mapping &A, const Mapping &B) {
    return &A != &B && A.Inode == B.Inode &&
           ((A.IsShared && A.IsWritable) || (B.IsShared && B.IsWritable)) &&
           A.FileOffset < GetEndOffset(B) && B.FileOffset < GetEndOffset(A);
  };
  return Mapped.Inode &&
         std::ranges::any_of(Mappings, [&](const Mapping &Section) {
           return Section.Begin >= Mapped.Begin && Section.Begin < Mapped.End &&
                  std::ranges::any_of(
                      Mappings,
                      [&](const Mapping &Other) {
                        return AreAliases(Section, Other);
                      });
         });
}

bool mayHaveAliasedMappings() { return MayHaveAliases; }

void noteAliasedMappings() { MayHaveAliases = true; }

// NOLINTNEXTLINE(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::weak]] int mprotect(void *Begin, std::size_t Size,
                                      int Protection) noexcept {
  // The other ranks would not see the program's change, and the shared heap
  // must not reuse the pages.
  if (detail::Thread.CanDistribute ||
      containsAddress(SharedArena, toAddress(Begin)) ||
      containsAddress(SharedFileMappings, toAddress(Begin)))
    stopSharingMemory();
  int Status = (*NextMprotect)(Begin, Size, Protection);
  ++ProtectionChangeCount;
  return Status;
}

} // namespace adppg::runtime
