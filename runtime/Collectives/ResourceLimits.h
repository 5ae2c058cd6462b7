// The processor time, memory and stack that this process may use.
#ifndef ADPPG_COLLECTIVES_RESOURCELIMITS_H
#define ADPPG_COLLECTIVES_RESOURCELIMITS_H

#include <cmath>
#include <cstddef>
#include <pthread.h>
#include <string>

namespace adppg::collectives {

/// The tightest limits of a cgroup and its ancestors; infinite if none is set.
struct CgroupLimits {
  double CpuCount = HUGE_VAL;
  /// Equal for processes whose CpuCount comes from the same cgroup.
  std::size_t CpuGroupHash = 0;
  double MemoryBytes = HUGE_VAL;
};
/// Reads cgroups v1 and v2, as `cgroup` and `mountinfo` in \p ProcessDirectory
/// describe them.
CgroupLimits readCgroupLimits(const std::string &ProcessDirectory);
/// This process's, read once.
const CgroupLimits &getCgroupLimits();

/// The node's physical memory in bytes, or the cgroup's limit if that is less.
std::size_t getMemoryLimit();

/// The bytes of address space to set aside for each of \p StackCount stacks.
/// It exceeds the soft RLIMIT_STACK where it can, as the program may raise
/// that, and leaves most of RLIMIT_AS to the program.
std::size_t getStackReservation(int StackCount);
/// The bytes that the main thread's stack is expected to stay within.
std::size_t getMaxMainStackSize();

/// While one lives, the default stack of new threads is larger.
class DefaultStackExtension {
public:
  explicit DefaultStackExtension(std::size_t ExtraBytes);
  DefaultStackExtension(const DefaultStackExtension &) = delete;
  ~DefaultStackExtension();

private:
  pthread_attr_t Original;
};

} // namespace adppg::collectives

#endif
