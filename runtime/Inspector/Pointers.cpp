// The inspector's resolution of pointers to memory objects.
#include "Inspector.h"

#include <algorithm>
#include <numeric>
#include <unordered_set>

namespace adppg::runtime {

MemoryObject Inspector::findObject(Address Pointer, Integer Size) {
  for (const ObjectLookup &Lookup : Lookups)
    if (Lookup.Pointer == Pointer && Lookup.Size == Size)
      return Lookup.Object;
  return Lookups
      .emplace_back(
          ObjectLookup{Pointer, Size, Memory.findObject(Pointer, Size)})
      .Object;
}

void Inspector::followPointers(const PointerTarget &Source,
                               const LinearForm &Offset, TargetList &Targets) {
  constexpr Integer PointerSize = sizeof(void *);
  // Only pointers may be translated, so the slots must be pointer-aligned.
  if (std::gcd(Offset.getGranularity(), Source.Modulus) % PointerSize ||
      (Source.Pointer + Offset.getConstant() % PointerSize) % PointerSize) {
    HasUnknownObject = true;
    return;
  }
  Lattice PointerSlots = makeLattice(Source, Offset, PointerSize);
  if (!chargeSteps(PointerSlots.estimateElementCount() *
                   StepBudget::StepsPerPointer) ||
      !fetchElements(PointerSlots, /*MustBeStable=*/false))
    return;
  PointerSlots.forEachElement([&](const StridedRange &Row) {
    for (Integer I = 0; I < Row.Count; ++I) {
      Address Pointer = *toPointer<Address>(Row.Begin + I * Row.Stride);
      auto [Entry, IsNew] = Pointees.try_emplace(Pointer);
      if (IsNew)
        Entry->second = Memory.findObject(Pointer, BasePointer::UnknownSize);
      if (Entry->second.Storage != StorageKind::Invalid)
        Targets.push_back({Pointer, Entry->second});
    }
  });
}

Inspector::TargetList Inspector::resolveTargets(const BasePointer &Base,
                                                BoxEvaluation &Evaluation) {
  if (Base.LinkIndex == BasePointer::NoLink) {
    constexpr Address NullPage = 4096;
    if (Base.Address >= 0 && Base.Address < NullPage)
      return {};
    return {{Base.Address, findObject(Base.Address, Base.Size)}};
  }
  const PointerLink &Link = Descriptor.Links[Base.LinkIndex];
  if (Link.IsCursor) {
    Evaluation.makeUnknown(0);
    return computeCursorClosure(Base.LinkIndex, Evaluation);
  }

  LinearForm Condition =
      Evaluation.testNonZero(evaluateExpr(Link.Condition, Evaluation));
  if (Condition.isBelow(1))
    return {};
  LinearForm Offset = evaluateExpr(Link.Location.Offset, Evaluation);
  if (Evaluation.isEmpty())
    return {};
  TargetList Sources = resolveTargets(Link.Location.Base, Offset, Evaluation);
  for (const LinearForm &PointerOffset : Evaluation.PointerOffsets)
    Evaluation.correlateOffsets(PointerOffset, Offset);
  Evaluation.markObjectSelectors(Offset);
  Evaluation.PointerOffsets.push_back(Offset);
  TargetList Targets;
  for (const PointerTarget &Source : Sources)
    followPointers(Source, Offset, Targets);
  return Targets;
}

/// A pointer to the start of one object may be a past-the-end pointer of the
/// preceding one. Heap blocks are never adjacent.
void Inspector::addPrecedingObjects(TargetList &Targets) {
  for (std::size_t I = 0, Count = Targets.size(); I < Count; ++I) {
    PointerTarget Target = Targets[I];
    if (Target.Pointer != Target.Object.Begin ||
        Target.Object.Storage == StorageKind::Heap)
      continue;
    MemoryObject Preceding =
        findObject(Target.Pointer - 1, BasePointer::UnknownSize);
    if (Preceding.End < Target.Pointer ||
        Preceding.Storage == StorageKind::Opaque)
      continue;
    // The replicas of two mappings are not adjacent.
    HasUnknownObject |= Preceding.Storage == StorageKind::Mapping ||
                        Target.Object.Storage == StorageKind::Mapping;
    // Sequential code may not know that a loop can access this object.
    Preceding.IsResident = false;
    Preceding.End = Target.Pointer;
    Targets.push_back({Target.Pointer, Preceding, Target.Modulus,
                       /*IsPrecedingObject=*/true});
  }
}

Inspector::TargetList Inspector::resolveTargets(const BasePointer &Base,
                                                const LinearForm &Offset,
                                                BoxEvaluation &Evaluation) {
  TargetList Targets = resolveTargets(Base, Evaluation);
  if (Base.Size == BasePointer::UnknownSize &&
      !(Offset.isBounded() && Offset.getMin() >= 0))
    addPrecedingObjects(Targets);
  std::erase_if(Targets, [&](const PointerTarget &Target) {
    bool IsUnusable = Target.Object.Storage == StorageKind::Invalid ||
                      Target.Object.Storage == StorageKind::Opaque;
    HasUnknownObject |= IsUnusable;
    return IsUnusable;
  });
  return Targets;
}

namespace {

/// A data-flow edge: DestinationLink may be Source + Offset or, if IsLoad, the
/// pointer stored there.
struct PointerFlow {
  Integer DestinationLink;
  BasePointer Source;
  LinearForm Offset;
  bool IsLoad;
};

/// A value that a link can take.
struct ReachedPointer {
  Integer LinkIndex;
  Address Pointer;
  Integer Modulus;

  bool operator==(const ReachedPointer &) const = default;
};

struct ReachedPointerHash {
  std::size_t operator()(const ReachedPointer &Value) const noexcept {
    return Value.Pointer + Value.LinkIndex;
  }
};

} // namespace

Inspector::TargetList
Inspector::computeCursorClosure(Integer Cursor,
                                const BoxEvaluation &Evaluation) {
  // An offset that is loaded through a cursor is unknown.
  if (IsInCursorClosure)
    return {};
  IsInCursorClosure = true;
  std::vector<PointerFlow> Flows;
  auto AddFlow = [&](Integer DestinationLink, BasePointer Source, Expr Offset,
                     bool IsLoad) {
    BoxEvaluation FlowEvaluation;
    FlowEvaluation.reset(*Evaluation.CurrentBounds, Descriptor.Nodes.size());
    LinearForm Value = evaluateExpr(Offset, FlowEvaluation);
    if (!FlowEvaluation.isEmpty())
      Flows.push_back({DestinationLink, Source, Value, IsLoad});
  };
  std::vector<Integer> Worklist{Cursor};
  for (std::size_t I = 0, VisitedFlowCount = 0; I < Worklist.size(); ++I) {
    const PointerLink &Link = Descriptor.Links[Worklist[I]];
    if (!Link.IsCursor)
      AddFlow(Worklist[I], Link.Location.Base, Link.Location.Offset,
              /*IsLoad=*/true);
    for (const CursorEdge &Edge : Descriptor.Edges)
      if (Edge.Cursor == Worklist[I])
        AddFlow(Worklist[I], Edge.Base, Edge.Offset, /*IsLoad=*/false);
    for (; VisitedFlowCount < Flows.size(); ++VisitedFlowCount)
      if (Integer SourceLink = Flows[VisitedFlowCount].Source.LinkIndex;
          SourceLink != BasePointer::NoLink &&
          !std::ranges::count(Worklist, SourceLink))
        Worklist.push_back(SourceLink);
  }
  IsInCursorClosure = false;

  std::vector<std::pair<Integer, PointerTarget>> ReachedTargets;
  std::unordered_set<ReachedPointer, ReachedPointerHash> Visited;
  auto Propagate = [&](const PointerFlow &Flow, PointerTarget Target) {
    TargetList Successors;
    if (Target.Object.Storage == StorageKind::Invalid ||
        Target.Object.Storage == StorageKind::Opaque) {
      HasUnknownObject = true;
    } else if (Flow.IsLoad) {
      followPointers(Target, Flow.Offset, Successors);
    } else {
      // A cursor that increments itself reaches every multiple of the step
      // within its object.
      Integer Step = Flow.Offset.getConstant();
      Target.Modulus =
          std::gcd(std::gcd(Target.Modulus, Flow.Offset.getGranularity()),
                   Flow.Source.LinkIndex == Flow.DestinationLink ? Step : 0);
      Target.Pointer =
          Target.Modulus
              ? Target.Object.Begin +
                    floorMod(Target.Pointer - Target.Object.Begin +
                                 Step % Target.Modulus,
                             Target.Modulus)
              : Target.Pointer + std::clamp(Step, -ByteMap::AddressLimit,
                                            ByteMap::AddressLimit);
      if (Target.Pointer >= Target.Object.Begin &&
          Target.Pointer <= Target.Object.End)
        Successors.push_back(Target);
      else
        HasUnknownObject |= Flow.Source.LinkIndex == BasePointer::NoLink;
    }
    for (const PointerTarget &Successor : Successors)
      if (Visited
              .insert(
                  {Flow.DestinationLink, Successor.Pointer, Successor.Modulus})
              .second)
        ReachedTargets.emplace_back(Flow.DestinationLink, Successor);
  };

  BoxEvaluation ScratchEvaluation;
  for (const PointerFlow &Flow : Flows)
    if (Flow.Source.LinkIndex == BasePointer::NoLink)
      for (const PointerTarget &Seed :
           resolveTargets(Flow.Source, Flow.Offset, ScratchEvaluation))
        Propagate(Flow, Seed);
  TargetList Result;
  // NOLINTNEXTLINE(modernize-loop-convert): the loop appends to the vector.
  for (std::size_t I = 0; I < ReachedTargets.size(); ++I) {
    auto [LinkIndex, Target] = ReachedTargets[I];
    if (LinkIndex == Cursor)
      Result.push_back(Target);
    for (const PointerFlow &Flow : Flows)
      if (Flow.Source.LinkIndex == LinkIndex)
        Propagate(Flow, Target);
  }
  return Result;
}

} // namespace adppg::runtime
