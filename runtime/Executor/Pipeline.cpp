#include "Pipeline.h"

#include "Team/TileRunner.h"
#include "adppg/collectives.h"

namespace adppg::runtime {

PipelineExecutor::PipelineExecutor(const PipelinePlan &Plan,
                                   const ReplicaTable &Replicas) {
  int LocalRank = collectives::rank();
  std::vector<PipelineTransfer> LocalTransfers;
  std::ranges::copy_if(Plan.Transfers, std::back_inserter(LocalTransfers),
                       [&](const PipelineTransfer &Candidate) {
                         return Candidate.SourceRank == LocalRank ||
                                Candidate.DestinationRank == LocalRank;
                       });
  for (Integer Tile = 0; Tile < Plan.Shape.TileCount; ++Tile)
    for (auto Cursor = LocalTransfers.begin();
         Cursor != LocalTransfers.end();) {
      int Sender = Cursor->SourceRank, Receiver = Cursor->DestinationRank;
      ByteMap TileBytes;
      for (; Cursor != LocalTransfers.end() && Cursor->SourceRank == Sender &&
             Cursor->DestinationRank == Receiver;
           ++Cursor)
        TileBytes.insertAll(Plan.getTransferBytes(*Cursor, Tile));
      if (!TileBytes.empty())
        Messages.push_back({Tile, Sender == LocalRank ? Receiver : Sender,
                            Sender == LocalRank,
                            ScatterList(TileBytes, Replicas)});
    }
}

void PipelineExecutor::run(const PipelinePlan &Plan, const LoopHeader &Loop,
                           FunctionRef<void(LoopChunk &)> Body,
                           detail::ResultStack &Results) const {
  TileRunner Runner(
      Plan, getStaticIterations(Loop, collectives::rank(), collectives::size()),
      detail::Unsigned(Loop.FirstIndex), Loop.Step, Body);
  std::vector<std::byte> Packed;
  auto Cursor = Messages.begin();
  for (Integer Tile = 0; Tile < Plan.Shape.TileCount; ++Tile) {
    auto HasMessageForTile = [&] {
      return Cursor != Messages.end() && Cursor->Tile == Tile;
    };
    for (; HasMessageForTile() && !Cursor->IsOutgoing; ++Cursor) {
      Packed.resize(Cursor->Bytes.size());
      collectives::receive(Cursor->Peer, Packed.data(), Packed.size());
      Cursor->Bytes.unpack(Packed.data());
    }
    Runner.runTile(Tile);
    for (; HasMessageForTile(); ++Cursor) {
      Packed.resize(Cursor->Bytes.size());
      Cursor->Bytes.pack(Packed.data());
      collectives::send(Cursor->Peer, Packed.data(), Packed.size());
    }
  }
  Runner.collectResults(Results);
}

} // namespace adppg::runtime
