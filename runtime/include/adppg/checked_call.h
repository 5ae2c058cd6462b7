// Calls through a pointer or into another file, while data stays distributed.
#ifndef ADPPG_CHECKED_CALL_H
#define ADPPG_CHECKED_CALL_H

#pragma GCC system_header

#include "sequential.h"

/// Records that \p Name has a ResidencyScope, and gathers the data that it
/// accesses.
#define ADPPG_REGISTER_FUNCTION(Name)                                          \
  __attribute__((                                                              \
      __used__,                                                                \
      __section__("adppg_functions"))) static void *adppg_registered_##Name =  \
      (void *)&Name

// The linker defines these if the executable or library has the section.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {
__attribute__((
    __weak__, __visibility__("hidden"))) extern void *__start_adppg_functions[],
    *__stop_adppg_functions[];
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace adppg {

/// Called between keepDataDistributed() and a call of \p Callee. Unless \p
/// Callee is registered, cancels the former and gathers all data. Returns \p
/// Callee.
template <class FunctionType>
static inline FunctionType *prepareCall(FunctionType *Callee) {
  for (void **Entry = __start_adppg_functions; Entry != __stop_adppg_functions;
       ++Entry)
    if (*Entry == reinterpret_cast<void *>(Callee))
      return Callee;
  acquireAllForWrite();
  return Callee;
}

} // namespace adppg

#endif
