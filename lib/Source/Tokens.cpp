#include "adppg/Source/Tokens.h"

#include "CompilerMacros.h"
#include "Lexing.h"

#include "clang/Lex/Lexer.h"
#include "clang/Lex/MacroArgs.h"
#include "clang/Lex/PPCallbacks.h"
#include "clang/Lex/Preprocessor.h"

#include <algorithm>

using namespace clang;

namespace adppg {

class Tokens::Recorder : public PPCallbacks {
public:
  explicit Recorder(Tokens &Into)
      : Into(Into), PP(Into.PP), SM(PP.getSourceManager()) {}

  void MacroExpands(const clang::Token &Name, const MacroDefinition &Definition,
                    SourceRange Range, const MacroArgs *Arguments) override {
    if (!isUsers(Range.getBegin()))
      return;
    Expansion &Use = expansionAt(Range);
    const MacroInfo &Macro = *Definition.getMacroInfo();
    StringRef Spelling = Name.getIdentifierInfo()->getName();
    Use.UsesLine |= Spelling == "__LINE__";
    Use.DiffersInCxx |= describesCompilation(Spelling) ||
                        (isC23LibraryMacro(Spelling) &&
                         SM.isInSystemHeader(Macro.getDefinitionLoc()));
    if (llvm::any_of(Macro.tokens(), [](const clang::Token &Part) {
          return Part.isOneOf(tok::hash, tok::hashhash);
        })) {
      Use.StringifiesOrPastes = true;
      Use.DiffersInCxx |= Arguments && isUsers(Macro.getDefinitionLoc()) &&
                          hasLibraryExpansion(*Arguments);
    }
    if (Macro.isObjectLike() && !Macro.isBuiltinMacro() &&
        !Spelling.starts_with("__") &&
        SM.isInSystemHeader(Macro.getDefinitionLoc()))
      Into.ConstantNames[Name.getLocation()] = Spelling;
  }

  void PragmaDirective(SourceLocation Where, PragmaIntroducerKind) override {
    if (!isUsers(Where))
      return;
    // For _Pragma too, the current lexer is about to read the pragma's words.
    const auto *Reader = static_cast<const Lexer *>(PP.getCurrentLexer());
    const char *Start = Reader->getBufferLocation();
    StringRef Line(Start, std::strcspn(Start, "\r\n"));
    Into.Pragmas.push_back({Where, Into.size(), Line.trim().str()});
  }

  void record(const clang::Token &Read) {
    SourceLocation Where = Read.getLocation();
    if (Read.isAnnotation() || Read.is(tok::eof) || !isUsers(Where))
      return;
    unsigned Index = Into.size();
    Token Result{Where,
                 Read.getLength(),
                 Read.getKind(),
                 Read.hasLeadingSpace() || Read.isAtStartOfLine(),
                 rescan(Read.getIdentifierInfo()),
                 Read.getIdentifierInfo()};
    if (Where.isMacroID()) {
      Expansion &Use = expansionAt(Where);
      Use.Result = {Use.Result ? Use.Result->First : Index, Index};
      Result.ExpansionIndex = Into.Expansions.size() - 1;
    }
    Into.Indices[Where] = Index;
    Into.All.push_back(Result);
  }

private:
  bool isUsers(SourceLocation Where) const {
    return !SM.isInSystemHeader(Where);
  }

  /// Whether a system header's macro has produced part of \p Arguments. Such as
  /// `true` and `NULL` are spelled otherwise in C++.
  bool hasLibraryExpansion(const MacroArgs &Arguments) const {
    for (unsigned Number = 0; Number < Arguments.getNumMacroArguments();
         ++Number)
      for (const clang::Token *Next = Arguments.getUnexpArgument(Number);
           Next->isNot(tok::eof); ++Next)
        if (SM.isInSystemMacro(Next->getLocation()))
          return true;
    return false;
  }

  /// The outermost expansion, which grows when a macro's last word takes its
  /// arguments from the text that follows.
  Expansion &expansionAt(SourceRange Range) {
    SourceLocation Begin = SM.getExpansionLoc(Range.getBegin());
    SourceLocation End =
        PP.getLocForEndOfToken(SM.getExpansionRange(Range.getEnd()).getEnd());
    std::vector<Expansion> &Known = Into.Expansions;
    if (Known.empty() || !Known.back().Written.contains(Begin))
      Known.push_back({{Begin, End}});
    Known.back().Written.End = std::max(Known.back().Written.End, End);
    return Known.back();
  }

  Rescan rescan(const IdentifierInfo *Name) const {
    const MacroInfo *Macro = Name ? PP.getMacroInfo(Name) : nullptr;
    if (!Macro)
      return Rescan::Nothing;
    if (Macro->isFunctionLike())
      return Rescan::ExpandsIfCalled;
    bool IsItself = Macro->getNumTokens() == 1 &&
                    Macro->getReplacementToken(0).getIdentifierInfo() == Name;
    return IsItself ? Rescan::Nothing : Rescan::Expands;
  }

  Tokens &Into;
  Preprocessor &PP;
  const SourceManager &SM;
};

Tokens::Tokens(Preprocessor &Reader) : PP(Reader) {
  auto Callbacks = std::make_unique<Recorder>(*this);
  PP.setTokenWatcher([Watcher = Callbacks.get()](const clang::Token &Read) {
    Watcher->record(Read);
  });
  PP.addPPCallbacks(std::move(Callbacks));
}

const Tokens::Expansion *Tokens::expansionOf(unsigned Index) const {
  std::optional<unsigned> Found = All[Index].ExpansionIndex;
  return Found ? &Expansions[*Found] : nullptr;
}

ArrayRef<Tokens::Pragma> Tokens::pragmasBefore(unsigned Index) const {
  auto Found = std::ranges::equal_range(Pragmas, Index, {}, &Pragma::NextToken);
  return {std::to_address(Found.begin()), Found.size()};
}

std::optional<unsigned> Tokens::find(SourceLocation Start) const {
  auto Found = Start.isValid() ? Indices.find(Start) : Indices.end();
  if (Found == Indices.end())
    return std::nullopt;
  return Found->second;
}

std::optional<TokenSpan> Tokens::find(TokenRange Range) const {
  auto First = find(SourceLocation::getFromRawEncoding(Range.First.Raw));
  auto Last = find(SourceLocation::getFromRawEncoding(Range.Last.Raw));
  if (!First || !Last || *First > *Last)
    return std::nullopt;
  return TokenSpan{*First, *Last};
}

TokenRange Tokens::range(TokenSpan Span) const {
  return {{All[Span.First].Location.getRawEncoding()},
          {All[Span.Last].Location.getRawEncoding()}};
}

ByteRange Tokens::site(unsigned Index) const {
  if (const Expansion *Use = expansionOf(Index))
    return Use->Written;
  const Token &Plain = All[Index];
  return {Plain.Location,
          Plain.Location.getLocWithOffset(static_cast<int>(Plain.Length))};
}

bool Tokens::startsSite(unsigned Index) const {
  return Index == 0 || !expansionOf(Index) ||
         expansionOf(Index) != expansionOf(Index - 1);
}

bool Tokens::endsSite(unsigned Index) const {
  return Index + 1 == size() || startsSite(Index + 1);
}

std::optional<ByteRange> Tokens::writtenBytes(TokenSpan Span) const {
  const SourceManager &SM = PP.getSourceManager();
  ByteRange Sites{site(Span.First).Begin, site(Span.Last).End};
  if (startsSite(Span.First) && endsSite(Span.Last))
    return SM.isWrittenInSameFile(Sites.Begin, Sites.End) ? std::optional(Sites)
                                                          : std::nullopt;
  if (expansionOf(Span.First) != expansionOf(Span.Last))
    return std::nullopt;
  CharSourceRange Argument = Lexer::makeFileCharRange(
      CharSourceRange::getTokenRange(All[Span.First].Location,
                                     All[Span.Last].Location),
      SM, PP.getLangOpts());
  if (Argument.isInvalid() || Argument.getBegin() == Sites.Begin ||
      !Sites.contains(Argument.getBegin()))
    return std::nullopt;
  return ByteRange{Argument.getBegin(), Argument.getEnd()};
}

std::optional<std::string> Tokens::writtenText(TokenSpan Span) const {
  std::optional<ByteRange> Bytes = writtenBytes(Span);
  if (!Bytes)
    return std::nullopt;
  std::string Text;
  const char *PreviousEnd = nullptr;
  for (const RawToken &Part : lexRaw(bytesOf(*Bytes, PP), PP)) {
    if (Part.startsDirective() || Part.Text.contains('\n'))
      return std::nullopt;
    if (PreviousEnd && PreviousEnd != Part.Text.begin())
      Text += ' ';
    Text += Part.Text;
    PreviousEnd = Part.Text.end();
  }
  return Text;
}

std::string Tokens::spelling(unsigned Index) const {
  const SourceManager &SM = PP.getSourceManager();
  llvm::SmallString<64> Buffer;
  return Lexer::getSpelling(SM.getSpellingLoc(All[Index].Location), Buffer, SM,
                            PP.getLangOpts())
      .str();
}

Tokens::ConstantUse Tokens::constantUse(unsigned Index) const {
  const SourceManager &SM = PP.getSourceManager();
  ConstantUse Outermost;
  for (SourceLocation At = All[Index].Location; At.isMacroID();) {
    if (SM.isMacroArgExpansion(At)) {
      At = SM.getImmediateSpellingLoc(At);
      continue;
    }
    SourceLocation Name = SM.getImmediateExpansionRange(At).getBegin();
    if (ConstantNames.contains(Name))
      Outermost.Name = Name;
    if (Outermost.Token.isInvalid())
      Outermost.Token = At;
    At = Name;
  }
  return Outermost;
}

StringRef Tokens::libraryConstant(unsigned Index) const {
  SourceLocation Name = constantUse(Index).Name;
  return Name.isValid() ? ConstantNames.lookup(Name) : "";
}

bool Tokens::continuesConstant(unsigned Index) const {
  if (Index == 0 || Index == size())
    return false;
  ConstantUse Here = constantUse(Index);
  ConstantUse Previous = constantUse(Index - 1);
  // An argument that is used twice in a row repeats its tokens.
  return Here.Name.isValid() && Here.Name == Previous.Name &&
         Here.Token != Previous.Token;
}

std::string Tokens::shieldedSpelling(unsigned Index) const {
  std::string Name = spelling(Index);
  bool IsCalled = Index + 1 < size() && All[Index + 1].Kind == tok::l_paren;
  Rescan Effect = All[Index].OnRescan;
  if (Effect == Rescan::Nothing ||
      (Effect == Rescan::ExpandsIfCalled && !IsCalled))
    return Name;
  return "\n#pragma push_macro(\"" + Name + "\")\n#undef " + Name + "\n" +
         Name + "\n#pragma pop_macro(\"" + Name + "\")\n";
}

std::string Tokens::expandedText(TokenSpan Span) const {
  std::string Text;
  for (unsigned Index = Span.First; Index <= Span.Last; ++Index) {
    // A number would swallow the sign or dot that follows it.
    bool Spaced = All[Index].HasSpaceBefore ||
                  (Index > 0 && All[Index - 1].Kind == tok::numeric_constant &&
                   llvm::is_contained({tok::plus, tok::minus, tok::ellipsis},
                                      All[Index].Kind));
    unsigned Last = Index;
    bool IsConstant =
        !libraryConstant(Index).empty() && !continuesConstant(Index);
    while (IsConstant && continuesConstant(Last + 1))
      ++Last;
    if (IsConstant && Last <= Span.Last) {
      appendTokens(Text, libraryConstant(Index), Spaced);
      Index = Last;
    } else {
      appendTokens(Text, shieldedSpelling(Index), Spaced);
    }
  }
  return Text;
}

} // namespace adppg
