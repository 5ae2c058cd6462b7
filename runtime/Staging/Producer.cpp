#include "Producer.h"

#include "Body/OutputLog.h"
#include "Body/TaskSupervisor.h"
#include "InputPeeking.h"
#include "System/Interrupts.h"
#include "TaskTimeout.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>

namespace adppg::detail {
namespace {

/// Makes random() use a temporary state, for the lifetime of this object. The C
/// library then records its position in the first word of the program's state.
class DetachedRandomState {
public:
  DetachedRandomState()
      : State(initstate(1, reinterpret_cast<char *>(Temporary.data()),
                        sizeof Temporary)) {}
  DetachedRandomState(const DetachedRandomState &) = delete;
  ~DetachedRandomState() { setstate(State); }

  char *getBytes() const { return State; }
  Integer getSize() const {
    static constexpr std::array SizesByType = {8, 32, 64, 128, 256};
    return SizesByType[loadUnaligned<std::uint32_t>(State) %
                       SizesByType.size()];
  }

private:
  std::array<std::int32_t, 2> Temporary{};
  char *const State;
};

} // namespace

__thread Producer *ActiveProducer;

void Producer::produceRecords(const Batch &Stages, Integer MaxCount,
                              runtime::Nanoseconds Timeout) {
  InitialState = Stages.InitialState;
  MaxRecordCount = MaxCount;
  Log.clear();
  RecordOffsets.clear();
  RecordOffsets.reserve(MaxCount);

  runtime::TaskSupervisor Supervisor(runtime::Address(Stages.RunProducer),
                                     /*MemberCount=*/1);
  // Discards the message of a failed assertion.
  runtime::OutputLog Output;
  Output.startCapture(0);
  ActiveProducer = this;
  if (const runtime::TaskTimeout Timer(Timeout); Timer.isArmed())
    Supervisor.runTask(
        0, 0, [&] { Stages.RunProducer(Stages.ProducerClosure, *this); });
  ActiveProducer = nullptr;
  runtime::OutputLog::stopCapture();
  restoreState();
}

std::span<const char> Producer::getEntries(Integer Record) const {
  return Log.getBytes(RecordOffsets[Record], Record + 1 < getRecordCount()
                                                 ? RecordOffsets[Record + 1]
                                                 : Log.size());
}

bool Producer::beginRecord() {
  const runtime::InterruptScope BlockInterrupts(false);
  if (getRecordCount() == MaxRecordCount)
    return false;
  RecordOffsets.push_back(Log.size());
  return true;
}

char *Producer::appendEntry(int Id, Integer Size) {
  if (Log.size() > runtime::EntryLog::MaxBytes)
    requireConsumer();
  Log.openEntry();
  char *Bytes = Log.append(Size);
  Log.closeEntry({Id});
  return Bytes;
}

void Producer::preserveBytes(void *Address, Integer Size) {
  const runtime::InterruptScope BlockInterrupts(false);
  const auto *Bytes = static_cast<const char *>(Address);
  if (std::ranges::find(SavedObjects, Address, &SavedBytes::Address) ==
      SavedObjects.end())
    SavedObjects.push_back({Address, {Bytes, Bytes + Size}});
}

void Producer::preserveGenerators() {
  const runtime::InterruptScope BlockInterrupts(false);
  const DetachedRandomState Random;
  preserveBytes(Random.getBytes(), Random.getSize());
  // seed48() returns the previous state.
  Rand48State.emplace();
  std::ranges::copy_n(seed48(Rand48State->data()), 3, Rand48State->begin());
  seed48(Rand48State->data());
}

std::FILE *Producer::peekStream(std::FILE *Source) {
  const runtime::InterruptScope BlockInterrupts(false);
  for (const PeekedStream &Peeked : Streams)
    if (Peeked.Source == Source || Peeked.Stream == Source)
      return Peeked.Stream;
  std::FILE *Stream = runtime::openPeekingStream(Source);
  if (!Stream)
    requireConsumer();
  return Streams.emplace_back(Source, Stream).Stream;
}

void Producer::restoreState() {
  std::optional<DetachedRandomState> Random;
  if (Rand48State) {
    seed48(Rand48State->data());
    Random.emplace();
  }
  for (const SavedBytes &Saved : SavedObjects)
    std::memcpy(Saved.Address, Saved.Bytes.data(), Saved.Bytes.size());
  for (const PeekedStream &Peeked : Streams)
    std::fclose(Peeked.Stream);
  Rand48State.reset();
  SavedObjects.clear();
  Streams.clear();
}

const char *getInitialState(Producer &State) noexcept {
  return State.getInitialState();
}
bool beginRecord(Producer &State) noexcept { return State.beginRecord(); }
char *appendEntry(Producer &State, int Entry, Integer Size) noexcept {
  return State.appendEntry(Entry, Size);
}
void preserveBytes(Producer &State, void *Address, Integer Size) noexcept {
  State.preserveBytes(Address, Size);
}
void preserveGenerators(Producer &State) noexcept {
  State.preserveGenerators();
}
_IO_FILE *peekStream(Producer &State, _IO_FILE *Stream) noexcept {
  return State.peekStream(Stream);
}
void redirectStandardInput(Producer &State) noexcept {
  State.preserveBytes(static_cast<void *>(&stdin), SizeOf<std::FILE *>);
  stdin = State.peekStream(stdin);
}

} // namespace adppg::detail
