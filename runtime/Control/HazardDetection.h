// Reads the state of the root's process, for the safety tests of
// ExecutionPolicy.
#ifndef ADPPG_CONTROL_HAZARDDETECTION_H
#define ADPPG_CONTROL_HAZARDDETECTION_H

#include "Memory/ObjectTable.h"
#include "Policy/ExecutionPolicy.h"

#include <cstdio>

namespace adppg::runtime {

/// Whether an overflow, an underflow or an invalid operation would trap.
bool hasRangeTraps();

/// The buffer that stdout gets back if MPI has made it unbuffered.
inline constinit char RestoredStdoutBuffer[BUFSIZ] = {};

/// Whether \p Stream has a buffer from setvbuf(), which a loop could access.
bool hasProgramBuffer(std::FILE *Stream);

/// Returns the streams that a loop may write to.
std::vector<std::FILE *> findStreams(const AccessDescriptor &Descriptor,
                                     const LoopHeader &Loop,
                                     const detail::BodyCall &Body,
                                     AddressSpace &Memory);

/// \p Streams are those that the loop may write to.
ProcessFacts inspectProcess(const ObjectTable &Objects, const LoopHeader &Loop,
                            const detail::BodyCall &Body,
                            std::span<std::FILE *const> Streams);

/// Returns all hazards but PlanHazards::HasMissingLocale, which involves the
/// workers.
PlanHazards findPlanHazards(const LoopHeader &Loop, const LoopPlan &Plan,
                            std::span<std::FILE *const> Streams);

} // namespace adppg::runtime

#endif
