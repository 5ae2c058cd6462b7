#include "Courier.h"

#include "Failure.h"
#include "Pages.h"

#include <algorithm>
#include <cstring>

namespace adppg::collectives {

/// MPI counts bytes in an int.
constexpr std::size_t LargestRequest = 1 << 30;

template <class F> void Courier::Cursor::advance(std::size_t Size, F Visit) {
  for (std::size_t Done = 0; Done < Size;) {
    std::size_t Length = std::min(Size - Done, Piece->size() - Offset);
    Visit(Piece->data() + Offset, Done, Length);
    Done += Length;
    Offset += Length;
    if (Offset == Piece->size())
      *this = {Piece + 1};
  }
}

inline void Courier::Cursor::read(std::byte *To, std::size_t Size,
                                  Copier Copy) {
  advance(Size, [&](std::byte *Here, std::size_t Done, std::size_t Length) {
    Copy(To + Done, Here, Length);
  });
}

void Courier::Cursor::write(const std::byte *From, std::size_t Size,
                            const Combiner *How) {
  advance(Size, [&](std::byte *Here, std::size_t Done, std::size_t Length) {
    if (How)
      How->Apply(Here, From + Done, Length / How->ElementSize, How->Context);
    else
      copyPlainly(Here, From + Done, Length);
  });
}

Courier::Courier(int Ranks, WaitPolicy Policy, bool SynchronousSends)
    : Policy(Policy), SynchronousSends(SynchronousSends), Links(Ranks) {}

void Courier::connect(int Peer, ChannelWriter Out, ChannelReader In) {
  Links[Peer] = {Out, In};
}

std::byte *Courier::stage(Message &M) {
  if (FreeStaging.empty()) {
    FreeStaging.push_back(int(Staging.size()));
    Staging.emplace_back();
  }
  M.Stage = FreeStaging.back();
  FreeStaging.pop_back();
  return Staging[M.Stage].reserve(M.Size);
}

void Courier::post(Message &M, std::byte *Data, bool Synchronous) {
  M.NextRequest = Requests.size();
  for (std::size_t Done = 0; Done < M.Size; Done += LargestRequest) {
    int Size = int(std::min(M.Size - Done, LargestRequest));
    Requests.push_back(
        M.Outgoing
            ? transport::getBackend().send(M.Peer, Data + Done, Size,
                                           Synchronous || SynchronousSends)
            : transport::getBackend().receive(M.Peer, Data + Done, Size));
  }
  M.EndRequest = Requests.size();
}

void Courier::send(int To, Pieces Data, std::size_t Size, bool Synchronous) {
  Sent.Bytes += Size;
  ++Sent.Messages;
  Message M{To, /*Outgoing=*/true, {Data.data()}, Size};
  if (isNeighbour(To)) {
    M.LinkTurn = Links[To].Sends.Issued++;
    if (writeFrame(M) == Progress::Finished)
      return;
  } else if (Data.size() == 1) {
    post(M, Data.front().data(), Synchronous);
  } else {
    std::byte *Packed = stage(M);
    M.At.read(Packed, Size);
    post(M, Packed, Synchronous);
  }
  Active.push_back(M);
}

void Courier::receive(int From, Pieces Data, std::size_t Size,
                      const Combiner *How) {
  Message &M = Active.emplace_back(
      Message{From, /*Outgoing=*/false, {Data.data()}, Size, 0, How});
  if (How)
    M.CombineTurn = Combines.Issued++;
  else if (Data.size() == 1 && Size >= ManyPages)
    prepareToFill(Data.front());
  if (!isNeighbour(From)) {
    post(M, How || Data.size() > 1 ? stage(M) : Data.front().data());
    return;
  }
  M.LinkTurn = Links[From].Receives.Issued++;
  // Elements that frames would cut in two cannot be combined as they come.
  std::uint32_t Frame = Links[From].In.largestFrame();
  if (How && Size > Frame && Frame % How->ElementSize != 0)
    stage(M);
}

Courier::Progress Courier::writeFrame(Message &M) {
  Link &To = Links[M.Peer];
  if (M.LinkTurn != To.Sends.Serving)
    return Progress::None;
  std::uint32_t Size =
      std::min<std::size_t>(M.Size - M.Moved, To.Out.largestFrame());
  std::byte *Frame = To.Out.reserve(Size);
  if (!Frame)
    return Progress::None;
  To.Frames.fill(Frame, Size, [&](auto... Next) { M.At.read(Next...); });
  To.Out.publish(Size, M.Size);
  if ((M.Moved += Size) < M.Size)
    return Progress::Some;
  ++To.Sends.Serving;
  return Progress::Finished;
}

Courier::Progress Courier::readFrame(Message &M) {
  Link &From = Links[M.Peer];
  if (M.LinkTurn != From.Receives.Serving || !From.In.ready())
    return Progress::None;
  if (From.In.messageSize() != M.Size)
    fail("rank %d expected %zu bytes from rank %d, which sent %zu", rank(),
         M.Size, M.Peer, std::size_t(From.In.messageSize()));
  std::uint32_t Size =
      std::min<std::size_t>(M.Size - M.Moved, From.In.largestFrame());
  if (M.Stage < 0)
    M.At.write(From.In.frame(Size), Size, M.How);
  else
    std::memcpy(Staging[M.Stage].data() + M.Moved, From.In.frame(Size), Size);
  From.In.release(Size);
  if ((M.Moved += Size) < M.Size)
    return Progress::Some;
  ++From.Receives.Serving;
  return Progress::Finished;
}

Courier::Progress Courier::testRequests(Message &M) {
  for (; M.NextRequest < M.EndRequest; ++M.NextRequest)
    if (!transport::getBackend().test(Requests[M.NextRequest]))
      return Progress::None;
  return Progress::Finished;
}

Courier::Progress Courier::advance(Message &M) {
  if (M.How && M.CombineTurn != Combines.Serving)
    return Progress::None;
  Progress Made = !isNeighbour(M.Peer) ? testRequests(M)
                  : M.Outgoing         ? writeFrame(M)
                                       : readFrame(M);
  if (Made != Progress::Finished)
    return Made;
  if (M.Stage >= 0) {
    if (!M.Outgoing)
      M.At.write(Staging[M.Stage].data(), M.Size, M.How);
    FreeStaging.push_back(M.Stage);
  }
  if (M.How)
    ++Combines.Serving;
  return Made;
}

void Courier::finish(std::size_t Spared) {
  Backoff Wait(Policy);
  for (std::size_t Due = Active.size() - Spared; Due > 0;) {
    bool Moved = false, AwaitsMpi = false;
    auto Kept = Active.begin();
    for (Message &M : Active) {
      // Testing one request makes MPI work on all of them.
      bool Remote = !isNeighbour(M.Peer);
      Progress Made =
          Due == 0 || (Remote && AwaitsMpi) ? Progress::None : advance(M);
      Moved |= Made != Progress::None;
      if (Made == Progress::Finished) {
        Due -= std::size_t(Kept - Active.begin()) < Due;
        continue;
      }
      AwaitsMpi |= Remote;
      if (&*Kept != &M)
        *Kept = M;
      ++Kept;
    }
    Active.erase(Kept, Active.end());
    if (Moved)
      Wait.restart();
    else
      Wait.pause(AwaitsMpi ? Awaited::RemoteData : Awaited::Neighbour);
  }
  if (Active.empty())
    Requests.clear();
}

std::size_t Courier::peekSize(int From) {
  const ChannelReader &In = Links[From].In;
  for (Backoff Wait(Policy); !In.ready();)
    Wait.pause(Awaited::Neighbour);
  return In.messageSize();
}

} // namespace adppg::collectives
