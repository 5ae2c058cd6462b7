#include "NodeMemory.h"

#include "SharedMemory.h"
#include "adppg/transport.h"

#include <algorithm>
#include <bit>
#include <memory>

namespace adppg::collectives {

using transport::Scope;

/// A rank's rings together should stay in its cache.
static std::uint32_t ringCapacity(int Ranks) {
  unsigned Share = (512U << 10) / std::max(Ranks - 1, 1);
  return std::clamp(std::bit_floor(Share), 8U << 10, 256U << 10);
}

NodeMemory::NodeMemory()
    : Me(transport::getBackend().getRank(Scope::Node)),
      Ranks(transport::getBackend().getSize(Scope::Node)),
      Capacity(ringCapacity(Ranks)) {
  constexpr std::size_t Alignment = alignof(ChannelControl);
  std::size_t Channels = std::size_t(Ranks) * (Ranks - 1);
  std::size_t Size = sizeof(SharedCounter) + Ranks * sizeof(Doorbell) +
                     Channels * (sizeof(ChannelControl) + Capacity);
  std::size_t Room = Size + Alignment;
  Mapping = mapSharedMemory(Room);
  void *Start = Mapping.get();
  // Mappings start on pages, so every rank skips the same bytes.
  std::align(Alignment, Size, Start, Room);

  Counter = static_cast<SharedCounter *>(Start);
  Bells = reinterpret_cast<Doorbell *>(Counter + 1);
  Controls = reinterpret_cast<ChannelControl *>(Bells + Ranks);
  Rings = reinterpret_cast<std::byte *>(Controls + Channels);

  if (Me == 0)
    std::construct_at(Counter);
  std::construct_at(Bells + Me);
  std::uninitialized_default_construct_n(Controls + Me * (Ranks - 1),
                                         Ranks - 1);
  transport::getBackend().publishMemory();
}

template <class End> End NodeMemory::open(int From, int To, int Peer) const {
  std::size_t Index = To * (Ranks - 1) + (From < To ? From : From - 1);
  return End(Controls + Index, Rings + Index * Capacity, Capacity,
             Bells + Peer);
}

ChannelWriter NodeMemory::writerTo(int Peer) const {
  return open<ChannelWriter>(Me, Peer, Peer);
}

ChannelReader NodeMemory::readerFrom(int Peer) const {
  return open<ChannelReader>(Peer, Me, Peer);
}

} // namespace adppg::collectives
