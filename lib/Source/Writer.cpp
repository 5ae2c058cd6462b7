#include "Writer.h"

#include "Lexing.h"

#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace adppg {
namespace {

/// The start of \p Text up to its line's end, if that holds no code.
std::optional<StringRef> trailingComment(StringRef Text) {
  StringRef Rest = Text.ltrim(" \t");
  if (!Rest.empty() && !StringRef("/\r\n").contains(Rest.front()))
    return std::nullopt;
  size_t End = Text.find_first_of("\r\n");
  StringRef Line = Text.take_front(End);
  Rest = Line.trim();
  bool IsComment = (Rest.starts_with("//") && !Rest.ends_with("\\")) ||
                   (Rest.starts_with("/*") && Rest.size() >= 4 &&
                    Rest.find("*/", 2) == Rest.size() - 2);
  if (End == StringRef::npos || !(Rest.empty() || IsComment))
    return std::nullopt;
  return Line;
}

} // namespace

Writer::Writer(const Layout &From, const Preprocessor &PP,
               LineNumbering Numbering)
    : From(From), PP(PP), Numbering(Numbering) {
  const SourceManager &SM = PP.getSourceManager();
  StringRef Main = SM.getBufferData(SM.getMainFileID());
  LineBreak = Main.split('\n').first.ends_with("\r") ? "\r\n" : "\n";
}

void Writer::insert(StringRef Text) {
  if (Text.starts_with("#")) {
    flush();
    startLine();
  }
  appendTokens(Pending, Text);
}

void Writer::insertLines(StringRef Lines) {
  if (Lines.empty())
    return;
  flush();
  startLine();
  Pending = Lines.str();
  flush(/*NumbersLines=*/false);
}

size_t Writer::lineStart() const { return Out.rfind('\n') + 1; }

bool Writer::lineIsBlank() const {
  StringRef Text = StringRef(Out).rtrim(" \t");
  return Text.empty() || Text.back() == '\n';
}

void Writer::startLine() {
  if (lineIsBlank())
    Out.resize(lineStart());
  else
    Out += LineBreak;
}

void Writer::flush(bool NumbersLines) {
  if (!Pending.empty() && !Out.empty() && wouldJoin(Out.back(), Pending[0]))
    Out += ' ';
  for (char C : Pending) {
    NumberingIsBroken |= C == '\n';
    const bool EndsLogicalLine = C == '\n' && !Out.ends_with('\\');
    Out += C == '\n' ? LineBreak : StringRef(&C, 1);
    if (EndsLogicalLine && NumbersLines && Numbering == LineNumbering::AllLines)
      Out += getLineDirective();
  }
  Pending.clear();
}

void Writer::flushBefore(StringRef Next) {
  // New lines go after the comment that ends the user's line.
  if (Pending.starts_with('\n'))
    if (std::optional<StringRef> Comment = trailingComment(Next)) {
      Out += *Comment;
      Cursor += Comment->size();
    }
  bool Inserted = !Pending.empty();
  flush();
  if (Inserted && Next.starts_with("#"))
    startLine();
}

PresumedLoc Writer::getCursorLocation() const {
  const Layout::Origin &Origin = *std::prev(std::ranges::upper_bound(
      From.Origins, Cursor, {}, &Layout::Origin::Offset));
  int Offset = Origin.IsVerbatim ? static_cast<int>(Cursor - Origin.Offset) : 0;
  return PP.getSourceManager().getPresumedLoc(
      Origin.Location.getLocWithOffset(Offset));
}

std::string Writer::getLineDirective() const {
  const SourceManager &SM = PP.getSourceManager();
  const PresumedLoc Where = getCursorLocation();
  // For "a.c", Clang finds "./a.h" where gcc finds "a.h".
  StringRef Name = Where.getFilename();
  if (!SM.getBufferName(SM.getLocForStartOfFile(SM.getMainFileID()))
           .contains('/'))
    Name.consume_front("./");
  return "#line " + std::to_string(Where.getLine()) + ' ' +
         stringLiteral(Name) + LineBreak.str();
}

void Writer::renumber() {
  NumberingIsBroken = false;
  std::string Indentation =
      lineIsBlank() ? Out.substr(lineStart())
                    : std::string(getCursorLocation().getColumn() - 1, ' ');
  startLine();
  Out += getLineDirective() + Indentation;
}

void Writer::copyPart(size_t End) {
  auto Rest = [&] { return StringRef(From.Text).slice(Cursor, End); };
  flushBefore(Rest());
  if (NumberingIsBroken && Numbering != LineNumbering::None) {
    if (trailingComment(Rest()) && !lineIsBlank()) {
      StringRef Line = Rest().take_front(Rest().find('\n') + 1);
      Out += Line;
      Cursor += Line.size();
    }
    if (Cursor < End)
      renumber();
  }
  if (Cursor < End && !Out.empty() && wouldJoin(Out.back(), Rest().front()))
    Out += ' ';
  Out += Rest();
  Cursor = End;
}

void Writer::copyTo(size_t End) {
  while (Cursor < End) {
    size_t Count = From.Origins.size();
    for (; NextOrigin < Count && From.Origins[NextOrigin].Offset <= Cursor;
         ++NextOrigin)
      NumberingIsBroken |= From.Origins[NextOrigin].BreaksNumbering;
    copyPart(NextOrigin < Count ? std::min(End, From.Origins[NextOrigin].Offset)
                                : End);
  }
}

void Writer::skipTo(size_t End) {
  StringRef Skipped = StringRef(From.Text).slice(Cursor, End);
  Cursor = End;
  if (!Skipped.contains('\n'))
    return;
  NumberingIsBroken = true;
  std::vector<RawToken> Parts = lexRaw(Skipped, PP);
  for (size_t First = 0; First + 1 < Parts.size(); ++First) {
    StringRef Name = Parts[First + 1].Text;
    if (!Parts[First].startsDirective() || Name == "pragma" ||
        Name.starts_with("include"))
      continue;
    size_t Last = First;
    while (Last + 1 < Parts.size() && !Parts[Last + 1].StartsLine)
      ++Last;
    flush();
    startLine();
    Out.append(Parts[First].Text.begin(), Parts[Last].Text.end());
    Out += LineBreak;
  }
}

std::string Writer::finish() {
  flush();
  return std::move(Out);
}

} // namespace adppg
