// Running a function on another stack than the thread's own.
#ifndef ADPPG_PROCESS_PRIVATESTACK_H
#define ADPPG_PROCESS_PRIVATESTACK_H

#include "Support/FunctionRef.h"

#include <cstddef>

namespace adppg::process {

/// Main thread only. Calls \p Callback on a new stack of \p Size bytes. Returns
/// false without calling it if the stack cannot be mapped.
bool runOnPrivateStack(std::size_t Size, runtime::FunctionRef<void()> Callback);

} // namespace adppg::process

#endif
