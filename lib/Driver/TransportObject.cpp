#include "TransportObject.h"

#include "Cache.h"

#include "llvm/Support/Path.h"

using namespace llvm;

namespace adppg::driver {
namespace {

/// The user's options that say where MPI's libraries may be at run time.
Command getLibrarySearchOptions(const CommandLine &Line) {
  Command Words;
  for (const std::string &Word : Line.words({Role::Link}))
    if (StringRef(Word).starts_with("-Wl,-rpath,") ||
        StringRef(Word).starts_with("-Wl,-rpath="))
      Words.push_back(Word);
  return Words;
}

/// Compiles \p SourcePath, unless the cache has the
/// output.
bool compileCached(Session In, const Command &Options,
                   const std::string &SourcePath,
                   const std::string &OutputPath) {
  CacheEntry Entry(In, Options, {SourcePath});
  if (Entry.restore(OutputPath))
    return true;
  if (!Job(In, Command{In.Line.MpiCompiler} + Options +
                   Entry.createDependencyOptions() +
                   Command{"-c", SourcePath, "-o", OutputPath})
           .finish())
    return false;
  Entry.store(OutputPath);
  return true;
}

/// Replaces the object at \p ObjectPath by one that embeds it as a shared
/// library. An MPI that has only static libraries may not allow that.
void embedAsLibrary(Session In, const Command &Options,
                    const std::string &ObjectPath) {
  const Command SearchOptions = getLibrarySearchOptions(In.Line);
  CacheEntry Entry(In, Options, SearchOptions + Command{readFile(ObjectPath)});
  if (Entry.restore(ObjectPath))
    return;
  const std::string Library = In.Files.newPath("libadppg-transport.so");
  const std::string Object = In.Files.newPath("adppg-embedded-transport.o");
  SmallString<128> Source(transportSource());
  sys::path::remove_filename(Source);
  sys::path::append(Source, "EmbeddedTransport.cpp");
  if (Job(In, Command{In.Line.MpiCompiler, "-shared", "-s", "-Wl,--as-needed",
                      ObjectPath, "-o", Library} +
                  SearchOptions)
          .succeeded() &&
      Job(In, Command{In.Line.MpiCompiler} + Options +
                  Entry.createDependencyOptions() +
                  Command{"-DADPPG_TRANSPORT_LIBRARY=\"" + Library + "\"", "-c",
                          Source.str().str(), "-o", Object})
          .succeeded() &&
      !sys::fs::rename(Object, ObjectPath))
    Entry.store(ObjectPath);
}

} // namespace

bool buildTransportObject(Session In, bool LoadsOnDemand,
                          const std::string &OutputPath) {
  const Command Options = {"-O1", "-fPIC", "-w", "-I" + runtimeHeaders()};
  if (!compileCached(In, Options, transportSource(), OutputPath))
    return false;
  if (LoadsOnDemand)
    embedAsLibrary(In, Options, OutputPath);
  return true;
}

} // namespace adppg::driver
