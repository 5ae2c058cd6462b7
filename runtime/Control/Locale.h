// Propagates the locale of the root's main thread to the workers.

#ifndef ADPPG_CONTROL_LOCALE_H
#define ADPPG_CONTROL_LOCALE_H

#include "CoherenceManager.h"

#include <array>

namespace adppg::runtime {

/// Rank 0's record of the workers' locale.
class WorkerLocale {
public:
  /// Sends the calling thread's locale if it has changed. Returns false if
  /// some worker does not have it installed.
  bool synchronize(CoherenceManager &Coherence);

private:
  /// For each of the six categories of POSIX.
  std::array<std::string, 6> Names = {"C", "C", "C", "C", "C", "C"};
  bool IsAvailable = true;
};

/// On a worker: executes Opcode::SetLocale.
void receiveLocale(ByteReader &Command);

} // namespace adppg::runtime

#endif
