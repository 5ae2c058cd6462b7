// The anonymous sparse file that backs the memory which rank 0 shares with the
// other ranks of its node. All of them map it at the same addresses.
#ifndef ADPPG_MEMORY_SHAREDFILE_H
#define ADPPG_MEMORY_SHAREDFILE_H

#include "Modules.h"

namespace adppg::runtime {

/// The addresses of the shared heap, which is at offset 0 of the file. Linux
/// places no mapping near them unless asked to.
constexpr Extent SharedArena{Address(0x20) << 40, Address(0x28) << 40};
/// The addresses at which the ranks map the files that the program maps.
constexpr Extent SharedFileMappings{Address(0x18) << 40, SharedArena.Begin};

/// Creates the file and maps SharedArena. Returns false on failure, such as
/// under RLIMIT_AS or RLIMIT_FSIZE.
bool createSharedFile();
/// -1 unless createSharedFile() has succeeded.
int getSharedFileDescriptor();
/// Maps SharedArena from the file that another process has created.
bool mapSharedArena(int Descriptor);

/// The offset at which the file holds \p Pointer, which is outside the arena.
Integer getSharedFileOffset(Address Pointer);
/// The address whose contents the file holds at \p Offset.
Address getSharedFileAddress(Integer Offset);
/// Moves the contents of \p Private to the file and maps that in its place. No
/// thread may write to \p Private meanwhile, so the caller must be on another
/// stack.
bool moveToSharedFile(const Mapping &Private);
/// On the process that created the file: whether \p Pointer is in the arena or
/// has been moved.
bool isBackedBySharedFile(Address Pointer);

/// Replaces each mapping of the file by a copy-on-write one. No other process
/// may write to the file from then on.
void privatizeSharedFile();

/// Frees the memory of \p Pages, which then read as zero. It is MADV_DONTNEED
/// for private memory that may have been moved to the file.
int discardPages(Extent Pages);

} // namespace adppg::runtime

#endif
