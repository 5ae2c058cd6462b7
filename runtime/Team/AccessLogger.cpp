#include "AccessLogger.h"

#include "adppg/access_log.h"
#include "adppg/recurrences.h"

#include <string_view>

namespace adppg {

static thread_local runtime::AccessLogger *ActiveLogger = nullptr;

__thread detail::LogState detail::Log;

void runtime::AccessLogger::startLogging() {
  ActiveLogger = this;
  detail::Log = {.IsLogging = true};
}

void runtime::AccessLogger::stopLogging() {
  ActiveLogger = nullptr;
  detail::Log = {};
}

// An instrumented version of a loop may still be running when logging stops.

void detail::checkProgress() noexcept {
  if (ActiveLogger)
    ActiveLogger->checkProgress();
}

void detail::logIterationStart() noexcept { ActiveLogger->logIterationStart(); }

void detail::logAccess(const volatile void *Address, Integer Size,
                       bool IsWrite) noexcept {
  if (ActiveLogger)
    ActiveLogger->logAccess(runtime::toAddress(Address), Size, IsWrite);
}

void detail::logCallArguments(const char *Uses,
                              const Integer *Arguments) noexcept {
  if (!ActiveLogger)
    return;
  const std::string_view Letters = Uses;
  constexpr Integer MaxByteCount = Integer(1) << 48;
  Integer ByteCount = 1;
  for (std::size_t Index = 0; Index < Letters.size(); ++Index)
    if (Letters[Index] == 'n' &&
        (__builtin_mul_overflow(ByteCount, Arguments[Index], &ByteCount) ||
         ByteCount < 0 || ByteCount > MaxByteCount))
      return abortSpeculation();
  for (const bool IsWrite : {false, true})
    for (std::size_t Index = 0; ByteCount && Index < Letters.size(); ++Index)
      if (Letters[Index] == 'U' || Letters[Index] == (IsWrite ? 'W' : 'R'))
        ActiveLogger->logAccess(Arguments[Index], ByteCount, IsWrite);
}

} // namespace adppg
