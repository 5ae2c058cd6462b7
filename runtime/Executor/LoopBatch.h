// Deferred loops that have been broadcast to every rank and later run together
// with temporal blocking. Their transfers are the same as without deferral.
#ifndef ADPPG_EXECUTOR_LOOPBATCH_H
#define ADPPG_EXECUTOR_LOOPBATCH_H

#include "Commands.h"
#include "Planner/Wavefront.h"
#include "Statistics/Statistics.h"

#include <memory>

namespace adppg::runtime {

class LoopBatch {
public:
  explicit LoopBatch(const ReplicaTable &Replicas) : Replicas(Replicas) {}

  /// \p CarriedValues holds the current values of the plan's CarriedBytes.
  void add(const LoopLaunch &Launch, std::shared_ptr<LocalPlan> Local,
           const std::byte *CarriedValues);
  std::size_t size() const { return Loops.size(); }
  const LoopLaunch &getLaunch(std::size_t Index) const {
    return Loops[Index].Launch;
  }

  /// Collective. Returns the number of loops executed: all, or those before the
  /// first whose pivot iteration modified memory.
  std::size_t run();
  /// On rank 0, after their data has been gathered: runs the loops from \p
  /// FirstIndex on.
  void runSequentially(std::size_t FirstIndex);
  void clear() { Loops.clear(); }

private:
  struct DeferredLoop {
    LoopLaunch Launch;
    std::shared_ptr<LocalPlan> Local;
    std::vector<std::byte> CarriedValues;
    IterationSet Iterations;
    RankTimes *Timing;
  };

  void runWithCarriedValues(FunctionRef<void()> Callback);
  void invokeBody(DeferredLoop &Deferred, const IterationSet &Iterations);
  bool doesPivotModifyMemory(DeferredLoop &Deferred);
  std::size_t runTiles();

  const ReplicaTable &Replicas;
  std::vector<DeferredLoop> Loops;
  WavefrontScheduler Scheduler;
  /// The loop whose carried values are currently stored in memory.
  const DeferredLoop *ActiveLoop = nullptr;
};

} // namespace adppg::runtime

#endif
