#include "Prefaulter.h"

#include "SharedFile.h"

#include <algorithm>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>

// Linux 5.14. Earlier kernels reject it, and older headers lack it.
#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

namespace adppg::runtime {

constexpr Integer MinRunBytes = 256 << 10, MaxWindowBytes = 8 << 20;

static Integer getAllocatedBytes() {
  constexpr Integer BlockBytes = 512;
  struct stat Status{};
  fstat(getSharedFileDescriptor(), &Status);
  return Status.st_blocks * BlockBytes;
}

/// The search takes time for each page from \p Offset on.
static Integer findRunEnd(Integer Offset) {
  return std::max<Integer>(Offset,
                           lseek(getSharedFileDescriptor(), Offset, SEEK_HOLE));
}

void Prefaulter::updateRun(PageRun &Run) {
  const Integer End = findRunEnd(Run.End);
  if (End == Run.End)
    return;
  Run.WindowBytes =
      std::clamp(2 * Run.WindowBytes, MinRunBytes, MaxWindowBytes);
  // In descending order, so as not to contend with the program for each page.
  for (Integer Offset = Run.WindowBytes; (Offset -= MinRunBytes) >= 0;)
    madvise(toPointer(getSharedFileAddress(End + Offset)), MinRunBytes,
            MADV_POPULATE_WRITE);
  Run.End = End + Run.WindowBytes;
}

bool Prefaulter::scanNextRun() {
  const Integer Begin = lseek(getSharedFileDescriptor(), ScanOffset, SEEK_DATA);
  if (Begin < 0) {
    ScanOffset = 0;
    return false;
  }
  auto Successor = Runs.upper_bound(Begin);
  if (Successor != Runs.begin() && std::prev(Successor)->second.End >= Begin) {
    PageRun &Run = std::prev(Successor)->second;
    updateRun(Run);
    ScanOffset = Run.End;
  } else if (ScanOffset = findRunEnd(Begin);
             ScanOffset - Begin >= MinRunBytes) {
    Runs[Begin].End = ScanOffset;
  }
  // These have merged with the visited run.
  Runs.erase(Successor, Runs.lower_bound(std::max(ScanOffset, Begin + 1)));
  return true;
}

bool Prefaulter::populateAhead() {
  // Bounds the time that a sparse table takes.
  constexpr int MaxScannedRunCount = 256;
  const Integer OldBytes = std::exchange(AllocatedBytes, getAllocatedBytes());
  if (AllocatedBytes < OldBytes)
    Runs.clear();
  if (AllocatedBytes <= OldBytes)
    return false;
  for (int Count = 0; Count < MaxScannedRunCount && scanNextRun();)
    ++Count;
  for (auto &[Begin, Run] : Runs)
    if (Run.WindowBytes > 0)
      updateRun(Run);
  return true;
}

} // namespace adppg::runtime
