#include "Worker.h"

#include "Executor/Execution.h"
#include "Executor/LoopBatch.h"
#include "FloatingPoint/FloatingExceptions.h"
#include "Locale.h"
#include "Statistics/Statistics.h"

#include <memory>

namespace adppg::runtime {
namespace {

class Worker {
public:
  explicit Worker(const std::vector<Module> &Modules) : Replicas(Modules) {}

  /// Returns false after the last command.
  bool executeCommand(ByteReader &Command);

private:
  void runLoop(ByteReader &Command);
  void runBatch();

  ReplicaTable Replicas;
  LoopBatch DeferredLoops{Replicas};
  std::shared_ptr<LocalPlan> LocalPlans[CommunicationPlan::CacheSlotCount];
  LoopLaunch Launch;
  std::fenv_t Environment{};
};

void Worker::runLoop(ByteReader &Command) {
  std::shared_ptr<LocalPlan> &Local =
      LocalPlans[Command.readValue<std::uint8_t>()];
  if (Command.readValue<bool>())
    Local = std::make_shared<LocalPlan>(CommunicationPlan::read(Command));
  Local->updateAddresses(Replicas);
  Launch.read(Command);
  Local->InputTransfer.readPiggybacked(Command);
  if (std::memcmp(&Environment, &Launch.Fixed.FloatingEnvironment,
                  sizeof Environment) != 0)
    std::fesetenv(&(Environment = Launch.Fixed.FloatingEnvironment));
  if (Local->Plan.IsDeferred)
    return DeferredLoops.add(Launch, Local,
                             Command.readBytes(Local->CarriedBytes.size()));
  detail::ResultStack UnusedResults;
  executeLoop(Launch, *Local, Replicas, UnusedResults);
}

void Worker::runBatch() {
  DeferredLoops.run();
  DeferredLoops.clear();
}

bool Worker::executeCommand(ByteReader &Command) {
  auto Operation = Command.readValue<Opcode>();
  RankSet::readTableUpdates(Command);
  Replicas.readUpdates(Command);
  if (Operation == Opcode::RunLoop || Operation == Opcode::DeferLoop)
    runLoop(Command);
  else if (Operation == Opcode::RunBatch)
    runBatch();
  else if (Operation == Opcode::RollBack)
    restoreInputs();
  else if (Operation == Opcode::ReportExceptions)
    reduceProgramExceptions();
  else if (Operation == Opcode::SetLocale)
    receiveLocale(Command);
  else if (Operation == Opcode::TransferData)
    TransferPlan(ByteMap::deserialize(Command), Replicas,
                 /*AllowPiggyback=*/false)
        .execute();
  else if (Command.readValue<bool>())
    gatherResourceUsage();
  return Operation != Opcode::Shutdown;
}

} // namespace

void runWorkerLoop(const std::vector<Module> &Modules) {
  Worker ThisWorker(Modules);
  for (;;)
    for (ByteReader Commands(collectives::awaitCommand()); !Commands.isAtEnd();)
      if (!ThisWorker.executeCommand(Commands))
        return;
}

} // namespace adppg::runtime
