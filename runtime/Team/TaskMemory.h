// The private data of the tasks of one execution, and its rollback.
//
// Tasks work on copies, so the originals of private data keep their entry
// values until commit(). A member uses one workspace for all of its tasks,
// unless the result would then depend on which member ran a task.
#ifndef ADPPG_TEAM_TASKMEMORY_H
#define ADPPG_TEAM_TASKMEMORY_H

#include "TaskLog.h"

namespace adppg::runtime {

class TaskMemory {
public:
  /// Main thread only. \p Layout must outlive this object. \p MayUseTeam lets
  /// the team share the work of large copies and merges.
  TaskMemory(const WorkspaceLayout &Layout, const detail::BodyCall &Invocation,
             Integer TaskCount, int MemberCount, bool MayUseTeam);

  /// Allocates the workspaces, and saves the entry state. Returns false if
  /// there is not enough memory. \p History may be null if no bytes are logged.
  bool prepare(SpeculationHistory *History);

  /// On the \p Member that runs \p Task. Redirects the thread's references to
  /// statics, and returns the arguments that refer to the task's copies. The
  /// body's stack frames must lie below \p FrameAddress.
  const char *beginTask(Integer Task, int Member, Address FrameAddress);
  /// On the same thread, even if the task was abandoned.
  void endTask() const;

  /// After all tasks have finished: merges their copies into the originals.
  /// Returns false, and changes nothing, if a task may have read a stale value.
  bool commit();
  /// Restores the shared bytes, if the layout has them saved, in place of
  /// commit().
  void rollBack() const;

private:
  struct alignas(WorkspaceLayout::Alignment) Workspace {
    std::byte *Data = nullptr;
    bool IsInitialized = false;
    std::vector<char> Arguments;
    std::optional<TaskLog> Log;
  };

  /// The last task's values of lastprivate bytes must not be overwritten.
  bool isLastTaskSeparate() const { return bool(Layout.LastPrivate); }
  void saveEntryState() const;
  void initializeWorkspace(Workspace &Space) const;
  bool validateLogs() const;
  void mergeAccumulator(const WorkspaceLayout::Accumulator &Array) const;
  /// Stores the bytes of \p Ranges that \p Space has changed in the originals.
  void commitChanges(const CopiedRanges &Ranges, const Workspace &Space) const;
  /// Visits the spans of \p Ranges, on the team if they are large.
  void distributeSpans(const CopiedRanges &Ranges, Integer ElementSize,
                       FunctionRef<void(CopiedSpan)> Visit) const;

  const WorkspaceLayout &Layout;
  const detail::BodyCall &Invocation;
  const Integer TaskCount;
  const bool HasWorkspacePerTask, MayUseTeam;
  std::vector<Workspace> Workspaces;
  /// Laid out like a workspace. It has the bytes whose changes are detected by
  /// comparison; other tasks may be writing next to the originals.
  std::byte *EntryState = nullptr;
  std::byte *SavedValues = nullptr;
  SpeculationHistory *History = nullptr;
};

} // namespace adppg::runtime

#endif
