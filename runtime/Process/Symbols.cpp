#include "Symbols.h"

#include "Memory/Modules.h"

#include <algorithm>
#include <cstdlib>
#include <dlfcn.h>
#include <gnu/lib-names.h>

namespace adppg::process {

/// A function of the C library, which the runtime calls through Target.
struct RuntimeImport {
  void *Target;
  const char *Name;
};

extern "C" {
/// Ends with a null Name. Only libadppg-runtime.a has the table.
[[gnu::weak]] extern RuntimeImport adppg_runtime_imports[];
// The linker defines these at the bounds of the executable.
[[gnu::visibility("hidden")]] extern char __ehdr_start[], _end[];
}

namespace {

template <class Predicate> void rebindRuntimeImports(Predicate ShouldRebind) {
  for (RuntimeImport *Import = adppg_runtime_imports; Import && Import->Name;
       ++Import)
    if (ShouldRebind(*Import))
      if (void *Target = dlsym(RTLD_NEXT, Import->Name))
        Import->Target = Target;
}

/// Whether the whole process must use one definition of \p Name.
bool isProcessWide(std::string_view Name) {
  constexpr std::string_view AllocatorNames[] = {
      "malloc",        "calloc",         "realloc",
      "reallocarray",  "free",           "memalign",
      "aligned_alloc", "posix_memalign", "malloc_usable_size",
      "valloc",        "pvalloc"};
  return Name.starts_with('_') || Name.starts_with("adppg_") ||
         std::ranges::count(AllocatorNames, Name) > 0;
}

/// Whether it is there to replace the C library's functions for all callers.
bool isInterposer(const LoadedObject &Library) {
  const char *Preloads = std::getenv("LD_PRELOAD");
  std::string_view Name = Library.getFileName();
  return Name.find("san.so") != Name.npos ||
         (Preloads && std::string_view(Preloads).find(Name) != Name.npos);
}

/// The libraries that MPI may share with the program have a version in their
/// names.
bool mayBeSystemLibrary(const LoadedObject &Library) {
  return !Library.getFileName().ends_with(".so");
}

void setBinding(const LoadedObject &Object, Elf64_Sym &Symbol, int Binding) {
  Object.patch<unsigned char>(
      Symbol.st_info, ELF64_ST_INFO(Binding, ELF64_ST_TYPE(Symbol.st_info)));
}

} // namespace

bool isRuntimeDependency(const LoadedObject &Library) {
  constexpr std::string_view Prefixes[] = {
      "libstdc++.", "libmpi.",  "libmpich.", "libopen-", "libpmix.",
      "libevent_",  "libhwloc", "libucp.",   "libucs.",  "libuct."};
  return std::ranges::any_of(Prefixes, [&](std::string_view Prefix) {
    return Library.getFileName().starts_with(Prefix);
  });
}

void *findInLibrary(const char *Path, const char *Name) {
  void *Handle = dlopen(Path, RTLD_LAZY | RTLD_NOLOAD);
  if (!Handle)
    return nullptr;
  void *Definition = dlsym(Handle, Name);
  dlclose(Handle);
  return Definition;
}

bool isRuntimeImport(void *const &Slot) {
  static const RuntimeImport *const End = [] {
    const RuntimeImport *Import = adppg_runtime_imports;
    while (Import && Import->Name)
      ++Import;
    return Import;
  }();
  return runtime::containsAddress(
      {runtime::toAddress(adppg_runtime_imports), runtime::toAddress(End)},
      runtime::toAddress(&Slot));
}

void bindLazyImports(const LoadedObject &Object,
                     const std::vector<LoadedObject> &Libraries) {
  Object.forEachLazyImport(
      [&](const char *Name, const char *Version, void *&Slot) {
        void *Target = dlsym(RTLD_DEFAULT, Name);
        // Unlike the dynamic linker, dlvsym() skips an unversioned interposer.
        if (void *Versioned =
                Version ? dlvsym(RTLD_DEFAULT, Name, Version) : nullptr;
            Versioned && Versioned != Target &&
            (!Target ||
             std::ranges::any_of(Libraries, [&](const LoadedObject &Library) {
               return Library.containsAddress(Target) &&
                      Library.containsAddress(Versioned);
             })))
          Target = Versioned;
        if (Target)
          Object.patch(Slot, Target);
      });
  dlerror(); // Clears the error of a failed search.
}

void bindRuntimeImports() {
  rebindRuntimeImports([](const RuntimeImport &Import) {
    return Import.Target >= __ehdr_start && Import.Target < _end;
  });
}

SymbolIsolation::SymbolIsolation() {
  // MPI may need the other exports of a library that it shares with the
  // program, and those of an executable that is linked with it.
  bool IsMpiLinked = dlsym(RTLD_DEFAULT, "PMPI_Init") != nullptr;
  hideExports(InitialObjects.front(), /*OnlyLibcNames=*/IsMpiLinked);
  for (const LoadedObject &Library : std::span(InitialObjects).subspan(1))
    if (!isInterposer(Library) && !isRuntimeDependency(Library))
      hideExports(Library,
                  /*OnlyLibcNames=*/IsMpiLinked || mayBeSystemLibrary(Library));

  rebindRuntimeImports([&](const RuntimeImport &Import) {
    return HiddenNames.contains(Import.Name);
  });
  for (const LoadedObject &Library : InitialObjects)
    if (isRuntimeDependency(Library))
      rebindImports(Library);
}

SymbolIsolation::~SymbolIsolation() {
  std::vector<LoadedObject> Objects = LoadedObject::findAll();
  for (const LoadedObject &Library :
       std::span(Objects).subspan(InitialObjects.size()))
    rebindImports(Library);
  for (auto [Object, Symbol] : HiddenSymbols)
    setBinding(*Object, *Symbol, STB_GLOBAL);
  dlerror(); // Clears the error of a failed search.
}

void SymbolIsolation::hideExports(const LoadedObject &Object,
                                  bool OnlyLibcNames) {
  Object.forEachUnversionedExport([&](const char *Name, Elf64_Sym &Symbol) {
    // The C library is a dependency of libm, which libstdc++ needs.
    if (isProcessWide(Name) || (OnlyLibcNames && !findInLibrary(LIBM_SO, Name)))
      return;
    setBinding(Object, Symbol, STB_LOCAL);
    HiddenSymbols.emplace_back(&Object, &Symbol);
    HiddenNames.insert(Name);
  });
}

void SymbolIsolation::rebindImports(const LoadedObject &Library) const {
  if (HiddenNames.empty())
    return;
  Library.forEachImport([&](const char *Name, void *&Slot) {
    if (HiddenNames.contains(Name))
      if (void *Definition = findInLibrary(Library.getPath(), Name))
        Library.patch(Slot, Definition);
  });
}

} // namespace adppg::process
