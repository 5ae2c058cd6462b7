#include "Failure.h"

#include "adppg/transport.h"

#include <cstdarg>
#include <cstdio>

namespace adppg::collectives {

void fail(const char *Format, ...) {
  // One write, so that several ranks' messages do not interleave.
  char Text[512];
  std::va_list Arguments;
  va_start(Arguments, Format);
  std::vsnprintf(Text, sizeof Text, Format, Arguments);
  va_end(Arguments);
  std::fprintf(stderr, "adppg: error: %s\n", Text);
  transport::getBackend().abort(1);
  __builtin_unreachable();
}

} // namespace adppg::collectives
