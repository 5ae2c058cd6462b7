// The stage that runs the kernels of predicted iterations, on one team member.
#ifndef ADPPG_STAGING_WORKER_H
#define ADPPG_STAGING_WORKER_H

#include "Body/OutputLog.h"
#include "EntryLog.h"
#include "Machine/MachineModel.h"
#include "adppg/stages.h"

#include <optional>

namespace adppg::detail {

class alignas(runtime::MachineModel::FalseSharingBytes) Worker {
public:
  /// The program has raised the floating-point \p Exceptions so far. A kernel
  /// that raises another is left to the consumer.
  void beginBatch(int Exceptions);
  void endBatch();
  /// Runs the iteration whose record has \p Entries. Returns whether the loop
  /// is predicted to continue after it.
  bool runIteration(const Batch &Stages, std::span<const char> Entries);
  const runtime::EntryLog &getLog() const { return Log; }

  // For the functions of adppg/stages.h.
  const char *readEntry(int Id);
  void beginKernel(int Kernel);
  char *appendToLog(Integer Size) { return Log.append(Size); }
  void endKernel();
  void completeIteration() { IsIterationComplete = true; }

private:
  void restartCapture();
  /// Returns whether there were any.
  bool clearNewExceptions() const;

  runtime::EntryReader Record;
  runtime::EntryLog Log;
  std::optional<runtime::OutputLog> Output;
  int NewExceptionMask = 0;
  bool IsIterationComplete = false;
  int CurrentKernel = 0;
  runtime::Nanoseconds KernelStartTime = 0;
};

} // namespace adppg::detail

#endif
