#include "Startup.h"

#include "Collectives/Launcher.h"
#include "Collectives/Messages/Failure.h"
#include "Collectives/ResourceLimits.h"
#include "Descriptors.h"
#include "Input.h"
#include "LibcState.h"
#include "Memory/Heap.h"
#include "MpiExitHandlers.h"
#include "SingleProcess.h"
#include "Symbols.h"
#include "TeamStartup.h"
#include "Termination.h"
#include "Threads/ThreadPool.h"
#include "adppg/collectives.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <sys/wait.h>
#include <unistd.h>

namespace adppg::process {
namespace {

/// Identifies the executable and the libraries that call the runtime.
std::size_t hashBuildIds() {
  std::string Ids;
  for (const LoadedObject &Object : LoadedObject::findAll()) {
    bool IsCompared = Object.getFileName().empty();
    Object.forEachImport([&](std::string_view Name, void *&) {
      IsCompared |= Name.starts_with("_ZN5adppg");
    });
    if (IsCompared)
      for (std::string_view Bytes : Object.getIdentifyingBytes())
        Ids += Bytes;
  }
  return std::hash<std::string>()(Ids);
}

/// Collective. Rank 0 sends the addresses of code and variables.
void checkBuildIds(std::size_t Hash) {
  std::vector<std::size_t> Hashes(collectives::size());
  transport::getBackend().gatherAll(transport::Scope::Job, &Hash, Hashes.data(),
                                    sizeof Hash);
  auto Last = std::ranges::adjacent_find(Hashes, std::not_equal_to());
  if (Last == Hashes.end())
    return;
  if (collectives::rank() == 0)
    collectives::fail("every rank must run the same executable and libraries, "
                      "but the build ID on rank %td differs from rank 0's",
                      Last - Hashes.begin() + 1);
  collectives::barrier(); // Until rank 0 ends the job.
}

/// A worker never runs the program's call of setrlimit().
void raiseStackLimit() {
  rlimit Limit{};
  getrlimit(RLIMIT_STACK, &Limit);
  Limit.rlim_cur =
      std::max<rlim_t>(Limit.rlim_cur, collectives::getStackReservation(1));
  setrlimit(RLIMIT_STACK, &Limit);
}

void startSingleProcess() {
  transport::setBackend(getSingleProcessBackend());
  collectives::start();
}

/// MPI allocates with the program's own malloc, if it has one, and would
/// exhaust a fixed arena. A child process tests that, as an arena may never
/// free.
bool hasLimitedAllocator() {
  constexpr int BlockCount = 64;
  constexpr std::size_t BlockBytes = 8 << 20;
  if (runtime::isAllocatorInterposed())
    return false;
  const pid_t Child = fork();
  if (Child == 0) {
    for (int Stream : {STDOUT_FILENO, STDERR_FILENO})
      closeDescriptor(Stream);
    for (int Count = 0; Count < BlockCount; ++Count)
      if (void *volatile Block = std::malloc(BlockBytes); !Block)
        endProcess(EXIT_FAILURE);
    endProcess(EXIT_SUCCESS);
  }
  int Status = 0;
  return Child > 0 && waitpid(Child, &Status, 0) == Child && Status != 0;
}

/// Runs the program on rank 0 alone. No rank starts MPI.
void startWithoutWorkers(const SavedLibcState &State) {
  if (collectives::getLaunchedRank(environ) > 0)
    endProcess(EXIT_SUCCESS);
  std::fputs("adppg: warning: only rank 0 runs: MPI needs more memory than the "
             "program's own malloc provides\n",
             stderr);
  State.restoreEnvironment();
  startSingleProcess();
}

void startMpi() {
  std::size_t BuildIdHash = hashBuildIds();
  transport::getBackend(); // Loads the library.
  MpiExitHandlerCapture Capture;
  collectives::start();
  checkBuildIds(BuildIdHash);
  if (collectives::rank() > 0)
    raiseStackLimit();
}

} // namespace

bool startJob() {
  SymbolIsolation Symbols;
  if (!collectives::hasLauncher()) {
    startSingleProcess();
    runtime::initializeThreadCount();
    return false;
  }
  const bool HasLimitedAllocator =
      collectives::getLaunchedRank(environ) >= 0 && hasLimitedAllocator();
  DescriptorIsolation Descriptors;
  SavedLibcState State;
  // The program's thread-local variables may fill a default stack.
  const collectives::DefaultStackExtension Extension(2 << 20);
  if (collectives::getLaunchedProcessCount() > 1)
    prepareTeam();
  drainInput();
  if (collectives::getLaunchedProcessCount() == 1)
    startSingleProcess();
  else if (HasLimitedAllocator)
    startWithoutWorkers(State);
  else
    startMpi();
  runtime::initializeThreadCount();
  return true;
}

} // namespace adppg::process
