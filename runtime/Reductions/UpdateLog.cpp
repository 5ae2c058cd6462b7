#include "UpdateLog.h"

#include <algorithm>

namespace adppg {
namespace {

/// Precedes an update's operands.
struct UpdateHeader {
  runtime::Address Target, Replay;
};

thread_local runtime::UpdateRecorder *ActiveRecorder = nullptr;

} // namespace

__thread bool detail::IsDeferringUpdates;

char *detail::deferUpdate(const void *Target, ReplayFunction Replay,
                          Integer Size) noexcept {
  return ActiveRecorder->recordUpdate(runtime::toAddress(Target), Replay, Size);
}

namespace runtime {

void setUpdateRecorder(UpdateRecorder *Recorder) {
  ActiveRecorder = Recorder;
  detail::IsDeferringUpdates = Recorder;
}

OrderedTargets::OrderedTargets(const LoopHeader &Loop,
                               std::span<const ArrayReduction> Reductions,
                               FunctionRef<Address(Address)> Translate) {
  for (const ArrayReduction &Array : Reductions)
    if (isOrderedReduction(Loop, Array.Operator))
      Array.Bytes.forEachRange([&](Label, const StridedRange &Bytes) {
        for (Integer RunIndex = 0; RunIndex < Bytes.Count; ++RunIndex) {
          Address RootAddress = Bytes.Begin + RunIndex * Bytes.Stride;
          Address LocalAddress = Translate(RootAddress);
          Segments.push_back({{LocalAddress, LocalAddress + Bytes.Length},
                              RootAddress - LocalAddress});
        }
      });
  std::ranges::sort(Segments, {},
                    [](const auto &Range) { return Range.LocalRange.Begin; });
}

bool OrderedTargets::findSegment(Address Target, Segment &Latest) const {
  if (containsAddress(Latest.LocalRange, Target))
    return true;
  auto Match =
      std::ranges::upper_bound(Segments, Target, {}, [](const Segment &Range) {
        return Range.LocalRange.End;
      });
  if (Match == Segments.end() || !containsAddress(Match->LocalRange, Target))
    return false;
  Latest = *Match;
  return true;
}

char *appendUpdate(ByteWriter &Log, Address Target, Address Replay,
                   Integer Size) {
  Log.writeValue(UpdateHeader{Target, Replay});
  return reinterpret_cast<char *>(Log.appendUninitialized(Size));
}

void replayUpdates(std::span<const std::byte> Log) {
  const auto *Cursor = reinterpret_cast<const char *>(Log.data());
  for (const char *End = Cursor + Log.size(); Cursor != End;) {
    auto Update = detail::loadUnaligned<UpdateHeader>(Cursor);
    Cursor = reinterpret_cast<detail::ReplayFunction>(Update.Replay)(
        toPointer(Update.Target), Cursor + sizeof Update);
  }
}

} // namespace runtime
} // namespace adppg
