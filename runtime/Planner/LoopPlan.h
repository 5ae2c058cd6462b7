// The bytes that each rank reads and writes in one loop, and the result of the
// dependence test between ranks. A plan is independent of the data's location.
#ifndef ADPPG_PLANNER_LOOPPLAN_H
#define ADPPG_PLANNER_LOOPPLAN_H

#include "Inspector/Inspector.h"
#include "Pipelining.h"
#include "ProcessGrid.h"
#include "Sets/RankSet.h"

namespace adppg::runtime {

enum class DependenceResult {
  Independent,
  Conflict,         ///< One rank may write a byte that another reads or writes.
  UnknownFootprint, ///< The maps of the plan are invalid.
};

/// The bytes of array reductions with one operator. Rank 0 gets the result.
struct ArrayReduction {
  ArrayReducer Operator;
  ByteMap Bytes;
};

/// Each ByteMap is { byte -> RankSet }, unless it is documented as a set.
struct LoopPlan {
  DependenceResult Dependence = DependenceResult::Independent;
  /// Planning exceeded PlanningBudget::MaxStepCount, so Dependence is
  /// UnknownFootprint.
  bool IsOverBudget = false;
  /// The work of planning, in the steps of StepBudget.
  Integer StepCount = 0;
  /// The name of a run-time checked access in the conflict, or null.
  const char *ConflictingAccess = nullptr;

  ProcessGrid Grid;
  /// The ranks that need the byte's value before the loop: readers and
  /// may-writers.
  ByteMap Readers;
  /// The sole owner of the byte after the loop. Under a dynamic schedule, rank
  /// 0 is a placeholder until findWriters() determines the writer.
  ByteMap Writers;
  /// The set of bytes that may not stay resident on the workers.
  ByteMap Transient;
  /// The ranks that dereference the pointer stored in each word.
  ByteMap PointerReaders;
  /// The set of privatized bytes.
  ByteMap Private;
  /// The subset of Private that keeps the values of the last iteration.
  ByteMap LastPrivate;
  /// The subset of Private whose accesses are logged, widened to contiguous
  /// ranges.
  ByteMap Logged;
  bool NeedsRollback = false;
  /// Writers includes bytes that the described accesses do not store.
  bool HasInexactWrites = false;
  /// For a loop that reassociates a reduction: the ranks that must restore each
  /// byte before a re-execution, and the number of those bytes outside Private.
  ByteMap Overwritten;
  Integer OverwrittenSharedBytes = 0;
  std::vector<ArrayReduction> ArrayReductions;

  /// The position of the pivot iteration, which runs first, and the set of
  /// bytes that it may write.
  std::optional<Integer> Pivot;
  ByteMap PivotWrites;

  /// Set by planPipeline() if the loop can be pipelined despite its conflicts.
  PipelinePlan Pipeline;

  CacheValidityKey ValidityKey;
  /// The Inspector arguments that produced this plan.
  InspectorOptions AnalysisEffort;
  ByteMap UnstableBytes;
};

/// Whether the write set of \p Plan may have bytes that \p Loop does not store.
/// Ranks write back the whole set.
inline bool mayStoreSkippedBytes(const LoopHeader &Loop, const LoopPlan &Plan) {
  return Loop.HasConditionalWrites || Plan.HasInexactWrites;
}

struct PlanningBudget {
  /// The maximum box count per access and iteration set: in the first analysis,
  /// and in the exact analysis that tries to disprove a conflict.
  Integer MaxInitialBoxCount = 64, MaxExactBoxCount = 1 << 18;
  /// Lets a rank also own the gaps between its writes, if no other rank needs
  /// them. Otherwise changing strides fragment the directory into single bytes.
  bool FillsGaps = false;
  /// The limit on all work, in the steps of StepBudget.
  Integer MaxStepCount = StepBudget::Unlimited;
  /// For shared memory, where nothing is transferred: the plan may omit the
  /// reads of objects that the loop does not write.
  bool OmitsUnwrittenObjects = false;
};

/// Plans \p Loop for \p RankCount ranks. \p Loop must have a known trip count,
/// and no pivot iteration if its schedule is dynamic. A statement is planned as
/// one iteration on one rank. With a \p Grid, the loop must have a block
/// schedule, no pivot iteration and no lastprivate bytes.
LoopPlan planLoop(const AccessDescriptor &Descriptor, const LoopHeader &Loop,
                  int RankCount, AddressSpace &Memory,
                  PlanningBudget Budget = {}, const ProcessGrid &Grid = {});

/// Returns { byte -> RankSet } for the writes of a dynamically scheduled loop
/// that has run. \p Chunks holds the chunks that each rank executed.
ByteMap findWriters(const AccessDescriptor &Descriptor, const LoopHeader &Loop,
                    const LoopPlan &Plan,
                    std::span<const std::vector<IterationSet>> Chunks,
                    AddressSpace &Memory);

} // namespace adppg::runtime

#endif
