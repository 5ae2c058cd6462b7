// The hardware constants of the runtime's cost estimates. They are approximate,
// and never measured at run time, so that decisions are reproducible. Times are
// in nanoseconds.
#ifndef ADPPG_MACHINE_MACHINEMODEL_H
#define ADPPG_MACHINE_MACHINEMODEL_H

#include "adppg/expr.h"

namespace adppg::runtime {

/// The defaults describe ranks on a single node. Only the root has the job's
/// values; the static members are those on which all ranks must agree.
struct MachineModel {
  // The processor.

  /// One operation of the compiler's cost estimate.
  static constexpr Integer OperationsPerNanosecond = 4;
  double TimePerOperation = 1.0 / OperationsPerNanosecond;

  // The memory hierarchy.

  static constexpr Integer CacheLineBytes = 64;
  /// The distance that prevents false sharing, as lines are prefetched in
  /// pairs.
  static constexpr Integer FalseSharingBytes = 128;
  static constexpr Integer PageBytes = 4096, HugePageBytes = 2 << 20;
  /// A core's L2 cache, and its likely share of the last-level cache.
  static constexpr Integer PrivateCacheBytes = 1 << 20,
                           SharedCacheBytes = 8 << 20;

  /// To stream a byte from main memory.
  double TimePerStreamedByte = 0.06;
  /// To copy a byte within a rank.
  double TimePerCopiedByte = 0.125;
  /// To pack a byte of non-contiguous data, and to unpack it.
  double TimePerPackedByte = 0.2;
  /// The page fault on a first access, divided by the page size.
  double TimePerMappedByte = 0.25;
  /// The cache miss at the start of a contiguous run, which is not prefetched.
  double TimePerRun = 15;
  /// To start a row of a pipeline tile, if the rank's rows are in the cache and
  /// if they are not.
  double TimePerCachedRow = 40, TimePerUncachedRow = 150;

  // Communication.

  bool IsSingleNode = true;
  /// The network ports of a node.
  int PortCount = 1;
  /// Point-to-point costs, through one port.
  double TimePerMessage = 300, TimePerLinkByte = 0.08;
  /// For each level of the broadcast and reduction trees around a loop.
  double TimePerHop = 2000;
  /// To scatter or gather a byte, including the page fault at its destination.
  double TimePerMigratedByte = 0.4;
  /// To take a chunk from the shared counter, and to compute its write set.
  double TimePerDynamicChunk = 1000;
  /// To start a pipeline tile and exchange its messages.
  double TimePerPipelineTile = 1500;
  /// To start a pipeline tile on a team, and pass on its progress counter.
  double TimePerTeamTile = 250;
  /// The transfer size that costs as much as the latency of a gather.
  Integer BytesPerGather = 4096;

  /// The run lengths from which a separate message, a separate broadcast, or a
  /// separate scatter or gather is faster than packing.
  static constexpr Integer MinUnpackedSendBytes = 1024,
                           MinUnpackedBroadcastBytes = 1 << 16,
                           MinUnpackedScatterBytes = 1 << 14;
  /// The sizes up to which data is faster as the payload of a command: if all
  /// workers need it, and if only some do.
  static constexpr Integer MaxPiggybackBytesToAll = 1 << 15,
                           MaxPiggybackBytesToSubset = 256;
  /// A larger reduction array is faster to reduce by itself, in segments.
  static constexpr Integer MaxBundledReductionBytes = 4096;

  // Planning.

  /// The fixed cost of a loop plan.
  double TimePerPlan = 8000;
  /// To compute one irregular segment of a byte map, and to process it in a
  /// transfer.
  double TimePerPlannedSegment = 1000, TimePerTransferredSegment = 50;
  /// To inspect one box of iterations.
  double TimePerInspectedBox = 250;
  /// To plan one chunk for a thread.
  double TimePerPlannedChunk = 2048;
  /// The operations that --check instruments in the time of one plan.
  static constexpr double CheckedOperationsPerPlan = 1e5;
  /// The bytes that can be accessed in the time that an overlap test takes to
  /// sort one row.
  static constexpr Integer BytesPerSortedRow = 256;

  /// Returns the model of a multi-node job with the given link costs.
  static MachineModel createForNetwork(double MicrosecondsPerMessage,
                                       double MicrosecondsPerByte,
                                       int PortCount, int RankCount);
};

} // namespace adppg::runtime

#endif
