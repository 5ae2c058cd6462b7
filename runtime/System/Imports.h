// Queries on the symbols that any object file of the executable imports from
// shared libraries.
#ifndef ADPPG_SYSTEM_IMPORTS_H
#define ADPPG_SYSTEM_IMPORTS_H

#include <string_view>

namespace adppg::runtime {

/// The dynamic string table of the executable: null-terminated symbol and
/// library names. Empty for a static executable.
std::string_view getDynamicStrings();

/// Whether the executable may import a symbol whose name ends in \p Suffix.
/// Only suffixes can be tested, because the linker tail-merges strings.
bool mayImportSymbol(std::string_view Suffix);

/// Whether the program may open a stream backed by its own memory, in which
/// case any stdio call may access that memory.
bool mayUseMemoryStreams();

/// Returns a non-system shared library that the executable needs, or null.
const char *findForeignLibrary();

} // namespace adppg::runtime

#endif
