#ifndef ADPPG_LIB_SOURCE_WRITER_H
#define ADPPG_LIB_SOURCE_WRITER_H

#include "Layout.h"

#include <string>

namespace adppg {

/// Which lines of the output get a source line by `#line` directives.
enum class LineNumbering : uint8_t {
  None,
  UserLines,
  /// A generated line gets the source line at which it is inserted, so that
  /// debuggers and coverage tools attribute it to no other statement.
  AllLines,
};

/// Interleaves a layout's text with new text, keeping the user's lines whole
/// and, if asked, numbered as they were.
class Writer {
public:
  Writer(const Layout &From, const clang::Preprocessor &PP,
         LineNumbering Numbering);

  /// Line breaks in \p Text become the file's own. A directive at its start
  /// gets a new line.
  void insert(llvm::StringRef Text);
  /// Inserts whole lines.
  void insertLines(llvm::StringRef Lines);
  /// Copies the layout from where the last copy or skip ended.
  void copyTo(size_t End);
  /// Leaves text out, except for the directives that later text depends on.
  void skipTo(size_t End);
  std::string finish();

private:
  void flush(bool NumbersLines = true);
  clang::PresumedLoc getCursorLocation() const;
  std::string getLineDirective() const;
  void flushBefore(llvm::StringRef Next);
  void copyPart(size_t End);
  void renumber();
  void startLine();
  size_t lineStart() const;
  bool lineIsBlank() const;

  const Layout &From;
  const clang::Preprocessor &PP;
  LineNumbering Numbering;
  llvm::StringRef LineBreak;

  std::string Out;
  std::string Pending; ///< Inserted since the last copy.
  size_t Cursor = 0;
  size_t NextOrigin = 0;
  bool NumberingIsBroken = false;
};

} // namespace adppg

#endif
