// C lets a program define names such as `connect`, `read` or `index`. This
// keeps MPI, its plug-ins, libgomp and the runtime from binding to those
// definitions.
#ifndef ADPPG_PROCESS_SYMBOLS_H
#define ADPPG_PROCESS_SYMBOLS_H

#include "LoadedObject.h"
#include <set>

namespace adppg::process {

/// Points the runtime's own calls of the C library past any definition in the
/// executable. Must precede those calls. See redirect-imports.
void bindRuntimeImports();
/// Whether only the runtime calls through \p Slot.
bool isRuntimeImport(void *const &Slot);

/// Whether it is loaded with the program, but for the runtime's sake. MPI is,
/// if another driver than adppg-cc linked the program.
bool isRuntimeDependency(const LoadedObject &Library);
/// Searches the loaded library \p Path and its dependencies, and nothing else.
void *findInLibrary(const char *Path, const char *Name);

/// Binds the functions that \p Object has not yet called, to definitions in
/// \p Libraries.
void bindLazyImports(const LoadedObject &Object,
                     const std::vector<LoadedObject> &Libraries);

/// While one lives, the dynamic linker ignores the program's definitions, other
/// than its allocator. The libraries that are loaded meanwhile stay bound to
/// the system's definitions afterwards, even if they bind lazily.
class SymbolIsolation {
public:
  SymbolIsolation();
  SymbolIsolation(const SymbolIsolation &) = delete;
  ~SymbolIsolation();

private:
  void hideExports(const LoadedObject &Object, bool OnlyLibcNames);
  void rebindImports(const LoadedObject &Library) const;

  std::vector<LoadedObject> InitialObjects = LoadedObject::findAll();
  std::vector<std::pair<const LoadedObject *, Elf64_Sym *>> HiddenSymbols;
  std::set<std::string_view> HiddenNames;
};

} // namespace adppg::process

#endif
