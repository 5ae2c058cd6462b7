#include "PartitionPolicy.h"

#include "Planner/LoadBalancing.h"

#include <algorithm>
#include <utility>

namespace adppg::runtime {

namespace {

struct PartitionSelector {
  /// Returns \p EvenLoop, or the same loop with blocks of equal cost.
  LoopHeader selectBlocks(const LoopHeader &EvenLoop);
  /// Returns the process grid for a loop with even blocks, if any.
  ProcessGrid selectProcessGrid(const LoopHeader &Loop,
                                std::optional<double> OperationCount);

  /// Returns a one-dimensional grid if the loop cannot run on \p Shape.
  ProcessGrid createUsableGrid(const LoopHeader &Loop, GridShape Shape);
  bool shouldMigrateToGrid(const LoopHeader &Loop, const ProcessGrid &Grid,
                           const GridChoice &Choice);

  const JobConfiguration &Job;
  const AccessDescriptor &Descriptor;
  AddressSpace &Memory;
  PartitionQueries &Candidates;
  const CostHistory &RankCosts;
  PartitionHistory &History;
};

LoopHeader PartitionSelector::selectBlocks(const LoopHeader &EvenLoop) {
  std::optional<BalancedPartition> Balance =
      balanceLoad(Descriptor, EvenLoop, Job.RankCount, Memory);
  if (!Balance)
    return EvenLoop;
  if (Job.AlwaysDistributes || !Candidates.hasRemoteData())
    return Balance->Loop;

  // The benefit equals that of distributing a loop of this size.
  const double OperationCount =
      Balance->SavedOperations * Job.RankCount / (Job.RankCount - 1);
  const CostModel Model(Job.Machine, Job.RankCount);
  if (!History.BalancingCosts.mayBeProfitable(Model, OperationCount))
    return EvenLoop;
  Integer BytesIfBalanced = Candidates.countInputBytes(Balance->Loop);
  // Even blocks are planned only if their transfer size could change the
  // decision.
  Integer BytesIfEven =
      CostHistory().shouldDistribute(Model, OperationCount, BytesIfBalanced, 0)
          ? BytesIfBalanced
          : Candidates.countInputBytes(EvenLoop);
  return History.BalancingCosts.shouldDistribute(Model, OperationCount,
                                                 BytesIfBalanced, BytesIfEven)
             ? Balance->Loop
             : EvenLoop;
}

ProcessGrid PartitionSelector::createUsableGrid(const LoopHeader &Loop,
                                                GridShape Shape) {
  ProcessGrid Grid =
      ProcessGrid::create(Descriptor, Shape).value_or(ProcessGrid());
  bool IsUsable = Grid &&
                  Loop.TripCount >= Job.RankCount / Grid.getRanksPerRow() &&
                  Candidates.isIndependent(Loop, Grid);
  return IsUsable ? Grid : ProcessGrid();
}

bool PartitionSelector::shouldMigrateToGrid(const LoopHeader &Loop,
                                            const ProcessGrid &Grid,
                                            const GridChoice &Choice) {
  double TimeIfBlocks = Candidates.estimateInputTime(Loop, ProcessGrid());
  double TimeIfGrid = Candidates.estimateInputTime(Loop, Grid);
  // A halo that stays valid is not sent again, and then a grid saves nothing on
  // it.
  double HaloTimeSaved = std::min(Choice.HaloTimeSaved, TimeIfBlocks);
  double Benefit = Choice.ComputeTimeSaved + HaloTimeSaved;
  double MigrationCost = TimeIfGrid - TimeIfBlocks + HaloTimeSaved;
  if (!History.ScatteredWriteBytes)
    History.ScatteredWriteBytes =
        Candidates.countInvalidatedRootBytes(Loop, Grid);
  if (MigrationCost > Benefit)
    MigrationCost +=
        double(*History.ScatteredWriteBytes) * Job.Machine.TimePerPackedByte;
  return History.GridMigration.shouldMigrate(Benefit, MigrationCost,
                                             Descriptor.RepeatCount);
}

ProcessGrid
PartitionSelector::selectProcessGrid(const LoopHeader &Loop,
                                     std::optional<double> OperationCount) {
  if (Job.ForcedGridShape) {
    GridShape Shape = *Job.ForcedGridShape;
    // A single inner loop takes the ranks of both dimensions.
    if (Descriptor.GridIndices.size() == 1)
      Shape = {Shape[0] * Shape[1], 1};
    return createUsableGrid(Loop, Shape);
  }
  // Blocks whose bounds change in each call never find their data already
  // local.
  if (!OperationCount ||
      !mayBenefitFromGrid(Job.Machine, Loop, Job.RankCount) ||
      RankCosts.replansEveryCall())
    return {};
  if (std::pair LoopSize(Loop.TripCount, *OperationCount);
      std::exchange(History.GridLoopSize, LoopSize) != LoopSize)
    History.BestGrid = selectGrid(Job.Machine, Descriptor, Loop,
                                  Job.GridRowSizes, *OperationCount, Memory);
  if (!History.BestGrid)
    return {};
  const GridChoice &Choice = *History.BestGrid;
  ProcessGrid Grid = createUsableGrid(Loop, Choice.Shape);
  return Grid && shouldMigrateToGrid(Loop, Grid, Choice) ? Grid : ProcessGrid();
}

} // namespace

void selectPartition(const JobConfiguration &Job, ExecutionDecision &Decision,
                     const AccessDescriptor &Descriptor, AddressSpace &Memory,
                     PartitionQueries &Candidates, LoopHistory &History) {
  PartitionSelector Selector{
      Job,        Descriptor,          Memory,
      Candidates, History.Ranks.Costs, History.Partition};
  LoopHeader &Loop = Decision.Loop;
  if (Descriptor.MayBalance && Decision.OperationsPerThread)
    Loop = Selector.selectBlocks(Loop);
  if (!Descriptor.GridIndices.empty() && !isBalanced(Loop) &&
      !Loop.NeedsRollback)
    Decision.Grid =
        Selector.selectProcessGrid(Loop, Decision.OperationsPerThread);
  // On a grid, each transfer would depend on part of every tile.
  Loop.IsDeferrable &= !Decision.Grid;
}

} // namespace adppg::runtime
