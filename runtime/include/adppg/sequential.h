// The calls that make distributed data available to sequential code.
//
// All of them do nothing outside rank 0's main thread or inside a parallel
// loop, and cost one inline test while there is no remote data. They preserve
// errno.
//
// Data stays distributed after a loop only in heap blocks, in static objects
// above MaxSmallObjectSize bytes, and in stack objects that have a
// StackObjectScope. Anything else is gathered to the root when the loop ends,
// and its replicas are invalidated.
#ifndef ADPPG_SEQUENTIAL_H
#define ADPPG_SEQUENTIAL_H

#include "constants.h"
#include "footprint.h"

namespace adppg {

namespace detail {

/// All false on workers, on other threads and inside a loop's body.
struct ThreadState {
  bool IsRootThread;  ///< This is rank 0's main thread.
  bool CanDistribute; ///< IsRootThread, outside the runtime, with other ranks
                      ///< or threads.
  bool HasRemoteData; ///< See hasRemoteData().
  bool KeepsDistributed; ///< See keepDataDistributed().
};
// Constant-initialized; a thread_local declaration would cost a call to check.
// NOLINTNEXTLINE(bugprone-dynamic-static-initializers)
extern __thread ThreadState Thread;

void acquireForRead(const volatile void *Pointer) noexcept;
void acquireForWrite(const volatile void *Pointer) noexcept;
void acquireAllForRead() noexcept;
void acquireAllForWrite() noexcept;
void discardRemoteData() noexcept;
void flushDeferredLoops() noexcept;
AccessDescriptor *openDescriptor() noexcept;
void gatherToRoot(AccessDescriptor &) noexcept;
void enterScope(const volatile void *Address, Integer Size) noexcept;
void leaveScope(const volatile void *Address) noexcept;

} // namespace detail

/// Whether any worker holds data that rank 0 lacks or a replica of rank 0's
/// data, or a loop is deferred.
inline bool hasRemoteData() {
  return __builtin_expect(detail::Thread.HasRemoteData, 0);
}

/// Runs the deferred loops, as each gather to the root also does. Called before
/// code that reads a clock or shows the program's progress.
inline void flushDeferredLoops() {
  if (hasRemoteData())
    detail::flushDeferredLoops();
}

/// Called before reading the object that \p Pointer points into or just past.
inline void acquireForRead(const volatile void *Pointer) {
  if (hasRemoteData())
    detail::acquireForRead(Pointer);
}

/// Called before writing the object: gathers it and invalidates its replicas.
inline void acquireForWrite(const volatile void *Pointer) {
  if (hasRemoteData())
    detail::acquireForWrite(Pointer);
}

inline void acquireAllForRead() {
  if (hasRemoteData())
    detail::acquireAllForRead();
}

/// Called before code that may have any effect. Also cancels
/// keepDataDistributed().
inline void acquireAllForWrite() {
  detail::Thread.KeepsDistributed = false;
  if (hasRemoteData())
    detail::acquireAllForWrite();
}

/// On destruction, gathers to the root only the footprint of one statement.
class SequentialFootprint : public Footprint {
public:
  SequentialFootprint()
      : Footprint(hasRemoteData() ? detail::openDescriptor() : nullptr) {}
  ~SequentialFootprint() {
    if (Descriptor)
      detail::gatherToRoot(*Descriptor);
  }
};

/// Called before a statement whose callees have a ResidencyScope: the caller
/// does its own gathers, so they may leave data distributed.
inline void keepDataDistributed() { detail::Thread.KeepsDistributed = true; }

/// Declared first in each function that may leave data distributed. Saves and
/// clears the keepDataDistributed() flag; on return restores it, and if it was
/// not set calls acquireAllForWrite().
class ResidencyScope {
public:
  ResidencyScope() : KeepsDistributed(detail::Thread.KeepsDistributed) {
    detail::Thread.KeepsDistributed = false;
  }
  /// For a main() after which nothing reads the data: it is discarded, not
  /// gathered.
  struct DiscardOnExit {};
  explicit ResidencyScope(DiscardOnExit) : ResidencyScope() {
    DiscardsData = true;
  }
  ResidencyScope(const ResidencyScope &) = delete;
  ResidencyScope &operator=(const ResidencyScope &) = delete;
  ~ResidencyScope() {
    detail::Thread.KeepsDistributed = KeepsDistributed;
    if (!KeepsDistributed && hasRemoteData())
      DiscardsData ? detail::discardRemoteData() : detail::acquireAllForWrite();
  }

private:
  bool KeepsDistributed, DiscardsData = false;
};

/// Lets a stack object stay distributed, and discards its remote data at the
/// end of its scope.
class StackObjectScope {
public:
  StackObjectScope(const volatile void *Address, Integer Size)
      : ObjectAddress(detail::Thread.CanDistribute ? Address : nullptr) {
    if (ObjectAddress)
      detail::enterScope(Address, Size);
  }
  StackObjectScope(const StackObjectScope &) = delete;
  StackObjectScope &operator=(const StackObjectScope &) = delete;
  ~StackObjectScope() {
    if (ObjectAddress)
      detail::leaveScope(ObjectAddress);
  }

private:
  const volatile void *ObjectAddress;
};

} // namespace adppg

#endif
