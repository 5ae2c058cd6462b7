// Speculative privatization: the access log of one task, and its validation.
//
// Each task starts on a copy of the logged bytes' entry state. It has computed
// the sequential result if it overwrote, before reading it, each byte that it
// read and that the earlier tasks left different from the entry state.
//
// A task stops logging once its first iterations have all overwritten the same
// bytes and changed no others, as they do with a scratch array. It is then
// taken to have read every byte that it had not overwritten by then.
#ifndef ADPPG_TEAM_TASKLOG_H
#define ADPPG_TEAM_TASKLOG_H

#include "AccessLogger.h"
#include "Policy/SpeculationHistory.h"
#include "WorkspaceLayout.h"

namespace adppg::runtime {

class TaskLog final : public AccessLogger {
public:
  /// \p Workspace holds the task's copies, and \p EntryState their initial
  /// values. \p Shadow has room for Layout.LoggedSize bytes.
  TaskLog(const WorkspaceLayout &Layout, std::byte *Workspace,
          const std::byte *EntryState, std::byte *Shadow, LogCoverage Coverage);

  /// On the thread that runs the task, whose stack frames lie below \p
  /// FrameAddress.
  void start(Address FrameAddress);

  /// \p State is a workspace with the values after all earlier tasks. Applies
  /// this task's writes to it, and returns the program address of a span in
  /// which the task may have read a stale value, if there is one.
  std::optional<Address> applyTo(std::byte *State) const;
  /// Whether all of the task's accesses were logged, so that a stale read which
  /// applyTo() reports has really happened.
  bool isComplete() const { return IsComplete; }

  void logAccess(Address Begin, Integer Size, bool IsWrite) override;
  void logIterationStart() override;

private:
  /// Ends an iteration. Returns whether all so far have overwritten each byte
  /// that differs from the entry state.
  bool checkWriteSet();

  const WorkspaceLayout &Layout;
  std::byte *const Workspace;
  const std::byte *const EntryState;
  unsigned char *const Shadow;
  Address StackTop = 0;
  /// Logging stops after this many iterations; never if it is 0.
  int ProbedIterationCount;
  int StartedIterationCount = 0;
  bool IsComplete = true;
};

} // namespace adppg::runtime

#endif
