#include "Speculation.h"

#include "Body/BodyScope.h"
#include "System/Interrupts.h"

#include <algorithm>
#include <csignal>
#include <numeric>

namespace adppg::runtime {
namespace {

constexpr std::uint8_t WrittenFlag = 1, ExposedReadFlag = 2;

/// A rank aborts once it has logged this many times as many accesses as the
/// first rank, the only one that cannot have read a stale value.
constexpr Integer MaxProgressRatio = 64;

} // namespace

SpeculativeExecution::SpeculativeExecution(const LoopHeader &Loop,
                                           const CommunicationPlan &Plan,
                                           const ReplicaTable &Replicas)
    : RankOrder(collectives::size()), LoggedBytes(Plan.Logged, Replicas),
      RollbackBytes(Plan.Private, Replicas), AccessFlags(LoggedBytes.size()),
      ReportsProgress(Loop.IsSpeculative) {
  bool HasDynamicSchedule = isDynamic(Loop.LoopSchedule);
  std::iota(RankOrder.begin(), RankOrder.end(), 0);
  if (!HasDynamicSchedule)
    std::ranges::stable_sort(RankOrder, {}, [&](int Rank) {
      IterationSet Iterations =
          getStaticIterations(Loop, Rank, collectives::size());
      return isEmpty(Iterations) ? Loop.TripCount : Iterations.Begin;
    });
  Plan.Writers.forEachRange([&](Label WriterRanks, const StridedRange &Bytes) {
    if (HasDynamicSchedule ||
        RankSet(WriterRanks).contains(collectives::rank()))
      RollbackBytes.add(Bytes, Replicas);
  });
  SavedValues = RollbackBytes.packToVector();
  if (isLogging())
    startLogging();
}

SpeculativeExecution::~SpeculativeExecution() { stopLogging(); }

void SpeculativeExecution::checkProgress() {
  const InterruptScope BlockInterrupts(false);
  Integer FirstRankProgress = collectives::fetchAndAdd(0);
  if (FirstRankProgress > 0 &&
      Integer(detail::Log.ProgressCount) / MaxProgressRatio > FirstRankProgress)
    throwTermination({Termination::Signal, SIGXCPU});
}

void SpeculativeExecution::logAccess(Address Begin, Integer Size,
                                     bool IsWrite) {
  logProgress(/*IsLogging=*/true);
  // The planner fills the gaps between elements, so there are few runs.
  Integer Position = 0;
  for (const StridedRange &Run : LoggedBytes.getRuns())
    for (Integer RunIndex = 0; RunIndex < Run.Count;
         ++RunIndex, Position += Run.Length) {
      Integer Offset = Begin - (Run.Begin + RunIndex * Run.Stride);
      if (Offset < 0 || Offset + Size > Run.Length)
        continue;
      for (std::uint8_t &Flags :
           std::span(&AccessFlags[Position + Offset], Size))
        Flags |= IsWrite               ? WrittenFlag
                 : Flags & WrittenFlag ? 0
                                       : ExposedReadFlag;
      return;
    }
  throwTermination({Termination::Signal, SIGSEGV});
}

bool SpeculativeExecution::mergeAccessLogs(bool HasFinished) {
  const std::vector<std::byte> RootValues = LoggedBytes.packToVector();
  std::vector<std::byte> MergedValues = RootValues, RankValues;
  std::vector<std::uint8_t> EarlierFlags(AccessFlags.size()), RankFlags;
  bool IsValid = HasFinished;
  for (int Rank : RankOrder) {
    RankFlags = AccessFlags;
    RankValues = RootValues;
    if (Rank != 0) {
      collectives::receive(Rank, &HasFinished, sizeof HasFinished);
      collectives::receive(Rank, RankFlags.data(), RankFlags.size());
      collectives::receive(Rank, RankValues.data(), RankValues.size());
      IsValid &= HasFinished;
    }
    for (std::size_t I = 0; I < AccessFlags.size(); ++I) {
      IsValid &=
          !(RankFlags[I] & ExposedReadFlag) || !(EarlierFlags[I] & WrittenFlag);
      MergedValues[I] =
          RankFlags[I] & WrittenFlag ? RankValues[I] : MergedValues[I];
      EarlierFlags[I] |= RankFlags[I];
    }
  }
  LoggedBytes.unpack(MergedValues.data());
  return IsValid;
}

bool SpeculativeExecution::commitOrRollBack(bool HasFinished) {
  if (ReportsProgress && collectives::rank() == RankOrder.front())
    collectives::fetchAndAdd(Integer(detail::Log.ProgressCount) + 1);
  stopLogging();
  bool IsValid = false;
  if (collectives::rank() == 0) {
    IsValid = mergeAccessLogs(HasFinished);
  } else {
    collectives::send(0, &HasFinished, sizeof HasFinished);
    collectives::send(0, AccessFlags.data(), AccessFlags.size());
    collectives::send(0, LoggedBytes.packToVector().data(), LoggedBytes.size());
  }
  collectives::broadcast(&IsValid, sizeof IsValid, 0);
  if (!IsValid)
    RollbackBytes.unpack(SavedValues.data());
  return IsValid;
}

} // namespace adppg::runtime
