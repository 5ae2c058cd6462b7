#ifndef ADPPG_LIB_SOURCE_DIRECTIVES_H
#define ADPPG_LIB_SOURCE_DIRECTIVES_H

#include "adppg/Source/Tokens.h"

#include "clang/Basic/FileEntry.h"

#include <string>
#include <vector>

namespace adppg {

/// The directives of the user's files that the output may have to change.
struct Directives {
  /// A directive that the C++ compiler might take another way.
  struct Pin {
    ByteRange Written;
    std::string Decided;
    /// It only makes a path absolute, so it means the same in C.
    bool OnlyResolvesPath = false;
  };
  struct Include {
    ByteRange Written;
    clang::FileEntryRef File;
    clang::FileID Entered; ///< Invalid if the header was not read again.
    bool IsBesideIncluder = false;
    /// The translation's quoted includes are sought beside the main file, where
    /// another header has this name.
    bool IsShadowed = false;
  };
  /// An evaluated `#if` or the like, from the directive's name on.
  struct Condition {
    ByteRange Written;
    bool Holds = false;
  };

  std::vector<Pin> Pins;
  std::vector<Include> Includes;
  /// Those whose value may depend on the compiler that reads them.
  std::vector<Condition> Conditions;

  /// Records what \p PP goes on to read.
  void watch(clang::Preprocessor &PP);
};

} // namespace adppg

#endif
