// Signals whose default action ends the process. Launchers differ on a death by
// signal, so the runtime ends the job in its place. The program still sees
// SIG_DFL, and its own handlers work as they always do.
#ifndef ADPPG_PROCESS_SIGNALS_H
#define ADPPG_PROCESS_SIGNALS_H

#include <csignal>

namespace adppg::process {

/// The C library's sigaction(), which the runtime interposes.
int setKernelAction(int Signal, const struct sigaction *New,
                    struct sigaction *Old);

/// Finds the interposed functions, which a signal handler could not do safely.
void resolveSignalFunctions();

/// From now on this process calls \p Terminate in place of a signal's default
/// action. It must not return. \p IsFromLauncher says that the parent process
/// sent the signal, as a launcher does to every rank.
void catchFatalSignals(bool IsWorker,
                       void (*Terminate)(int Signal, bool IsFromLauncher));

/// Whether an instruction or abort() raises \p Signal.
bool isFaultSignal(int Signal);

/// Makes \p Handler the kernel's action for \p Signal, and unblocks it.
void forceSignalHandler(int Signal, void (*Handler)(int));

} // namespace adppg::process

#endif
