// Selects the collectives and the run-time checks of an SPMD region.
#include "Passes.h"
#include "adppg/Analysis/Uniformity.h"

namespace adppg::plain {
namespace {
using Distribution = ArrayGroup::Distribution;
using TransferKind = ArrayTransfer::TransferKind;

/// Returns whether a rank needs old values that depend on its iterations.
bool needsLocalElements(const ArrayFootprint &Array) {
  return llvm::any_of(Array.Spans, [](const ElementSpan &Span) {
    return !Span.IsInvariant && !Span.IsOverwritten;
  });
}

/// Returns whether \p Loop needs some elements of \p Array on every rank.
bool needsCommonElements(const SpmdLoop &Loop, const ArrayFootprint &Array) {
  return Loop.getPivot() ||
         llvm::any_of(Array.Spans, std::mem_fn(&ElementSpan::IsInvariant));
}

/// Returns whether \p Array has a span that varies and is only read.
bool hasReadOnlySpan(const ArrayFootprint &Array) {
  return llvm::any_of(Array.Spans, [](const ElementSpan &Span) {
    return !Span.IsWritten && !Span.IsInvariant;
  });
}

bool needsHaloExchange(const SpmdRegion &Region, const SpmdLoop &Loop,
                       const ArrayFootprint &Array) {
  const ArrayGroup &Group = Region.getGroup(*Array.Var);
  return llvm::is_contained(Group.HaloUses, &Array) ||
         (!Group.HaloUses.empty() && Region.isVarying(Loop) &&
          hasReadOnlySpan(Array));
}

std::vector<TransferKind> selectEntryTransfers(const SpmdRegion &Region,
                                               const ArrayGroup &Group) {
  const ArrayFootprint &FirstUse = Group.getFirstUse();
  if (FirstUse.AccessRole == Role::KeptScratch)
    return {};
  if (FirstUse.AccessRole == Role::Accumulator)
    return {startsFromIdentity(FirstUse.ReductionOp, *FirstUse.ElementType)
                ? TransferKind::FillIdentity
                : TransferKind::BroadcastAll};
  if (Group.Layout == Distribution::Replicated)
    return {TransferKind::BroadcastAll};

  bool NeedsLocal = false, NeedsCommon = false;
  for (auto [Loop, Array] : Group.Uses) {
    NeedsLocal |= needsLocalElements(*Array);
    NeedsCommon |= needsCommonElements(*Loop, *Array);
  }
  // In that case the common elements are broadcast in each step.
  const bool ChangesBetweenSteps =
      Region.IsRepeated && Group.Layout == Distribution::Partitioned;
  std::vector<TransferKind> Kinds;
  if (NeedsLocal || ChangesBetweenSteps)
    Kinds.push_back(TransferKind::Scatter);
  if (NeedsCommon && !ChangesBetweenSteps)
    Kinds.push_back(TransferKind::BroadcastInvariant);
  return Kinds;
}

TransferKind selectExitTransfer(const ArrayGroup &Group) {
  switch (Group.getFirstUse().AccessRole) {
  case Role::Accumulator:
    return TransferKind::Reduce;
  case Role::KeptScratch:
    return TransferKind::BroadcastLastPrivate;
  default:
    return TransferKind::Gather;
  }
}

TransferLists planRegionTransfers(const SpmdRegion &Region) {
  TransferLists Transfers;
  for (const ArrayGroup &Group : Region.Groups)
    for (const Variable *V : Group.Members) {
      if (Group.getFirstUse().IsPointer)
        Transfers.Before.push_back({TransferKind::Allocate, V});
      for (TransferKind Kind : selectEntryTransfers(Region, Group))
        Transfers.Before.push_back({Kind, V});
      if (Group.Layout == Distribution::Partitioned)
        Transfers.After.push_back({selectExitTransfer(Group), V});
    }
  return Transfers;
}

TransferLists planStepTransfers(const SpmdRegion &Region,
                                const SpmdLoop &Loop) {
  TransferLists Transfers;
  for (const ArrayFootprint &Array : Loop.Arrays) {
    const Distribution Layout = Region.getGroup(*Array.Var).Layout;
    if (Layout == Distribution::Replicated && Array.isWritten())
      Transfers.After.push_back({TransferKind::Allgather, Array.Var});
    if (Layout != Distribution::Partitioned)
      continue;
    if (needsHaloExchange(Region, Loop, Array))
      Transfers.Before.push_back({TransferKind::ExchangeHalos, Array.Var});
    if (needsCommonElements(Loop, Array))
      Transfers.Before.push_back(
          {TransferKind::BroadcastFromOwners, Array.Var});
  }
  return Transfers;
}

/// The region finder assumes that each element of a partitioned array has one
/// owner in all steps. These checks verify it.
std::vector<OwnershipCheck> planOwnershipChecks(const SpmdRegion &Region) {
  using CheckKind = OwnershipCheck::CheckKind;
  std::vector<OwnershipCheck> Checks;
  for (const ArrayGroup &Group : Region.Groups) {
    if (Group.Layout != Distribution::Partitioned)
      continue;
    if (Group.HaloUses.empty()) {
      Checks.push_back({CheckKind::AllReads, Group.Members.front()});
      continue;
    }
    Checks.push_back({CheckKind::AllWrites, Group.Members.front()});
    for (auto [Loop, Array] : Group.Uses)
      if (!needsHaloExchange(Region, *Loop, *Array) && hasReadOnlySpan(*Array))
        Checks.push_back({CheckKind::LoopReads, Array->Var, Loop});
  }
  return Checks;
}

std::vector<AliasOperand> planAliasCheck(const Context &Ctx,
                                         const SpmdRegion &Region) {
  std::vector<AliasOperand> Operands;
  bool HasPointer = false, MayBeNull = Region.IsRepeated;
  for (const ArrayGroup &Group : Region.Groups) {
    const bool IsPointer = Group.getFirstUse().IsPointer;
    HasPointer |= IsPointer;
    MayBeNull |= Group.Uses.front().first->HasNullTests;
    for (const Variable *V : Group.Members)
      if (IsPointer || Ctx.Known.escapes(*V))
        Operands.push_back(
            {V, /*HasFootprint=*/true, Group.Layout != Distribution::ReadOnly});
  }

  VariableSet Objects = Region.ReferencedScalars;
  for (const SpmdLoop *Loop : Region.Loops)
    for (auto [A, AccessRole] : llvm::zip(Loop->Parallel->Iteration.Accesses,
                                          Loop->Parallel->DependenceInfo.Roles))
      if (AccessRole == Role::Scratch)
        Objects.insert(A.Base->Var);
  const Function &Func = Region.Loops.front()->getFunction();
  for (const Variable *V : Objects)
    if (Ctx.Known.escapes(*V) && !isUniformConstant(*V, Ctx.Known) &&
        !isStaticOutOfScope(Ctx, *V, Func) &&
        isNameable(Ctx, *V, Func, *Region.Root))
      Operands.push_back(
          {V, /*HasFootprint=*/false,
           Region.AssignedScalars.contains(V) || V->Of->isAggregate()});

  const bool MayConflict =
      Operands.size() > 1 &&
      llvm::any_of(Operands, std::mem_fn(&AliasOperand::IsWritten));
  if (!HasPointer || !(MayBeNull || MayConflict))
    Operands.clear();
  return Operands;
}

std::vector<RangeCheck> planRangeChecks(const SpmdRegion &Region) {
  std::vector<RangeCheck> Checks;
  for (Combine Op : {Combine::Add, Combine::Multiply}) {
    for (const LoopResult &R : Region.Loops.front()->Parallel->Results)
      if (isFloatingReduction(R, Op))
        Checks.push_back({R.Var, Op, /*IsArray=*/false});
    for (const ArrayGroup &Group : Region.Groups)
      if (const ArrayFootprint &Array = Group.getFirstUse();
          Array.AccessRole == Role::Accumulator && Array.ReductionOp == Op &&
          !Array.ElementType->isInteger())
        Checks.push_back({Array.Var, Op, /*IsArray=*/true});
  }
  return Checks;
}
} // namespace

RegionPlan planCommunication(const Context &Ctx, SpmdRegion Region) {
  RegionPlan Planned;
  Planned.Transfers = planRegionTransfers(Region);
  Planned.AliasOperands = planAliasCheck(Ctx, Region);
  if (Region.IsRepeated) {
    for (const SpmdLoop *Loop : Region.Loops)
      Planned.StepTransfers.push_back(planStepTransfers(Region, *Loop));
    Planned.OwnershipChecks = planOwnershipChecks(Region);
  } else {
    // Only a single execution of a loop can be rolled back.
    Planned.RangeChecks = planRangeChecks(Region);
  }
  Planned.Region = std::move(Region);
  return Planned;
}

} // namespace adppg::plain
