// The constructors of the program's shared libraries run on every rank, as a
// loop may call a function that needs them. On workers they must have no effect
// outside the process.
#ifndef ADPPG_PROCESS_LIBRARYCONSTRUCTORS_H
#define ADPPG_PROCESS_LIBRARYCONSTRUCTORS_H

namespace adppg::process {

/// Connects the standard streams to /dev/null, and makes the libraries' calls
/// that write, create or remove files or run commands do nothing. May be called
/// before the C library's own constructors.
void suppressLibraryEffects();
/// Undoes that, if it was called, and discards what stdout has buffered.
void restoreLibraryEffects();

} // namespace adppg::process

#endif
