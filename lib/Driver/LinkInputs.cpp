#include "LinkInputs.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Support/Path.h"

#include <map>

using namespace llvm;

namespace adppg::driver {
namespace {

struct ArchiveMember {
  std::string Name, Bytes;
  std::string ExternalPath; ///< Only in a thin archive.
};

/// No result if \p Path is not a readable archive.
std::optional<std::vector<ArchiveMember>> readArchive(StringRef Path) {
  const auto File = expectedToOptional(object::createBinary(Path));
  const auto *Archive =
      File ? dyn_cast<object::Archive>(File->getBinary()) : nullptr;
  if (!Archive)
    return std::nullopt;
  std::vector<ArchiveMember> Members;
  bool IsReadable = true;
  auto GetText = [&](auto Text) {
    IsReadable &= static_cast<bool>(Text);
    return std::string(expectedToOptional(std::move(Text)).value_or(""));
  };
  Error IterationError = Error::success();
  for (const object::Archive::Child &Child : Archive->children(IterationError))
    Members.push_back({GetText(Child.getName()), GetText(Child.getBuffer()),
                       Archive->isThin() ? GetText(Child.getFullName()) : ""});
  if (errorToBool(std::move(IterationError)) || !IsReadable)
    return std::nullopt;
  return Members;
}

bool hasMagic(StringRef Path, file_magic Expected) {
  file_magic Magic;
  return !identify_magic(Path, Magic) && Magic == Expected;
}

/// Whether only the linker can tell which objects \p Line takes.
bool needsLinkerTrace(const CommandLine &Line) {
  return any_of(Line.Arguments, [](const Argument &Each) {
    return Each.Use == Role::LinkerFile
               ? !hasMagic(Each.path(), file_magic::elf_relocatable)
               : Each.mayAddCode();
  });
}

/// Links the user's inputs alone, and returns the linker's list of them.
std::optional<std::string> traceLink(Session In) {
  Command Words = {In.Line.CCompiler, "-nostdlib", "-Wl,-u,main"};
  for (const Argument &Each : In.Line.Arguments)
    if (is_contained({Role::General, Role::Link, Role::LinkerFile}, Each.Use) ||
        Each.mayAddCode())
      append_range(Words, Each.Words);
  const std::string TracePath = In.Files.newPath("trace");
  // GNU ld lists the members of archives only if --trace is repeated.
  if (!Job(In,
           Words + Command{"-fno-lto", "-Wl,--trace,--trace,--noinhibit-exec",
                           "-Wl,--unresolved-symbols=ignore-all", "-o",
                           In.Files.newPath("traced")},
           {.Stdout = TracePath})
           .succeeded())
    return std::nullopt;
  return readFile(TracePath);
}

class InputCollector {
public:
  void addTrace(StringRef Trace) {
    SetVector<StringRef> Files;
    MapVector<StringRef, StringSet<>> MembersByArchive;
    for (StringRef Line : split(Trace.rtrim('\n'), '\n')) {
      // GNU ld writes "(archive)member", and other linkers "archive(member)".
      if (hasMagic(Line, file_magic::archive))
        MembersByArchive[Line];
      else if (sys::fs::exists(Line))
        Files.insert(Line);
      else if (Line.consume_front("("))
        MembersByArchive[Line.rsplit(')').first].insert(
            Line.rsplit(')').second);
      else if (Line.consume_back(")"))
        MembersByArchive[Line.rsplit('(').first].insert(
            Line.rsplit('(').second);
      else
        HasUnknownSymbols = true;
    }
    for (const auto &[Path, Names] : MembersByArchive)
      addArchive(Path, Names, Files);
    for (const StringRef Path : Files)
      addFile(Path);
  }

  void addFile(StringRef Path) {
    // An executable's own definitions precede those of shared libraries.
    if (hasMagic(Path, file_magic::elf_shared_object))
      Result.IsIncomplete = true;
    else
      addObject({.Path = Path.str(), .Bytes = readFile(Path)});
  }

  void markSymbolsUnknown() { HasUnknownSymbols = true; }

  LinkInputs takeResult() {
    // Unknown symbols may make the real link select other members.
    for (LinkedObject &Object : Result.Objects)
      Object.IsAmbiguous |= HasUnknownSymbols && Object.MemberIndex;
    Result.IsIncomplete |= HasUnknownSymbols;
    return std::move(Result);
  }

private:
  /// GNU ld lists the members of a thin archive as \p Files.
  void addArchive(StringRef Path, const StringSet<> &TakenNames,
                  SetVector<StringRef> &Files) {
    std::optional<std::vector<ArchiveMember>> Members = readArchive(Path);
    if (!Members)
      return markSymbolsUnknown();
    StringMap<unsigned> NameCounts;
    for (const ArchiveMember &Member : *Members)
      ++NameCounts[Member.Name];
    size_t FoundCount = 0;
    for (auto [Index, Member] : enumerate(*Members)) {
      const bool IsNamed = TakenNames.contains(Member.Name) ||
                           TakenNames.contains(Member.ExternalPath);
      FoundCount += IsNamed;
      if (IsNamed || Files.remove(Member.ExternalPath))
        addObject({.Path = Path.str(),
                   .MemberIndex = Index,
                   .Bytes = std::move(Member.Bytes),
                   .IsAmbiguous = NameCounts[Member.Name] > 1});
    }
    HasUnknownSymbols |= FoundCount < TakenNames.size();
  }

  void addObject(LinkedObject Input) {
    const std::optional<RelocatableObject> Object =
        RelocatableObject::parse(Input.Bytes);
    if (!Object || Object->isSlimLto())
      return markSymbolsUnknown();
    Input.Definitions = Object->getDefinitions();
    Input.References = Object->getReferences();
    Input.Embedded = readUnit(*Object);
    Result.Objects.push_back(std::move(Input));
  }

  LinkInputs Result;
  bool HasUnknownSymbols = false;
};

void replaceInputPath(CommandLine &Line, StringRef OldPath, StringRef NewPath) {
  for (Argument &Each : Line.Arguments) {
    if (Each.Use != Role::LinkerFile && Each.Use != Role::Link)
      continue;
    for (std::string &Word : Each.Words) {
      SmallVector<StringRef> Parts = {Word};
      if (StringRef(Word).starts_with("-Wl,"))
        Parts = to_vector(split(Word, ','));
      std::ranges::replace(Parts, OldPath, NewPath);
      Word = join(Parts, ",");
    }
  }
}

/// Writes to \p CopyPath the archive \p Path with some members replaced.
Error copyArchive(StringRef Path, ArrayRef<const LinkedObject *> Replaced,
                  StringRef CopyPath) {
  std::optional<std::vector<ArchiveMember>> Members = readArchive(Path);
  if (!Members || Members->size() <= Replaced.back()->MemberIndex)
    return createStringError("it changed during the link");
  for (const LinkedObject *Object : Replaced)
    (*Members)[Object->MemberIndex.value_or(0)].Bytes =
        readFile(Object->ReplacementPath);
  std::vector<NewArchiveMember> Copies;
  for (const ArchiveMember &Member : *Members)
    Copies.emplace_back(
        MemoryBufferRef(Member.Bytes, sys::path::filename(Member.Name)));
  return writeArchive(CopyPath, Copies, SymtabWritingMode::NormalSymtab,
                      object::Archive::K_GNU, /*Deterministic=*/true,
                      /*Thin=*/false);
}

} // namespace

LinkInputs findLinkInputs(Session In) {
  InputCollector Collector;
  if (needsLinkerTrace(In.Line)) {
    if (const std::optional<std::string> Trace = traceLink(In)) {
      Collector.addTrace(*Trace);
      return Collector.takeResult();
    }
    Collector.markSymbolsUnknown();
  }
  for (const std::string &Path : In.Line.words({Role::LinkerFile}))
    Collector.addFile(Path);
  return Collector.takeResult();
}

bool applyReplacements(ArrayRef<LinkedObject> Objects, CommandLine &Line,
                       Workspace &Files) {
  std::map<std::string, std::vector<const LinkedObject *>> MembersByArchive;
  for (const LinkedObject &Object : Objects) {
    if (Object.ReplacementPath.empty())
      continue;
    if (Object.MemberIndex)
      MembersByArchive[Object.Path].push_back(&Object);
    else
      replaceInputPath(Line, Object.Path, Object.ReplacementPath);
  }
  for (const auto &[Path, Members] : MembersByArchive) {
    const std::string CopyPath = Files.newPath(sys::path::filename(Path));
    if (Error Problem = copyArchive(Path, Members, CopyPath))
      return fail("cannot copy '" + Path +
                  "': " + toString(std::move(Problem)));
    replaceInputPath(Line, Path, CopyPath);
    // The copy is alone in its directory. -l is to find it, unless the command
    // names the archive by its path.
    if (!is_contained(Line.words({Role::LinkerFile}), CopyPath))
      Line.Arguments.insert(
          Line.Arguments.begin(),
          {Role::Link, {"-L" + sys::path::parent_path(CopyPath).str()}});
  }
  return true;
}

} // namespace adppg::driver
