#include "PrivateStack.h"

#include <sys/mman.h>
#include <ucontext.h>

namespace adppg::process {

bool runOnPrivateStack(std::size_t Size,
                       runtime::FunctionRef<void()> Callback) {
  // As large as the gap that the kernel keeps below a main stack.
  constexpr std::size_t GuardBytes = 1 << 20;
  constexpr int Flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK;
  auto *Guard = static_cast<char *>(
      mmap(nullptr, GuardBytes + Size, PROT_NONE, Flags, -1, 0));
  if (Guard == MAP_FAILED)
    return false;
  const bool IsMapped = mmap(Guard + GuardBytes, Size, PROT_READ | PROT_WRITE,
                             Flags | MAP_FIXED, -1, 0) != MAP_FAILED;
  if (IsMapped) {
    // makecontext() passes only int arguments.
    static const runtime::FunctionRef<void()> *ActiveCallback = nullptr;
    ActiveCallback = &Callback;
    ucontext_t Caller{}, Callee{};
    getcontext(&Callee);
    Callee.uc_stack = {Guard + GuardBytes, 0, Size};
    Callee.uc_link = &Caller;
    makecontext(&Callee, [] { (*ActiveCallback)(); }, 0);
    swapcontext(&Caller, &Callee);
    ActiveCallback = nullptr;
  }
  munmap(Guard, GuardBytes + Size);
  return IsMapped;
}

} // namespace adppg::process
