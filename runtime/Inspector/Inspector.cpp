// Evaluation of expressions over boxes, and subdivision of the boxes.
#include "Inspector.h"

#include <algorithm>

namespace adppg::runtime {

constexpr Integer MaxElementSize = Integer(1) << 56;

Inspector::Inspector(const AccessDescriptor &Descriptor, const LoopHeader &Loop,
                     AddressSpace &Memory, InspectorOptions Options,
                     ByteMap UnstableBytes)
    : Descriptor(Descriptor), Loop(Loop), Memory(Memory), Options(Options),
      UnstableBytes(std::move(UnstableBytes)),
      Coverages(Descriptor.Accesses.size()),
      HasLoads(std::ranges::any_of(Descriptor.Nodes, isLoad)) {}

void Inspector::BoxEvaluation::reset(const BoxBounds &NewBounds,
                                     std::size_t NodeCount) {
  Box::reset(NewBounds);
  CurrentBounds = &NewBounds;
  ValueSlots.assign(NodeCount, 0);
  Values.clear();
  Values.reserve(NodeCount);
  Loads.clear();
  PointerOffsets.clear();
}

/// An iteration number is the sum of the ChunkStart and ChunkOffset counters.
ShortVector<BoxBounds>
Inspector::makeBoxBounds(const IterationSet &Iterations) {
  ShortVector<BoxBounds> Boxes;
  Integer Period = Iterations.Gap + Iterations.ChunkSize;
  auto AddBox = [&](Integer First, Integer ChunkCount, Integer Length) {
    if (ChunkCount > 0 && Length > 0)
      Boxes.push_back({{LoopAxis::ChunkStart, First, Period, ChunkCount},
                       {LoopAxis::ChunkOffset, 0, 1, Length}});
  };
  Integer NextIteration = Iterations.Begin;
  if (Iterations.FirstChunkEnd - NextIteration != Iterations.ChunkSize) {
    AddBox(NextIteration, 1, Iterations.FirstChunkEnd - NextIteration);
    NextIteration = Iterations.FirstChunkEnd + Iterations.Gap;
  }
  if (NextIteration < Iterations.End) {
    Integer FullChunkCount =
        (Iterations.End - NextIteration + Iterations.Gap) / Period;
    AddBox(NextIteration, FullChunkCount, Iterations.ChunkSize);
    AddBox(NextIteration + FullChunkCount * Period, 1,
           Iterations.End - NextIteration - FullChunkCount * Period);
  }
  return Boxes;
}

LinearForm Inspector::evaluateParallelIndex(BoxEvaluation &Evaluation) const {
  if (Loop.FirstIndex != Integer(Loop.FirstIndex))
    return Evaluation.makeUnknown(0);
  LinearForm Iteration = Evaluation.getParallelCounter(LoopAxis::ChunkStart) +
                         Evaluation.getParallelCounter(LoopAxis::ChunkOffset);
  return LinearForm(Integer(Loop.FirstIndex)).addScaled(Iteration, Loop.Step);
}

LinearForm Inspector::evaluateNode(Integer NodeIndex,
                                   BoxEvaluation &Evaluation) {
  const ExprNode &Node = Descriptor.Nodes[NodeIndex];
  switch (Node.Operation) {
  case ExprKind::ParallelIndex:
    return evaluateParallelIndex(Evaluation);
  case ExprKind::LoadSigned:
  case ExprKind::LoadUnsigned:
    return evaluateLoad(Node, Evaluation);
  default:
    break;
  }

  LinearForm First = evaluateExpr(Node.First, Evaluation);
  switch (Node.Operation) {
  case ExprKind::HasIterations:
    return 1;
  case ExprKind::And:
  case ExprKind::Or: {
    Integer ShortCircuitValue = Node.Operation == ExprKind::Or;
    LinearForm Left = Evaluation.testNonZero(First);
    if (Left.isConstant() && Left.getConstant() == ShortCircuitValue)
      return Left;
    LinearForm Right =
        Evaluation.testNonZero(evaluateExpr(Node.Second, Evaluation));
    if (Left.isConstant() || Right.isConstant())
      return Right.isConstant() && Right.getConstant() != ShortCircuitValue
                 ? Left
                 : Right;
    return Evaluation.makeInterval(0, 1, 0);
  }
  case ExprKind::Select: {
    LinearForm Condition = Evaluation.testNonZero(First);
    if (Condition.isConstant())
      return evaluateExpr(Condition.getConstant() ? Node.Second : Node.Third,
                          Evaluation);
    LinearForm ThenValue = evaluateExpr(Node.Second, Evaluation);
    return Evaluation.joinValues(ThenValue,
                                 evaluateExpr(Node.Third, Evaluation));
  }
  default:
    break;
  }

  LinearForm Second = evaluateExpr(Node.Second, Evaluation);
  if (Node.Operation == ExprKind::Bounded)
    return Evaluation.restrictToRange(First, Second,
                                      evaluateExpr(Node.Third, Evaluation));
  if (Node.Operation == ExprKind::InnerIndex)
    return Evaluation.getInnerIndex(NodeIndex, First, Second,
                                    evaluateExpr(Node.Third, Evaluation),
                                    Evaluation.UseMidpoint);
  return Evaluation.applyOperation(Node.Operation, First, Second);
}

LinearForm Inspector::evaluateExpr(Expr Expression, BoxEvaluation &Evaluation) {
  if (isConstant(Expression))
    return Expression.Value;
  if (Expression.NodeIndex == Expr::UnknownNode)
    return Evaluation.makeUnknown(0);
  if (!Evaluation.ValueSlots[Expression.NodeIndex]) {
    LinearForm Value = evaluateNode(Expression.NodeIndex, Evaluation);
    Evaluation.Values.push_back(Value);
    Evaluation.ValueSlots[Expression.NodeIndex] = Evaluation.Values.size();
  }
  return Evaluation.Values[Evaluation.ValueSlots[Expression.NodeIndex] - 1];
}

bool Inspector::recordCoverage(std::size_t AccessIndex,
                               const PointerTarget &Target,
                               const LinearForm &Offset, Integer Size,
                               bool IsExact) {
  double Low = double(Target.Pointer) + double(Offset.getMin());
  double Span = double(Offset.getMax() - Offset.getMin()) + double(Size);
  double BytesInside =
      std::max(0.0, std::min(Low + Span, double(Target.Object.End)) -
                        std::max(Low, double(Target.Object.Begin)));
  if (!Offset.isBounded() || Target.Modulus)
    BytesInside = Target.Pointer == Target.Object.End ? 0 : Span;
  // One array may span several mappings, of which only this one is replicated.
  if (Target.Object.Storage == StorageKind::Mapping && BytesInside < Span &&
      Offset.isBounded() && !Target.Modulus)
    for (Address Endpoint : {Target.Pointer + Offset.getMin(),
                             Target.Pointer + Offset.getMax() + Size - 1})
      HasUnknownObject |=
          (Endpoint < Target.Object.Begin || Endpoint >= Target.Object.End) &&
          Memory.findObject(Endpoint, BasePointer::UnknownSize).Storage !=
              StorageKind::Invalid;
  Coverages[AccessIndex].BytesInside += BytesInside;
  Coverages[AccessIndex].BytesOutside += Span - BytesInside;
  Coverages[AccessIndex].IsExact &= IsExact;
  return Target.Object.Storage != StorageKind::ReadOnly;
}

/// An affine access, the common case, is evaluated once for all iteration sets.
const Inspector::AffineAccess *
Inspector::getAffineAccess(std::size_t AccessIndex) {
  const MemoryAccess &Access = Descriptor.Accesses[AccessIndex];
  AccessCoverage &Coverage = Coverages[AccessIndex];
  if (!std::exchange(Coverage.IsAffineTested, true) && !HasLoads &&
      Loop.TripCount > 1 &&
      Access.Location.Base.LinkIndex == BasePointer::NoLink &&
      isConstant(Access.Location.Size) && Access.Location.Size.Value > 0 &&
      Access.Location.Size.Value < MaxElementSize) {
    BoxBounds LoopBounds{{LoopAxis::ChunkStart, 0, 1, Loop.TripCount},
                         {LoopAxis::ChunkOffset}};
    MainEvaluation.reset(LoopBounds, Descriptor.Nodes.size());
    LinearForm Iteration =
        MainEvaluation.getParallelCounter(LoopAxis::ChunkStart);
    MainEvaluation.assumeCondition(
        evaluateExpr(Access.Condition, MainEvaluation));
    LinearForm Offset = evaluateExpr(Access.Location.Offset, MainEvaluation);
    if (MainEvaluation.isEmpty() || !MainEvaluation.isExact() ||
        !Offset.isBounded())
      return nullptr;
    TargetList Targets =
        resolveTargets(Access.Location.Base, Offset, MainEvaluation);
    if (Targets.size() != 1)
      return nullptr;
    Integer Slope = Offset.getCoefficient(Iteration.getTerms().front().Counter);
    AffineAccesses.push_back({Targets.front(),
                              Offset.addScaled(Iteration, -Slope), Slope,
                              Access.Location.Size.Value});
    Coverage.AffineSlot = AffineAccesses.size();
  }
  return Coverage.AffineSlot ? &AffineAccesses[Coverage.AffineSlot - 1]
                             : nullptr;
}

std::optional<Slab> Inspector::getSlab(std::size_t AccessIndex) {
  const AffineAccess *Affine = getAffineAccess(AccessIndex);
  if (!Affine || Affine->Target.Modulus || !Affine->Offset.isBounded())
    return std::nullopt;
  // Keeps the slab of every iteration well within ByteMap::AddressLimit.
  Wide MaxExtent = Wide(std::abs(Affine->Slope)) * Loop.TripCount +
                   std::abs(Affine->Offset.getMin()) +
                   std::abs(Affine->Offset.getMax());
  if (MaxExtent > MaxElementSize)
    return std::nullopt;
  Address Pointer = Affine->Target.Pointer;
  return Slab{Pointer + Affine->Offset.getMin(),
              Pointer + Affine->Offset.getMax() + Affine->Size, Affine->Slope};
}

Inspector::EvaluatedAccess Inspector::evaluateAccess(const MemoryAccess &Access,
                                                     const BoxBounds &Bounds) {
  if (!chargeSteps(StepBudget::StepsPerBox))
    return {};
  MainEvaluation.reset(Bounds, Descriptor.Nodes.size());
  MainEvaluation.assumeCondition(
      evaluateExpr(Access.Condition, MainEvaluation));
  if (MainEvaluation.isEmpty())
    return {};
  LinearForm Offset = evaluateExpr(Access.Location.Offset, MainEvaluation);
  LinearForm Size = evaluateExpr(Access.Location.Size, MainEvaluation);
  if (MainEvaluation.isEmpty() || Size.isBelow(1))
    return {};
  TargetList Targets =
      resolveTargets(Access.Location.Base, Offset, MainEvaluation);
  if (MainEvaluation.isEmpty())
    return {};
  if (!Size.isConstant())
    MainEvaluation.makeUnknown(Size);
  for (const LinearForm &PointerOffset : MainEvaluation.PointerOffsets)
    MainEvaluation.correlateOffsets(PointerOffset, Offset);
  return {std::move(Targets), Offset,
          Size.isBounded() ? std::min(Size.getMax(), MaxElementSize)
                           : MaxElementSize,
          MainEvaluation.isExact() && Offset.isBounded()};
}

bool Inspector::mayAccessObjects(
    std::size_t AccessIndex,
    FunctionRef<bool(const MemoryObject &)> Predicate) {
  const MemoryAccess &Access = Descriptor.Accesses[AccessIndex];
  // A variable or a heap block needs no offset to confirm the object.
  if (const BasePointer &Base = Access.Location.Base;
      Base.LinkIndex == BasePointer::NoLink) {
    const MemoryObject Object = findObject(Base.Address, Base.Size);
    if (Object.Begin == Base.Address && Object.Begin < Object.End &&
        (Object.Storage == StorageKind::Heap ||
         Base.Size != BasePointer::UnknownSize))
      return Predicate(Object);
  }

  const BoxBounds LoopBounds{{LoopAxis::ChunkStart, 0, 1, Loop.TripCount},
                             {LoopAxis::ChunkOffset}};
  const auto [Targets, Offset, MaxSize, IsExact] =
      evaluateAccess(Access, LoopBounds);
  bool HasMatch = false;
  for (const PointerTarget &Target : Targets)
    HasMatch |= Predicate(Target.Object);
  if (!HasMatch)
    for (const PointerTarget &Target : Targets)
      recordCoverage(AccessIndex, Target, Offset, MaxSize, IsExact);
  return HasMatch;
}

void Inspector::computeBoxFootprint(std::size_t AccessIndex,
                                    const BoxBounds &Bounds, Integer &BoxBudget,
                                    FootprintSink Sink) {
  const MemoryAccess &Access = Descriptor.Accesses[AccessIndex];
  --BoxBudget;
  const auto [Targets, Offset, Length, IsExact] =
      evaluateAccess(Access, Bounds);
  if (Targets.empty())
    return;
  if (!IsExact) {
    std::vector<BoxBounds> SubBoxes =
        MainEvaluation.subdivide(Offset, Options.IsExactMode, BoxBudget);
    for (const BoxBounds &SubBox : SubBoxes)
      computeBoxFootprint(AccessIndex, SubBox, BoxBudget, Sink);
    if (!SubBoxes.empty())
      return;
    HasWidened = true;
  }

  for (const PointerTarget &Target : Targets) {
    if (!chargeSteps(StepBudget::StepsPerPointer))
      return;
    if (!recordCoverage(AccessIndex, Target, Offset, Length, IsExact))
      continue;
    bool MayFillGaps = Access.Kind == AccessKind::Read &&
                       !Access.HoldsPointers && !Options.IsExactMode;
    ByteMap AccessedBytes = computeAccessedBytes(MainEvaluation, Target, Offset,
                                                 Length, MayFillGaps);
    Sink(AccessedBytes, Target.Object, IsExact && !Target.Modulus);
  }
}

void Inspector::computeFootprint(std::size_t AccessIndex,
                                 const IterationSet &Iterations,
                                 FootprintSink Sink) {
  if (!chargeSteps(StepBudget::StepsPerBox))
    return;
  Integer BoxBudget = Options.MaxBoxCount;
  const AffineAccess *Affine = isEmpty(Iterations) || !InnerLoopBounds.empty()
                                   ? nullptr
                                   : getAffineAccess(AccessIndex);
  for (BoxBounds &Bounds : makeBoxBounds(Iterations)) {
    if (!Affine) {
      Bounds.insert(Bounds.end(), InnerLoopBounds.begin(),
                    InnerLoopBounds.end());
      computeBoxFootprint(AccessIndex, Bounds, BoxBudget, Sink);
      continue;
    }
    // The axes' LoopIds are negative, so they differ from all other counters.
    LinearForm Offset = Affine->Offset;
    for (const LoopAxis &Axis : Bounds)
      if (Affine->Slope && (Axis.First || Axis.Count > 1))
        Offset = Offset.addScaled(
            LinearForm::makeProgression(
                Axis.First, {Axis.Step, Axis.Count, int(Axis.LoopId)}),
            Affine->Slope);
    if (!recordCoverage(AccessIndex, Affine->Target, Offset, Affine->Size,
                        /*IsExact=*/true))
      continue;
    ByteMap AccessedBytes =
        makeLattice(Affine->Target, Offset, Affine->Size).getBytes();
    Sink(AccessedBytes, Affine->Target.Object, Offset.isBounded());
  }
}

std::optional<double> Inspector::estimateValue(Expr Expression) {
  if (isConstant(Expression))
    return Expression.Value;
  BoxBounds MidpointBounds{{LoopAxis::ChunkStart, Loop.TripCount / 2},
                           {LoopAxis::ChunkOffset}};
  MainEvaluation.reset(MidpointBounds, Descriptor.Nodes.size());
  MainEvaluation.UseMidpoint = true;
  LinearForm Value = evaluateExpr(Expression, MainEvaluation);
  MainEvaluation.UseMidpoint = false;
  if (!Value.isBounded())
    return std::nullopt;
  return (double(Value.getMin()) + double(Value.getMax())) / 2;
}

std::optional<Integer> Inspector::evaluateConstant(Expr Expression) {
  BoxBounds EmptyBounds;
  MainEvaluation.reset(EmptyBounds, Descriptor.Nodes.size());
  LinearForm Value = evaluateExpr(Expression, MainEvaluation);
  return Value.isConstant() ? std::optional(Value.getConstant()) : std::nullopt;
}

/// A pointer moved outside its array, as in code with 1-based subscripts,
/// resolves to the wrong object, and its accesses then fall outside that
/// object.
bool Inspector::hasUnknownFootprint() const {
  return HasUnknownObject || (Budget && Budget->isExhausted()) ||
         std::ranges::any_of(Coverages, [](const AccessCoverage &Coverage) {
           return Coverage.BytesOutside >
                      (Coverage.IsExact ? 8 * Coverage.BytesInside : 0) &&
                  (Coverage.IsExact || Coverage.BytesInside == 0);
         });
}

CacheValidityKey Inspector::takeValidityKey() {
  for (const auto &[Pointer, Object] : Pointees)
    Lookups.push_back({Pointer, BasePointer::UnknownSize, Object});
  Pointees.clear();
  return {std::move(Lookups), LoadedBytes.takeResult()};
}

} // namespace adppg::runtime
