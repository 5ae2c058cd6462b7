#ifndef ADPPG_COLLECTIVES_MESSAGES_NODEMEMORY_H
#define ADPPG_COLLECTIVES_MESSAGES_NODEMEMORY_H

#include "Channel.h"

#include <memory>

namespace adppg::collectives {

/// What the ranks of a node share: a counter, a doorbell each, and a channel
/// for each ordered pair. Ranks are numbered within the node.
class NodeMemory {
public:
  /// Collective over the node.
  NodeMemory();

  std::atomic<std::int64_t> &counter() const { return Counter->Value; }
  std::atomic<std::int64_t> &mark() const { return Counter->Mark; }
  Doorbell &doorbell() const { return Bells[Me]; }
  ChannelWriter writerTo(int Peer) const;
  ChannelReader readerFrom(int Peer) const;

private:
  struct alignas(128) SharedCounter {
    std::atomic<std::int64_t> Value = 0, Mark = 0;
  };
  template <class End> End open(int From, int To, int Peer) const;

  int Me, Ranks;
  std::uint32_t Capacity;
  std::shared_ptr<void> Mapping;
  SharedCounter *Counter;
  Doorbell *Bells;
  ChannelControl *Controls;
  std::byte *Rings;
};

} // namespace adppg::collectives

#endif
