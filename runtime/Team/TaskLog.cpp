#include "TaskLog.h"

#include "adppg/access_log.h"
#include "adppg/recurrences.h"

#include <cstring>

namespace adppg::runtime {
namespace {

/// The flags of a shadow byte.
constexpr unsigned char AccessedFlag = detail::SkipsReadsFlag,
                        WrittenInIterationFlag = detail::SkipsWritesFlag,
                        WrittenInTaskFlag = 4, ReadBeforeWriteFlag = 8,
                        MissedByIterationFlag = 16;

int selectProbedIterationCount(LogCoverage Coverage) {
  // Iterations whose write sets vary are unlikely to agree three times.
  constexpr int InitialProbedIterationCount = 3;
  switch (Coverage) {
  case LogCoverage::Unknown:
    return InitialProbedIterationCount;
  case LogCoverage::FirstIterations:
    return 1;
  default:
    return 0;
  }
}

// These loops are free of branches, so that they can be vectorized.

/// TaskLog::checkWriteSet() for \p Length contiguous bytes.
bool checkSpan(unsigned char *__restrict Shadow, const std::byte *Values,
               const std::byte *EntryValues, Integer Length) {
  unsigned char ChangedByteFlags = 0;
  for (Integer Index = 0; Index < Length; ++Index) {
    unsigned char Flags = Shadow[Index];
    Flags |= Flags & WrittenInIterationFlag ? 0 : MissedByIterationFlag;
    ChangedByteFlags |= Values[Index] != EntryValues[Index] ? Flags : 0;
    Shadow[Index] = Flags & ~WrittenInIterationFlag;
  }
  return !(ChangedByteFlags & (MissedByIterationFlag | ReadBeforeWriteFlag));
}

/// TaskLog::applyTo() for \p Length contiguous bytes. Returns whether any may
/// have been stale.
bool applySpan(std::byte *__restrict State, const unsigned char *Shadow,
               const std::byte *Values, const std::byte *EntryValues,
               Integer Length, bool IsComplete) {
  const unsigned char UnloggedFlags =
      IsComplete ? 0 : ReadBeforeWriteFlag | WrittenInTaskFlag;
  unsigned char StaleByteFlags = 0;
  for (Integer Index = 0; Index < Length; ++Index) {
    const std::byte Earlier = State[Index], Later = Values[Index];
    unsigned char Flags = Shadow[Index];
    Flags |= Flags & WrittenInTaskFlag ? 0 : UnloggedFlags;
    StaleByteFlags |= Earlier != EntryValues[Index] ? Flags : 0;
    State[Index] = Flags & WrittenInTaskFlag ? Later : Earlier;
  }
  return StaleByteFlags & ReadBeforeWriteFlag;
}

} // namespace

TaskLog::TaskLog(const WorkspaceLayout &Layout, std::byte *Workspace,
                 const std::byte *EntryState, std::byte *Shadow,
                 LogCoverage Coverage)
    : Layout(Layout), Workspace(Workspace), EntryState(EntryState),
      Shadow(reinterpret_cast<unsigned char *>(Shadow)),
      ProbedIterationCount(selectProbedIterationCount(Coverage)) {}

void TaskLog::start(Address FrameAddress) {
  StackTop = FrameAddress;
  std::memset(Shadow, 0, Layout.LoggedSize);
  startLogging();
  detail::Log.WindowBegin = toAddress(Workspace);
  detail::Log.WindowSize = Layout.LoggedSize - detail::MaxInlineAccessSize;
  detail::Log.Shadow = Shadow;
}

void TaskLog::logAccess(Address Begin, Integer Size, bool IsWrite) {
  const Integer Offset = Begin - toAddress(Workspace);
  if (Offset >= 0 && Offset + Size <= Layout.LoggedSize) {
    for (unsigned char &Flags : std::span(Shadow + Offset, Size))
      if (IsWrite)
        Flags |= AccessedFlag | WrittenInIterationFlag | WrittenInTaskFlag;
      else if (!(Flags & AccessedFlag))
        Flags |= AccessedFlag | ReadBeforeWriteFlag;
    return;
  }
  // A callee may apply a logged lvalue to other private data. Any other store
  // may have a subscript that was computed from a stale value.
  const bool IsPrivate =
      (Offset >= 0 && Offset + Size <= Layout.Size) ||
      (Begin >= toAddress(__builtin_frame_address(0)) && Begin < StackTop);
  const bool IsPartlyLogged = Offset < Layout.LoggedSize && Offset + Size > 0;
  if ((IsWrite && !IsPrivate) || IsPartlyLogged)
    detail::abortSpeculation();
}

bool TaskLog::checkWriteSet() {
  bool IsUniform = true;
  Layout.Logged.forEachSpan([&](CopiedSpan Span) {
    IsUniform &= checkSpan(Shadow + Span.Offset, Workspace + Span.Offset,
                           EntryState + Span.Offset, Span.Length);
  });
  return IsUniform;
}

void TaskLog::logIterationStart() {
  if (!ProbedIterationCount || !StartedIterationCount++)
    return;
  if (!checkWriteSet()) {
    ProbedIterationCount = 0;
  } else if (StartedIterationCount > ProbedIterationCount) {
    IsComplete = false;
    stopLogging();
  }
}

std::optional<Address> TaskLog::applyTo(std::byte *State) const {
  std::optional<Address> StaleSpan;
  Layout.Logged.forEachSpan([&](CopiedSpan Span) {
    if (applySpan(State + Span.Offset, Shadow + Span.Offset,
                  Workspace + Span.Offset, EntryState + Span.Offset,
                  Span.Length, IsComplete))
      StaleSpan = toAddress(Span.Original);
  });
  return StaleSpan;
}

} // namespace adppg::runtime
