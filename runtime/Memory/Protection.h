// Which of the program's pages can be accessed without a fault.

#ifndef ADPPG_MEMORY_PROTECTION_H
#define ADPPG_MEMORY_PROTECTION_H

#include "Modules.h"

namespace adppg::runtime {

/// The number of calls of mprotect() in this process so far.
Integer getProtectionChangeCount();

/// Whether a load from \p Pointer would succeed. It makes a system call.
bool isReadable(Address Pointer);

/// Returns the readable mapping that contains \p Pointer, excluding pages
/// beyond the end of its file. Since mprotect() may have split it, it is merged
/// with adjacent mappings of the same file or, with \p MergesAnonymous, with
/// adjacent anonymous ones.
std::optional<Mapping> findReadableMapping(const std::vector<Mapping> &Mappings,
                                           Address Pointer,
                                           bool MergesAnonymous);

/// Whether a store through one of \p Mappings may change bytes of \p Mapped at
/// another address, or the reverse, as with two mappings of one file.
bool hasAliasedPages(const std::vector<Mapping> &Mappings,
                     const Mapping &Mapped);

/// Whether two addresses may refer to the same byte, in mappings of the
/// program. Only hasAliasedPages() can then tell which.
bool mayHaveAliasedMappings();
void noteAliasedMappings();

} // namespace adppg::runtime

#endif
