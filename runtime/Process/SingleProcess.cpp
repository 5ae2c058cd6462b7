#include "SingleProcess.h"

#include "Collectives/Messages/Failure.h"

#include <cstring>
#include <sys/syscall.h>
#include <unistd.h>

namespace adppg::process {
namespace {

using transport::Request;
using transport::Scope;

[[noreturn]] void failWithoutMpi() {
  collectives::fail("a job of one rank used an operation that needs MPI");
}

class SingleProcessBackend final : public transport::Backend {
public:
  void start() override {}
  void finish() override {}
  void abort(int Status) override { syscall(SYS_exit_group, Status); }
  bool isAborting() override { return false; }
  bool isSimulated() override { return false; }
  bool allowsThreads() override { return true; }

  int getRank(Scope) override { return 0; }
  int getSize(Scope) override { return 1; }
  int formNodes(int) override { return 0; }
  void broadcast(void *, int) override {}
  void gatherAll(Scope, const void *LocalData, void *GatheredData,
                 int Size) override {
    std::memcpy(GatheredData, LocalData, Size);
  }
  void progress() override {}

  // The collectives use the rest only between ranks.
  void *shareMemory(std::size_t) override { failWithoutMpi(); }
  void publishMemory() override { failWithoutMpi(); }
  Request send(int, const void *, int, bool) override { failWithoutMpi(); }
  Request receive(int, void *, int) override { failWithoutMpi(); }
  bool test(Request &) override { failWithoutMpi(); }
  double getMicroseconds() override { failWithoutMpi(); }
  void createCounter() override { failWithoutMpi(); }
  void setCounter(long long) override { failWithoutMpi(); }
  long long fetchAndAdd(long long) override { failWithoutMpi(); }
  long long raiseMark(long long) override { failWithoutMpi(); }
};

constinit SingleProcessBackend Instance;

} // namespace

transport::Backend &getSingleProcessBackend() { return Instance; }

} // namespace adppg::process
