#include "adppg/Driver/Scan.h"

#include <algorithm>
#include <array>

using namespace llvm;

namespace adppg::driver {
namespace {

/// Text that is not preprocessed yet may use _Pragma.
constexpr StringRef PragmaFiller = " \t(\"";

/// Whether \p Keyword stands anywhere after \p Opener, with only characters of
/// \p Filler between them.
bool follows(StringRef Text, StringRef Opener, StringRef Filler,
             StringRef Keyword) {
  for (size_t At = Text.find_insensitive(Keyword); At != StringRef::npos;
       At = Text.find_insensitive(Keyword, At + 1))
    if (Text.take_front(At).rtrim(Filler).ends_with_insensitive(Opener))
      return true;
  return false;
}

bool startsComment(StringRef Text, StringRef Keyword) {
  return follows(Text, "/", " \t\r\n*!", Keyword);
}

bool mayHoldBlockComment(StringRef Text) {
  return std::ranges::any_of(
      std::array{"doall_", "doall*", "doall *", "doall\n", "doall\r",
                 "doall p=", "doall begin"},
      [&](StringRef Keyword) { return startsComment(Text, Keyword); });
}

} // namespace

bool mayHoldDirective(StringRef Text) {
  auto StartsPragma = [&](StringRef Keyword) {
    return follows(Text, "pragma", PragmaFiller, Keyword);
  };
  // A DISTANCE comment matters only beside a block. Near misses draw a warning.
  return StartsPragma("doall") || StartsPragma("distance") ||
         mayHoldBlockComment(Text);
}

bool mayHoldCommentDirective(StringRef Text) {
  return mayHoldBlockComment(Text) ||
         (startsComment(Text, "distance") && mayHoldDirective(Text));
}

bool mayHoldOpenMp(StringRef Text) {
  return follows(Text, "pragma", PragmaFiller, "omp");
}

} // namespace adppg::driver
