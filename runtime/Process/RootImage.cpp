#include "RootImage.h"

#include "Descriptors.h"
#include "Memory/SharedFile.h"
#include "Trampolines.h"

#include <algorithm>
#include <fcntl.h>
#include <sys/mman.h>

namespace adppg::process {
namespace {

using RootRegion = RootLayout::Region;

/// Returns this process's own mapping of the code in \p Region, or null.
const runtime::Mapping *
findOwnCode(const RootRegion &Region,
            const std::vector<runtime::Mapping> &OwnMappings) {
  auto Found = std::ranges::find_if(OwnMappings, [&](const auto &Own) {
    return Own.IsExecutable && Own.Inode == Region.Inode &&
           Own.FileOffset == Region.FileOffset;
  });
  return Found == OwnMappings.end() ? nullptr : &*Found;
}

/// Whether \p Region would leave this process's main stack no room to grow.
bool blocksOwnStack(const RootRegion &Region,
                    const std::vector<runtime::Mapping> &OwnMappings) {
  constexpr Integer MinGapBytes = 4 << 20;
  return std::ranges::any_of(OwnMappings, [&](const runtime::Mapping &Own) {
    return Own.isMainStack() && Region.Begin < Own.End &&
           Region.End > Own.Begin - MinGapBytes;
  });
}

bool mapReadOnlyFile(const RootRegion &Region) {
  const int File = open(Region.Path.c_str(), O_RDONLY | O_CLOEXEC);
  const bool IsMapped =
      runtime::mapUnusedRange(Region, Region.getProtection(), MAP_PRIVATE, File,
                              Integer(Region.FileOffset));
  closeDescriptor(File);
  return IsMapped;
}

bool mapRegion(const RootRegion &Region, int SharedFile,
               const std::vector<runtime::Mapping> &OwnMappings) {
  using enum RootLayout::RegionKind;
  if (blocksOwnStack(Region, OwnMappings))
    return false;
  if (Region.Kind == Shared)
    return runtime::mapUnusedRange(Region, Region.getProtection(), MAP_SHARED,
                                   SharedFile,
                                   runtime::getSharedFileOffset(Region.Begin));
  const runtime::Mapping *OwnCode = findOwnCode(Region, OwnMappings);
  if (Region.Kind == SystemCode)
    return OwnCode && mapTrampolines(Region, OwnCode->Begin - Region.Begin);
  // Thread-local variables have equal offsets only with equal libraries.
  return (OwnCode || !Region.IsExecutable) && mapReadOnlyFile(Region);
}

/// False if a file has been replaced since rank 0 mapped it.
bool hasMappedSameFiles(const RootLayout &Layout) {
  const std::vector<runtime::Mapping> Mappings = runtime::readMappings();
  return std::ranges::all_of(Layout.Regions, [&](const RootRegion &Region) {
    auto Own = std::ranges::upper_bound(Mappings, Region.Begin, {},
                                        &runtime::Mapping::End);
    return Region.Kind != RootLayout::RegionKind::ReadOnlyFile ||
           (Own != Mappings.end() && Own->Inode == Region.Inode);
  });
}

} // namespace

bool mapRootImage(const collectives::FileHandle &SharedFile,
                  const RootLayout *Layout) {
  const std::vector<runtime::Mapping> OwnMappings = runtime::readMappings();
  const int File = collectives::openFile(SharedFile, O_RDWR);
  const bool IsMapped =
      runtime::mapSharedArena(File) &&
      std::ranges::all_of(Layout->Regions, [&](const RootRegion &Region) {
        return mapRegion(Region, File, OwnMappings);
      });
  closeDescriptor(File);
  return IsMapped && hasMappedSameFiles(*Layout) &&
         redirectInterposers(Layout->Objects.front());
}

void loadRootThreadLocals(const RootLayout &Layout) {
  std::ranges::copy(Layout.Objects.front().getThreadLocalImage(),
                    LoadedObject::findAll().front().getThreadLocalBlock());
}

} // namespace adppg::process
