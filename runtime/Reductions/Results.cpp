#include "Results.h"

#include "Collectives/Messages/Failure.h"

#include <cstdlib>
#include <cstring>

namespace adppg {

using detail::MergeKind;
using detail::ResultInfo;

void detail::ResultStack::reserve(Integer NewCapacity) noexcept {
  auto *NewBuffer = static_cast<char *>(std::malloc(NewCapacity));
  if (!NewBuffer)
    collectives::fail("out of memory for the results of a loop");
  std::memcpy(NewBuffer, Bytes, Size);
  if (Bytes != InlineBuffer)
    freeBuffer(Bytes);
  Bytes = NewBuffer;
  Capacity = NewCapacity;
}

void detail::ResultStack::freeBuffer(char *Buffer) noexcept {
  std::free(Buffer);
}

namespace runtime {
namespace {

/// Calls \p Visit with each result's metadata and the offset of its value, from
/// the top of \p Stack.
template <class Visitor>
void forEachResult(std::span<const char> Stack, const Visitor &Visit) {
  for (std::size_t Top = Stack.size(); Top;) {
    ResultInfo Metadata;
    std::memcpy(&Metadata, &Stack[Top - sizeof Metadata], sizeof Metadata);
    Top -= sizeof Metadata + Metadata.Size;
    Visit(Metadata, Top);
  }
}

/// Whether a variable takes its value from the second of two chunks.
bool isSecondSelected(const ResultInfo &First, const char *FirstValue,
                      const ResultInfo &Second, const char *SecondValue) {
  bool IsLater = Second.Timestamp > First.Timestamp;
  // A later chunk of an ordered min/max reduction starts without the initial
  // value, so it has yet to be compared with it.
  bool IsComparedWithInitial =
      !First.Timestamp && Second.Kind != MergeKind::OrderedMinMax;
  if (First.Kind == MergeKind::LastValue || IsComparedWithInitial ||
      !Second.Timestamp || Second.Kind == MergeKind::RestartedMinMax)
    return IsLater;
  auto IsBetter =
      reinterpret_cast<detail::CompareFunction>(First.FunctionAddress);
  return IsLater ? IsBetter(FirstValue, SecondValue)
                 : !IsBetter(SecondValue, FirstValue);
}

} // namespace

void foldResults(detail::ResultStack &Destination,
                 std::span<const char> Source) {
  if (!Destination.size())
    return Destination.append(Source.data(), std::ssize(Source));
  bool SelectsSecond = false;
  forEachResult(Source, [&](const ResultInfo &Second, std::size_t Offset) {
    char *Value = Destination.data() + Offset;
    ResultInfo First;
    std::memcpy(&First, Value + Second.Size, sizeof First);
    if (First.Kind == MergeKind::Reduction)
      return reinterpret_cast<detail::ReduceFunction>(First.FunctionAddress)(
          Value, &Source[Offset], 1, nullptr);
    if (First.Kind != MergeKind::MinMaxArgument)
      SelectsSecond = isSecondSelected(First, Value, Second, &Source[Offset]);
    if (!SelectsSecond)
      return;
    ResultInfo Merged = Second;
    // The merged result still replaces any earlier one.
    if (First.Kind == MergeKind::RestartedMinMax)
      Merged.Kind = First.Kind;
    std::memcpy(Value, &Source[Offset], Merged.Size);
    std::memcpy(Value + Merged.Size, &Merged, sizeof Merged);
  });
}

bool needsContiguousChunks(std::span<const char> Results) {
  bool NeedsContiguous = false;
  forEachResult(Results, [&](const ResultInfo &Metadata, std::size_t) {
    NeedsContiguous |= Metadata.Kind == MergeKind::OrderedMinMax ||
                       Metadata.Kind == MergeKind::RestartedMinMax;
  });
  return NeedsContiguous;
}

void refineTimestamps(std::span<char> Results, Integer Offset, Integer Scale) {
  forEachResult(Results, [&](ResultInfo Metadata, std::size_t Start) {
    if (Metadata.Timestamp)
      Metadata.Timestamp = Metadata.Timestamp * Scale + Offset;
    std::memcpy(&Results[Start + Metadata.Size], &Metadata, sizeof Metadata);
  });
}

void translateFunctions(std::span<char> Results,
                        FunctionRef<Address(Address)> Translate) {
  forEachResult(Results, [&](ResultInfo Metadata, std::size_t Offset) {
    if (Metadata.FunctionAddress)
      Metadata.FunctionAddress = Translate(Metadata.FunctionAddress);
    std::memcpy(&Results[Offset + Metadata.Size], &Metadata, sizeof Metadata);
  });
}

} // namespace runtime
} // namespace adppg
