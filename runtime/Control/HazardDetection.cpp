#include "HazardDetection.h"

#include "Body/Arguments.h"
#include "Executor/Output.h"
#include "System/Concurrency.h"

#include <algorithm>
#include <cfenv>
#include <csignal>

namespace adppg::runtime {

bool hasRangeTraps() {
  return fegetexcept() & (FE_OVERFLOW | FE_UNDERFLOW | FE_INVALID);
}

std::vector<std::FILE *> findStreams(const AccessDescriptor &Descriptor,
                                     const LoopHeader &Loop,
                                     const detail::BodyCall &Body,
                                     AddressSpace &Memory) {
  if (!Loop.HasOutput)
    return {};
  std::vector<std::FILE *> Streams = {stdout, stderr};
  auto AddStream = [&](ValueKind Kind, Address &Stream) {
    if (Kind == ValueKind::Stream && Stream)
      Streams.push_back(toPointer<std::FILE>(Stream));
  };
  std::vector<char> Arguments(Body.Arguments,
                              Body.Arguments + getArgumentBytes(Body));
  forEachPointerArgument(Body.Parameters, Arguments.data(), AddStream);
  for (const ScalarVariable &Variable : Descriptor.Scalars)
    if (Variable.Kind == ValueKind::Stream) {
      Memory.fetchBytes({Variable.Begin, Variable.Begin + Variable.Size});
      AddStream(Variable.Kind, *toPointer<Address>(Variable.Begin));
    }
  return Streams;
}

bool hasProgramBuffer(std::FILE *Stream) {
  // glibc's _IO_USER_BUF. An unbuffered stream has it too, for one byte.
  constexpr int UserBufferFlag = 1;
  return getBufferBytes(Stream).getByteCount() > 1 &&
         (Stream->_flags & UserBufferFlag) &&
         Stream->_IO_buf_base != RestoredStdoutBuffer;
}

ProcessFacts inspectProcess(const ObjectTable &Objects, const LoopHeader &Loop,
                            const detail::BodyCall &Body,
                            std::span<std::FILE *const> Streams) {
  auto ContainsBody = [&](const Module &Candidate) {
    return containsAddress(Candidate.Bounds, Body.BodyAddress);
  };
  return {.IsOnMainStack = containsAddress(
              Objects.getStackExtent(), toAddress(__builtin_frame_address(0))),
          .IsBodyOnWorkers =
              std::ranges::any_of(Objects.getModules(), ContainsBody),
          .HasFaultHandler = hasSignalHandler(SIGFPE) ||
                             (Loop.HasOutput && hasSignalHandler(SIGABRT)),
          .HasRangeTraps = Loop.Reassociates && hasRangeTraps(),
          .HasUnreplayableStream =
              Loop.HasOutput && !std::ranges::all_of(Streams, isReplayable)};
}

PlanHazards findPlanHazards(const LoopHeader &Loop, const LoopPlan &Plan,
                            std::span<std::FILE *const> Streams) {
  auto IsBufferAccessed = [&](std::FILE *Stream) {
    ByteMap Buffer = getBufferBytes(Stream);
    return Plan.Readers.intersects(Buffer) || Plan.Writers.intersects(Buffer);
  };
  auto IsProtectedAndWritten = [&](const ObjectLookup &Lookup) {
    if (!Lookup.Object.ForbidsWriteBack)
      return false;
    ByteMap Bytes(Lookup.Object.Begin, Lookup.Object.End);
    return Plan.Writers.intersects(Bytes) || Plan.PivotWrites.intersects(Bytes);
  };

  PlanHazards Hazards;
  Hazards.AccessesStreamBuffer =
      Loop.HasOutput && std::ranges::any_of(Streams, IsBufferAccessed);
  if (mayStoreSkippedBytes(Loop, Plan)) {
    Hazards.WritesProtectedMemory =
        std::ranges::any_of(Plan.ValidityKey.Lookups, IsProtectedAndWritten);
    Hazards.HasConcurrentCode = hasConcurrentCode();
  }
  return Hazards;
}

} // namespace adppg::runtime
