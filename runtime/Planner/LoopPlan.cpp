#include "LoopPlan.h"

#include <algorithm>
#include <limits>

namespace adppg::runtime {
namespace {

ByteMap labelWithRanks(ByteMap Set, RankSet Ranks) {
  return std::move(Set).withLabel(Ranks.getLabel());
}

bool isSharedAccess(AccessKind Kind) {
  return Kind == AccessKind::Read || Kind == AccessKind::Write ||
         Kind == AccessKind::Update;
}

/// Widens \p Set to one contiguous range. Returns whether it had gaps.
bool fillGaps(ByteMap &Set) {
  Address Begin = ByteMap::AddressLimit, End = -ByteMap::AddressLimit;
  Set.forEachRange([&](Label, const StridedRange &Bytes) {
    Begin = std::min(Begin, Bytes.Begin);
    End = std::max(End, Bytes.getEnd());
  });
  bool HasGaps = Begin < End && Set.getByteCount() < End - Begin;
  if (HasGaps)
    Set = {Begin, End};
  return HasGaps;
}

/// Accumulates the { byte -> RankSet } maps of a plan.
struct AccessMaps {
  ByteMapMerger Readers{uniteRanks}, Writers{uniteRanks},
      PointerReaders{uniteRanks};

  /// Moves each map of \p Sets into this one, after applying \p ApplyLabel to
  /// it.
  template <class LabelFunction>
  void mergeFrom(AccessMaps &Sets, const LabelFunction &ApplyLabel) {
    for (ByteMapMerger AccessMaps::*Map :
         {&AccessMaps::Readers, &AccessMaps::Writers,
          &AccessMaps::PointerReaders})
      (this->*Map).addMap(ApplyLabel((Sets.*Map).takeResult()));
  }
};

/// Returns the bytes that one rank may write and another may access.
ByteMap findConflicts(const ByteMap &Readers, const ByteMap &Writers) {
  return Readers.selectLabels(
      Writers, [](Label ReaderLabel, Label WriterLabel) {
        return (RankSet(ReaderLabel) | RankSet(WriterLabel)).size() > 1;
      });
}

/// One planning attempt at a fixed analysis effort.
class LoopPlanner {
public:
  LoopPlanner(const AccessDescriptor &Descriptor, const LoopHeader &Loop,
              int RankCount, AddressSpace &Memory, InspectorOptions EffortLevel,
              ByteMap UnstableBytes, const ProcessGrid &Grid = {})
      : Descriptor(Descriptor), Loop(Loop), RankCount(RankCount),
        AllRanks(RankSet::makeAll(RankCount)),
        AccessInspector(Descriptor, Loop, Memory, EffortLevel,
                        std::move(UnstableBytes)) {
    Plan.Grid = Grid;
    Plan.AnalysisEffort = EffortLevel;
    Plan.NeedsRollback = Loop.NeedsRollback;
  }

  bool FillsGaps = false, OmitsUnwrittenObjects = false;

  LoopPlan computePlan();
  /// Adds the shared accesses of \p Iterations to \p Maps, labelled with \p
  /// Ranks.
  void addFootprint(const IterationSet &Iterations, RankSet Ranks,
                    AccessMaps &Maps, bool WritesOnly = false,
                    bool IsPivot = false);
  void setBudget(StepBudget &Steps) { AccessInspector.setBudget(Steps); }
  bool hasWidened() const { return AccessInspector.hasWidened(); }
  const char *findConflictingAccess();

private:
  void addAccess(std::size_t AccessIndex, const IterationSet &Iterations,
                 AccessMaps &Sets, bool IsPivot = false);
  void omitReadsOfUnwrittenObjects();
  void addInvariantLinkedReads(AccessMaps &Maps);
  void addSlabFootprints(AccessMaps &Maps);
  void addStaticFootprints(AccessMaps &Maps);
  void checkChunkIndependence();
  ByteMap computeLoopFootprint(std::size_t AccessIndex);
  void addScalars(AccessMaps &Maps, ByteMap &AssignedScalars);
  void addPrivateAccesses(const ByteMap &AssignedScalars);
  void computeOverwrittenBytes();
  void addPrivateBytes(const ByteMap &Set, RankSet Readers, RankSet Writer);
  void recordObjectAccess(const ByteMap &Set, const MemoryObject &Object,
                          bool IsOverapproximateWrite);
  RankSet getLastIterationRank() const;

  const AccessDescriptor &Descriptor;
  const LoopHeader &Loop;
  int RankCount;
  RankSet AllRanks;
  Inspector AccessInspector;
  LoopPlan Plan;
  ByteMapMerger Transient;
  /// For each access, whether it needs no analysis for each rank, except in the
  /// pivot iteration.
  std::vector<bool> IsCovered = std::vector<bool>(Descriptor.Accesses.size());
  ByteMap Conflicts;
  bool HasUnknownFootprint = false;
};

/// Records \p Set as transient unless \p Object may stay resident. \p
/// IsOverapproximateWrite: only some bytes of \p Set will be written.
void LoopPlanner::recordObjectAccess(const ByteMap &Set,
                                     const MemoryObject &Object,
                                     bool IsOverapproximateWrite) {
  if (!Object.IsResident && RankCount > 1)
    Transient.addMap(Set);
  // Memory adjacent to an object with estimated bounds may be in use by another
  // thread or by the runtime.
  HasUnknownFootprint |=
      IsOverapproximateWrite && Object.HasApproximateBounds && RankCount > 1;
}

/// Adds the bytes of a shared access to \p Sets, without labels.
void LoopPlanner::addAccess(std::size_t AccessIndex,
                            const IterationSet &Iterations, AccessMaps &Sets,
                            bool IsPivot) {
  const MemoryAccess &CurrentAccess = Descriptor.Accesses[AccessIndex];
  bool IsWrite = CurrentAccess.Kind != AccessKind::Read;
  AccessInspector.computeFootprint(
      AccessIndex, Iterations,
      [&](ByteMap &Set, const MemoryObject &Object, bool IsExact) {
        bool SpansMostOfObject =
            Set.getEnd() - Set.getBegin() > (Object.End - Object.Begin) / 2;
        if (FillsGaps && IsWrite && !Object.HasApproximateBounds)
          IsExact &= !fillGaps(Set);
        recordObjectAccess(Set, Object,
                           IsWrite && !IsExact && SpansMostOfObject);
        Plan.HasInexactWrites |= IsWrite && !IsExact;
        if (CurrentAccess.HoldsPointers)
          Sets.PointerReaders.addMap(Set);
        if (IsWrite)
          Sets.Writers.addMap(Set);
        if (CurrentAccess.Kind != AccessKind::Write || !IsExact || IsPivot)
          Sets.Readers.addMap(std::move(Set));
      });
}

void LoopPlanner::addFootprint(const IterationSet &Iterations, RankSet Ranks,
                               AccessMaps &Maps, bool WritesOnly,
                               bool IsPivot) {
  AccessMaps Sets;
  for (std::size_t AccessIndex = 0; AccessIndex < Descriptor.Accesses.size();
       ++AccessIndex)
    if (AccessKind Kind = Descriptor.Accesses[AccessIndex].Kind;
        isSharedAccess(Kind) && !(WritesOnly && Kind == AccessKind::Read) &&
        (IsPivot || !IsCovered[AccessIndex]))
      addAccess(AccessIndex, Iterations, Sets, IsPivot);
  if (IsPivot)
    Plan.PivotWrites = Sets.Writers.takeResult();
  Maps.mergeFrom(
      Sets, [&](ByteMap Set) { return labelWithRanks(std::move(Set), Ranks); });
}

/// Such reads cannot conflict. They are often the large part of a footprint: a
/// table of rows, a tree, or the operands of a sparse matrix.
void LoopPlanner::omitReadsOfUnwrittenObjects() {
  ByteMapMerger WrittenObjects;
  for (const ScalarVariable &Variable : Descriptor.Scalars)
    if (Variable.IsAssigned)
      WrittenObjects.addMap({Variable.Begin, Variable.Begin + Variable.Size});
  const std::size_t AccessCount = Descriptor.Accesses.size();
  auto IsRead = [&](std::size_t AccessIndex) {
    return Descriptor.Accesses[AccessIndex].Kind == AccessKind::Read;
  };
  for (std::size_t AccessIndex = 0; AccessIndex < AccessCount; ++AccessIndex)
    if (!IsRead(AccessIndex))
      AccessInspector.mayAccessObjects(
          AccessIndex, [&](const MemoryObject &Object) {
            WrittenObjects.addMap({Object.Begin, Object.End});
            return true;
          });

  const ByteMap Written = WrittenObjects.takeResult();
  auto IsWritten = [&](const MemoryObject &Object) {
    return Written.intersects({Object.Begin, Object.End});
  };
  for (std::size_t AccessIndex = 0; AccessIndex < AccessCount; ++AccessIndex)
    IsCovered[AccessIndex] =
        IsRead(AccessIndex) &&
        (Written.empty() ||
         !AccessInspector.mayAccessObjects(AccessIndex, IsWritten));
}

/// Follows the pointers of a structure that every iteration reads only once.
void LoopPlanner::addInvariantLinkedReads(AccessMaps &Maps) {
  AccessMaps Sets;
  for (std::size_t AccessIndex = 0; AccessIndex < Descriptor.Accesses.size();
       ++AccessIndex) {
    const MemoryAccess &Access = Descriptor.Accesses[AccessIndex];
    if (IsCovered[AccessIndex] || Access.Kind != AccessKind::Read ||
        Access.Location.Base.LinkIndex == BasePointer::NoLink ||
        mayDependOnIteration(Descriptor, Access))
      continue;
    addAccess(AccessIndex, makeChunk(0, Loop.TripCount), Sets);
    IsCovered[AccessIndex] = true;
  }
  Maps.mergeFrom(Sets, [&](ByteMap Set) {
    return labelWithRanks(std::move(Set), AllRanks);
  });
}

/// Covers the accesses that are affine in the position for all ranks at once.
void LoopPlanner::addSlabFootprints(AccessMaps &Maps) {
  std::optional<SlabOwners> Owners =
      SlabOwners::create(Loop, RankCount, Plan.Pivot);
  if (!Owners)
    return;
  std::vector<std::pair<Slab, std::size_t>> Slabs;
  AccessMaps InvariantReads;
  for (std::size_t AccessIndex = 0; AccessIndex < Descriptor.Accesses.size();
       ++AccessIndex) {
    AccessKind Kind = Descriptor.Accesses[AccessIndex].Kind;
    std::optional<Slab> AccessSlab =
        isSharedAccess(Kind) && !IsCovered[AccessIndex]
            ? AccessInspector.getSlab(AccessIndex)
            : std::nullopt;
    if (!AccessSlab)
      continue;
    if (!AccessSlab->Slope && Kind == AccessKind::Read) {
      addAccess(AccessIndex, makeChunk(0, Loop.TripCount), InvariantReads);
      IsCovered[AccessIndex] = true;
    }
    // Gaps are filled per rank, so leave such writes to the per-rank analysis.
    if (AccessSlab->canShareOwners(*AccessSlab) &&
        !(FillsGaps && Kind != AccessKind::Read &&
          AccessSlab->End - AccessSlab->Begin < std::abs(AccessSlab->Slope)))
      Slabs.emplace_back(*AccessSlab, AccessIndex);
  }
  Maps.mergeFrom(InvariantReads, [&](ByteMap Set) {
    return labelWithRanks(std::move(Set), AllRanks);
  });

  std::ranges::stable_sort(Slabs, {},
                           [](const auto &Entry) { return Entry.first.Begin; });
  for (auto Iterator = Slabs.begin(); Iterator != Slabs.end();) {
    const Slab &LowestSlab = Iterator->first;
    AccessMaps Sets;
    for (;
         Iterator != Slabs.end() && LowestSlab.canShareOwners(Iterator->first);
         ++Iterator) {
      addAccess(Iterator->second, makeChunk(0, Loop.TripCount), Sets);
      IsCovered[Iterator->second] = true;
    }
    ByteMap OwnerMap = Owners->getOwnerMap(LowestSlab);
    Maps.mergeFrom(Sets, [&](const ByteMap &Set) {
      return OwnerMap.getIntersection(Set);
    });
  }
}

void LoopPlanner::addStaticFootprints(AccessMaps &Maps) {
  if (Descriptor.PivotIndex && RankCount > 1) {
    std::optional<Integer> PivotIndex =
        AccessInspector.evaluateConstant(*Descriptor.PivotIndex);
    Wide Distance = PivotIndex.value_or(0) - Loop.FirstIndex;
    if (Wide Position = Distance / Loop.Step; PivotIndex && Position >= 0 &&
                                              Position < Loop.TripCount &&
                                              Position * Loop.Step == Distance)
      Plan.Pivot = Integer(Position);
  }
  if (!Descriptor.Links.empty() && Loop.TripCount >= RankCount && !Plan.Grid)
    addInvariantLinkedReads(Maps);
  if (RankCount > 2 && !Plan.Grid)
    addSlabFootprints(Maps);
  bool AreAllCovered = std::ranges::all_of(IsCovered, std::identity());
  for (int Rank = 0; !AreAllCovered && Rank < RankCount; ++Rank) {
    IterationSet Iterations =
        Plan.Grid.getOuterIterations(Loop, Rank, RankCount);
    AccessInspector.restrictInnerLoops(Plan.Grid.getInnerBounds(Rank));
    RankSet Ranks = RankSet::fromRank(Rank);
    if (Plan.Pivot && *Plan.Pivot >= Iterations.Begin &&
        *Plan.Pivot < Iterations.End) {
      addFootprint(clipIterations(Iterations, 0, *Plan.Pivot), Ranks, Maps);
      Iterations = clipIterations(Iterations, *Plan.Pivot + 1, Loop.TripCount);
    }
    addFootprint(Iterations, Ranks, Maps);
  }
  AccessInspector.restrictInnerLoops({});
  if (Plan.Pivot)
    addFootprint(makeChunk(*Plan.Pivot, *Plan.Pivot + 1), AllRanks, Maps,
                 /*WritesOnly=*/false, /*IsPivot=*/true);
}

/// Tests that any two chunks of a dynamic schedule are independent. Two chunk
/// indices differ in some bit, so it suffices to test, for each bit, the chunks
/// with that bit set against the rest.
void LoopPlanner::checkChunkIndependence() {
  Integer ChunkSize =
      Loop.LoopSchedule.Kind == Schedule::ScheduleKind::SelfScheduled
          ? Loop.LoopSchedule.FirstChunkSize
          : 1;
  for (; ChunkSize < Loop.TripCount && Conflicts.empty(); ChunkSize *= 2) {
    AccessMaps Halves;
    for (int Parity : {0, 1})
      addFootprint(getAlternateChunks(Loop.TripCount, ChunkSize, Parity),
                   RankSet::fromRank(Parity), Halves);
    Conflicts =
        findConflicts(Halves.Readers.takeResult(), Halves.Writers.takeResult());
  }
}

ByteMap LoopPlanner::computeLoopFootprint(std::size_t AccessIndex) {
  const MemoryAccess &CurrentAccess = Descriptor.Accesses[AccessIndex];
  ByteMapMerger Merged;
  AccessInspector.computeFootprint(
      AccessIndex, makeChunk(0, Loop.TripCount),
      [&](ByteMap &Set, const MemoryObject &Object, bool IsExact) {
        // The padding of a heap block may end within an element.
        if (CurrentAccess.Kind == AccessKind::Reduction &&
            Set.getSegmentCount() == 2 && Set.getEnd() == Object.End)
          Set = Set.clipToRange(Set.getBegin(),
                                Set.getEnd() -
                                    Set.getByteCount() %
                                        CurrentAccess.Reducer.ElementSize);
        if (CurrentAccess.Kind == AccessKind::Logged)
          fillGaps(Set);
        recordObjectAccess(Set, Object,
                           !IsExact && !isSharedAccess(CurrentAccess.Kind));
        Plan.HasInexactWrites |=
            CurrentAccess.Kind == AccessKind::Logged ||
            (!IsExact && !isSharedAccess(CurrentAccess.Kind));
        Merged.addMap(std::move(Set));
      });
  return Merged.takeResult();
}

void LoopPlanner::addScalars(AccessMaps &Maps, ByteMap &AssignedScalars) {
  for (const ScalarVariable &Variable : Descriptor.Scalars) {
    MemoryObject Object =
        AccessInspector.findObject(Variable.Begin, Variable.Size);
    HasUnknownFootprint |= Object.Storage == StorageKind::Invalid ||
                           Object.Storage == StorageKind::Opaque;
    if (Object.Storage == StorageKind::ReadOnly)
      continue;
    ByteMap Set(Variable.Begin, Variable.Begin + Variable.Size);
    Transient.addMap(Set);
    if (Variable.IsAssigned)
      AssignedScalars.insertAll(Set);
  }
  for (const ScalarVariable &Variable : Descriptor.Scalars)
    if (AccessInspector.findObject(Variable.Begin, Variable.Size).Storage !=
        StorageKind::ReadOnly) {
      ByteMap BroadcastBytes(Variable.Begin, Variable.Begin + Variable.Size,
                             AllRanks.getLabel());
      if (Variable.Kind == ValueKind::Pointer)
        Maps.PointerReaders.addMap(BroadcastBytes);
      if (!AssignedScalars.intersects(BroadcastBytes))
        Maps.Readers.addMap(std::move(BroadcastBytes));
    }
}

/// Adds privatized bytes. An overlap with any other access is a conflict.
void LoopPlanner::addPrivateBytes(const ByteMap &Set, RankSet Readers,
                                  RankSet Writer) {
  if (Set.empty())
    return;
  if (RankCount > 1) {
    Conflicts.insertAll(Plan.Readers.getIntersection(Set));
    Conflicts.insertAll(Plan.Writers.getIntersection(Set));
  }
  Plan.Readers.insertAll(labelWithRanks(Set, Readers));
  Plan.Writers.insertAll(labelWithRanks(Set, Writer));
  Plan.Private.insertAll(Set);
}

/// The rank that executes the last iteration; rank 0 under a dynamic schedule.
RankSet LoopPlanner::getLastIterationRank() const {
  for (int Rank = 1; Rank < RankCount && !isDynamic(Loop.LoopSchedule); ++Rank)
    if (IterationSet Iterations = getStaticIterations(Loop, Rank, RankCount);
        !isEmpty(Iterations) && Iterations.End == Loop.TripCount)
      return RankSet::fromRank(Rank);
  return RankSet::fromRank(0);
}

void LoopPlanner::addPrivateAccesses(const ByteMap &AssignedScalars) {
  ByteMap DiscardedBytes;
  for (std::size_t AccessIndex = 0; AccessIndex < Descriptor.Accesses.size();
       ++AccessIndex) {
    const MemoryAccess &CurrentAccess = Descriptor.Accesses[AccessIndex];
    if (CurrentAccess.Kind == AccessKind::Private ||
        CurrentAccess.Kind == AccessKind::LastPrivate)
      (CurrentAccess.Kind == AccessKind::Private ? DiscardedBytes
                                                 : Plan.LastPrivate)
          .insertAll(computeLoopFootprint(AccessIndex));
    if (CurrentAccess.Kind == AccessKind::Logged)
      Plan.Logged.insertAll(computeLoopFootprint(AccessIndex));
    if (CurrentAccess.Kind != AccessKind::Reduction)
      continue;
    auto Matching =
        std::ranges::find_if(Plan.ArrayReductions, [&](auto &Existing) {
          return Existing.Operator.Reduce == CurrentAccess.Reducer.Reduce;
        });
    if (Matching == Plan.ArrayReductions.end())
      Plan.ArrayReductions.push_back(
          {CurrentAccess.Reducer, computeLoopFootprint(AccessIndex)});
    else
      Matching->Bytes.insertAll(computeLoopFootprint(AccessIndex));
  }

  // The final owner of private bytes also reads them, as some may not be
  // written.
  RankSet RootRank = RankSet::fromRank(0);
  addPrivateBytes(AssignedScalars, AllRanks, RootRank);
  addPrivateBytes(Plan.Logged, AllRanks, RootRank);
  DiscardedBytes.removeAll(Plan.LastPrivate);
  addPrivateBytes(DiscardedBytes, RootRank, RootRank);
  if (!Plan.LastPrivate.empty())
    addPrivateBytes(Plan.LastPrivate,
                    isDynamic(Loop.LoopSchedule) ? AllRanks
                                                 : getLastIterationRank(),
                    getLastIterationRank());
  for (const ArrayReduction &Reduction : Plan.ArrayReductions) {
    addPrivateBytes(Reduction.Bytes,
                    Reduction.Operator.StoreIdentity ? RootRank : AllRanks,
                    RootRank);
    Reduction.Bytes.forEachRange([&](Label, const StridedRange &Elements) {
      HasUnknownFootprint |=
          RankCount > 1 && Elements.Length % Reduction.Operator.ElementSize;
    });
  }
}

/// A write-only byte needs no saved copy: re-execution writes it again.
void LoopPlanner::computeOverwrittenBytes() {
  ByteMap &SavedBytes = Plan.Overwritten;
  SavedBytes = Plan.Readers.selectLabels(
      Plan.Writers, [](Label ReaderLabel, Label WriterLabel) {
        return ReaderLabel ? uniteRanks(ReaderLabel, WriterLabel) : 0;
      });
  SavedBytes.removeAll(Plan.Private);
  Plan.OverwrittenSharedBytes = SavedBytes.getByteCount();
  // Rank 0 receives the transient bytes before it detects a range error.
  SavedBytes.updateLabels(
      labelWithRanks(SavedBytes.getIntersection(Plan.Transient),
                     RankSet::fromRank(0)),
      &uniteRanks);
  SavedBytes.insertAll(labelWithRanks(Plan.Private, AllRanks));
}

LoopPlan LoopPlanner::computePlan() {
  if (OmitsUnwrittenObjects && Loop.TripCount > 0)
    omitReadsOfUnwrittenObjects();
  AccessMaps Maps;
  bool IsDynamic = isDynamic(Loop.LoopSchedule) && RankCount > 1;
  if (IsDynamic)
    addFootprint(makeChunk(0, Loop.TripCount), AllRanks, Maps);
  else
    addStaticFootprints(Maps);
  Plan.Writers = Maps.Writers.takeResult();
  ByteMap AssignedScalars;
  addScalars(Maps, AssignedScalars);
  Plan.Readers = Maps.Readers.takeResult();
  Plan.PointerReaders = Maps.PointerReaders.takeResult();

  if (IsDynamic && !Plan.Writers.empty()) {
    Plan.Writers = labelWithRanks(Plan.Writers, RankSet::fromRank(0));
    checkChunkIndependence();
    for (const ScalarVariable &Variable : Descriptor.Scalars)
      Conflicts.insertAll(Plan.Writers.clipToRange(
          Variable.Begin, Variable.Begin + Variable.Size));
  } else if (RankCount > 1) {
    Conflicts = findConflicts(Plan.Readers, Plan.Writers);
  }
  addPrivateAccesses(AssignedScalars);

  Plan.Transient = Transient.takeResult();
  if (Loop.Reassociates && RankCount > 1)
    computeOverwrittenBytes();
  Plan.ValidityKey = AccessInspector.takeValidityKey();
  Plan.Dependence = HasUnknownFootprint || AccessInspector.hasUnknownFootprint()
                        ? DependenceResult::UnknownFootprint
                    : Conflicts.empty() ? DependenceResult::Independent
                                        : DependenceResult::Conflict;
  return std::move(Plan);
}

const char *LoopPlanner::findConflictingAccess() {
  for (std::size_t AccessIndex = 0; AccessIndex < Descriptor.Accesses.size();
       ++AccessIndex)
    if (Descriptor.Accesses[AccessIndex].DiagnosticName &&
        computeLoopFootprint(AccessIndex).intersects(Conflicts))
      return Descriptor.Accesses[AccessIndex].DiagnosticName;
  return nullptr;
}

/// Returns the bytes that were loaded to compute \p Plan and that its loop may
/// write.
ByteMap findUnstableBytes(const LoopPlan &Plan) {
  ByteMap ModifiedBytes =
      Plan.ValidityKey.LoadedBytes.getIntersection(Plan.Writers);
  ModifiedBytes.insertAll(
      Plan.ValidityKey.LoadedBytes.getIntersection(Plan.PivotWrites));
  return ModifiedBytes;
}

/// Plans with increasing effort, until the result is final.
LoopPlan refinePlan(const AccessDescriptor &Descriptor, const LoopHeader &Loop,
                    int RankCount, AddressSpace &Memory, PlanningBudget Budget,
                    const ProcessGrid &Grid, StepBudget &Steps) {
  InspectorOptions EffortLevel{false, Budget.MaxInitialBoxCount};
  if (Budget.FillsGaps && !Grid) {
    LoopPlanner CoarsePlanner(Descriptor, Loop, RankCount, Memory, EffortLevel,
                              {});
    CoarsePlanner.FillsGaps = true;
    CoarsePlanner.OmitsUnwrittenObjects = Budget.OmitsUnwrittenObjects;
    CoarsePlanner.setBudget(Steps);
    if (LoopPlan Plan = CoarsePlanner.computePlan();
        Plan.Dependence == DependenceResult::Independent &&
        findUnstableBytes(Plan).empty())
      return Plan;
  }
  ByteMap UnstableBytes;
  for (;;) {
    LoopPlanner Planner(Descriptor, Loop, RankCount, Memory, EffortLevel,
                        UnstableBytes, Grid);
    Planner.OmitsUnwrittenObjects = Budget.OmitsUnwrittenObjects;
    Planner.setBudget(Steps);
    LoopPlan Plan = Planner.computePlan();
    if (Steps.isExhausted()) {
      Plan.Dependence = DependenceResult::UnknownFootprint;
      return Plan;
    }
    if (ByteMap ModifiedBytes = findUnstableBytes(Plan);
        !ModifiedBytes.empty()) {
      // The Inspector dereferences pointers even if they are unstable.
      if (ModifiedBytes.intersects(UnstableBytes)) {
        Plan.Dependence = DependenceResult::UnknownFootprint;
        return Plan;
      }
      UnstableBytes.insertAll(ModifiedBytes);
    } else if (Plan.Dependence == DependenceResult::Conflict &&
               !EffortLevel.IsExactMode && Budget.MaxExactBoxCount &&
               Planner.hasWidened()) {
      EffortLevel = {true, Budget.MaxExactBoxCount};
    } else {
      if (Plan.Dependence == DependenceResult::Conflict)
        Plan.ConflictingAccess = Planner.findConflictingAccess();
      Plan.UnstableBytes = std::move(UnstableBytes);
      return Plan;
    }
  }
}

} // namespace

LoopPlan planLoop(const AccessDescriptor &Descriptor, const LoopHeader &Loop,
                  int RankCount, AddressSpace &Memory, PlanningBudget Budget,
                  const ProcessGrid &Grid) {
  StepBudget Steps(Budget.MaxStepCount);
  LoopPlan Plan =
      refinePlan(Descriptor, Loop, RankCount, Memory, Budget, Grid, Steps);
  Plan.StepCount = Steps.getStepCount();
  // The last operations of a complete plan may exceed the budget.
  Plan.IsOverBudget = Steps.isExhausted() &&
                      Plan.Dependence == DependenceResult::UnknownFootprint;
  return Plan;
}

ByteMap findWriters(const AccessDescriptor &Descriptor, const LoopHeader &Loop,
                    const LoopPlan &Plan,
                    std::span<const std::vector<IterationSet>> Chunks,
                    AddressSpace &Memory) {
  ByteMap SharedWrites = Plan.Writers;
  SharedWrites.removeAll(Plan.Private);
  ByteMap Writers;
  for (InspectorOptions EffortLevel :
       {Plan.AnalysisEffort,
        InspectorOptions{true, std::numeric_limits<Integer>::max()}}) {
    if (SharedWrites.empty())
      break;
    LoopPlanner Planner(Descriptor, Loop, int(Chunks.size()), Memory,
                        EffortLevel, Plan.UnstableBytes);
    AccessMaps Maps;
    for (int Rank = 0; Rank < std::ssize(Chunks); ++Rank)
      for (const IterationSet &Chunk : Chunks[Rank])
        Planner.addFootprint(Chunk, RankSet::fromRank(Rank), Maps,
                             /*WritesOnly=*/true);
    Writers = Maps.Writers.takeResult().getIntersection(SharedWrites);
    if (findConflicts({}, Writers).empty())
      break;
  }
  assert(findConflicts({}, Writers).empty() && "chunks were independent");

  ByteMap AllWriters = Plan.Writers.getIntersection(Plan.Private);
  for (int Rank = 0; Rank < std::ssize(Chunks); ++Rank)
    if (!Chunks[Rank].empty() && Chunks[Rank].back().End == Loop.TripCount)
      AllWriters.insertAll(
          labelWithRanks(Plan.LastPrivate, RankSet::fromRank(Rank)));
  AllWriters.insertAll(Writers);
  return AllWriters;
}

} // namespace adppg::runtime
