#ifndef ADPPG_LIB_SOURCE_COMPILERMACROS_H
#define ADPPG_LIB_SOURCE_COMPILERMACROS_H

#include "llvm/ADT/StringRef.h"

namespace clang {
class Preprocessor;
} // namespace clang

namespace adppg {

/// Makes the user's files see the C compiler's predefined macros, given as its
/// `-dM` listing. System headers go on seeing Clang's, so that they use only
/// what Clang can parse.
void adoptCompilerMacros(clang::Preprocessor &PP, llvm::StringRef Listing);

/// Whether the predefined macro \p Name says how the file is being compiled,
/// so that the C++ compiler would give it another value.
bool describesCompilation(llvm::StringRef Name);

/// Whether \p Name is a function-like macro of C23's library that the headers
/// do not define in C++17.
bool isC23LibraryMacro(llvm::StringRef Name);

} // namespace adppg

#endif
