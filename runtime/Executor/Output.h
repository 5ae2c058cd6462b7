// The output of a loop that is distributed by messages, and the conditions for
// replaying any loop's output.
#ifndef ADPPG_EXECUTOR_OUTPUT_H
#define ADPPG_EXECUTOR_OUTPUT_H

#include "Body/OutputLog.h"
#include "Sets/ByteMap.h"

namespace adppg::runtime {

/// Whether writing to \p Stream after the loop has the effect of writing during
/// it. A stream without a file descriptor runs callbacks or stores to program
/// memory, and byte output to a wide-oriented stream fails.
bool isReplayable(std::FILE *Stream);

/// The set of bytes in which \p Stream buffers its output.
ByteMap getBufferBytes(std::FILE *Stream);

/// On a worker: sends \p Log while rank 0 is in replayRankOutput().
void sendOutput(OutputLog &Log);
/// On rank 0: as replayOutput(), for its own \p Log and those that the workers
/// send. \p LogSizes is indexed by rank.
int replayRankOutput(OutputLog &Log, std::span<const Integer> LogSizes,
                     Integer LastPosition);

} // namespace adppg::runtime

#endif
