// Definitions shared by the runtime's signal handlers.
#ifndef ADPPG_SYSTEM_SIGNALCONTEXT_H
#define ADPPG_SYSTEM_SIGNALCONTEXT_H

#include "Support/Address.h"

#include <csignal>

namespace adppg::runtime {

/// The synchronous signals, raised by a faulting instruction or by abort().
constexpr int FaultSignals[] = {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL};

/// The program counter in \p Context, the third argument of a signal handler.
inline Address getInterruptedAddress(const void *Context) {
  const mcontext_t &MachineContext =
      static_cast<const ucontext_t *>(Context)->uc_mcontext;
#ifdef __x86_64__
  return MachineContext.gregs[REG_RIP];
#else
  return MachineContext.pc;
#endif
}

/// Makes the thread resume at \p Target when the handler returns.
inline void setInterruptedAddress(void *Context, Address Target) {
  mcontext_t &MachineContext = static_cast<ucontext_t *>(Context)->uc_mcontext;
#ifdef __x86_64__
  MachineContext.gregs[REG_RIP] = Target;
#else
  MachineContext.pc = Target;
#endif
}

} // namespace adppg::runtime

#endif
