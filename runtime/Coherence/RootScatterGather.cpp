#include "RootScatterGather.h"

#include "Machine/MachineModel.h"

#include <algorithm>
#include <utility>

namespace adppg::runtime {

constexpr std::size_t MaxInPlaceRoundCount = 16;
/// The approximate size that rank 0 packs at a time, so that its memory use
/// does not double.
constexpr Integer PackedRoundBytes = 1 << 21;

RootScatterGather::RootScatterGather(
    Direction TransferDirection,
    std::span<const std::vector<StridedRange>> RunsByWorker,
    const ReplicaTable &Replicas)
    : TransferDirection(TransferDirection) {
  int LocalRank = collectives::rank();
  for (int Worker = 1; Worker < std::ssize(RunsByWorker); ++Worker) {
    std::size_t InPlaceIndex = 0, PackedIndex = 0;
    for (const StridedRange &Bytes : RunsByWorker[Worker]) {
      if (Bytes.Count > 1 ||
          Bytes.Length < MachineModel::MinUnpackedScatterBytes ||
          InPlaceIndex == MaxInPlaceRoundCount ||
          !Replicas.isInOneRegion(Bytes.Begin, Bytes.getEnd())) {
        addToPackedRounds(Worker, Bytes, PackedIndex, Replicas);
        continue;
      }
      if (InPlaceIndex == InPlaceRounds.size())
        InPlaceRounds.push_back(
            {std::vector<collectives::Block>(RunsByWorker.size())});
      // Block offsets are rank 0's addresses.
      InPlaceRound &Round = InPlaceRounds[InPlaceIndex++];
      Round.Blocks[Worker] = {std::size_t(Bytes.Begin),
                              std::size_t(Bytes.Length)};
      if (LocalRank == Worker)
        Round.BaseAddress = Replicas.translate(Bytes.Begin) - Bytes.Begin;
    }
  }
  for (PackedRound &Round : PackedRounds)
    for (std::size_t Total = 0; collectives::Block & WorkerBlock : Round.Blocks)
      WorkerBlock.Offset = std::exchange(Total, Total + WorkerBlock.Size);
}

/// Appends \p Bytes to the block of \p Worker in round \p RoundIndex, and
/// advances \p RoundIndex whenever that block is full.
void RootScatterGather::addToPackedRounds(int Worker, StridedRange Bytes,
                                          std::size_t &RoundIndex,
                                          const ReplicaTable &Replicas) {
  int LocalRank = collectives::rank(), RankCount = collectives::size();
  Integer MaxBlockBytes = std::max(PackedRoundBytes / RankCount,
                                   MachineModel::MinUnpackedScatterBytes);
  while (Bytes.Count > 0) {
    if (RoundIndex == PackedRounds.size())
      PackedRounds.push_back({std::vector<collectives::Block>(RankCount)});
    PackedRound &Round = PackedRounds[RoundIndex];
    std::size_t &BlockBytes = Round.Blocks[Worker].Size;
    StridedRange Portion = Bytes;
    Portion.Count = std::min(
        Bytes.Count, (MaxBlockBytes - Integer(BlockBytes)) / Bytes.Length + 1);
    if (LocalRank == 0 || LocalRank == Worker)
      Round.LocalBytes.add(Portion, Replicas);
    BlockBytes += Portion.getByteCount();
    RoundIndex += Integer(BlockBytes) >= MaxBlockBytes;
    Bytes.Begin += Portion.Count * Bytes.Stride;
    Bytes.Count -= Portion.Count;
  }
}

void RootScatterGather::runCollective(Address BaseAddress,
                                      collectives::Blocks Blocks) const {
  auto *Operation = TransferDirection == Direction::Scatter
                        ? collectives::scatter
                        : collectives::gather;
  Operation(toPointer(BaseAddress), Blocks, 0, {});
}

void RootScatterGather::execute() const {
  for (const InPlaceRound &Round : InPlaceRounds)
    runCollective(Round.BaseAddress, Round.Blocks);
  int LocalRank = collectives::rank();
  bool IsSender = (LocalRank == 0) == (TransferDirection == Direction::Scatter);
  std::vector<std::byte> Buffer;
  for (const auto &[Blocks, LocalBytes] : PackedRounds) {
    Buffer.resize(LocalBytes.size());
    if (IsSender)
      LocalBytes.pack(Buffer.data());
    runCollective(toAddress(Buffer.data()) - Address(Blocks[LocalRank].Offset),
                  Blocks);
    if (!IsSender)
      LocalBytes.unpack(Buffer.data());
  }
}

} // namespace adppg::runtime
