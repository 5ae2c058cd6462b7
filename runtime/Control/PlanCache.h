// The recent plans of one loop in the source.
#ifndef ADPPG_CONTROL_PLANCACHE_H
#define ADPPG_CONTROL_PLANCACHE_H

#include "CoherenceManager.h"
#include "Policy/ExecutionPolicy.h"

#include <list>

namespace adppg::runtime {

/// A plan applied to one state of the directory.
struct PlanInstance {
  Directory::Transition DirectoryUpdate;
  std::shared_ptr<LocalPlan> Local;
  /// Identifies the communication plan among those that workers cache.
  Integer SerialNumber;
  /// Computed on demand, by ExecutionPolicy::checkTransfers().
  std::optional<TransferCost> Cost;
  /// In nanoseconds. Computed on demand.
  std::optional<double> TransferTime;
};

/// How a plan finds that an index array or a pointer table has changed.
enum class LoadTracking : char {
  /// The directory reports writes, which sequential code then has to announce.
  Watchpoint,
  /// The bytes are compared with a copy.
  Comparison,
};

class CachedPlan {
public:
  CachedPlan(std::vector<Integer> Key, LoopPlan NewPlan, LoadTracking Tracking,
             CoherenceManager &Coherence);

  /// Whether the objects and the values that the plan depends on are unchanged.
  bool isValid(CoherenceManager &Coherence);
  /// Allocates the workers' replicas of the plan's objects. Returns false on
  /// failure.
  bool createReplicas(CoherenceManager &Coherence);
  /// Drops the replicas of memory mappings, which last for one execution.
  void dropTemporaryReplicas(CoherenceManager &Coherence);
  /// Returns the instance for the directory's current state. If \p IsDeferred,
  /// AccessRanges must be set.
  PlanInstance &getInstance(CoherenceManager &Coherence, bool IsDynamic,
                            bool IsDeferred);

  std::size_t KeyHash;
  std::vector<Integer> Key;
  const LoopPlan Plan;
  /// None of the plan's objects is read-only or a memory mapping.
  const bool IsWritable;
  /// Computed on demand; empty if the loop cannot be deferred.
  std::optional<std::vector<SlidingAccessRange>> AccessRanges;

private:
  /// The loaded bytes whose writes the directory does not see, and their
  /// values.
  ByteMap UnwatchedBytes;
  std::vector<std::byte> UnwatchedValues;
  std::shared_ptr<const Watchpoint> LoadedBytesWatch;
  Integer ObjectEpoch;
  bool HasReplicas = false;
  /// Memory mappings may change without a new object epoch.
  bool HasMappings;
  std::vector<Address> TemporaryReplicas;
  std::list<PlanInstance> Instances;
};

class PlanCache {
public:
  explicit PlanCache(LoadTracking Tracking) : Tracking(Tracking) {}

  /// Returns the plan for \p Key if it is cached and valid, or else null.
  CachedPlan *findPlan(const std::vector<Integer> &Key,
                       CoherenceManager &Coherence);
  CachedPlan &addPlan(const std::vector<Integer> &Key, LoopPlan Plan,
                      CoherenceManager &Coherence);

private:
  const LoadTracking Tracking;
  /// The most recently used first.
  std::list<CachedPlan> Plans;
};

} // namespace adppg::runtime

#endif
