// The C++ ABI's key for the exit handlers of this executable or library.
#ifndef ADPPG_PROCESS_DSOHANDLE_H
#define ADPPG_PROCESS_DSOHANDLE_H

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::visibility("hidden")]] void *__dso_handle;

#endif
