// The entry points by which a rank starts and ends.
#include "Collectives/Launcher.h"
#include "Control/Root.h"
#include "Control/Worker.h"
#include "DsoHandle.h"
#include "Input.h"
#include "LibraryConstructors.h"
#include "Memory/Sanitizers.h"
#include "Signals.h"
#include "Startup.h"
#include "Symbols.h"
#include "System/Interpose.h"
#include "TeamStartup.h"
#include "Termination.h"
#include "Threads/Team.h"
#include "Threads/ThreadPool.h"
#include "adppg/collectives.h"

#include <cerrno>
#include <cfenv>
#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <cxxabi.h>
#include <pthread.h>
#include <unistd.h>

/// adppg/simgrid.h's name for the program's main.
extern "C" [[gnu::weak]] int adppg_program_main(int, char **, char **);

namespace adppg::process {
namespace {

using namespace runtime;

bool isBuiltForSimGrid() { return adppg_program_main != nullptr; }

void onExit(int Status, void *) {
  // A launcher may end rank 0 as soon as another rank has gone.
  if (isRootProcess()) {
    std::fflush(nullptr);
    checkLeaksNow();
  }
  leaveJob(Status);
}

/// After pthread_exit() the process lasts as long as any thread, and MPI's own
/// last until it is finalized.
void leaveWithMainThread() {
  pthread_key_t Key{};
  pthread_key_create(&Key, [](void *) {
    checkLeaksNow();
    stopWorkers();
    runtime::stopTeamThreads();
    noteMainThreadExit();
  });
  pthread_setspecific(Key, &Key);
}

void onFork() {
  detail::Thread = {};
  stopTrackingBlocks();
}

/// Returns whether this is rank 0; a worker returns once the job is over.
bool joinJob(std::vector<Module> Modules) {
  int SavedErrno = errno;
  std::fenv_t FloatingPointEnvironment;
  std::feholdexcept(&FloatingPointEnvironment);
  if (isBuiltForSimGrid()) {
    collectives::start();
    // Simulated ranks would all get the signal handlers of the last.
    registerRank(/*CatchesFaults=*/false);
  } else {
    const std::vector<LoadedObject> ProgramObjects = LoadedObject::findAll();
    bool HasLauncher = startJob();
    registerRank(/*CatchesFaults=*/HasLauncher);
    formTeam(ProgramObjects);
  }
  if ((collectives::size() == 1 && getThreadCount() == 1) ||
      collectives::rank())
    stopTrackingBlocks();
  if (collectives::rank()) {
    runOnWorkerStack([&] { runWorkerLoop(Modules); });
    finishWorker();
    return false;
  }

  Settings Config = Settings::readEnvironment(collectives::size());
  startRoot(std::move(Modules), Config);
  pthread_atfork(nullptr, nullptr, onFork);
  // Registered before the program's handlers, so they run after those.
  if (!collectives::simulated()) {
    on_exit(onExit, nullptr);
    leaveWithMainThread();
  }
  std::at_quick_exit([] { leaveJob(EXIT_FAILURE); });
  if (!Config.ErrorMessage.empty()) {
    std::fprintf(stderr, "adppg: error: %s\n", Config.ErrorMessage.c_str());
    std::exit(EXIT_FAILURE);
  }
  std::fesetenv(&FloatingPointEnvironment);
  errno = SavedErrno;
  return true;
}

/// A simulated rank is a copy of the program in SimGrid's process. It starts
/// with main, and must end by returning from there.
struct SimulatedRank {
  std::vector<Module> Modules;
  std::jmp_buf Exited;
  int Status = EXIT_SUCCESS;
} *Simulated = nullptr;

void startRuntime() {
  PermanentAllocations Permanent;
  int SavedErrno = errno;
  if (!isBuiltForSimGrid())
    bindRuntimeImports();
  resolveSignalFunctions();
  restoreLibraryEffects();
  detail::Thread =
      {}; // A loaded copy's thread-local variables do not exist until now.
  // The libraries that MPI loads later are not the program's.
  std::vector<Module> Modules = Module::findAll();
  errno = SavedErrno;
  if (isBuiltForSimGrid()) {
    // SimGrid removes the copy's file before main, so its symbols are read now.
    for (Module &LoadedModule : Modules)
      if (LoadedModule.Name.empty() || LoadedModule.Name == "/thread")
        LoadedModule.findVariable(0);
    Simulated = new SimulatedRank{std::move(Modules)};
  } else if (!joinJob(std::move(Modules))) {
    endProcess(EXIT_SUCCESS);
  }
}

constinit NextSymbol<void(int)> Exit("exit"), QuickExit("quick_exit");

} // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

/// Starts the runtime; on a real worker it never returns. If the program and
/// its libraries each have a copy, all of them call the same one.
void adppg_runtime() {
  static bool Started = false;
  if (!std::exchange(Started, true))
    startRuntime();
}

/// Runs before every constructor, in an executable that adppg-cc has linked.
void adppg_preinitialize(int, char **, char **Environment) {
  bindRuntimeImports();
  if (collectives::getLaunchedRank(Environment) > 0)
    suppressLibraryEffects();
}

/// Replaces the program's main under SimGrid.
int adppg_simulated_main(int ArgumentCount, char **Arguments) {
  if (!setjmp(Simulated->Exited)) {
    if (!joinJob(std::move(Simulated->Modules)))
      return EXIT_SUCCESS;
    std::exit(adppg_program_main(ArgumentCount, Arguments, environ));
  }
  abi::__cxa_finalize(&__dso_handle); // Runs this copy's exit handlers.
  onExit(Simulated->Status, nullptr);
  return Simulated->Status;
}

[[gnu::weak]] void exit(int Status) noexcept {
  prepareToTerminate({Termination::Exit, Status});
  if (Simulated && isRootProcess()) {
    Simulated->Status = Status;
    std::longjmp(Simulated->Exited, 1);
  }
  (*Exit)(Status);
  __builtin_unreachable();
}

[[gnu::weak]] void quick_exit(int Status) noexcept {
  prepareToTerminate({Termination::QuickExit, Status});
  (*QuickExit)(Status);
  __builtin_unreachable();
}

[[gnu::weak]] void _exit(int Status) {
  prepareToTerminate({Termination::ImmediateExit, Status});
  leaveJob(Status);
  endProcess(Status);
}

[[gnu::weak]] void _Exit(int Status) noexcept { _exit(Status); }
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

/// Before the program's own constructors, which only rank 0 must run.
[[gnu::constructor(101)]] static void startEarly() {
  void (*volatile Interposable)() = adppg_runtime;
  Interposable();
}

} // namespace adppg::process
