#include "Transfer.h"

#include "Machine/MachineModel.h"

#include <algorithm>
#include <memory>
#include <ranges>
#include <set>

namespace adppg::runtime {

namespace {

/// With more broadcasts, running them in sequence is slower than one exchange.
constexpr int MaxBroadcastCount = 4;
/// Up to this many receivers each get a separate copy, as at the corners of a
/// halo.
constexpr int MaxScatterReceiverCount = 4;

/// A buffer for packing. Small buffers share one allocation, which stays in the
/// cache, so only one may be live at a time.
class PackBuffer {
public:
  explicit PackBuffer(Integer Size) {
    constexpr Integer SharedBufferBytes = 1 << 22;
    static auto *SharedBuffer = new std::byte[SharedBufferBytes];
    if (Size > SharedBufferBytes)
      OwnedBuffer = std::make_unique_for_overwrite<std::byte[]>(Size);
    Data = OwnedBuffer ? OwnedBuffer.get() : SharedBuffer;
  }

  std::byte *Data;

private:
  std::unique_ptr<std::byte[]> OwnedBuffer;
};

template <class Visitor>
void forEachRun(const std::vector<StridedRange> &RunList,
                const Visitor &Visit) {
  for (const StridedRange &Run : RunList)
    for (Integer I = 0; I < Run.Count; ++I)
      Visit(toPointer(Run.Begin + I * Run.Stride), std::size_t(Run.Length));
}

} // namespace

TransferPlan::TransferPlan(const ByteMap &Transfers,
                           const ReplicaTable &Replicas, bool AllowPiggyback) {
  int LocalRank = collectives::rank(), RankCount = collectives::size();
  std::map<Label, Message> MessagesByRoute;
  Transfers.forEachRange([&](Label RouteLabel, const StridedRange &Bytes) {
    Message &Entry = MessagesByRoute[RouteLabel];
    if (!Entry.ByteCount) {
      Entry.Endpoints = Route::fromLabel(RouteLabel);
      Entry.FirstAddress = Bytes.Begin;
      Entry.InvolvesLocalRank =
          Entry.Endpoints.Source == LocalRank ||
          Entry.Endpoints.Destinations.contains(LocalRank);
    }
    Entry.ByteCount += Bytes.getByteCount();
    Entry.RunCount += Bytes.Count;
    if (Entry.InvolvesLocalRank)
      Entry.ShortRuns.add(Bytes, Replicas);
  });

  Integer PiggybackedBytes = 0;
  for (auto &[RouteLabel, Entry] : MessagesByRoute) {
    bool IsPiggybacked =
        AllowPiggyback && Entry.Endpoints.Source == 0 &&
        PiggybackedBytes + Entry.ByteCount <=
            (Entry.Endpoints.Destinations.size() == RankCount - 1
                 ? MachineModel::MaxPiggybackBytesToAll
                 : MachineModel::MaxPiggybackBytesToSubset);
    PiggybackedBytes += IsPiggybacked ? Entry.ByteCount : 0;
    (IsPiggybacked ? Piggybacked : Messages).push_back(std::move(Entry));
  }
  if (RankCount > 2 && matchAllgather(Replicas))
    return;
  Scatter = extractScatterGather(RootScatterGather::Direction::Scatter,
                                 Transfers, Replicas);
  Gather = extractScatterGather(RootScatterGather::Direction::Gather, Transfers,
                                Replicas);

  // Broadcast the messages with the most receivers, at most MaxBroadcastCount
  // of them.
  auto CountWithMinReceivers = [&](int MinReceiverCount) {
    return std::ranges::count_if(Messages, [&](const Message &Entry) {
      return Entry.Endpoints.Destinations.size() >= MinReceiverCount;
    });
  };
  int MinBroadcastReceivers = 2;
  while (CountWithMinReceivers(MinBroadcastReceivers) > MaxBroadcastCount)
    MinBroadcastReceivers *= 2;
  std::vector<Message> Remaining = std::exchange(Messages, {});
  for (Message &Entry : Remaining) {
    if (!Entry.InvolvesLocalRank)
      continue;
    bool IsBroadcast =
        Entry.Endpoints.Destinations.size() >= MinBroadcastReceivers;
    Entry.LongRuns = Entry.ShortRuns.extractLongRuns(
        IsBroadcast ? MachineModel::MinUnpackedBroadcastBytes
                    : MachineModel::MinUnpackedSendBytes);
    (IsBroadcast ? Broadcasts : Messages).push_back(std::move(Entry));
  }
}

bool TransferPlan::matchAllgather(const ReplicaTable &Replicas) {
  int RankCount = collectives::size();
  auto AllMessagesSatisfy = [&](auto Predicate) {
    return std::ranges::all_of(Messages, Predicate);
  };
  // Routes are distinct, so RankCount such messages include one from every
  // rank.
  if (std::ssize(Messages) != RankCount ||
      !AllMessagesSatisfy([&](const Message &Entry) {
        return Entry.Endpoints.Destinations.size() == RankCount - 1;
      }))
    return false;

  Address Begin =
      std::ranges::min(Messages, {}, &Message::FirstAddress).FirstAddress;
  bool IsContiguous = AllMessagesSatisfy([&](const Message &Entry) {
    return Entry.RunCount == 1 &&
           Replicas.isInOneRegion(Begin, Entry.FirstAddress + Entry.ByteCount);
  });
  InPlaceBuffer = IsContiguous ? toPointer(Replicas.translate(Begin)) : nullptr;
  Integer PackedOffset = 0;
  for (const Message &Entry : Messages) {
    AllgatherBlocks.push_back(
        {std::size_t(InPlaceBuffer ? Entry.FirstAddress - Begin : PackedOffset),
         std::size_t(Entry.ByteCount)});
    PackedOffset += Entry.ByteCount;
  }
  return true;
}

RootScatterGather
TransferPlan::extractScatterGather(RootScatterGather::Direction Direction,
                                   const ByteMap &Transfers,
                                   const ReplicaTable &Replicas) {
  bool IsScatter = Direction == RootScatterGather::Direction::Scatter;
  auto IsCandidate = [&](const Message &Entry) {
    return IsScatter ? Entry.Endpoints.Source == 0 &&
                           Entry.Endpoints.Destinations.size() <=
                               MaxScatterReceiverCount
                     : Entry.Endpoints.Destinations == RankSet::fromRank(0);
  };
  auto Candidates = Messages | std::views::filter(IsCandidate);
  int RankCount = collectives::size();
  Integer MessageCount = 0, TotalBytes = 0;
  for (const Message &Entry : Candidates) {
    ++MessageCount;
    TotalBytes += Entry.ByteCount;
  }
  // With a single port, a scatter or gather only reduces the message count.
  if (MessageCount <= std::max(RankCount / 2, MaxScatterReceiverCount) ||
      (TotalBytes > MessageCount * MachineModel::MinUnpackedSendBytes &&
       collectives::links().Ports == 1))
    return {};

  std::set<Label> Routes;
  for (const Message &Entry : Candidates)
    Routes.insert(Entry.Endpoints.getLabel());
  std::erase_if(Messages, IsCandidate);
  std::vector<std::vector<StridedRange>> RunsByWorker(RankCount);
  Transfers.forEachRange([&](Label RouteLabel, const StridedRange &Bytes) {
    if (Route Decoded = Route::fromLabel(RouteLabel);
        Routes.contains(RouteLabel))
      for (int Worker : IsScatter ? Decoded.Destinations.getRanks()
                                  : std::vector{Decoded.Source})
        RunsByWorker[Worker].push_back(Bytes);
  });
  return {Direction, RunsByWorker, Replicas};
}

void TransferPlan::writePiggybacked(ByteWriter &Output) const {
  for (const Message &Entry : Piggybacked)
    Entry.ShortRuns.pack(Output.appendUninitialized(Entry.ByteCount));
}

void TransferPlan::readPiggybacked(ByteReader &Input) const {
  for (const Message &Entry : Piggybacked)
    Entry.ShortRuns.unpack(Input.readBytes(Entry.ByteCount));
}

void TransferPlan::runBroadcast(const Message &Entry) {
  std::vector<int> Members = Entry.Endpoints.Destinations.getRanks();
  auto RootIndex = std::ranges::lower_bound(Members, Entry.Endpoints.Source) -
                   Members.begin();
  Members.insert(Members.begin() + RootIndex, Entry.Endpoints.Source);
  collectives::Group BroadcastGroup =
      std::ssize(Members) == collectives::size()
          ? collectives::Group()
          : collectives::Group(std::move(Members));
  forEachRun(Entry.LongRuns, [&](char *Data, std::size_t Size) {
    collectives::broadcast(Data, Size, int(RootIndex), BroadcastGroup);
  });
  if (!Entry.ShortRuns.size())
    return;
  PackBuffer Packed(Entry.ShortRuns.size());
  bool IsSender = Entry.Endpoints.Source == collectives::rank();
  if (IsSender)
    Entry.ShortRuns.pack(Packed.Data);
  collectives::broadcast(Packed.Data, Entry.ShortRuns.size(), int(RootIndex),
                         BroadcastGroup);
  if (!IsSender)
    Entry.ShortRuns.unpack(Packed.Data);
}

void TransferPlan::runExchange() const {
  int LocalRank = collectives::rank();
  Integer TotalBytes = 0;
  for (const Message &Entry : Messages)
    TotalBytes += Entry.ShortRuns.size();
  PackBuffer Packed(TotalBytes);

  std::vector<collectives::Send> Sends;
  std::vector<collectives::Receive> Receives;
  std::byte *Cursor = Packed.Data;
  for (const Message &Entry : Messages) {
    auto ForEachSegment = [&](const auto &Visit) {
      Visit(Cursor, std::size_t(Entry.ShortRuns.size()));
      forEachRun(Entry.LongRuns, Visit);
    };
    if (Entry.Endpoints.Source == LocalRank) {
      Entry.ShortRuns.pack(Cursor);
      for (int Peer : Entry.Endpoints.Destinations.getRanks())
        ForEachSegment([&](void *Data, std::size_t Size) {
          Sends.push_back({Peer, Data, Size});
        });
    } else {
      ForEachSegment([&](void *Data, std::size_t Size) {
        Receives.push_back({Entry.Endpoints.Source, Data, Size});
      });
    }
    Cursor += Entry.ShortRuns.size();
  }
  collectives::exchange(Sends, Receives);

  Cursor = Packed.Data;
  for (const Message &Entry : Messages) {
    if (Entry.Endpoints.Source != LocalRank)
      Entry.ShortRuns.unpack(Cursor);
    Cursor += Entry.ShortRuns.size();
  }
}

void TransferPlan::runAllgather() const {
  if (InPlaceBuffer)
    return collectives::collect(InPlaceBuffer, AllgatherBlocks);

  // The messages of an allgather are sorted by source rank.
  int LocalRank = collectives::rank();
  PackBuffer Packed(
      Integer(AllgatherBlocks.back().Offset + AllgatherBlocks.back().Size));
  Messages[LocalRank].ShortRuns.pack(Packed.Data +
                                     AllgatherBlocks[LocalRank].Offset);
  collectives::collect(Packed.Data, AllgatherBlocks);
  for (const Message &Entry : Messages)
    if (Entry.Endpoints.Source != LocalRank)
      Entry.ShortRuns.unpack(Packed.Data +
                             AllgatherBlocks[Entry.Endpoints.Source].Offset);
}

void TransferPlan::execute() const {
  if (!AllgatherBlocks.empty())
    return runAllgather();
  Scatter.execute();
  Gather.execute();
  if (!Messages.empty())
    runExchange();
  for (const Message &Entry : Broadcasts)
    runBroadcast(Entry);
}

} // namespace adppg::runtime
