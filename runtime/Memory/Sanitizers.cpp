#include "Sanitizers.h"

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
[[gnu::weak]] void __lsan_disable();
[[gnu::weak]] void __lsan_enable();
[[gnu::weak]] void __lsan_do_leak_check();
[[gnu::weak]] void *__asan_region_is_poisoned(void *Begin, std::size_t Size);

// MPI's threads leak. The loader's blocks are normally suppressed by their
// direct caller, which is now the runtime's malloc.
[[gnu::weak]] const char *__lsan_default_suppressions() {
  return "leak:ld-linux\nleak:libmpi\nleak:libopen-pal\nleak:libpmix\n";
}
// LeakSanitizer can crash on its estimate of the bounds of the thread-local
// storage of a library that was loaded with dlopen(), as MPI is.
[[gnu::weak]] const char *__lsan_default_options() {
  return "print_suppressions=0:intercept_tls_get_addr=0";
}
}
// NOLINTEND(readability-identifier-naming)

namespace adppg::runtime {

PermanentAllocations::PermanentAllocations() {
  if (__lsan_disable)
    __lsan_disable();
}

PermanentAllocations::~PermanentAllocations() {
  if (__lsan_enable)
    __lsan_enable();
}

void checkLeaksNow() {
  if (__lsan_do_leak_check)
    __lsan_do_leak_check();
}

bool hasRedZones() { return __asan_region_is_poisoned != nullptr; }

Extent excludeRedZones(Extent Enclosing, Address Pointer) {
  if (!hasRedZones())
    return Enclosing;
  auto IsUsable = [&](Address Begin, Integer Size) {
    return Begin >= Enclosing.Begin && Begin + Size <= Enclosing.End &&
           !__asan_region_is_poisoned(toPointer(Begin), Size);
  };
  Extent Usable{Pointer, Pointer};
  for (Integer Step : {1 << 16, 1 << 8, 1}) {
    while (IsUsable(Usable.Begin - Step, Step))
      Usable.Begin -= Step;
    while (IsUsable(Usable.End, Step))
      Usable.End += Step;
  }
  return Usable;
}

} // namespace adppg::runtime
