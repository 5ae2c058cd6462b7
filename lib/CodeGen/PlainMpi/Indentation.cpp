// Edits cannot indent the user's lines, so markers in the rendered text say
// where to: for each level, one after the line that opens a brace and one
// before the line that closes it.
#include "HelperLibrary.h"
#include "adppg/CodeGen/PlainMpi.h"

namespace adppg {
namespace {
constexpr llvm::StringRef IndentMarker = "/*adppg:deeper*/",
                          DedentMarker = "/*adppg:back*/";

/// Removes each \p Marker from \p Line, and returns their count.
unsigned removeMarkers(std::string &Line, llvm::StringRef Marker) {
  unsigned Count = 0;
  for (size_t Offset = 0;
       (Offset = Line.find(Marker, Offset)) != std::string::npos; ++Count)
    Line.erase(Offset, Marker.size());
  return Count;
}
} // namespace

void plain::encloseInLines(TokenRange Range, const LineBuffer &Before,
                           const LineBuffer &After, Edits &Changes) {
  Code Prefix = Before.formatAsPrefix(), Suffix = After.formatAsSuffix();
  for (unsigned Level = 0; Level < Before.getDepth(); ++Level) {
    Prefix.insert(Prefix.end() - 1, IndentMarker.str());
    Suffix.insert(Suffix.begin() + 1, DedentMarker.str());
  }
  Changes.wrap(Range, std::move(Prefix), std::move(Suffix));
}

std::string indentPlainMpi(std::string_view Rendered) {
  std::string Text;
  size_t Depth = 0;
  bool IsContinuation =
      false; // Spaces after a backslash could land in a string.
  for (llvm::StringRef Remaining = Rendered; !Remaining.empty();) {
    size_t Length = std::min(Remaining.find('\n'), Remaining.size() - 1) + 1;
    std::string Line = Remaining.take_front(Length).str();
    Remaining = Remaining.drop_front(Length);
    Depth -= removeMarkers(Line, DedentMarker);
    unsigned IndentCount = removeMarkers(Line, IndentMarker);
    size_t Start = Line.find_first_not_of(" \t");
    if (!IsContinuation && Start != std::string::npos &&
        !llvm::StringRef("#\r\n").contains(Line[Start]))
      Line.insert(Start, 2 * Depth, ' ');
    IsContinuation = llvm::StringRef(Line).rtrim().ends_with("\\");
    Depth += IndentCount;
    Text += Line;
  }
  return Text;
}

} // namespace adppg
