#include "Layout.h"

#include "Lexing.h"

#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"

#include <algorithm>
#include <map>
#include <set>

using namespace clang;

namespace adppg {
namespace {

bool bindsToLoop(const Tokens::Pragma &Pragma) {
  auto [First, Rest] = llvm::getToken(Pragma.Text, " \t(");
  StringRef Second = llvm::getToken(Rest, " \t(").first;
  return llvm::is_contained({"omp", "acc", "unroll", "nounroll", "ivdep"},
                            First) ||
         llvm::is_contained({"ivdep", "unroll", "novector", "loop"}, Second);
}

/// Whether a macro's argument stays one argument, on its lines, when edited.
bool fitsInArgument(const Edit &Change) {
  int Depth = 0;
  for (const auto &Piece :
       llvm::concat<const Code::value_type>(Change.Before, Change.After)) {
    const auto *Text = std::get_if<std::string>(&Piece);
    if (!Text)
      return false;
    for (char C : *Text) {
      Depth += static_cast<int>(C == '(') - static_cast<int>(C == ')');
      if (C == '\n' || Depth < 0 || (C == ',' && Depth == 0))
        return false;
    }
  }
  return Depth == 0;
}

class LayoutBuilder {
public:
  LayoutBuilder(const Tokens &All, const Directives &Seen)
      : All(All), Seen(Seen), PP(All.preprocessor()),
        SM(PP.getSourceManager()) {}

  Layout build(ArrayRef<PlacedEdit> Changes) {
    for (const Tokens::Expansion &Use : All.expansions())
      if (Use.DiffersInCxx)
        writeOut(&Use);
    for (const Directives::Pin &Pin : Seen.Pins)
      substitute({Pin.Written, Pin.Decided});
    std::vector<std::optional<ByteRange>> Arguments;
    for (const PlacedEdit &Change : Changes)
      Arguments.push_back(makeRoomFor(Change));
    adjustIncludes();

    appendFile(SM.getMainFileID());
    for (auto [Change, Argument] : llvm::zip(Changes, Arguments))
      Result.Extents.push_back(extentOf(Change.Span, Argument));
    return std::move(Result);
  }

private:
  /// Bytes of a file that give way to other text, a header or an expansion.
  struct Substitute {
    ByteRange Written;
    std::string Text;
    FileID Header;
    const Tokens::Expansion *Use = nullptr;
  };

  /// Writes out the header that holds \p Where, and those that include it.
  void open(SourceLocation Where) {
    FileID File = SM.getFileID(Where);
    while (File.isValid() && OpenFiles.insert(File).second)
      File = SM.getFileID(SM.getIncludeLoc(File));
  }

  void substitute(const Substitute &With) {
    open(With.Written.Begin);
    Substitutes.emplace(With.Written.Begin, With);
  }

  void writeOut(const Tokens::Expansion *Use) {
    if (Use && Use->Result)
      substitute({Use->Written, "", {}, Use});
  }

  bool isWrittenOut(unsigned Token) const {
    const Tokens::Expansion *Use = All.expansionOf(Token);
    return Use && Substitutes.contains(Use->Written.Begin);
  }

  /// The first of the pragmas that belong to the loop that starts here.
  const Tokens::Pragma *loopPragma(unsigned Token) const {
    if (!llvm::is_contained({tok::kw_for, tok::kw_while, tok::kw_do},
                            All[Token].Kind))
      return nullptr;
    ArrayRef<Tokens::Pragma> Before = All.pragmasBefore(Token);
    const Tokens::Pragma *Found = llvm::find_if(Before, bindsToLoop);
    return Found == Before.end() ? nullptr : Found;
  }

  /// How many of an expansion's tokens come from these bytes of its arguments.
  size_t countTokensFrom(const Tokens::Expansion &Use, TokenSpan Span,
                         ByteRange Bytes) {
    std::vector<SourceLocation> &Sources = TokenSources[&Use];
    if (Sources.empty()) {
      for (unsigned Token = Span.First; Token <= Span.Last; ++Token)
        Sources.push_back(SM.getFileLoc(All[Token].Location));
      llvm::sort(Sources);
    }
    return llvm::lower_bound(Sources, Bytes.End) -
           llvm::lower_bound(Sources, Bytes.Begin);
  }

  /// The bytes of a macro's argument, if editing them changes only these
  /// tokens.
  std::optional<ByteRange> editableArgument(const PlacedEdit &Change) {
    auto [First, Last] = Change.Span;
    const Tokens::Expansion *Use = All.expansionOf(First);
    if (!Use || !Use->Result || Use->StringifiesOrPastes ||
        !fitsInArgument(*Change.Change) || loopPragma(First))
      return std::nullopt;
    std::optional<ByteRange> Bytes = All.writtenBytes(Change.Span);
    if (!Bytes ||
        countTokensFrom(*Use, *Use->Result, *Bytes) != Last - First + 1 ||
        (!Change.Change->KeepsTokens && bytesOf(*Bytes, PP).contains('\n')))
      return std::nullopt;
    return Bytes;
  }

  /// Returns the bytes to edit if they lie inside a macro's parentheses.
  std::optional<ByteRange> makeRoomFor(const PlacedEdit &Change) {
    auto [First, Last] = Change.Span;
    Cuts.insert({First, Last + 1});
    open(All.site(First).Begin);
    open(All.site(Last).Begin);
    if (const Tokens::Pragma *Pragma = loopPragma(First)) {
      SourceLocation Where = SM.getExpansionLoc(Pragma->Location);
      open(Where);
      if (First > 0 && All.site(First - 1).contains(Where))
        writeOut(All.expansionOf(First - 1));
    }
    if (All.startsSite(First) && All.endsSite(Last))
      return std::nullopt;
    if (std::optional<ByteRange> Argument = editableArgument(Change))
      return Argument;
    if (!All.startsSite(First))
      writeOut(All.expansionOf(First));
    if (!All.endsSite(Last))
      writeOut(All.expansionOf(Last));
    return std::nullopt;
  }

  void adjustIncludes() {
    for (const Directives::Include &Include : Seen.Includes)
      if (Include.IsShadowed)
        open(Include.Written.Begin);
    // `#pragma once` no longer guards a header that is written out.
    for (size_t Known = 0; Known != OpenFiles.size();) {
      Known = OpenFiles.size();
      llvm::DenseSet<const FileEntry *> Written;
      for (FileID File : OpenFiles)
        Written.insert(SM.getFileEntryForID(File));
      for (const Directives::Include &Include : Seen.Includes)
        if (Include.Entered.isInvalid() && Written.contains(Include.File) &&
            PP.getHeaderSearchInfo().getFileInfo(Include.File).isPragmaOnce)
          substitute({Include.Written});
    }
    for (const Directives::Include &Include : Seen.Includes) {
      FileID Includer = SM.getFileID(Include.Written.Begin);
      if (Include.Entered.isValid() && OpenFiles.contains(Include.Entered))
        substitute({Include.Written, "", Include.Entered});
      else if (Include.IsShadowed ||
               (Include.IsBesideIncluder && OpenFiles.contains(Includer) &&
                directoryOf(Includer) != directoryOf(SM.getMainFileID())))
        substitute({Include.Written,
                    "#include " + quoteAbsolutePath(Include.File, PP)});
    }
  }

  const DirectoryEntry *directoryOf(FileID File) const {
    OptionalFileEntryRef Entry = SM.getFileEntryRefForID(File);
    return Entry ? &Entry->getDir().getDirEntry() : nullptr;
  }

  void startOrigin(SourceLocation Where, bool IsVerbatim) {
    Result.Origins.push_back({Result.Text.size(), Where, IsVerbatim,
                              std::exchange(NumberingIsBroken, false)});
  }

  void appendVerbatim(ByteRange Bytes) {
    if (Bytes.Begin == Bytes.End)
      return;
    Copies[Bytes.Begin] = Result.Text.size();
    startOrigin(Bytes.Begin, /*IsVerbatim=*/true);
    Result.Text += bytesOf(Bytes, PP);
  }

  void appendFile(FileID File) {
    ByteRange Rest{SM.getLocForStartOfFile(File), SM.getLocForEndOfFile(File)};
    if (bytesOf(Rest, PP).starts_with(ByteOrderMark))
      Rest.Begin = Rest.Begin.getLocWithOffset(ByteOrderMark.size());
    NumberingIsBroken = true;
    for (auto Next = Substitutes.lower_bound(Rest.Begin);
         Next != Substitutes.end() && Rest.contains(Next->first);
         Next = Substitutes.lower_bound(Rest.Begin)) {
      appendVerbatim({Rest.Begin, Next->first});
      appendSubstitute(Next->second);
      Rest.Begin = Next->second.Written.End;
    }
    appendVerbatim(Rest);
  }

  void appendSubstitute(const Substitute &With) {
    if (With.Header.isValid()) {
      appendFile(With.Header);
      if (!Result.Text.ends_with('\n'))
        Result.Text += '\n';
      NumberingIsBroken = true;
      return;
    }
    size_t Start = Result.Text.size();
    startOrigin(With.Written.Begin, /*IsVerbatim=*/false);
    Result.Text += With.Text;
    if (With.Use && With.Use->Result) {
      appendExpansion(With.Written, *With.Use->Result);
      StringRef Following = bytesFrom(With.Written.End, PP);
      if (!Following.empty() && wouldJoin(Result.Text.back(), Following[0]))
        Result.Text += ' ';
    }
    NumberingIsBroken = StringRef(Result.Text).substr(Start).count('\n') !=
                        bytesOf(With.Written, PP).count('\n');
  }

  void appendPragmas(ByteRange Within, unsigned Token) {
    for (const Tokens::Pragma &Pragma : All.pragmasBefore(Token)) {
      if (!Within.contains(SM.getExpansionLoc(Pragma.Location)))
        continue;
      std::string Text = "_Pragma(" + stringLiteral(Pragma.Text) + ") ";
      appendTokens(Result.Text, Text);
      PragmaOffsets[&Pragma] = Result.Text.size() - Text.size();
    }
  }

  void appendExpansion(ByteRange Written, TokenSpan Span) {
    for (unsigned First = Span.First, Last = 0; First <= Span.Last;
         First = Last + 1) {
      Last = First;
      while (Last < Span.Last && !Cuts.contains(Last + 1) &&
             All.pragmasBefore(Last + 1).empty())
        ++Last;
      appendPragmas(Written, First);
      std::string Part = All.expandedText({First, Last});
      appendTokens(Result.Text, Part,
                   First != Span.First && All[First].HasSpaceBefore);
      TokenBegins[First] = Result.Text.size() - Part.size();
      TokenEnds[Last] = Result.Text.size();
    }
    appendPragmas(Written, Span.Last + 1);
  }

  /// The offset of a byte that was copied.
  size_t offsetOf(SourceLocation Byte) const {
    auto [Start, Offset] = *std::prev(Copies.upper_bound(Byte));
    return Offset + (Byte.getRawEncoding() - Start.getRawEncoding());
  }
  size_t offsetOfEnd(SourceLocation End) const {
    return offsetOf(End.getLocWithOffset(-1)) + 1;
  }

  size_t beginOf(unsigned Token) const {
    if (const Tokens::Pragma *Pragma = loopPragma(Token)) {
      auto Written = PragmaOffsets.find(Pragma);
      return Written != PragmaOffsets.end()
                 ? Written->second
                 : offsetOf(SM.getExpansionLoc(Pragma->Location));
    }
    return isWrittenOut(Token) ? TokenBegins.at(Token)
                               : offsetOf(All.site(Token).Begin);
  }

  Layout::Extent extentOf(TokenSpan Span,
                          std::optional<ByteRange> Argument) const {
    if (Argument && !isWrittenOut(Span.First))
      return {offsetOf(Argument->Begin), offsetOfEnd(Argument->End)};
    return {beginOf(Span.First), isWrittenOut(Span.Last)
                                     ? TokenEnds.at(Span.Last)
                                     : offsetOfEnd(All.site(Span.Last).End)};
  }

  const Tokens &All;
  const Directives &Seen;
  const Preprocessor &PP;
  const SourceManager &SM;

  llvm::DenseSet<FileID> OpenFiles;
  std::map<SourceLocation, Substitute> Substitutes;
  std::set<unsigned> Cuts; ///< The tokens that an edit starts or ends before.
  llvm::DenseMap<const Tokens::Expansion *, std::vector<SourceLocation>>
      TokenSources;

  Layout Result;
  bool NumberingIsBroken = false;
  std::map<SourceLocation, size_t> Copies;
  llvm::DenseMap<unsigned, size_t> TokenBegins, TokenEnds;
  llvm::DenseMap<const Tokens::Pragma *, size_t> PragmaOffsets;
};

} // namespace

Layout layOut(const Tokens &All, const Directives &Seen,
              ArrayRef<PlacedEdit> Changes) {
  return LayoutBuilder(All, Seen).build(Changes);
}

} // namespace adppg
