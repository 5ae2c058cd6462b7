// All that the runtime asks of MPI. Its one source file is compiled against the
// user's MPI at every link, so it includes next to nothing. It is C++11.
#ifndef ADPPG_TRANSPORT_H
#define ADPPG_TRANSPORT_H

#include <cstddef>

namespace adppg {
namespace transport {

enum class Scope {
  Job,
  Host, ///< The ranks that could share memory with this one.
  Node, ///< Those that do. Defined once formNodes() is called.
};

struct Request {
  alignas(void *) unsigned char Handle[sizeof(void *)];
};

/// An implementation has static storage duration, and is never destroyed.
class Backend {
public:
  /// Starts MPI unless it has been; finish() ends it only if this began it.
  virtual void start() = 0;
  virtual void finish() = 0;
  /// Ends every rank with \p Status. Does not return.
  virtual void abort(int Status) = 0;
  /// Whether abort() is under way. MPI ends it by calling exit() or _exit().
  virtual bool isAborting() = 0;
  /// Whether this is SimGrid, where polling costs simulated time.
  virtual bool isSimulated() = 0;
  /// Whether the process may have threads that make no MPI calls.
  virtual bool allowsThreads() = 0;

  //===-- Setting up: collective, and may spin ----------------------------===//

  virtual int getRank(Scope) = 0;
  virtual int getSize(Scope) = 0;
  /// Cuts each host into nodes of at most \p Limit ranks. Returns the lowest
  /// rank of the job in this one.
  virtual int formNodes(int Limit) = 0;
  virtual void broadcast(void *Data, int Size) = 0;
  virtual void gatherAll(Scope, const void *Mine, void *All,
                         int SizeOfEach) = 0;
  /// Maps the same \p Size bytes, not cleared, into every rank of the node.
  virtual void *shareMemory(std::size_t Size) = 0;
  /// Lets the node's ranks see what each has stored in shared memory. Atomics
  /// do from then on.
  virtual void publishMemory() = 0;

  //===-- Messages: between two ranks they arrive in order ----------------===//

  /// A \p Synchronous send ends only once its receive has begun.
  virtual Request send(int To, const void *Data, int Size,
                       bool Synchronous) = 0;
  virtual Request receive(int From, void *Data, int Capacity) = 0;
  /// Whether it has ended, after which it may not be tested again. In SimGrid
  /// this waits until it has.
  virtual bool test(Request &) = 0;
  /// Serves other ranks' requests, those for the counter included.
  virtual void progress() = 0;
  /// A clock, simulated in SimGrid.
  virtual double getMicroseconds() = 0;

  //===-- A counter on rank 0 ---------------------------------------------===//

  /// Collective.
  virtual void createCounter() = 0;
  virtual void setCounter(long long Value) = 0;
  virtual long long fetchAndAdd(long long Amount) = 0;
  /// On a second value beside the counter, which starts at 0.
  virtual long long raiseMark(long long Value) = 0;

protected:
  ~Backend() = default;
};

/// The argument of setBackend(), or else MPI's backend.
Backend &getBackend();
/// Must precede collectives::start().
void setBackend(Backend &);

} // namespace transport
} // namespace adppg

/// Defined by Transport.cpp, or by EmbeddedTransport.cpp, which loads that.
extern "C" adppg::transport::Backend *adppg_get_mpi_backend();

#endif
