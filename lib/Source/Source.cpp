#include "adppg/Source/Source.h"

#include "Directives.h"
#include "Fidelity.h"
#include "Layout.h"
#include "Options.h"
#include "Reader.h"
#include "Render.h"
#include "WarningOptions.h"
#include "adppg/Source/Tokens.h"

#include "clang/Lex/Preprocessor.h"
#include "llvm/Support/WithColor.h"

using namespace clang;

namespace adppg {
namespace {

SourceLocation locationOf(Position Where) {
  return SourceLocation::getFromRawEncoding(Where.Raw);
}

std::nullptr_t fail(const Twine &Message) {
  llvm::WithColor::error(llvm::errs(), "adppg-cc") << Message << '\n';
  return nullptr;
}

/// Holds back Clang's messages for as long as it lives.
class HeldMessages : public DiagnosticConsumer {
public:
  HeldMessages(DiagnosticsEngine &Engine, std::vector<StoredDiagnostic> &Into)
      : Engine(Engine), Printer(Engine.takeClient()), Into(Into) {
    Engine.setClient(this, /*ShouldOwnClient=*/false);
  }
  ~HeldMessages() override { Engine.setClient(Printer.release()); }

  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const clang::Diagnostic &Message) override {
    Into.emplace_back(Level, Message);
  }

private:
  DiagnosticsEngine &Engine;
  std::unique_ptr<DiagnosticConsumer> Printer;
  std::vector<StoredDiagnostic> &Into;
};

} // namespace

struct Source::State : Reader {
  explicit State(const SourceOptions &Options)
      : Options(Options), Warnings(Options.Arguments) {}
  State(const State &) = delete;
  State &operator=(const State &) = delete;
  ~State() { endDiagnostics(); }

  /// Parses the file, and keeps Clang's diagnostics in Messages. With
  /// \p AllowsOldStyle, C23's keywords remain but its other rules do not.
  llvm::Error parse(const std::function<void(Preprocessor &)> &Attach,
                    bool AllowsOldStyle) {
    if (llvm::Error Failure = open(Options, /*Quietly=*/false))
      return Failure;
    IsReporting = true;
    if (AllowsOldStyle)
      Compiler.getLangOpts().C23 = false;
    Preprocessor &PP = Compiler.getPreprocessor();
    Read = std::make_unique<Tokens>(PP);
    Seen.watch(PP);
    if (Attach)
      Attach(PP);
    HeldMessages Holder(Compiler.getDiagnostics(), Messages);
    return Action.Execute();
  }

  bool hasErrors() const {
    return Compiler.getDiagnostics().hasErrorOccurred();
  }

  /// Under -verify, this is when the expectations are checked.
  void endDiagnostics() {
    if (std::exchange(IsReporting, false))
      Compiler.getDiagnosticClient().EndSourceFile();
  }

  SourceOptions Options;
  WarningOptions Warnings;
  std::unique_ptr<Tokens> Read;
  Directives Seen;
  std::vector<StoredDiagnostic> Messages;
  bool IsReporting = false;
  bool IsUnderstood = true;
};

Source::Source(std::unique_ptr<State> Parsed) : Self(std::move(Parsed)) {}
Source::~Source() = default;

std::unique_ptr<Source>
Source::parse(const SourceOptions &Options,
              const std::function<void(Preprocessor &)> &Attach) {
  auto Parsed = std::make_unique<State>(Options);
  if (llvm::Error Failure = Parsed->parse(Attach, /*AllowsOldStyle=*/false))
    return fail(toString(std::move(Failure)));
  if (Parsed->hasErrors() && !compilerAccepts(Options)) {
    for (const StoredDiagnostic &Each : Parsed->Messages)
      Parsed->Compiler.getDiagnostics().Report(Each);
    return nullptr;
  }

  // gcc still accepts old-style definitions in C23, and Clang does not.
  if (Parsed->hasErrors() && Parsed->Compiler.getLangOpts().C23) {
    auto Retried = std::make_unique<State>(Options);
    if (!errorToBool(Retried->parse(Attach, /*AllowsOldStyle=*/true)) &&
        !Retried->hasErrors())
      Parsed = std::move(Retried);
  }

  const std::optional<Discrepancy> Found =
      Parsed->hasErrors()
          ? Discrepancy{Parsed->Messages.front().getLocation(),
                        "Clang cannot parse it: " +
                            Parsed->Messages.front().getMessage().str()}
          : findDiscrepancy(Options, Parsed->Setup, *Parsed->Read,
                            Parsed->Seen);
  DiagnosticsEngine &Engine = Parsed->Compiler.getDiagnostics();
  if (Parsed->hasErrors())
    Engine.Reset(/*soft=*/true);
  // Clang's own -w must not silence report().
  Engine.setIgnoreAllWarnings(false);
  std::unique_ptr<Source> File(new Source(std::move(Parsed)));
  File->Self->IsUnderstood = !Found;
  if (Found)
    File->report({DiagnosticKind::Unsupported,
                  {Found->Where.getRawEncoding()},
                  "this file runs sequentially: " + Found->Reason});
  return File;
}

bool Source::isUnderstood() const { return Self->IsUnderstood; }

const SourceOptions &Source::options() const { return Self->Options; }
ASTContext &Source::context() const { return Self->Compiler.getASTContext(); }
const Tokens &Source::tokens() const { return *Self->Read; }

Preprocessor &Source::preprocessor() const {
  return Self->Compiler.getPreprocessor();
}

std::string_view Source::bytes() const {
  const SourceManager &SM = Self->Compiler.getSourceManager();
  return SM.getBufferData(SM.getMainFileID());
}

LineAndColumn Source::locate(Position Where) const {
  const SourceManager &SM = Self->Compiler.getSourceManager();
  PresumedLoc Found = SM.getPresumedLoc(SM.getFileLoc(locationOf(Where)));
  if (Found.isInvalid())
    return {Self->Options.Path};
  return {Found.getFilename(), Found.getLine(), Found.getColumn()};
}

bool Source::isBefore(Position A, Position B) const {
  if (!A.isValid() || !B.isValid())
    return A.isValid();
  std::optional<unsigned> First = tokens().find(locationOf(A));
  std::optional<unsigned> Second = tokens().find(locationOf(B));
  if (First && Second)
    return *First < *Second;
  return Self->Compiler.getSourceManager().isBeforeInTranslationUnit(
      locationOf(A), locationOf(B));
}

std::string Source::indentation(Position Where) const {
  const SourceManager &SM = Self->Compiler.getSourceManager();
  auto [File, Offset] = SM.getDecomposedExpansionLoc(locationOf(Where));
  StringRef Before = SM.getBufferData(File).take_front(Offset);
  StringRef Line = Before.substr(Before.rfind('\n') + 1);
  Line.consume_front(ByteOrderMark);
  return Line.take_front(Line.find_first_not_of(" \t")).str();
}

std::optional<std::string> Source::writtenText(TokenRange Range) const {
  std::optional<TokenSpan> Span = tokens().find(Range);
  return Span ? tokens().writtenText(*Span) : std::nullopt;
}

std::string Source::text(TokenRange Range) const {
  std::optional<TokenSpan> Span = tokens().find(Range);
  if (!Span)
    return "";
  std::optional<std::string> Written = tokens().writtenText(*Span);
  return Written ? *Written : tokens().expandedText(*Span);
}

bool Source::usesName(std::string_view Name) const {
  const IdentifierTable &Names = preprocessor().getIdentifierTable();
  return Names.find(Name) != Names.end();
}

bool Source::hasMacro(std::string_view Name) const {
  return usesName(Name) &&
         preprocessor().getIdentifierInfo(Name)->hadMacroDefinition();
}

bool Source::isCompiledByClang() const {
  return preprocessor().isMacroDefined("__clang__");
}

void Source::report(const Diagnostic &Message) {
  WarningOptions::Level Level = Self->Warnings.level(Message.Kind);
  if (Level == WarningOptions::Level::Ignored)
    return;
  bool IsError = Level == WarningOptions::Level::Error;
  std::string Text = Message.Message;
  if (Message.Kind != DiagnosticKind::Error)
    Text += (IsError ? " [-Werror,-W" : " [-W") +
            WarningOptions::flag(Message.Kind).str() + "]";
  DiagnosticsEngine &Engine = Self->Compiler.getDiagnostics();
  auto Print = [&](DiagnosticsEngine::Level As, Position Where,
                   StringRef Line) {
    Engine.Report(locationOf(Where), Engine.getCustomDiagID(As, "%0")) << Line;
  };
  Print(IsError ? DiagnosticsEngine::Error : DiagnosticsEngine::Warning,
        Message.Where, Text);
  for (const Note &Each : Message.Notes)
    Print(DiagnosticsEngine::Note, Each.Where, Each.Message);
}

bool Source::finishDiagnostics() {
  Self->endDiagnostics();
  return Self->Compiler.getDiagnosticClient().getNumErrors() == 0;
}

bool Source::hasErrors() const { return Self->hasErrors(); }

std::string Source::render(const Edits &Changes, bool LineDirectives) const {
  return renderEdits(tokens(), Self->Seen, Changes,
                     !LineDirectives ? LineNumbering::None
                     : recordsLineNumbers(options().Arguments)
                         ? LineNumbering::AllLines
                         : LineNumbering::UserLines);
}

} // namespace adppg
