#include "Lexing.h"

#include "clang/Basic/CharInfo.h"
#include "clang/Lex/Lexer.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace adppg {

std::vector<RawToken> lexRaw(StringRef Text, const Preprocessor &PP,
                             bool OneLine) {
  // The lexer needs a null at the end of what it is given.
  std::string Copy = OneLine ? "" : Text.str();
  StringRef Buffer = OneLine ? Text : StringRef(Copy);
  Lexer Reader(SourceLocation(), PP.getLangOpts(), Buffer.begin(),
               Buffer.begin(), Buffer.end());
  std::vector<RawToken> Result;
  for (Token Next;;) {
    Reader.LexFromRawLexer(Next);
    bool StartsLine = Next.isAtStartOfLine() && !Result.empty();
    if (Next.is(tok::eof) || (OneLine && StartsLine))
      return Result;
    size_t End = Reader.getBufferLocation() - Buffer.begin();
    Result.push_back({Text.slice(End - Next.getLength(), End), StartsLine});
  }
}

StringRef bytesFrom(SourceLocation Start, const Preprocessor &PP) {
  const SourceManager &SM = PP.getSourceManager();
  auto [File, Offset] = SM.getDecomposedLoc(Start);
  return SM.getBufferData(File).drop_front(Offset);
}

ByteRange getLineRange(SourceLocation Start, const Preprocessor &PP) {
  const std::vector<RawToken> Line =
      lexRaw(bytesFrom(Start, PP), PP, /*OneLine=*/true);
  const auto Length = Line.back().Text.end() - Line.front().Text.begin();
  return {Start, Start.getLocWithOffset(static_cast<int>(Length))};
}

bool isUserLocation(SourceLocation Where, const Preprocessor &PP) {
  const SourceManager &SM = PP.getSourceManager();
  return !SM.isInSystemHeader(Where) &&
         SM.getFileID(Where) != PP.getPredefinesFileID();
}

StringRef bytesOf(ByteRange Range, const Preprocessor &PP) {
  return bytesFrom(Range.Begin, PP)
      .take_front(Range.End.getRawEncoding() - Range.Begin.getRawEncoding());
}

bool wouldJoin(char Left, char Right) {
  auto IsWord = [](char C) {
    return isAsciiIdentifierContinue(C, /*AllowDollar=*/true) ||
           !llvm::isASCII(C) || C == '"' || C == '\'';
  };
  if (IsWord(Left))
    return IsWord(Right);
  if (Right == '=')
    return StringRef("+-*/%<>=&|^!").contains(Left);
  std::string Pair{Left, Right};
  return llvm::is_contained({"++", "--", "->", "&&", "||", "<<", ">>", "/*",
                             "//", "::", "<:", "<%", "%>", "%:", ":>"},
                            Pair);
}

void appendTokens(std::string &To, StringRef Text, bool Spaced) {
  if (!To.empty() && !Text.empty() && !isWhitespace(To.back()) &&
      (Spaced || wouldJoin(To.back(), Text.front())))
    To += ' ';
  To += Text;
}

std::string quoteAbsolutePath(FileEntryRef File, const Preprocessor &PP) {
  SmallString<128> Path = File.getName();
  PP.getFileManager().makeAbsolutePath(Path);
  return ("\"" + Path + "\"").str();
}

std::string stringLiteral(StringRef Text) {
  return '"' + Lexer::Stringify(Text) + '"';
}

} // namespace adppg
