#include "Worker.h"

#include "Body/BodyScope.h"
#include "System/Interrupts.h"

#include <cerrno>
#include <cfenv>
#include <csignal>

namespace adppg {
namespace detail {
namespace {

thread_local bool IsWorkerActive = false;

} // namespace

void Worker::restartCapture() { Output.emplace().startCapture(0); }

bool Worker::clearNewExceptions() const {
  const int Raised = std::fetestexcept(NewExceptionMask);
  if (Raised)
    std::feclearexcept(Raised);
  return Raised;
}

void Worker::beginBatch(int Exceptions) {
  NewExceptionMask = FE_ALL_EXCEPT & ~Exceptions;
  Log.clear();
  restartCapture();
  IsWorkerActive = true;
}

void Worker::endBatch() {
  IsWorkerActive = false;
  runtime::OutputLog::stopCapture();
  Output.reset();
  clearNewExceptions();
}

bool Worker::runIteration(const Batch &Stages, std::span<const char> Entries) {
  Record.reset(Entries);
  IsIterationComplete = false;
  Stages.RunWorker(Stages.WorkerClosure, *this);
  return IsIterationComplete;
}

const char *Worker::readEntry(int Id) {
  runtime::EntryHeader Header;
  const char *Bytes = Record.readEntry(Id, Header);
  if (!Bytes)
    requireConsumer();
  return Bytes;
}

void Worker::beginKernel(int Kernel) {
  if (Log.size() > runtime::EntryLog::MaxBytes)
    requireConsumer();
  Log.openEntry();
  CurrentKernel = Kernel;
  clearNewExceptions();
  KernelStartTime = runtime::readClock();
  errno = 0;
}

void Worker::endKernel() {
  const runtime::InterruptScope BlockInterrupts(false);
  const runtime::EntryHeader Header{.Id = CurrentKernel,
                                    .Errno = errno,
                                    .OutputSize = Output->size(),
                                    .Elapsed =
                                        runtime::readClock() - KernelStartTime};
  const bool IsUsable =
      !clearNewExceptions() && Header.OutputSize <= runtime::EntryLog::MaxBytes;
  if (Header.OutputSize > 0) {
    if (IsUsable)
      Output->read({Log.append(Header.OutputSize), size_t(Header.OutputSize)});
    restartCapture();
  }
  if (IsUsable)
    Log.closeEntry(Header);
}

const char *readEntry(Worker &State, int Entry) noexcept {
  return State.readEntry(Entry);
}
void beginKernel(Worker &State, int Kernel) noexcept {
  State.beginKernel(Kernel);
}
char *appendToKernelLog(Worker &State, Integer Size) noexcept {
  return State.appendToLog(Size);
}
void endKernel(Worker &State) noexcept { State.endKernel(); }
void completeIteration(Worker &State) noexcept { State.completeIteration(); }

} // namespace detail

void requireConsumer() noexcept {
  if (detail::IsWorkerActive || detail::ActiveProducer)
    runtime::throwTermination({runtime::Termination::Signal, SIGABRT});
}

} // namespace adppg
