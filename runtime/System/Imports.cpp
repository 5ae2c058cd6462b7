#include "Imports.h"

#include <algorithm>
#include <array>
#include <link.h>
#include <string>

namespace adppg::runtime {

std::string_view getDynamicStrings() {
  const char *Begin = nullptr;
  std::size_t Size = 0;
  for (const auto *Entry = _r_debug.r_map ? _r_debug.r_map->l_ld : nullptr;
       Entry && Entry->d_tag != DT_NULL; ++Entry)
    if (Entry->d_tag == DT_STRTAB)
      Begin = reinterpret_cast<const char *>(Entry->d_un.d_ptr);
    else if (Entry->d_tag == DT_STRSZ)
      Size = Entry->d_un.d_val;
  return {Begin, Size};
}

bool mayImportSymbol(std::string_view Suffix) {
  const std::string_view StringTable = getDynamicStrings();
  return StringTable.empty() ||
         StringTable.find(std::string(Suffix) + '\0') != std::string_view::npos;
}

bool mayUseMemoryStreams() {
  constexpr std::string_view OpenFunctions[] = {
      "fmemopen", "open_memstream", "open_wmemstream", "fopencookie"};
  return std::ranges::any_of(OpenFunctions, mayImportSymbol);
}

const char *findForeignLibrary() {
  constexpr std::array SystemLibraries = {
      "ld-linux",  "libc.",    "libm.",      "libmvec.", "libgcc_s",
      "libstdc++", "libdl.",   "libpthread", "librt.",   "libmpi",
      "libasan.",  "liblsan.", "libubsan.",  "libgomp."};
  if (!_r_debug.r_map)
    return nullptr;
  const char *StringTable = getDynamicStrings().data();
  for (const auto *Entry = _r_debug.r_map->l_ld;
       StringTable && Entry->d_tag != DT_NULL; ++Entry)
    if (Entry->d_tag == DT_NEEDED &&
        std::ranges::none_of(SystemLibraries, [&](const char *Prefix) {
          return std::string_view(StringTable + Entry->d_un.d_val)
              .starts_with(Prefix);
        }))
      return StringTable + Entry->d_un.d_val;
  return nullptr;
}

} // namespace adppg::runtime
