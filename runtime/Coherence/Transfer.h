// One rank's communication for a map of transfers. Every rank derives its own
// from the same map.
#ifndef ADPPG_COHERENCE_TRANSFER_H
#define ADPPG_COHERENCE_TRANSFER_H

#include "Directory.h"
#include "RootScatterGather.h"

namespace adppg::runtime {

class TransferPlan {
public:
  TransferPlan() = default;
  /// \p Transfers is { byte -> Route }. If \p AllowPiggyback, a small amount of
  /// rank 0's data may be sent in the command that starts the transfer.
  TransferPlan(const ByteMap &Transfers, const ReplicaTable &Replicas,
               bool AllowPiggyback);

  /// On rank 0, appends the piggybacked payload to the command.
  void writePiggybacked(ByteWriter &Output) const;
  /// On a worker, unpacks the piggybacked payload from the command.
  void readPiggybacked(ByteReader &Input) const;
  /// Transfers the remaining bytes. Every participating rank must call it.
  void execute() const;

private:
  /// The bytes of one route.
  struct Message {
    Route Endpoints;
    Integer ByteCount = 0, RunCount = 0;
    /// Rank 0's address of the first run.
    Address FirstAddress = 0;
    bool InvolvesLocalRank = false;
    /// Empty unless InvolvesLocalRank. Long runs are sent without packing.
    ScatterList ShortRuns;
    std::vector<StridedRange> LongRuns;
  };

  /// Returns whether the messages form an allgather, and if so computes its
  /// blocks.
  bool matchAllgather(const ReplicaTable &Replicas);
  /// Removes the messages that are faster as a scatter or gather, and returns
  /// that.
  RootScatterGather extractScatterGather(RootScatterGather::Direction Direction,
                                         const ByteMap &Transfers,
                                         const ReplicaTable &Replicas);
  void runExchange() const;
  void runAllgather() const;
  static void runBroadcast(const Message &Entry);

  std::vector<Message> Piggybacked, Broadcasts, Messages;
  RootScatterGather Scatter, Gather;
  /// Empty unless the messages form an allgather.
  std::vector<collectives::Block> AllgatherBlocks;
  /// The array that contains the blocks, or null if they are packed.
  char *InPlaceBuffer = nullptr;
};

} // namespace adppg::runtime

#endif
