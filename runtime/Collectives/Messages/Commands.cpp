#include "Commands.h"

#include <algorithm>
#include <cstring>

namespace adppg::collectives {

/// How many envelopes a rank may be ahead of its children.
constexpr std::size_t Backlog = 64;

CommandTree::CommandTree(int Me, std::span<const int> Parents,
                         Courier &Messages, Broadcast SpreadLong)
    : Messages(Messages), SpreadLong(SpreadLong), Parent(Parents[Me]) {
  for (int Rank = 0; Rank < std::ssize(Parents); ++Rank)
    if (Parents[Rank] == Me)
      Children.push_back(Rank);
}

void CommandTree::drain(std::size_t Spared) {
  for (Backoff Wait(Messages.waitPolicy()); !Posted.empty();) {
    if (transport::getBackend().test(Posted.front().Request))
      Posted.pop_front();
    else if (Posted.size() > Spared)
      Wait.pause(Awaited::RemoteData);
    else
      return;
  }
}

void CommandTree::pass(Bytes Message) {
  for (int Child : Children) {
    if (Messages.isNeighbour(Child)) {
      Messages.send(Child, {&Message, 1}, Message.size());
      continue;
    }
    auto &[Contents, Request] = Posted.emplace_back();
    std::memcpy(&Contents, Message.data(), Message.size());
    Request =
        transport::getBackend().send(Child, &Contents, int(Message.size()),
                                     /*Synchronous=*/false);
    Messages.Sent.Bytes += Message.size();
    ++Messages.Sent.Messages;
  }
  Messages.finish();
  drain(Backlog);
}

void CommandTree::post(std::span<const std::byte> Command) {
  Bytes Whole(const_cast<std::byte *>(Command.data()), Command.size());
  if (!SpreadLong)
    return pass(Whole);
  Envelope Outer;
  Outer.Size = Whole.size();
  if (Outer.fits())
    std::ranges::copy(Whole, Outer.Command);
  pass(Outer.bytes());
  if (!Outer.fits())
    SpreadLong(Whole);
}

Bytes CommandTree::receiveFromNeighbour() {
  std::size_t Size = Messages.peekSize(Parent);
  Bytes Message(Latest.reserve(Size), Size);
  Messages.receive(Parent, {&Message, 1}, Size);
  Messages.finish();
  return Message;
}

std::span<const std::byte> CommandTree::await() {
  if (!SpreadLong) {
    Bytes Whole = receiveFromNeighbour();
    pass(Whole);
    return Whole;
  }
  Envelope Outer;
  if (Messages.isNeighbour(Parent)) {
    Bytes Message = receiveFromNeighbour();
    std::memcpy(&Outer, Message.data(), Message.size());
  } else {
    auto Request =
        transport::getBackend().receive(Parent, &Outer, sizeof Outer);
    for (Backoff Wait(Messages.waitPolicy());
         !transport::getBackend().test(Request);)
      Wait.pause(Awaited::RemoteCommand);
  }
  pass(Outer.bytes());
  Bytes Whole(Latest.reserve(Outer.Size), Outer.Size);
  if (Outer.fits())
    std::copy_n(Outer.Command, Whole.size(), Whole.data());
  else
    SpreadLong(Whole);
  return Whole;
}

} // namespace adppg::collectives
