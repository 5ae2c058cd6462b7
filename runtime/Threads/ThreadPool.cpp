#include "ThreadPool.h"

#include "Body/BodyScope.h"
#include "Collectives/Messages/Failure.h"
#include "Collectives/ResourceLimits.h"
#include "System/SignalContext.h"
#include "adppg/collectives.h"
#include "adppg/transport.h"

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <pthread.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <utility>
#include <vector>

namespace adppg::runtime {
namespace {

/// Loaded with dlopen() rather than linked: under OMP_PROC_BIND the library
/// pins the process to the first core of its affinity mask at startup, and
/// ranks may share that mask.
class OpenMpLibrary {
public:
  /// What `#pragma omp parallel num_threads(Threads)` compiles to.
  void (*RunParallel)(void (*Region)(void *), void *Data, unsigned ThreadCount,
                      unsigned Flags);
  int (*GetThreadNumber)(), (*GetTeamSize)(), (*PauseResources)(int Kind);
  int (*GetBindPolicy)(), (*GetPlaceCount)(), (*GetPlaceSize)(int Place);
  void (*GetPlaceCores)(int Place, int *Cores);

  OpenMpLibrary() {
    loadSymbol(RunParallel, "GOMP_parallel");
    loadSymbol(GetThreadNumber, "omp_get_thread_num");
    loadSymbol(GetTeamSize, "omp_get_num_threads");
    loadSymbol(PauseResources, "omp_pause_resource_all");
    loadSymbol(GetBindPolicy, "omp_get_proc_bind");
    loadSymbol(GetPlaceCount, "omp_get_num_places");
    loadSymbol(GetPlaceSize, "omp_get_place_num_procs");
    loadSymbol(GetPlaceCores, "omp_get_place_proc_ids");
  }

private:
  template <class Function>
  void loadSymbol(Function *&Pointer, const char *Name) {
    Pointer =
        Library ? reinterpret_cast<Function *>(dlsym(Library, Name)) : nullptr;
    if (!Pointer)
      collectives::fail("cannot start threads: %s; set OMP_NUM_THREADS=1",
                        dlerror());
  }

  void *Library = dlopen("libgomp.so.1", RTLD_NOW);
};

int ThreadsPerRank = 1;
const OpenMpLibrary *OpenMp = nullptr;
bool HasStartedThreads = false;
rlim_t ThreadStackLimit = 0;
/// Makes omp_pause_resource_all() terminate the threads.
constexpr int SoftPause = 1;
pthread_t MainThread;
thread_local bool IsHelperThread = false;

/// Returns the first number in OMP_NUM_THREADS (later ones are for nested
/// regions), or 0 if it is unset or invalid. OpenMP itself reports an invalid
/// value.
int getRequestedThreadCount() {
  const char *Text = std::getenv("OMP_NUM_THREADS");
  int Count = 0;
  char Separator = ',';
  if (Text)
    std::sscanf(Text, "%9d %c", &Count, &Separator);
  return Separator == ',' ? std::max(Count, 0) : 0;
}

/// Creates OpenMP's threads, or recreates them if the program has raised its
/// stack limit above their stack size. The program's own threads keep the
/// default size.
void startThreads() {
  rlimit Limit{};
  getrlimit(RLIMIT_STACK, &Limit);
  if (HasStartedThreads && Limit.rlim_cur <= ThreadStackLimit) [[likely]]
    return;
  if (HasStartedThreads)
    OpenMp->PauseResources(SoftPause);
  ThreadStackLimit = Limit.rlim_cur;
  // The default size includes the thread-local variables.
  const collectives::DefaultStackExtension Extension(
      Limit.rlim_cur == RLIM_INFINITY
          ? collectives::getStackReservation(ThreadsPerRank)
          : Limit.rlim_cur);
  OpenMp->RunParallel([](void *) {}, nullptr, ThreadsPerRank, 0);
  HasStartedThreads = true;
}

sigset_t getHelperSignalMask() {
  sigset_t Blocked;
  sigfillset(&Blocked);
  for (int Fault : FaultSignals)
    sigdelset(&Blocked, Fault);
  return Blocked;
}

/// Blocks all signals except faults on a helper thread, and installs an
/// alternate signal stack for reporting stack overflow.
struct HelperSignalSetup {
  HelperSignalSetup() {
    const sigset_t Blocked = getHelperSignalMask();
    pthread_sigmask(SIG_BLOCK, &Blocked, nullptr);
    stack_t AlternateStack{StackMemory.data(), 0, StackMemory.size()};
    sigaltstack(&AlternateStack, &PreviousStack);
  }
  HelperSignalSetup(const HelperSignalSetup &) = delete;
  ~HelperSignalSetup() { sigaltstack(&PreviousStack, nullptr); }

  stack_t PreviousStack{};
  std::vector<char> StackMemory = std::vector<char>(1 << 16);
};

struct ParallelRegion {
  Integer Count;
  FunctionRef<void(Integer)> Callback;
  std::fenv_t Environment;
  alignas(64) std::atomic<Integer> ClaimedCount = 0;
  std::atomic<int> RaisedExceptions = 0;

  void runTasks(int ThreadNumber) {
    int ThreadCount = OpenMp->GetTeamSize();
    for (Integer Index = ThreadNumber; Index < Count;
         Index = (Count > ThreadCount) ? ThreadCount + ClaimedCount++ : Count)
      Callback(Index);
  }

  void runOnHelperThread(int ThreadNumber) {
    thread_local const HelperSignalSetup SignalSetup;
    // The program's own parallel regions use the same threads.
    std::fenv_t SavedEnvironment;
    std::fegetenv(&SavedEnvironment);
    std::fesetenv(&Environment);
    IsHelperThread = true;
    runTasks(ThreadNumber);
    IsHelperThread = false;
    RaisedExceptions |= std::fetestexcept(FE_ALL_EXCEPT);
    std::fesetenv(&SavedEnvironment);
  }

  static void runOnThread(void *Context) {
    auto &Region = *static_cast<ParallelRegion *>(Context);
    if (int ThreadNumber = OpenMp->GetThreadNumber())
      Region.runOnHelperThread(ThreadNumber);
    else
      Region.runTasks(ThreadNumber);
  }
};

} // namespace

void initializeThreadCount() {
  MainThread = pthread_self();
  struct RankResources {
    int RequestedThreads, CoreCount, AllowsThreads;
  } LocalResources{getRequestedThreadCount(), collectives::ownCores(),
                   transport::getBackend().allowsThreads()};
  std::vector<RankResources> AllResources(collectives::size());
  transport::getBackend().gatherAll(transport::Scope::Job, &LocalResources,
                                    AllResources.data(), sizeof LocalResources);
  if (!std::ranges::all_of(AllResources, &RankResources::AllowsThreads))
    return;
  // Launchers need not pass the environment to other hosts.
  ThreadsPerRank =
      AllResources.front().RequestedThreads
          ? AllResources.front().RequestedThreads
          : std::ranges::min(AllResources, {}, &RankResources::CoreCount)
                .CoreCount;
  if (ThreadsPerRank == 1)
    return;
  OpenMp = new OpenMpLibrary;
  // After fork(), a parallel region in the child would wait for threads that do
  // not exist.
  pthread_atfork(
      [] {
        OpenMp->PauseResources(SoftPause);
        HasStartedThreads = false;
      },
      nullptr, nullptr);
}

int getThreadCount() { return ThreadsPerRank; }

void forEachOnThreads(Integer Count, FunctionRef<void(Integer)> Callback) {
  startThreads();
  ParallelRegion Region{Count, Callback};
  std::fegetenv(&Region.Environment);
  // Use a constant team size: OpenMP terminates the threads that a smaller team
  // does not use.
  OpenMp->RunParallel(ParallelRegion::runOnThread, &Region, ThreadsPerRank, 0);
  raiseNewExceptions(Region.RaisedExceptions);
}

void raiseNewExceptions(int Exceptions) {
  if (int New = Exceptions ? Exceptions & ~std::fetestexcept(FE_ALL_EXCEPT) : 0)
    std::feraiseexcept(New);
}

bool mayThreadsSpin() {
  const char *Policy = std::getenv("OMP_WAIT_POLICY");
  // OpenMP may have bound the main thread before its cores were counted.
  const int CoreCount =
      std::max(collectives::ownCores(), OpenMp ? OpenMp->GetPlaceCount() : 0);
  return !collectives::oversubscribed() && ThreadsPerRank <= CoreCount &&
         !(Policy && strcasecmp(Policy, "passive") == 0);
}

cpu_set_t getThreadCores(int ThreadNumber) {
  cpu_set_t Set{};
  if (!OpenMp || !OpenMp->GetBindPolicy() || !OpenMp->GetPlaceCount())
    return Set;
  const int Place = ThreadNumber % OpenMp->GetPlaceCount();
  std::vector<int> Cores(OpenMp->GetPlaceSize(Place));
  OpenMp->GetPlaceCores(Place, Cores.data());
  for (int Core : Cores)
    CPU_SET(Core, &Set);
  return Set;
}

/// Gives \p Attributes a stack of \p ExtraBytes more than the default, which
/// the program's thread-local variables may fill. Keeps the default on failure.
static void allocateStack(pthread_attr_t &Attributes, std::size_t ExtraBytes) {
  std::size_t Size = 0;
  pthread_attr_getstacksize(&Attributes, &Size);
  Size += ExtraBytes;
  // Unlike the C library's stacks, this does not count towards RLIMIT_DATA.
  void *Stack =
      mmap(nullptr, Size, PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_GROWSDOWN, -1, 0);
  if (Stack == MAP_FAILED)
    return;
  // The interposed mprotect() would take the guard page for the program's.
  syscall(SYS_mprotect, Stack, getpagesize(), PROT_NONE);
  pthread_attr_setstack(&Attributes, Stack, Size);
}

void startHelperThread(std::function<void()> Routine, const cpu_set_t &Cores,
                       bool RunsLoops) {
  using ThreadStart = std::pair<std::function<void()>, cpu_set_t>;
  auto RunThread = [](void *Argument) -> void * {
    const auto &[Routine, Cores] = *static_cast<ThreadStart *>(Argument);
    // The kernel rejects an empty set.
    sched_setaffinity(0, sizeof Cores, &Cores);
    const HelperSignalSetup SignalSetup;
    IsHelperThread = true;
    Routine();
    return nullptr;
  };
  pthread_attr_t Attributes;
  pthread_attr_init(&Attributes);
  allocateStack(Attributes,
                !RunsLoops ? 1 << 20
                           : collectives::getStackReservation(ThreadsPerRank));
  // A signal for the program must not arrive before HelperSignalSetup.
  sigset_t Blocked = getHelperSignalMask(), CallerMask;
  pthread_sigmask(SIG_SETMASK, &Blocked, &CallerMask);
  // hasProgramThreads() must not count it.
  const detail::ThreadState CallerState = std::exchange(detail::Thread, {});
  pthread_t Thread{};
  const int Error = pthread_create(&Thread, &Attributes, RunThread,
                                   new ThreadStart(std::move(Routine), Cores));
  detail::Thread = CallerState;
  pthread_attr_destroy(&Attributes);
  pthread_sigmask(SIG_SETMASK, &CallerMask, nullptr);
  if (Error)
    collectives::fail("cannot start threads: %s; set OMP_NUM_THREADS=1",
                      std::strerror(Error));
}

void forwardSignalToMainThread(int Signal) {
  static constinit std::atomic_flag IsForwarded;
  static constinit std::atomic<const BodyScope *> HelperScope = nullptr;
  if (!IsHelperThread) {
    // Never destroyed, as the job is ending.
    alignas(BodyScope) static std::byte Storage[sizeof(BodyScope)];
    if (const BodyScope *Scope = HelperScope)
      new (Storage) BodyScope(Scope->Site, /*IsParallel=*/true);
    return;
  }
  if (!IsForwarded.test_and_set()) {
    HelperScope = BodyScope::getOutermost();
    pthread_kill(MainThread, Signal);
  }
  for (;;)
    pause();
}

} // namespace adppg::runtime
