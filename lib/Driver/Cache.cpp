// An entry has one line for each header, an empty line, and then the output.
#include "Cache.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace adppg::driver {
namespace {

/// Empty if the cache is disabled or cannot be created.
std::string createCacheDirectory() {
  SmallString<128> Directory;
  if (const auto Setting = sys::Process::GetEnv("ADPPG_CACHE_DIR"))
    Directory = *Setting;
  else if (sys::path::cache_directory(Directory))
    sys::path::append(Directory, "adppg");
  return Directory.empty() ||
                 sys::fs::create_directories(Directory, /*IgnoreExisting=*/true,
                                             sys::fs::owner_all)
             ? ""
             : Directory.str().str();
}

/// The compiler's version, and its options as its wrapper and -march=native
/// expand them. Empty on failure.
std::string describeCompiler(Session In, const Command &Options) {
  Job Query(In,
            Command{In.Line.MpiCompiler} + Options +
                Command{"-###", "-E", "-xc++", "/dev/null"},
            {.Stdout = "/dev/null"});
  return Query.succeeded() ? Query.messages() : "";
}

std::string describeHeader(StringRef Path) {
  return utohexstr(xxh3_64bits(readFile(Path))) + ' ' + Path.str();
}

/// The prerequisites of the make rule \p Rule.
Command parsePrerequisites(StringRef Rule) {
  Command Paths(1);
  for (StringRef Rest = Rule.split(": ").second; !Rest.empty();
       Rest = Rest.drop_front()) {
    const bool IsEscaped = Rest.starts_with("\\ ") || Rest.starts_with("\\#") ||
                           Rest.starts_with("$$");
    if (IsEscaped || Rest.starts_with("\\\n"))
      Rest = Rest.drop_front();
    if (IsEscaped || !isSpace(Rest.front()))
      Paths.back() += Rest.front();
    else
      Paths.emplace_back();
  }
  std::erase(Paths, "");
  return Paths;
}

} // namespace

CacheEntry::CacheEntry(Session In, const Command &Options,
                       const Command &Inputs)
    : In(In) {
  const std::string Directory = createCacheDirectory();
  const std::string Compiler =
      Directory.empty() ? "" : describeCompiler(In, Options);
  if (Compiler.empty())
    return;
  Command Key = Command{Compiler} + Options + Inputs;
  for (const char *Name : {"CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH",
                           "LD_RUN_PATH", "SOURCE_DATE_EPOCH"})
    Key.push_back(sys::Process::GetEnv(Name).value_or(""));
  BLAKE3 Hasher;
  for (const std::string &Part : Key)
    Hasher.update(utostr(Part.size()) + ' ' + Part);
  // pruneCache() deletes only files with this prefix.
  EntryPath = Directory + "/llvmcache-" + toHex(Hasher.final());
}

bool CacheEntry::restore(const std::string &OutputPath) const {
  const std::string Entry = readFile(EntryPath);
  const auto [Headers, Output] = StringRef(Entry).split("\n\n");
  return !Output.empty() && all_of(split(Headers, '\n'), [](StringRef Line) {
    return Line == describeHeader(Line.split(' ').second);
  }) && writeFile(OutputPath, Output);
}

Command CacheEntry::createDependencyOptions() {
  return {"-MD", "-MT", "output", "-MF",
          DependencyFiles.emplace_back(In.Files.newPath("dependencies"))};
}

void CacheEntry::store(const std::string &OutputPath) const {
  if (EntryPath.empty())
    return;
  std::string Entry;
  for (const std::string &File : DependencyFiles) {
    const Command Paths = parsePrerequisites(readFile(File));
    if (Paths.empty() ||
        !all_of(Paths, [](StringRef Path) { return sys::fs::exists(Path); }))
      return;
    for (const std::string &Path : Paths)
      if (!In.Files.contains(Path))
        Entry += describeHeader(Path) + '\n';
  }
  consumeError(writeAtomically(EntryPath, Entry + '\n' + readFile(OutputPath)));
  constexpr uint64_t MaxCacheBytes = 512 << 20;
  pruneCache(sys::path::parent_path(EntryPath),
             {.MaxSizeBytes = MaxCacheBytes});
}

} // namespace adppg::driver
