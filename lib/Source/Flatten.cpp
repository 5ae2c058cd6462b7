#include "adppg/Source/Flatten.h"

#include "Layout.h"
#include "Lexing.h"
#include "Reader.h"

#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

#include <map>

using namespace clang;

namespace adppg {
namespace {

class HeaderFlattener : public PPCallbacks {
public:
  explicit HeaderFlattener(const Preprocessor &PP)
      : PP(PP), SM(PP.getSourceManager()) {
    FlattenedFiles.insert(SM.getMainFileID());
  }

  void InclusionDirective(SourceLocation Hash, const Token &, StringRef, bool,
                          CharSourceRange, OptionalFileEntryRef, StringRef,
                          StringRef, const Module *, bool,
                          SrcMgr::CharacteristicKind Kind) override {
    PendingInclude = nullptr;
    if (isFlattened(Hash) && !isSystem(Kind))
      PendingInclude = &replaceLine(Hash, "");
  }

  void LexedFileChanged(FileID File, LexedFileChangeReason Reason,
                        SrcMgr::CharacteristicKind, FileID,
                        SourceLocation) override {
    Replacement *Include = std::exchange(PendingInclude, nullptr);
    if (Reason != LexedFileChangeReason::EnterFile)
      return;
    if (Include) {
      Include->Header = File;
      FlattenedFiles.insert(File);
    } else if (File != SM.getMainFileID() && SM.getFileEntryRefForID(File)) {
      HeaderHashes +=
          llvm::utohexstr(llvm::xxh3_64bits(SM.getBufferData(File))) + ' ';
    }
  }

  /// `#pragma once` draws a warning in a main file.
  void PragmaDirective(SourceLocation Hash,
                       PragmaIntroducerKind Introducer) override {
    if (Introducer != PIK_HashPragma || !isFlattened(Hash))
      return;
    const std::vector<RawToken> Line =
        lexRaw(bytesFrom(Hash, PP), PP, /*OneLine=*/true);
    if (Line.size() == 3 && Line.back().Text == "once")
      replaceLine(Hash, "");
  }

  void HasInclude(SourceLocation, StringRef, bool, OptionalFileEntryRef,
                  SrcMgr::CharacteristicKind) override {
    ConditionTestsFile = true;
  }
  void If(SourceLocation Keyword, SourceRange,
          ConditionValueKind Value) override {
    foldFileTest(Keyword, Value == CVK_True ? "if 1" : "if 0");
  }
  void Elif(SourceLocation Keyword, SourceRange, ConditionValueKind Value,
            SourceLocation) override {
    foldFileTest(Keyword, Value == CVK_True ? "elif 1" : "elif 0");
  }

  FlattenedSource getResult() const {
    FlattenedSource Result{.HeaderDigest = llvm::xxh3_64bits(HeaderHashes)};
    appendFile(SM.getMainFileID(), Result.Text);
    return Result;
  }

private:
  /// A directive, and the text or the header that replaces it.
  struct Replacement {
    SourceLocation End;
    std::string Text;
    FileID Header;
  };

  bool isFlattened(SourceLocation Location) const {
    return FlattenedFiles.contains(SM.getFileID(Location));
  }

  /// Line splices preserve the number of lines.
  Replacement &replaceLine(SourceLocation Begin, std::string Text) {
    const ByteRange Line = getLineRange(Begin, PP);
    for (size_t Count = bytesOf(Line, PP).count('\n'); Count > 0; --Count)
      Text += " \\\n";
    return Replacements[Line.Begin] = {Line.End, std::move(Text)};
  }

  /// The files that `__has_include` found may be gone when the text is read.
  void foldFileTest(SourceLocation Keyword, std::string Text) {
    if (std::exchange(ConditionTestsFile, false) && isFlattened(Keyword))
      replaceLine(Keyword, std::move(Text));
  }

  void appendLineDirective(SourceLocation Location, std::string &Text) const {
    const PresumedLoc Presumed = SM.getPresumedLoc(Location);
    // For "a.c", Clang finds "./a.h" where gcc finds "a.h".
    StringRef Name = Presumed.getFilename();
    if (!SM.getBufferName(SM.getLocForStartOfFile(SM.getMainFileID()))
             .contains('/'))
      Name.consume_front("./");
    Text += "#line " + std::to_string(Presumed.getLine()) + ' ' +
            stringLiteral(Name) + '\n';
  }

  void appendFile(FileID File, std::string &Text) const {
    ByteRange Rest{SM.getLocForStartOfFile(File), SM.getLocForEndOfFile(File)};
    if (bytesOf(Rest, PP).starts_with(ByteOrderMark))
      Rest.Begin = Rest.Begin.getLocWithOffset(ByteOrderMark.size());
    appendLineDirective(Rest.Begin, Text);
    for (auto Next = Replacements.lower_bound(Rest.Begin);
         Next != Replacements.end() && Rest.contains(Next->first); ++Next) {
      const Replacement &Directive = Next->second;
      Text += bytesOf({Rest.Begin, Next->first}, PP);
      Rest.Begin = Directive.End;
      if (Directive.Header.isInvalid()) {
        Text += Directive.Text;
        continue;
      }
      appendFile(Directive.Header, Text);
      // The header may end in a line splice.
      Text += "\n\n";
      appendLineDirective(Rest.Begin, Text);
    }
    Text += bytesOf(Rest, PP);
  }

  const Preprocessor &PP;
  const SourceManager &SM;
  llvm::DenseSet<FileID> FlattenedFiles;
  std::map<SourceLocation, Replacement> Replacements;
  Replacement *PendingInclude = nullptr;
  bool ConditionTestsFile = false;
  std::string HeaderHashes;
};

} // namespace

std::optional<FlattenedSource> flattenSource(const SourceOptions &Options) {
  Reader FileReader;
  if (llvm::errorToBool(FileReader.open(Options, /*Quietly=*/true)))
    return std::nullopt;
  Preprocessor &PP = FileReader.Compiler.getPreprocessor();
  auto Callbacks = std::make_unique<HeaderFlattener>(PP);
  const HeaderFlattener &Flattener = *Callbacks;
  PP.addPPCallbacks(std::move(Callbacks));
  PP.IgnorePragmas();
  PP.EnterMainSourceFile();
  PP.LexTokensUntilEOF();
  if (PP.getDiagnostics().hasErrorOccurred())
    return std::nullopt;
  return Flattener.getResult();
}

} // namespace adppg
