#include "StaleInputs.h"

#include "adppg/version.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/Archive.h"
#include "llvm/Object/ELFObjectFile.h"

using namespace llvm;

namespace adppg::driver {
namespace {

/// Whether \p File calls the runtime through an interface other than this one.
bool isStale(const object::ELFObjectFileBase &File) {
  bool CallsRuntime = false;
  // A shared library may have been stripped of its static symbol table.
  for (const object::ELFSymbolRef Symbol :
       File.isRelocatableObject() ? File.symbols()
                                  : File.getDynamicSymbolIterators()) {
    const StringRef Name = expectedToOptional(Symbol.getName()).value_or("");
    if (Name == ADPPG_INTERFACE_SYMBOL)
      return false;
    CallsRuntime |= Name.starts_with("_ZN5adppg6detail");
  }
  return CallsRuntime;
}

void reportIfStale(const object::Binary &File, const Twine &Name) {
  if (const auto *Elf = dyn_cast<object::ELFObjectFileBase>(&File);
      Elf && isStale(*Elf))
    fail("'" + Name +
         "' was compiled by another version of adppg-cc; rebuild it");
  const auto *Archive = dyn_cast<object::Archive>(&File);
  if (!Archive)
    return;
  Error IterationError = Error::success();
  for (const object::Archive::Child &Member : Archive->children(IterationError))
    if (const auto Contents = expectedToOptional(Member.getAsBinary()))
      reportIfStale(**Contents, Name + "(" + (*Contents)->getFileName() + ")");
  consumeError(std::move(IterationError));
}

} // namespace

void reportStaleInputs(Session In, const Command &LinkCommand) {
  // Only the linker knows which file each -l option names.
  const std::string TracePath = In.Files.newPath("link-inputs");
  Job(In,
      LinkCommand + Command{"-Wl,--trace", "-o", In.Files.newPath("traced")},
      {.Stdout = TracePath})
      .succeeded();
  const std::string Trace = readFile(TracePath);
  SetVector<StringRef> Paths;
  for (const StringRef Line : split(Trace, '\n'))
    // Some linkers list an archive's members, as "archive(member)".
    Paths.insert(Line.ends_with(")") ? Line.rsplit('(').first : Line);
  Paths.remove(runtimeLibrary());
  for (const StringRef Path : Paths)
    if (const auto File = expectedToOptional(object::createBinary(Path)))
      reportIfStale(*File->getBinary(), Path);
}

} // namespace adppg::driver
