// Adjusts the schedule that a directive requests.
#ifndef ADPPG_POLICY_SCHEDULESELECTION_H
#define ADPPG_POLICY_SCHEDULESELECTION_H

#include "Inspector/AccessDescriptor.h"
#include "Sets/Partition.h"

namespace adppg::runtime {

/// The size of a worker's buffer for ordered updates, which a chunk should not
/// exceed.
constexpr std::size_t MaxOrderedUpdateBytes = 8 << 20;

/// Returns the requested schedule, or the closest one that \p Loop supports.
Schedule selectSupportedSchedule(const AccessDescriptor &Descriptor,
                                 const LoopHeader &Loop, int RankCount);

/// Returns a self-scheduled or trapezoid schedule with no chunk under
/// \p MinChunkSize iterations. Other schedules have few chunks, or no cost for
/// each, and are returned unchanged.
Schedule enlargeChunks(const Schedule &Original, Integer MinChunkSize);

} // namespace adppg::runtime

#endif
