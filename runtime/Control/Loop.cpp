// The parts of adppg::Loop that all call sites share.
#include "adppg/loop.h"

namespace adppg {

Loop::Loop(detail::LoopSite &Site, Schedule LoopSchedule) noexcept
    : Loop(InlineTag(), Site, LoopSchedule) {}

void Loop::runPacked(detail::BodyInvoker Invoke, Integer BodyAddress,
                     const detail::ParameterInfo *Parameters,
                     const char *Arguments) {
  if (entersRuntime()) {
    SpilledResults =
        detail::runLoop(Descriptor, Prepared.EntersRuntime, Header,
                        {&Site, Invoke, BodyAddress, Parameters, Arguments});
    return;
  }
  LoopChunk Chunk;
  const detail::ThreadState SavedState = beginSequentialExecution(Chunk);
  Invoke(BodyAddress, Chunk, Arguments);
  detail::Thread = SavedState;
  if (Chunk.Results.size())
    SpilledResults =
        detail::copyResults(Chunk.Results.data(), Chunk.Results.size());
}

} // namespace adppg
