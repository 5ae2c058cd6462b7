#include "TaskMemory.h"

#include "Body/Arguments.h"
#include "Threads/Team.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace adppg::runtime {
namespace {

/// Returns at least \p Size aligned bytes, or null. All executions use the same
/// buffer, since the first access to a new one costs a page fault for each
/// page.
std::byte *reserveWorkspaceBuffer(Integer Size) {
  static void *Buffer = nullptr;
  static Integer Capacity = 0;
  if (Size > Capacity) {
    std::free(Buffer);
    Capacity =
        ceilDiv(Size, WorkspaceLayout::Alignment) * WorkspaceLayout::Alignment;
    Buffer = std::aligned_alloc(WorkspaceLayout::Alignment, Capacity);
    if (!Buffer)
      Capacity = 0;
  }
  return static_cast<std::byte *>(Buffer);
}

void copyOriginals(std::byte *Buffer, const CopiedRanges &Ranges) {
  Ranges.forEachSpan([&](CopiedSpan Span) {
    std::memcpy(Buffer + Span.Offset, Span.Original, Span.Length);
  });
}

void copyBetweenBuffers(std::byte *Destination, const std::byte *Source,
                        const CopiedRanges &Ranges) {
  Ranges.forEachSpan([&](CopiedSpan Span) {
    std::memcpy(Destination + Span.Offset, Source + Span.Offset, Span.Length);
  });
}

void fillWithIdentity(std::byte *Elements, Integer Length,
                      const ArrayReducer &Reducer) {
  // The source of the copies stays in the first-level cache.
  constexpr Integer MaxCopiedElementCount = 512;
  std::memset(Elements, 0, Reducer.ElementSize);
  Reducer.StoreIdentity(Elements);
  for (Integer Filled = Reducer.ElementSize; Filled < Length;) {
    const Integer Size = std::min(
        {Filled, Length - Filled, MaxCopiedElementCount * Reducer.ElementSize});
    std::memcpy(Elements + Filled, Elements, Size);
    Filled += Size;
  }
}

} // namespace

TaskMemory::TaskMemory(const WorkspaceLayout &Layout,
                       const detail::BodyCall &Invocation, Integer TaskCount,
                       int MemberCount, bool MayUseTeam)
    : Layout(Layout), Invocation(Invocation), TaskCount(TaskCount),
      HasWorkspacePerTask(Layout.needsWorkspacePerTask() ||
                          TaskCount <= MemberCount),
      MayUseTeam(MayUseTeam),
      Workspaces(HasWorkspacePerTask ? TaskCount
                                     : MemberCount + isLastTaskSeparate()) {}

void TaskMemory::distributeSpans(const CopiedRanges &Ranges,
                                 Integer ElementSize,
                                 FunctionRef<void(CopiedSpan)> Visit) const {
  constexpr Integer MinDistributedByteCount = 128 << 10;
  if (!MayUseTeam || Ranges.getByteCount() < MinDistributedByteCount)
    return Ranges.forEachSpan(Visit);
  const int MemberCount = getTeamSize();
  runOnTeam([&](int Member) {
    Ranges.forEachSpanInPart(Member, MemberCount, ElementSize, Visit);
  });
}

void TaskMemory::saveEntryState() const {
  auto Save = [&](std::byte *Buffer, const CopiedRanges &Ranges) {
    distributeSpans(Ranges, 1, [&](CopiedSpan Span) {
      std::memcpy(Buffer + Span.Offset, Span.Original, Span.Length);
    });
  };
  for (const CopiedRanges *Ranges :
       {&Layout.Written, &Layout.LastPrivate, &Layout.Logged})
    Save(EntryState, *Ranges);
  for (const auto &[Reducer, Elements] : Layout.Accumulators)
    if (!Reducer.StoreIdentity)
      Save(EntryState, Elements);
  Save(SavedValues, Layout.Saved);
}

bool TaskMemory::prepare(SpeculationHistory *LoopHistory) {
  History = LoopHistory;
  const Integer Stride = Layout.Size + Layout.LoggedSize;
  EntryState = reserveWorkspaceBuffer(
      Layout.Size + Stride * std::ssize(Workspaces) + Layout.SnapshotSize + 1);
  if (!EntryState)
    return false;
  std::byte *Next = EntryState + Layout.Size;
  for (Workspace &Space : Workspaces) {
    Space.Data = std::exchange(Next, Next + Stride);
    // The first task reads no stale value.
    if (Layout.Logged && &Space != &Workspaces.front())
      Space.Log.emplace(Layout, Space.Data, EntryState,
                        Space.Data + Layout.Size, History->RequiredCoverage);
    Space.Arguments.assign(Invocation.Arguments,
                           Invocation.Arguments + getArgumentBytes(Invocation));
  }
  SavedValues = Next;
  saveEntryState();
  return true;
}

void TaskMemory::initializeWorkspace(Workspace &Space) const {
  std::byte *const Data = Space.Data;
  copyOriginals(Data, Layout.Read);
  copyBetweenBuffers(Data, EntryState, Layout.Written);
  copyBetweenBuffers(Data, EntryState, Layout.Logged);
  if (&Space == &Workspaces.back())
    copyBetweenBuffers(Data, EntryState, Layout.LastPrivate);
  for (const WorkspaceLayout::Accumulator &Array : Layout.Accumulators)
    if (Array.Reducer.StoreIdentity)
      Array.Elements.forEachSpan([&](CopiedSpan Span) {
        fillWithIdentity(Data + Span.Offset, Span.Length, Array.Reducer);
      });
    else
      copyBetweenBuffers(Data, EntryState, Array.Elements);

  auto StorePointer = [&](void *Location, Address Pointer, Integer Shift) {
    const Address Redirected = Pointer + Shift + toAddress(Data);
    std::memcpy(Location, &Redirected, sizeof Redirected);
  };
  for (const auto &[Offset, Pointer, Shift] : Layout.Links)
    StorePointer(Data + Offset, Pointer, Shift);
  for (const auto &[Offset, Shift] : Layout.Arguments)
    StorePointer(&Space.Arguments[Offset],
                 detail::loadUnaligned<Address>(Invocation.Arguments + Offset),
                 Shift);
  Space.IsInitialized = true;
}

const char *TaskMemory::beginTask(Integer Task, int Member,
                                  Address FrameAddress) {
  Workspace &Space = HasWorkspacePerTask ? Workspaces[Task]
                     : Task + 1 == TaskCount && isLastTaskSeparate()
                         ? Workspaces.back()
                         : Workspaces[Member];
  if (!Space.IsInitialized)
    initializeWorkspace(Space);
  copyOriginals(Space.Data, Layout.Scalars);
  for (const auto &[Bind, Shift] : Layout.Statics)
    Bind(toAddress(Space.Data) + Shift);
  detail::ForbidsInitialization = Layout.ForbidsInitialization;
  if (Space.Log)
    Space.Log->start(FrameAddress);
  return Space.Arguments.data();
}

void TaskMemory::endTask() const {
  for (const WorkspaceLayout::RedirectedStatic &Static : Layout.Statics)
    Static.Binder(0);
  detail::ForbidsInitialization = false;
  if (Layout.Logged)
    AccessLogger::stopLogging();
}

/// Leaves the final values of the logged bytes in the first workspace.
bool TaskMemory::validateLogs() const {
  for (const Workspace &Space : Workspaces) {
    if (!Space.Log)
      continue;
    const std::optional<Address> StaleSpan =
        Space.Log->applyTo(Workspaces.front().Data);
    if (!Space.Log->isComplete())
      History->RequiredCoverage =
          StaleSpan ? LogCoverage::AllIterations : LogCoverage::FirstIterations;
    if (!StaleSpan)
      continue;
    for (const WorkspaceLayout::NamedExtent &Array : Layout.LoggedNames)
      if (Space.Log->isComplete() && containsAddress(Array, *StaleSpan))
        History->ConflictingAccess = Array.Name;
    return false;
  }
  return true;
}

void TaskMemory::mergeAccumulator(
    const WorkspaceLayout::Accumulator &Array) const {
  const ArrayReducer &Reducer = Array.Reducer;
  const Integer Size = Reducer.ElementSize;
  distributeSpans(Array.Elements, Size, [&](CopiedSpan Span) {
    for (const Workspace &Space : Workspaces) {
      if (!Space.IsInitialized)
        continue;
      const std::byte *Partial = Space.Data + Span.Offset;
      if (Reducer.StoreIdentity) {
        Reducer.Reduce(Span.Original, Partial, Span.Length / Size, nullptr);
        continue;
      }
      // An unchanged element may be other data, which the loop has written.
      for (Integer Index = 0; Index < Span.Length; Index += Size)
        if (std::memcmp(Partial + Index, EntryState + Span.Offset + Index,
                        Size) != 0)
          Reducer.Reduce(Span.Original + Index, Partial + Index, 1, nullptr);
    }
  });
}

void TaskMemory::commitChanges(const CopiedRanges &Ranges,
                               const Workspace &Space) const {
  if (Space.IsInitialized)
    distributeSpans(Ranges, 1, [&](CopiedSpan Span) {
      copyChangedBytes(Span.Original, Space.Data + Span.Offset,
                       EntryState + Span.Offset, Span.Length);
    });
}

bool TaskMemory::commit() {
  if (Layout.Logged && !validateLogs())
    return false;
  commitChanges(Layout.Logged, Workspaces.front());
  commitChanges(Layout.LastPrivate, Workspaces.back());
  for (const Workspace &Space : Workspaces)
    commitChanges(Layout.Written, Space);
  for (const WorkspaceLayout::Accumulator &Array : Layout.Accumulators)
    mergeAccumulator(Array);
  return true;
}

void TaskMemory::rollBack() const {
  distributeSpans(Layout.Saved, 1, [&](CopiedSpan Span) {
    copyChangedBytes(Span.Original, SavedValues + Span.Offset, Span.Original,
                     Span.Length);
  });
}

} // namespace adppg::runtime
