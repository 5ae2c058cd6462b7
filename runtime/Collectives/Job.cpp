#include "Job.h"

#include "Launcher.h"
#include "Messages/Failure.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <sched.h>

namespace adppg::collectives {
namespace {

using transport::Scope;

/// A plain pointer, which static constructors and exit handlers can rely on.
Job *Current;

/// Another MPI's launcher, or srun without a process management interface,
/// starts many jobs of one rank each.
void checkLauncher(int RankCount) {
  if (RankCount == 1 && getLaunchedProcessCount() > 1)
    fail("the launcher started %d processes, but MPI sees only one; use the "
         "mpirun of the MPI library that built this program, or give srun an "
         "--mpi= type that the library supports",
         getLaunchedProcessCount());
}

/// MPI connects on first use. This makes it open rank 0's descriptors during
/// start-up, when the runtime can keep them apart from the program's.
void connectToRoot(const Census &Ranks) {
  transport::Backend &Transport = transport::getBackend();
  auto Wait = [&](transport::Request Pending) {
    while (!Transport.test(Pending))
      sched_yield();
  };
  char Byte = 0;
  if (Ranks.Leaders[Ranks.Rank] != 0)
    Wait(Transport.receive(0, &Byte, 1));
  std::vector<transport::Request> Sends;
  for (int Peer = 1; Ranks.Rank == 0 && Peer < Ranks.Size; ++Peer)
    if (Ranks.Leaders[Peer] != 0)
      Sends.push_back(Transport.send(Peer, &Byte, 1, /*Synchronous=*/true));
  std::ranges::for_each(Sends, Wait);
}

/// What a send costs in a simulator is the user's choice, from nothing upwards,
/// and its clock shows that exactly.
Parameters defaultCosts() {
  Parameters Costs;
  if (!transport::getBackend().isSimulated())
    return Costs;
  // If the host's time is charged too, the first sends take far longer.
  constexpr int Tries = 8;
  double Taken = HUGE_VAL;
  for (int Try = 0; Try < Tries; ++Try) {
    char Out = 0, In = 0;
    transport::Request Received = transport::getBackend().receive(0, &In, 1);
    double Start = transport::getBackend().getMicroseconds();
    transport::Request Sent =
        transport::getBackend().send(0, &Out, 1, /*Synchronous=*/false);
    Taken = std::min(Taken, transport::getBackend().getMicroseconds() - Start);
    transport::getBackend().test(Sent);
    transport::getBackend().test(Received);
  }
  constexpr double EnvelopeBytes = 16;
  Costs.Network.Overhead = Taken + EnvelopeBytes * Costs.Network.PerByte;
  return Costs;
}

Placement placeOrWarn(const Census &Ranks) {
  if (auto Placed = placeJob(Ranks.Chosen.Network, Ranks.Leaders))
    return *Placed;
  if (Ranks.Rank == 0 && Ranks.Size > 1)
    std::fprintf(stderr,
                 "adppg: warning: ADPPG_TOPOLOGY does not fit the %d ranks or "
                 "their nodes; assuming a switch\n",
                 Ranks.Size);
  return *placeJob({}, Ranks.Leaders);
}

std::optional<NodeMemory> shareNodeMemory() {
  // A simulated rank that polled memory would never let the others run.
  if (transport::getBackend().isSimulated() ||
      transport::getBackend().getSize(Scope::Node) == 1)
    return {};
  return NodeMemory();
}

void spreadCommand(Bytes Command) {
  broadcast(Command.data(), Command.size(), /*Root=*/0);
}

} // namespace

Census::Census()
    : Rank(transport::getBackend().getRank(Scope::Job)),
      Size(transport::getBackend().getSize(Scope::Job)), Leaders(Size) {
  checkLauncher(Size);
  // Launchers need not pass the environment to other hosts.
  if (Rank == 0)
    Chosen = readSettings(defaultCosts());
  transport::getBackend().broadcast(&Chosen, sizeof Chosen);
  Cores = shareCores();

  struct Report {
    int Leader, Crowded;
  } Mine{transport::getBackend().formNodes(Chosen.RanksPerNode), Cores.Crowded};
  std::vector<Report> Reports(Size);
  transport::getBackend().gatherAll(Scope::Job, &Mine, Reports.data(),
                                    sizeof Mine);
  std::ranges::transform(Reports, Leaders.begin(), &Report::Leader);
  OneNode = std::ranges::max(Leaders) == 0 &&
            (Size == 1 || !transport::getBackend().isSimulated());

  if (!OneNode && !simulated())
    connectToRoot(*this);

  // Where ranks take turns on the cores, every round waits for the scheduler.
  constexpr double ContextSwitch = 5;
  if (std::ranges::any_of(Reports, &Report::Crowded))
    Chosen.Costs.Memory.Latency += ContextSwitch;
}

Job::Job()
    : Shared(shareNodeMemory()), Machine(placeOrWarn(*this)),
      Messages(Size,
               {Shared ? &Shared->doorbell() : &LoneBell, Cores.Crowded,
                /*ServesMpi=*/!OneNode},
               /*SynchronousSends=*/Chosen.Checked),
      Commands(Rank, commandParents(Machine, Leaders), Messages,
               OneNode ? nullptr : spreadCommand),
      Runner(Messages) {
  for (int Peer = 0, InNode = 0; Shared && Peer < Size; ++Peer) {
    if (Leaders[Peer] != Leaders[Rank])
      continue;
    if (Peer != Rank)
      Messages.connect(Peer, Shared->writerTo(InNode),
                       Shared->readerFrom(InNode));
    ++InNode;
  }
  if (!OneNode)
    transport::getBackend().createCounter();
}

Communicator &Job::communicator(const Group &Among) {
  const std::vector<int> &Members = Among.listed();
  if (Members.empty()) {
    if (!World) {
      std::vector<int> All(Size);
      std::iota(All.begin(), All.end(), 0);
      World.emplace(std::move(All), Rank, Machine, Chosen.Costs);
    }
    return *World;
  }
  if (auto Known = Groups.find(Members); Known != Groups.end())
    return Known->second;
  constexpr std::size_t MostGroups = 64;
  if (Groups.size() == MostGroups)
    Groups.clear();
  return Groups
      .try_emplace(Members, Members, Rank, placeGroup(Machine, Members),
                   Chosen.Costs)
      .first->second;
}

void Job::runOnce(Schedule &S, const Operands &On) {
  Assembled.assemble(S, Rank);
  Runner.run(Assembled, On);
}

Job &job() {
  if (!Current)
    fail("the collectives library is used before start() or after finish()");
  return *Current;
}

void start() {
  if (Current)
    return;
  transport::getBackend().start();
  Current = new Job;
}

void finish() {
  if (!Current)
    return;
  // MPI's own waits may spin, so the ranks first meet here.
  Current->Commands.drain();
  barrier();
  delete Current;
  Current = nullptr;
  transport::getBackend().finish();
}

void abort(int Status) {
  transport::getBackend().abort(Status);
  __builtin_unreachable();
}

int rank() { return job().Rank; }
int size() { return job().Size; }
bool oversubscribed() { return job().Cores.Crowded; }
int ownCores() { return job().Cores.Own; }
bool simulated() { return transport::getBackend().isSimulated(); }
Traffic traffic() { return job().Messages.Sent; }

Links links() {
  const Job &J = job();
  const auto &[Latency, Overhead, PerByte] =
      J.OneNode ? J.Chosen.Costs.Memory : J.Chosen.Costs.Network;
  Links Found{J.OneNode, Latency, Overhead, PerByte};
  int Ports = 0;
  for (const Axis &Next : J.Machine.Grid.axes()) {
    if (Next.Wires == Wiring::Memory && !J.OneNode)
      Found.PerByte *= Next.Side;
    if (Next.Wires > Wiring::Switch)
      Ports += Next.Wires == Wiring::Ring && Next.Side > 2 ? 2 : 1;
  }
  Found.Ports = std::max(Ports, 1);
  if (Ports)
    Found.Cuts = J.Machine.Grid.cuts();
  for (int Stride = 1; !Ports && Stride <= J.Size; ++Stride)
    if (J.Size % Stride == 0)
      Found.Cuts.push_back(Stride);
  return Found;
}

double secondsBlocked() {
  if (!Backoff::Blocked)
    Backoff::Blocked.emplace(0);
  return std::chrono::duration<double>(*Backoff::Blocked).count();
}

void postCommand(std::span<const std::byte> Command) {
  job().Commands.post(Command);
}

std::span<const std::byte> awaitCommand() { return job().Commands.await(); }

static std::atomic<std::int64_t> &nodeCounter(Job &J) {
  return J.Shared ? J.Shared->counter() : J.LoneCounter;
}

void setCounter(std::int64_t Value) {
  if (Job &J = job(); J.OneNode)
    nodeCounter(J) = Value;
  else
    transport::getBackend().setCounter(Value);
}

std::int64_t fetchAndAdd(std::int64_t Amount) {
  Job &J = job();
  return J.OneNode ? nodeCounter(J).fetch_add(Amount)
                   : transport::getBackend().fetchAndAdd(Amount);
}

std::int64_t raiseMark(std::int64_t Value) {
  Job &J = job();
  if (!J.OneNode)
    return transport::getBackend().raiseMark(Value);
  std::atomic<std::int64_t> &Mark = J.Shared ? J.Shared->mark() : J.LoneMark;
  std::int64_t Old = Mark;
  while (Old < Value && !Mark.compare_exchange_weak(Old, Value)) {
  }
  return Old;
}

} // namespace adppg::collectives
