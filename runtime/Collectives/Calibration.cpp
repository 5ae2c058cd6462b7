#include "Job.h"

#include <algorithm>

namespace adppg::collectives {
namespace {

constexpr std::size_t Short = 8, Long = 1 << 20;
/// A calibration file holds positive numbers, and a difference may be noise.
constexpr double Negligible = 1e-9;

template <class F> double medianTime(F Work) {
  std::array<double, 41> Times;
  for (double &Time : Times) {
    double Start = transport::getBackend().getMicroseconds();
    Work();
    Time = transport::getBackend().getMicroseconds() - Start;
  }
  std::ranges::sort(Times);
  return Times[Times.size() / 2];
}

/// The time for \p Count messages to go one way, between rank 0 and \p Peer.
double timeMessages(Job &J, int Peer, std::size_t Size, int Count) {
  constexpr int RoundTrips = 4;
  std::vector<std::byte> Data(Size * Count);
  std::vector<Bytes> Messages(Count);
  for (int I = 0; I < Count; ++I)
    Messages[I] = Bytes(Data).subspan(I * Size, Size);
  auto PingPong = [&] {
    for (int Leg = 0; Leg < 2 * RoundTrips; ++Leg) {
      for (const Bytes &Message : Messages)
        if ((Leg % 2 == 0) == (J.Rank == 0))
          J.Messages.send(Peer - J.Rank, {&Message, 1}, Size);
        else
          J.Messages.receive(Peer - J.Rank, {&Message, 1}, Size);
      J.Messages.finish();
    }
  };
  return medianTime(PingPong) / (2 * RoundTrips);
}

void measureLink(Job &J, int Peer, int Links, LinkParameters &Into) {
  if (Peer == J.Size || (J.Rank != 0 && J.Rank != Peer))
    return;
  constexpr int Burst = 16;
  double One = timeMessages(J, Peer, Short, 1);
  double Overhead = (timeMessages(J, Peer, Short, Burst) - One) / (Burst - 1);
  double PerByte = (timeMessages(J, Peer, Long, 1) - One) / Long;
  Into = {std::max((One - 2 * Overhead) / Links, Negligible),
          std::max(Overhead, Negligible), std::max(PerByte, Negligible)};
}

double measureCombining() {
  std::vector<double> Sum(Long / sizeof(double)), Term(Sum.size(), 1);
  auto Add = [&] {
    std::ranges::transform(Sum, Term, Sum.begin(), std::plus());
    asm volatile("" : : "r"(Sum.data()) : "memory"); // Keeps the sum.
  };
  return std::max(medianTime(Add) / Long, Negligible);
}

} // namespace

std::string calibrate() {
  Job &J = job();
  int Near = 1, Far = 1;
  while (Near < J.Size && J.Leaders[Near] != 0)
    ++Near;
  while (Far < J.Size && J.Leaders[Far] == 0)
    ++Far;

  // The next node is a neighbour along the first axis.
  bool Direct = Axis{2, J.Chosen.Network.Wires}.linksNeighbours();
  Parameters Measured = J.Chosen.Costs;
  measureLink(J, Near, 1, Measured.Memory);
  measureLink(J, Far, Direct ? 1 : 2, Measured.Network);
  if (J.Rank == 0)
    Measured.CombinePerByte = measureCombining();
  barrier();
  return J.Rank == 0 ? formatParameters(Measured) : "";
}

} // namespace adppg::collectives
