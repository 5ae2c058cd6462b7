// Finds whether any code or file can show the program's memory once it has
// called exit(). If none can, it does not matter that later iterations have
// run, and a loop that may exit needs no snapshot of what it writes.
#include "DsoHandle.h"
#include "LoadedObject.h"
#include "Symbols.h"
#include "System/Concurrency.h"
#include "System/Imports.h"
#include "adppg/loop.h"

#include <algorithm>
#include <atomic>
#include <cxxabi.h>

extern "C" {
// The linker defines these at the bounds of the destructors' table.
[[gnu::weak,
  gnu::visibility("hidden")]] extern void *const __fini_array_start[],
    *const __fini_array_end[];
}

namespace adppg::process {
namespace {

constinit std::atomic<bool> HasExitHandler = false;

/// The number of executables and libraries that have ever been loaded.
unsigned long long countLoadedObjects() {
  unsigned long long Count = 0;
  dl_iterate_phdr(
      [](dl_phdr_info *Info, std::size_t, void *Result) {
        *static_cast<unsigned long long *>(Result) = Info->dlpi_adds;
        return 1;
      },
      &Count);
  return Count;
}

/// After MPI has loaded its libraries, and before the program's constructors.
unsigned long long InitialObjectCount = 0;
[[gnu::constructor(102)]] void recordInitialObjects() {
  InitialObjectCount = countLoadedObjects();
}

/// The reasons that are fixed once the program is linked.
bool isLinkedWithObserver() {
  // Shared mappings outlive the process, and on_exit() is like atexit().
  constexpr std::string_view Functions[] = {"mmap", "mmap64", "on_exit",
                                            "shmat", "syscall"};
  const LoadedObject Executable = LoadedObject::findAll().front();
  bool HasImport = false;
  Executable.forEachImport([&](const char *Name, void *&Slot) {
    HasImport |=
        !isRuntimeImport(Slot) && std::ranges::count(Functions, Name) > 0;
  });
  // The C compiler's start-up code has one destructor.
  const bool HasDestructor = &__fini_array_end[0] - &__fini_array_start[0] != 1;
  return HasImport || HasDestructor ||
         !Executable.containsAddress(&HasExitHandler) ||
         runtime::findForeignLibrary() || runtime::mayUseMemoryStreams();
}

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::weak]] int atexit(void (*Handler)()) noexcept {
  HasExitHandler = true;
  return abi::__cxa_atexit(reinterpret_cast<void (*)(void *)>(Handler), nullptr,
                           &__dso_handle);
}

} // namespace adppg::process

bool adppg::detail::mayObserveMemoryAtExit() noexcept {
  using namespace process;
  static const bool HasLinkedObserver = isLinkedWithObserver();
  return HasLinkedObserver || HasExitHandler || runtime::hasProgramThreads() ||
         countLoadedObjects() != InitialObjectCount;
}
