#include "MpiExitHandlers.h"

#include "System/Interpose.h"

#include <cstddef>
#include <iterator>

namespace adppg::process {
namespace {

struct ExitHandler {
  void (*Function)(void *);
  void *Argument;
};

ExitHandler Handlers[16];
std::size_t HandlerCount = 0;
/// The base address of the library whose handlers this thread captures.
thread_local const void *CapturedLibrary = nullptr;

constinit runtime::NextSymbol<int(void (*)(void *), void *, void *)>
    RegisterHandler("__cxa_atexit");

const void *findBaseAddress(const void *Address) {
  Dl_info Library{};
  return dladdr(Address, &Library) ? Library.dli_fbase : nullptr;
}

} // namespace

MpiExitHandlerCapture::MpiExitHandlerCapture() {
  CapturedLibrary = findBaseAddress(dlsym(RTLD_DEFAULT, "PMPI_Init"));
}

MpiExitHandlerCapture::~MpiExitHandlerCapture() { CapturedLibrary = nullptr; }

void runMpiExitHandlers() {
  while (HandlerCount > 0) {
    ExitHandler Last = Handlers[--HandlerCount];
    Last.Function(Last.Argument);
  }
}

/// What atexit() calls. \p DsoHandle is an address in the calling library.
extern "C" [[gnu::weak]] int __cxa_atexit(void (*Function)(void *),
                                          void *Argument,
                                          void *DsoHandle) noexcept {
  if (!CapturedLibrary || HandlerCount == std::size(Handlers) ||
      findBaseAddress(DsoHandle) != CapturedLibrary)
    return (*RegisterHandler)(Function, Argument, DsoHandle);
  Handlers[HandlerCount++] = {Function, Argument};
  return 0;
}

} // namespace adppg::process
