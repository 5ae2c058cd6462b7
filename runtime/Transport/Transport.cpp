#include "adppg/transport.h"

#ifndef OMPI_SKIP_MPICXX
#define OMPI_SKIP_MPICXX 1
#endif
#ifndef MPICH_SKIP_MPICXX
#define MPICH_SKIP_MPICXX 1
#endif
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <mpi.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace adppg {
namespace transport {
namespace {

enum : int { Tag, CounterRequestTag, CounterReplyTag };

bool OwnsMpi, Aborting;
MPI_Comm Job, Host, Node;
bool NodeIsHost;
MPI_Win Memory, Counter;
bool HasMemory, HasCounter;
enum { CounterCell, MarkCell, Cells };
/// Adds to the counter, or raises the mark.
struct Update {
  long long Cell, Operand;
};
/// Rank 0's cells, where there is no window for them.
long long Served[Cells];

MPI_Comm communicator(Scope Of) {
  return Of == Scope::Job ? Job : Of == Scope::Host ? Host : Node;
}

MPI_Request *handle(Request &Of) {
  static_assert(sizeof(MPI_Request) <= sizeof Of.Handle, "handle too small");
  return reinterpret_cast<MPI_Request *>(Of.Handle);
}

#ifdef OPEN_MPI
/// Whether the MCA parameter file whose path is \p Prefix and \p Suffix gives
/// \p Framework a value. If so, \p Value receives it.
bool readParameter(const char *Prefix, const char *Suffix,
                   const char *Framework, char (&Value)[256]) {
  char Line[4096], Name[256];
  snprintf(Line, sizeof Line, "%s%s", Prefix ? Prefix : "", Suffix);
  FILE *Stream = Prefix ? fopen(Line, "re") : nullptr;
  if (!Stream)
    return false;
  bool Found = false;
  while (!Found && fgets(Line, sizeof Line, Stream))
    Found = sscanf(Line, " %255[a-z_] = %255[^#\n]", Name, Value) == 2 &&
            strcmp(Name, Framework) == 0;
  fclose(Stream);
  return Found;
}

/// Whether the user's or the site's parameter file selects components of
/// \p Framework. Open MPI can be asked only after a slow initialization.
bool readConfiguration(const char *Framework, char (&Value)[256]) {
  char LibraryDirectory[4096] = "";
  Dl_info Library;
  if (dladdr(reinterpret_cast<void *>(&PMPI_Init), &Library))
    snprintf(LibraryDirectory, sizeof LibraryDirectory, "%s",
             Library.dli_fname);
  if (char *Slash = strrchr(LibraryDirectory, '/'))
    *Slash = '\0';
  char SiteFile[4200];
  snprintf(SiteFile, sizeof SiteFile, "%s/../etc/openmpi-mca-params.conf",
           LibraryDirectory);
  // An installation with its own prefix does not read the distribution's file.
  const char *SystemDirectory =
      access(SiteFile, F_OK) ? "/etc/openmpi" : nullptr;
  const char *const Files[][2] = {
      {getenv("OMPI_MCA_mca_base_param_files"), ""},
      {getenv("HOME"), "/.openmpi/mca-params.conf"},
      {getenv("OPAL_SYSCONFDIR"), "/openmpi-mca-params.conf"},
      {getenv("MPI_SYSCONFIG"), "/openmpi-mca-params.conf"},
      {SiteFile, ""},
      {SystemDirectory, "/openmpi-mca-params.conf"}};
  for (const auto &File : Files)
    if (readParameter(File[0], File[1], Framework, Value))
      return true;
  return false;
}

/// Selects the components of an MCA framework while it lives, unless that
/// would contradict the environment or a parameter file.
class DefaultComponents {
public:
  DefaultComponents(const char *Variable, const char *Selection, bool Enabled) {
    if (!Enabled || getenv(Variable))
      return;
    char Configured[256];
    // A list of exclusions permits every component that it does not name.
    if (readConfiguration(Variable + strlen("OMPI_MCA_"), Configured) &&
        (Configured[0] != '^' || Selection[0] == '^' ||
         strstr(Configured, Selection)))
      return;
    setenv(Variable, Selection, 0);
    DefinedVariable = Variable;
  }
  ~DefaultComponents() {
    if (DefinedVariable)
      unsetenv(DefinedVariable);
  }

private:
  const char *DefinedVariable = nullptr;
};
#endif

void startMpi() {
#ifdef OPEN_MPI
  // On one host, Open MPI need neither look for fabrics nor start a daemon,
  // which is nine tenths of its start-up time.
  const char *Ranks = getenv("OMPI_COMM_WORLD_SIZE");
  const char *Local = getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
  bool Alone = !Ranks && !getenv("PMIX_RANK") && !getenv("PMI_RANK") &&
               !getenv("SLURM_PROCID");
  bool OneHost = Alone || (Ranks && Local && strcmp(Ranks, Local) == 0);
  DefaultComponents NoFabrics("OMPI_MCA_pml", "ob1", OneHost);
  // Without an RDMA device, this component prints an error for each window.
  DefaultComponents NoUcxWindows(
      "OMPI_MCA_osc", "^ucx",
      OneHost || access("/sys/class/infiniband", F_OK) != 0);
  DefaultComponents NoDaemon("OMPI_MCA_ess_singleton_isolated", "1", Alone);
#endif
  // Any thread of the program may call exit(), and so stop the other ranks.
  int Provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &Provided);
}

long long serve(Update Asked) {
  long long Old = Served[Asked.Cell];
  if (Asked.Cell == CounterCell)
    Served[CounterCell] += Asked.Operand;
  else if (Asked.Operand > Old)
    Served[MarkCell] = Asked.Operand;
  return Old;
}

long long updateCell(Update Asked, MPI_Op How) {
  long long Old = 0;
  MPI_Fetch_and_op(&Asked.Operand, &Old, MPI_LONG_LONG, 0, Asked.Cell, How,
                   Counter);
  MPI_Win_flush(0, Counter);
  return Old;
}

class MpiBackend final : public Backend {
public:
  void start() override {
    int Started = 0;
    MPI_Initialized(&Started);
    OwnsMpi = !Started;
    if (OwnsMpi)
      startMpi();
    MPI_Comm_dup(MPI_COMM_WORLD, &Job);
    MPI_Comm_set_errhandler(Job, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_split_type(Job, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &Host);
    Node = Host;
    NodeIsHost = true;
  }

  void finish() override {
    if (HasCounter) {
      MPI_Win_unlock_all(Counter);
      MPI_Win_free(&Counter);
    }
    if (HasMemory) {
      MPI_Win_unlock_all(Memory);
      MPI_Win_free(&Memory);
    }
    HasCounter = HasMemory = false;
    if (!NodeIsHost)
      MPI_Comm_free(&Node);
    MPI_Comm_free(&Host);
    MPI_Comm_free(&Job);
    if (OwnsMpi)
      MPI_Finalize();
  }

  void abort(int Status) override {
    Aborting = true;
    int Started = 0, Finished = 0;
    MPI_Initialized(&Started);
    MPI_Finalized(&Finished);
    // SimGrid's MPI_Abort drops the status, and all its ranks are this process.
    if (isSimulated())
      syscall(SYS_exit_group, Status);
    if (Started && !Finished)
      MPI_Abort(MPI_COMM_WORLD, Status);
    _exit(Status);
  }

  bool isAborting() override { return Aborting; }

  bool allowsThreads() override {
    int Provided = MPI_THREAD_SINGLE;
    MPI_Query_thread(&Provided);
    return Provided >= MPI_THREAD_FUNNELED;
  }

  bool isSimulated() override {
#ifdef SMPI_H
    return true;
#else
    return false;
#endif
  }

  int getRank(Scope In) override {
    int Rank = 0;
    MPI_Comm_rank(communicator(In), &Rank);
    return Rank;
  }

  int getSize(Scope Of) override {
    int Size = 0;
    MPI_Comm_size(communicator(Of), &Size);
    return Size;
  }

  int formNodes(int Limit) override {
    NodeIsHost = getSize(Scope::Host) <= Limit;
    if (!NodeIsHost)
      MPI_Comm_split(Host, getRank(Scope::Host) / Limit, 0, &Node);
    int Lowest = getRank(Scope::Job);
    MPI_Bcast(&Lowest, 1, MPI_INT, 0, Node);
    return Lowest;
  }

  void broadcast(void *Data, int Size) override {
    MPI_Bcast(Data, Size, MPI_BYTE, 0, Job);
  }

  void gatherAll(Scope In, const void *Mine, void *All,
                 int SizeOfEach) override {
    MPI_Allgather(Mine, SizeOfEach, MPI_BYTE, All, SizeOfEach, MPI_BYTE,
                  communicator(In));
  }

  void *shareMemory(std::size_t Size) override {
    auto Bytes = static_cast<MPI_Aint>(getRank(Scope::Node) == 0 ? Size : 0);
    void *Start = nullptr;
    int Unit = 1;
    MPI_Win_allocate_shared(Bytes, Unit, MPI_INFO_NULL, Node, &Start, &Memory);
    MPI_Win_shared_query(Memory, 0, &Bytes, &Unit, &Start);
    // MPI defines loads and stores only within an epoch.
    MPI_Win_lock_all(MPI_MODE_NOCHECK, Memory);
    HasMemory = true;
    return Start;
  }

  void publishMemory() override {
    if (HasMemory)
      MPI_Win_sync(Memory);
    MPI_Barrier(Node);
    if (HasMemory)
      MPI_Win_sync(Memory);
  }

  Request send(int To, const void *Data, int Size, bool Synchronous) override {
    Request Result;
    if (Synchronous)
      MPI_Issend(Data, Size, MPI_BYTE, To, Tag, Job, handle(Result));
    else
      MPI_Isend(Data, Size, MPI_BYTE, To, Tag, Job, handle(Result));
    return Result;
  }

  Request receive(int From, void *Data, int Capacity) override {
    Request Result;
    MPI_Irecv(Data, Capacity, MPI_BYTE, From, Tag, Job, handle(Result));
    return Result;
  }

  bool test(Request &Pending) override {
    int Ended = 1;
    if (isSimulated())
      MPI_Wait(handle(Pending), MPI_STATUS_IGNORE);
    else
      MPI_Test(handle(Pending), &Ended, MPI_STATUS_IGNORE);
    return Ended != 0;
  }

  void progress() override {
    for (;;) {
      int Found = 0;
      MPI_Status Asked;
      MPI_Iprobe(MPI_ANY_SOURCE, CounterRequestTag, Job, &Found, &Asked);
      if (!Found)
        return;
      Update Wanted{};
      MPI_Recv(&Wanted, 2, MPI_LONG_LONG, Asked.MPI_SOURCE, CounterRequestTag,
               Job, MPI_STATUS_IGNORE);
      long long Old = serve(Wanted);
      MPI_Send(&Old, 1, MPI_LONG_LONG, Asked.MPI_SOURCE, CounterReplyTag, Job);
    }
  }

  double getMicroseconds() override { return MPI_Wtime() * 1e6; }

  void createCounter() override {
    // Debian's Open MPI, for one, has no one-sided operations over TCP.
    long long *Value = nullptr;
    MPI_Comm_set_errhandler(Job, MPI_ERRORS_RETURN);
    HasCounter = MPI_Win_allocate(sizeof Served, sizeof *Value, MPI_INFO_NULL,
                                  Job, &Value, &Counter) == MPI_SUCCESS;
    MPI_Comm_set_errhandler(Job, MPI_ERRORS_ARE_FATAL);
    if (HasCounter)
      MPI_Win_lock_all(MPI_MODE_NOCHECK, Counter);
    if (HasCounter && getRank(Scope::Job) == 0)
      for (int Cell = 0; Cell < Cells; ++Cell)
        updateCell({Cell, 0}, MPI_REPLACE);
    // No rank may use the cells before they are cleared.
    int Ranks = HasCounter;
    MPI_Allreduce(MPI_IN_PLACE, &Ranks, 1, MPI_INT, MPI_SUM, Job);
    // A window that only some ranks have can be neither used nor freed.
    HasCounter = Ranks == getSize(Scope::Job);
  }

  void setCounter(long long Value) override {
    Served[CounterCell] = Value;
    if (HasCounter)
      updateCell({CounterCell, Value}, MPI_REPLACE);
  }

  long long fetchAndAdd(long long Amount) override {
    return update({CounterCell, Amount});
  }

  long long raiseMark(long long Value) override {
    return update({MarkCell, Value});
  }

private:
  long long update(Update Asked) {
    bool Serves = getRank(Scope::Job) == 0;
    if (Serves && !isSimulated())
      progress();
    if (HasCounter)
      return updateCell(Asked, Asked.Cell == CounterCell ? MPI_SUM : MPI_MAX);
    if (Serves)
      return serve(Asked);
    long long Old = 0;
    MPI_Sendrecv(&Asked, 2, MPI_LONG_LONG, 0, CounterRequestTag, &Old, 1,
                 MPI_LONG_LONG, 0, CounterReplyTag, Job, MPI_STATUS_IGNORE);
    return Old;
  }
};

MpiBackend Instance;

} // namespace
} // namespace transport
} // namespace adppg

adppg::transport::Backend *adppg_get_mpi_backend() {
  return &adppg::transport::Instance;
}
