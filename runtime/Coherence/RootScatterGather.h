// Transfers between rank 0 and most of the workers, as scatters or gathers.
// These collectives use all network ports of rank 0; direct messages do not.
#ifndef ADPPG_COHERENCE_ROOTSCATTERGATHER_H
#define ADPPG_COHERENCE_ROOTSCATTERGATHER_H

#include "Packing.h"
#include "adppg/collectives.h"

namespace adppg::runtime {

class RootScatterGather {
public:
  enum class Direction { Scatter, Gather };

  RootScatterGather() = default;
  /// \p RunsByWorker holds the bytes of each rank, in rank 0's addresses.
  RootScatterGather(Direction TransferDirection,
                    std::span<const std::vector<StridedRange>> RunsByWorker,
                    const ReplicaTable &Replicas);

  /// Collective over all ranks.
  void execute() const;

private:
  /// One collective that transfers at most one run per worker, without packing.
  struct InPlaceRound {
    std::vector<collectives::Block> Blocks;
    Address BaseAddress = 0;
  };

  /// One collective that transfers some of the remaining runs in a packed
  /// buffer.
  struct PackedRound {
    std::vector<collectives::Block> Blocks;
    ScatterList LocalBytes;
  };

  void addToPackedRounds(int Worker, StridedRange Bytes,
                         std::size_t &RoundIndex, const ReplicaTable &Replicas);
  void runCollective(Address BaseAddress, collectives::Blocks Blocks) const;

  Direction TransferDirection = Direction::Scatter;
  std::vector<InPlaceRound> InPlaceRounds;
  std::vector<PackedRound> PackedRounds;
};

} // namespace adppg::runtime

#endif
