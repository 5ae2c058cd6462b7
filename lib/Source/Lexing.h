#ifndef ADPPG_LIB_SOURCE_LEXING_H
#define ADPPG_LIB_SOURCE_LEXING_H

#include "adppg/Source/Tokens.h"

#include "clang/Basic/FileEntry.h"
#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace adppg {

/// A token as written, before any preprocessing.
struct RawToken {
  llvm::StringRef Text;
  bool StartsLine = false;

  bool startsDirective() const {
    return StartsLine && (Text == "#" || Text == "%:");
  }
};

/// The tokens of \p Text, which starts outside a comment. With \p OneLine, only
/// those of its first logical line; the text must then run to its file's end.
std::vector<RawToken> lexRaw(llvm::StringRef Text,
                             const clang::Preprocessor &PP,
                             bool OneLine = false);

/// The bytes of the tokens from \p Start to the end of its logical line.
ByteRange getLineRange(clang::SourceLocation Start,
                       const clang::Preprocessor &PP);
/// Whether \p Where is in the main file or a header that is not a system one.
bool isUserLocation(clang::SourceLocation Where, const clang::Preprocessor &PP);

llvm::StringRef bytesOf(ByteRange Range, const clang::Preprocessor &PP);
/// The bytes from \p Start to the end of its file.
llvm::StringRef bytesFrom(clang::SourceLocation Start,
                          const clang::Preprocessor &PP);

/// Whether tokens that end and start with these would read as another.
bool wouldJoin(char Left, char Right);
/// Appends \p Text, after a space if \p Spaced or if tokens would join.
void appendTokens(std::string &To, llvm::StringRef Text, bool Spaced = false);

/// The absolute path of \p File in quotes, as a directive takes it.
std::string quoteAbsolutePath(clang::FileEntryRef File,
                              const clang::Preprocessor &PP);

/// \p Text as a C string literal.
std::string stringLiteral(llvm::StringRef Text);

} // namespace adppg

#endif
