#include "Render.h"

#include "Layout.h"
#include "Lexing.h"
#include "Writer.h"

#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/Support/ErrorHandling.h"

#include <algorithm>

using namespace clang;

namespace adppg {
namespace {

TokenSpan spanOf(TokenRange Range, const Tokens &All) {
  std::optional<TokenSpan> Span = All.find(Range);
  if (!Span)
    llvm::report_fatal_error("an edit names no run of the user's tokens");
  return *Span;
}

/// The edits in the order in which they open.
std::vector<PlacedEdit> placeEdits(const Edits &Changes, const Tokens &All) {
  std::vector<PlacedEdit> Placed;
  Placed.reserve(Changes.Changes.size());
  for (const Edit &Change : Changes.Changes)
    Placed.push_back({spanOf(Change.Range, All), &Change});
  llvm::sort(Placed, [](const PlacedEdit &A, const PlacedEdit &B) {
    return std::tie(A.Span.First, B.Span.Last, B.Change) <
           std::tie(B.Span.First, A.Span.Last, A.Change);
  });
  std::vector<unsigned> OpenUntil;
  for (const PlacedEdit &Next : Placed) {
    while (!OpenUntil.empty() && OpenUntil.back() < Next.Span.First)
      OpenUntil.pop_back();
    if (!OpenUntil.empty() && OpenUntil.back() < Next.Span.Last)
      llvm::report_fatal_error("two edits cross");
    OpenUntil.push_back(Next.Span.Last);
  }
  return Placed;
}

/// Turns Code into text, filling in its quotations.
class Quoter {
public:
  Quoter(const Tokens &All, ArrayRef<PlacedEdit> Placed)
      : All(All), Placed(Placed) {}

  std::string text(const Code &Pieces, const Edit &Owner) {
    // An edit may quote its own run, which then shows only the others.
    Active.insert(&Owner);
    std::string Text;
    for (const auto &Piece : Pieces) {
      if (const auto *Range = std::get_if<TokenRange>(&Piece))
        appendTokens(Text, quote(spanOf(*Range, All)));
      else
        Text += std::get<std::string>(Piece);
    }
    Active.erase(&Owner);
    return Text;
  }

private:
  std::string quote(TokenSpan Span) {
    const PlacedEdit *Next = llvm::partition_point(
        Placed, [&](PlacedEdit Each) { return Each.Span.First < Span.First; });
    return edited(Span, Span, Next);
  }

  bool isShown(const PlacedEdit &Each, TokenSpan Quoted) const {
    return Each.Span.Last <= Quoted.Last && !Active.contains(Each.Change) &&
           (Each.Span != Quoted || Each.Change->IsQuoted);
  }

  /// A part of a quotation, with the edits from \p Next on that start in it.
  std::string edited(TokenSpan Part, TokenSpan Quoted,
                     const PlacedEdit *&Next) {
    std::string Text;
    unsigned Cursor = Part.First;
    auto StartsBy = [&](unsigned Last) {
      return Next != Placed.end() && Next->Span.First <= Last;
    };
    while (StartsBy(Part.Last)) {
      const PlacedEdit &Each = *Next++;
      if (!isShown(Each, Quoted))
        continue;
      appendUnedited(Text, Cursor, Each.Span.First);
      const Edit &Change = *Each.Change;
      appendTokens(Text, text(Change.Before, Change),
                   All[Each.Span.First].HasSpaceBefore);
      if (Change.KeepsTokens)
        appendTokens(Text, edited(Each.Span, Quoted, Next));
      while (StartsBy(Each.Span.Last))
        ++Next;
      appendTokens(Text, text(Change.After, Change));
      Cursor = Each.Span.Last + 1;
    }
    appendUnedited(Text, Cursor, Part.Last + 1);
    return Text;
  }

  /// Keeps the user's macros wherever they mean the same in another place.
  void appendUnedited(std::string &Text, unsigned First, unsigned End) const {
    for (unsigned Last = 0; First < End; First = Last + 1) {
      Last = First;
      while (Last + 1 < End && !All.endsSite(Last))
        ++Last;
      const Tokens::Expansion *Use = All.expansionOf(First);
      std::optional<std::string> Written;
      if (Use && !Use->UsesLine && !Use->DiffersInCxx)
        Written = All.writtenText({First, Last});
      appendTokens(Text, Written ? *Written : All.expandedText({First, Last}),
                   All[First].HasSpaceBefore);
    }
  }

  const Tokens &All;
  ArrayRef<PlacedEdit> Placed;
  llvm::SmallPtrSet<const Edit *, 8> Active;
};

} // namespace

std::string renderEdits(const Tokens &All, const Directives &Seen,
                        const Edits &Changes, LineNumbering Numbering) {
  std::vector<PlacedEdit> Placed = placeEdits(Changes, All);
  Layout Base = layOut(All, Seen, Placed);
  Quoter Quotes(All, Placed);
  Writer Out(Base, All.preprocessor(), Numbering);
  Out.insertLines(Changes.Prologue);
  Out.insertLines(Changes.Opening);

  std::vector<size_t> Open;
  auto CloseBefore = [&](unsigned Token) {
    for (; !Open.empty() && Placed[Open.back()].Span.Last < Token;
         Open.pop_back()) {
      const Edit &Change = *Placed[Open.back()].Change;
      size_t End = Base.Extents[Open.back()].End;
      if (Change.KeepsTokens)
        Out.copyTo(End);
      else
        Out.skipTo(End);
      Out.insert(Quotes.text(Change.After, Change));
    }
  };
  for (size_t Index = 0; Index < Placed.size(); ++Index) {
    CloseBefore(Placed[Index].Span.First);
    if (!Open.empty() && !Placed[Open.back()].Change->KeepsTokens)
      continue;
    const Edit &Change = *Placed[Index].Change;
    Out.copyTo(Base.Extents[Index].Begin);
    Out.insert(Quotes.text(Change.Before, Change));
    Open.push_back(Index);
  }
  CloseBefore(All.size());
  Out.copyTo(Base.Text.size());
  Out.insertLines(Changes.Closing);
  Out.insertLines(Changes.Epilogue);

  const SourceManager &SM = All.preprocessor().getSourceManager();
  bool HasMark =
      SM.getBufferData(SM.getMainFileID()).starts_with(ByteOrderMark);
  return (HasMark ? ByteOrderMark.str() : "") + Out.finish();
}

} // namespace adppg
