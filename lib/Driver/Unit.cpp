#include "Unit.h"

#include "Translate.h"
#include "UnitFormat.h"
#include "adppg/Source/Tokens.h"

#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace adppg::driver {
namespace {

constexpr StringRef UnitSection = ".adppg.unit";

/// \p Option with an absolute path, if it names a header or a directory that
/// exists.
Command makePathAbsolute(Command Option) {
  for (const StringRef Name : {"-I", "-iquote", "-isystem", "-idirafter",
                               "-include", "-imacros", "--sysroot="}) {
    if (!StringRef(Option.front()).starts_with(Name))
      continue;
    const size_t PathOffset = Option.size() == 1 ? Name.size() : 0;
    if (const std::string Path = Option.back().substr(PathOffset);
        sys::fs::exists(Path))
      Option.back().replace(PathOffset, Path.size(), getAbsolutePath(Path));
  }
  return Option;
}

Command getUnitOptions(const CommandLine &Line) {
  Command Options = {"--cc=" + (StringRef(Line.CCompiler).contains('/')
                                    ? getAbsolutePath(Line.CCompiler)
                                    : Line.CCompiler)};
  if (Line.Check)
    Options.emplace_back("--check");
  if (Line.FromOpenMp)
    Options.emplace_back("--from-openmp");
  // Only forced headers still include user headers after flattening.
  const bool HasForcedHeader =
      Line.hasPrefix("-include") || Line.hasPrefix("-imacros");
  for (const Argument &Each : Line.Arguments) {
    const StringRef Name = Each.Words.front();
    if (is_contained(
            {Role::General, Role::Standard, Role::Warning, Role::Translator},
            Each.Use) &&
        (HasForcedHeader ||
         !(Name.starts_with("-I") || Name.starts_with("-iquote"))))
      append_range(Options, makePathAbsolute(Each.Words));
  }
  return Options;
}

bool usesAuxiliaryFiles(const CommandLine &Line) {
  return any_of(
      ArrayRef<StringRef>{"--coverage", "-coverage", "-ftest-coverage",
                          "-fprofile", "-fauto-profile", "-fbranch-prob",
                          "-gsplit-dwarf", "-fstack-usage", "-fcallgraph-info",
                          "-fdump-", "-fopt-info", "-fsave-optimization-record",
                          "-save-temps", "-aux-info"},
      [&](StringRef Prefix) { return Line.hasPrefix(Prefix); });
}

std::vector<Unit::FunctionBody> hashBodies(const ParsedFile &Parsed) {
  const Tokens &FileTokens = Parsed.File->tokens();
  std::vector<Unit::FunctionBody> Bodies;
  for (const Function &F : Parsed.Code->Functions)
    if (F.Body && F.External) {
      const std::optional<TokenSpan> Span = FileTokens.find(F.Body->Range);
      Bodies.push_back({F.Name,
                        Span ? xxh3_64bits(FileTokens.expandedText(*Span)) : 0,
                        F.IsInlineOnly});
    }
  return Bodies;
}

std::optional<Unit> buildUnit(Session In, const std::string &Path) {
  std::optional<FlattenedSource> Source =
      requireModestSize(In.Line, Path) ? flatten(In.Line, Path) : std::nullopt;
  if (!Source)
    return std::nullopt;
  Unit Result{.SourcePath = Path,
              .Options = getUnitOptions(In.Line),
              .Directory =
                  In.Line.hasPrefix("-g") && sys::path::is_relative(Path)
                      ? getAbsolutePath("")
                      : "",
              .Source = std::move(*Source),
              .HasAuxiliaryFiles = usesAuxiliaryFiles(In.Line)};
  // Parsing what the link step will parse shows that it is self-contained.
  const std::optional<ExtractedUnit> Extracted = extractUnit(In, Result, Path);
  const std::optional<ParsedFile> Parsed =
      Extracted ? parseQuietly(Extracted->Line, Extracted->Path) : std::nullopt;
  if (!Parsed)
    return std::nullopt;
  Result.Summary = summarizeFile(*Parsed->Code, In.Line.optimizes());
  Result.Bodies = hashBodies(*Parsed);
  return Result;
}

} // namespace

UnitBuilder::UnitBuilder(Session In, const std::string &Path)
    : ResultPath(In.Files.newPath("unit")), Child(In, [&] {
        const std::optional<Unit> Result = buildUnit(In, Path);
        return Result && writeFile(ResultPath, serializeUnit(*Result, 0))
                   ? EXIT_SUCCESS
                   : EXIT_FAILURE;
      }) {}

std::optional<Unit> UnitBuilder::takeResult() {
  return Child.succeeded() ? deserializeUnit(readFile(ResultPath), 0)
                           : std::nullopt;
}

std::optional<ExtractedUnit> extractUnit(Session In, const Unit &Embedded,
                                         StringRef SymbolPath) {
  const std::string Path = In.Files.newPath(sys::path::stem(SymbolPath) + ".c");
  const Command Words = Embedded.Options + Command{"-c", Path};
  std::optional<CommandLine> Line =
      expectedToOptional(parseCommandLine(to_vector(map_range(
          Words, [](const std::string &Word) { return Word.c_str(); }))));
  if (!Line || !writeFile(Path, Embedded.Source.Text))
    return std::nullopt;
  Line->MpiCompiler = In.Line.MpiCompiler;
  return ExtractedUnit{std::move(*Line), Path};
}

bool embedUnit(const Unit &Embedded, const std::string &ObjectPath) {
  std::string Bytes = readFile(ObjectPath);
  std::optional<RelocatableObject> Object = RelocatableObject::parse(Bytes);
  if (!Object || Object->isSlimLto())
    return !Embedded.IsDeferred ||
           fail("'" + ObjectPath +
                "' is not an ELF object with machine code; compile it with "
                "--no-link-time-translation");
  Bytes = Object->addSection(UnitSection,
                             serializeUnit(Embedded, Object->computeDigest()));
  if (Embedded.IsDeferred && (Object = RelocatableObject::parse(Bytes)))
    Bytes = Object->addSection(
        LinkerWarningSection,
        "the blocks of '" + Embedded.SourcePath +
            "' run sequentially: link it with adppg-cc, or compile it with "
            "--no-link-time-translation");
  return writeFile(ObjectPath, Bytes);
}

std::optional<Unit> readUnit(const RelocatableObject &Object) {
  const std::optional<StringRef> Contents = Object.findSection(UnitSection);
  return Contents ? deserializeUnit(*Contents, Object.computeDigest())
                  : std::nullopt;
}

} // namespace adppg::driver
