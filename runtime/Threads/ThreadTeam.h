// How the threads of a rank or of a team share one execution of a loop.
#ifndef ADPPG_THREADS_THREADTEAM_H
#define ADPPG_THREADS_THREADTEAM_H

#include "FloatingPoint/Rollback.h"
#include "Memory/ReplicaTable.h"
#include "Planner/LoopPlan.h"

namespace adppg::runtime {

struct SpeculationHistory;
struct WorkspaceLayout;

/// Bytes of which each chunk needs a private copy. The body accesses them only
/// through arguments that point into Object, which are redirected to the copy.
struct PrivateRegion {
  enum class RegionKind { PrivatizedArray, AssignedScalar, Accumulator } Kind;
  Extent Object, Bytes;
  /// Only for an accumulator.
  ArrayReducer Reduction;
};

/// The multithreading parameters of one execution of a loop.
struct ThreadTeam {
  /// The whole loop is partitioned into this many blocks, which are known to be
  /// independent. If less than 2, the main thread runs all iterations.
  int ChunkCount = 0;
  /// Only for the threads of a rank.
  std::vector<PrivateRegion> PrivateRegions;
  /// The position of the pivot iteration, which must run alone.
  std::optional<Integer> Pivot;
  /// The bytes that the pivot iteration must not modify; empty if the ranks
  /// have already checked that.
  ByteMap PivotWrites;
  /// Null unless the loop reassociates a reduction and only the team runs it.
  ReassociationPolicy *Reassociation = nullptr;
  /// The bytes to save for re-execution after a range error, or null.
  const ByteMap *Overwritten = nullptr;
  /// Null unless the blocks depend on each other and run as a pipeline.
  const PipelinePlan *Pipeline = nullptr;
  /// Only for a team: the private data of the tasks, or null if there is none.
  const WorkspaceLayout *Workspace = nullptr;
  SpeculationHistory *Speculation = nullptr;
  /// Only for a team, if the loop has ordered updates: its accumulators.
  std::span<const ArrayReduction> OrderedReductions;

  explicit operator bool() const { return ChunkCount > 1; }
  void write(ByteWriter &Output) const;
  void read(ByteReader &Input);
  /// Translates rank 0's addresses to this rank's.
  void translateAddresses(const ReplicaTable &Replicas);
};

} // namespace adppg::runtime

#endif
