// Determines which of a loop's private bytes can be copied for each thread.
#ifndef ADPPG_THREADS_PRIVATIZATION_H
#define ADPPG_THREADS_PRIVATIZATION_H

#include "ThreadTeam.h"

namespace adppg::runtime {

/// Returns the loop's privatized arrays, assigned scalars and accumulators.
/// Returns nullopt if the body may access one other than through its arguments,
/// as it does a static variable, or if one shares an object with other data.
std::optional<std::vector<PrivateRegion>>
findPrivateRegions(const AccessDescriptor &Descriptor, const LoopPlan &Plan,
                   const detail::BodyCall &Invocation, AddressSpace &Memory);

/// False if findPrivateRegions() is certain to return nullopt.
bool mayPrivatizeForThreads(const AccessDescriptor &Descriptor,
                            AddressSpace &Memory);

} // namespace adppg::runtime

#endif
