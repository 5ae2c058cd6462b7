#include "Trampolines.h"

#include "Memory/Modules.h"
#include "Signals.h"
#include "Symbols.h"
#include "System/SignalContext.h"

#include <atomic>
#include <cstring>
#include <gnu/lib-names.h>
#include <sys/mman.h>
#include <unistd.h>

namespace adppg::process {
namespace {

/// The x86-64 instruction `jmp *0(%rip)`, followed by its target.
struct [[gnu::packed]] Trampoline {
  unsigned char Instruction[6] = {0xFF, 0x25};
  runtime::Address Target;
};
/// `hlt`, which raises SIGSEGV in user mode.
constexpr int TrapOpcode = 0xF4;
constexpr Integer FunctionAlignment = 16;

struct TrampolineRange : runtime::Extent {
  Integer Offset;
};
constinit TrampolineRange TrampolineRanges[8] = {};
constinit std::size_t TrampolineRangeCount = 0;
struct sigaction FaultAction;

/// Another thread may be executing \p Entry, so its first byte changes last.
void writeTrampoline(runtime::Address Entry, runtime::Address Target) {
  const Trampoline Jump{.Target = Target};
  auto *Code = runtime::toPointer<unsigned char>(Entry);
  std::memcpy(Code + 1, reinterpret_cast<const char *>(&Jump) + 1,
              sizeof Jump - 1);
  std::atomic_ref(*Code).store(Jump.Instruction[0]);
}

void handleTrampolineFault(int Signal, siginfo_t *Info, void *Context) {
  const runtime::Address Entry = runtime::getInterruptedAddress(Context);
  for (const TrampolineRange &Range : TrampolineRanges) {
    if (Info->si_code != SI_KERNEL || !runtime::containsAddress(Range, Entry))
      continue;
    // Unaligned functions, which are cold, may be too close together for jumps.
    if (Entry % FunctionAlignment == 0)
      writeTrampoline(Entry, Entry + Range.Offset);
    return runtime::setInterruptedAddress(Context, Entry + Range.Offset);
  }
  FaultAction.sa_sigaction(Signal, Info, Context);
}

} // namespace

bool isSystemCode(const LoadedObject &Object) {
  // Before glibc 2.34, the last three are separate parts of the C library.
  constexpr std::string_view Names[] = {LIBC_SO, LD_SO, LIBPTHREAD_SO, LIBDL_SO,
                                        LIBRT_SO};
  return std::ranges::count(Names, Object.getFileName()) > 0;
}

bool mapTrampolines(runtime::Extent Range, Integer Offset) {
  if (TrampolineRangeCount == std::size(TrampolineRanges) ||
      !runtime::mapUnusedRange(Range, PROT_READ | PROT_WRITE | PROT_EXEC,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE))
    return false;
  std::memset(runtime::toPointer(Range.Begin), TrapOpcode, Range.getSize());
  TrampolineRanges[TrampolineRangeCount++] = {Range, Offset};
  return true;
}

void enableTrampolines() {
  setKernelAction(SIGSEGV, nullptr, &FaultAction);
  struct sigaction Chained = FaultAction;
  Chained.sa_sigaction = handleTrampolineFault;
  setKernelAction(SIGSEGV, &Chained, nullptr);
}

bool redirectInterposers(const LoadedObject &RootExecutable) {
  const LoadedObject Executable = LoadedObject::findAll().front();
  bool IsRedirected = true;
  Executable.forEachWeakFunction([&](const char *Name, const Elf64_Sym &Entry) {
    // A shorter function can only pass its arguments on to another.
    if (Entry.st_size < sizeof(Trampoline) ||
        std::string_view(Name).starts_with("_Z") ||
        !findInLibrary(LIBC_SO, Name))
      return;
    const auto Offset = Integer(Entry.st_value);
    const runtime::Address Function = RootExecutable.getLoadBias() + Offset;
    IsRedirected &= RootExecutable.patch(
        *runtime::toPointer<Trampoline>(Function),
        Trampoline{.Target = Executable.getLoadBias() + Offset});
  });
  return IsRedirected;
}

} // namespace adppg::process
