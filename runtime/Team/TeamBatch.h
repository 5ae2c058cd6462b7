// Deferred loops that the team runs together, with temporal blocking.
#ifndef ADPPG_TEAM_TEAMBATCH_H
#define ADPPG_TEAM_TEAMBATCH_H

#include "Planner/BatchPhases.h"
#include "Sets/ByteMap.h"
#include "Sets/Partition.h"

namespace adppg::runtime {

class TeamBatch {
public:
  /// A call whose body only reads and writes memory.
  struct DeferredCall {
    LoopHeader Loop;
    /// Its arguments are in Arguments.
    detail::BodyCall Body;
    std::vector<char> Arguments;
    /// The bytes that the pivot iteration must not modify.
    ByteMap PivotWrites;
  };

  struct Outcome {
    /// The loops that ran on the team: all, or those before the first whose
    /// pivot iteration modified memory. The others have run sequentially.
    std::size_t ParallelLoopCount;
    /// Whether most iterations ran in tiles that span several loops.
    bool WasTiled;
  };

  /// Copies the arguments of \p Body.
  void add(const LoopHeader &Loop, const detail::BodyCall &Body,
           BatchedAccesses LoopAccesses, ByteMap PivotWrites);
  std::span<const DeferredCall> getCalls() const { return Calls; }
  Outcome run() const;
  void clear();

private:
  std::vector<DeferredCall> Calls;
  /// For each call.
  std::vector<BatchedAccesses> Accesses;
};

} // namespace adppg::runtime

#endif
