// Pipelined execution of a nest whose two outer loops both carry dependences.
// Each rank owns a block of rows and executes it in tiles of columns. After
// each tile it sends the values that later rows read, so their ranks run one
// tile behind.
//
// The compiler does not prove legality. It is tested here on the run-time
// addresses, which accounts for aliasing and for subscripts that overflow a
// row.
#ifndef ADPPG_PLANNER_PIPELINING_H
#define ADPPG_PLANNER_PIPELINING_H

#include "Machine/MachineModel.h"
#include "RowAccesses.h"
#include "Sets/AddressSpace.h"
#include "Sets/Partition.h"

namespace adppg::runtime {

struct LoopPlan;

/// With a larger skew, a rank would nearly finish before the next could start.
constexpr Integer MaxSkew = 16;

/// A write by SourceRank that DestinationRank, which owns later rows, reads.
struct PipelineTransfer {
  int SourceRank, DestinationRank;
  RowAccess WriteAccess;
};

/// The phase of an iteration is Column + Skew * Row. No iteration depends on
/// one of a later phase, and a tile is a range of phases.
struct PipelinePlan {
  struct Tiling {
    ColumnRange ColumnSpan;
    Integer Skew = 0, TileWidth = 0;
    /// Zero unless the loop is pipelined.
    Integer TileCount = 0;
    /// The estimated time is lower than that of sequential execution.
    bool IsProfitable = false;
    /// Copied from the AccessDescriptor.
    bool ReducesByRow = false;
  } Shape;
  /// Sorted by the rows of the sender, then by those of the receiver.
  std::vector<PipelineTransfer> Transfers;
  /// { byte -> Route }, over all tiles.
  ByteMap Routes;

  explicit operator bool() const { return Shape.TileCount > 0; }
  /// The columns of \p Row in tile \p TileIndex.
  ColumnRange getTileColumns(Integer TileIndex, Integer Row) const;
  /// The subset of \p Rows that intersects tile \p TileIndex.
  IterationSet getTileRows(Integer TileIndex, const IterationSet &Rows) const;
  /// The set of bytes that \p Transfer sends after tile \p TileIndex.
  ByteMap getTransferBytes(const PipelineTransfer &Transfer,
                           Integer TileIndex) const;

  void serialize(ByteWriter &Output) const;
  static PipelinePlan deserialize(ByteReader &Input);
};

/// Sets Plan.Pipeline if a pipeline preserves every dependence, and then
/// removes from Plan.Readers the bytes that the loop writes before it reads
/// them. Requires a descriptor with a column index, a block schedule and a
/// known footprint. If the ranks share memory, as \p IsTeam states, the plan
/// has no transfers.
void planPipeline(const AccessDescriptor &Descriptor, const LoopHeader &Loop,
                  LoopPlan &Plan, int RankCount, AddressSpace &Memory,
                  const MachineModel &Machine, bool IsTeam = false);

} // namespace adppg::runtime

#endif
