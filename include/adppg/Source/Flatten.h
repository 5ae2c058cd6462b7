#ifndef ADPPG_SOURCE_FLATTEN_H
#define ADPPG_SOURCE_FLATTEN_H

#include "adppg/Source/Source.h"

namespace adppg {

/// A C file that no longer depends on its source tree.
struct FlattenedSource {
  /// The file, with each `#include` of a user header replaced by that header.
  /// Comments, macros and conditions remain, and `#line` directives preserve
  /// the locations.
  std::string Text;
  /// A hash of the headers that Text still includes.
  uint64_t HeaderDigest = 0;
};

/// Returns no result if the file cannot be preprocessed. Prints nothing.
std::optional<FlattenedSource> flattenSource(const SourceOptions &Options);

} // namespace adppg

#endif
