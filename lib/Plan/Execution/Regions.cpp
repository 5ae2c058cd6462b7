// Finds the regions that the tasks of a team copy, or save for a rollback.
//
// A task reaches its copy through a redirected variable. If the private data
// lies behind loaded pointers, the objects that hold those pointers are copied
// too, and every access with a redirected base needs its bytes in the copy.
#include "OffsetPatterns.h"
#include "Plan/Parallelization/OrderedReductions.h"
#include "Plan/Passes.h"
#include "adppg/Analysis/Liveness.h"
#include "adppg/Program/Walk.h"

namespace adppg {
namespace {
using RegionUseKind = MemoryRegion::UseKind;

bool isPrivateRole(Role AccessRole) {
  return AccessRole != Role::Plain && AccessRole != Role::Checked;
}

bool mayRollBack(const ParallelLoop &Parallel) {
  return Parallel.IsSpeculative || Parallel.Execution.RollsBackOnExit ||
         !Parallel.LazyInitializers.empty() ||
         llvm::is_contained(Parallel.DependenceInfo.Roles, Role::Logged) ||
         llvm::any_of(Parallel.Results,
                      std::mem_fn(&LoopResult::mayNeedRollback));
}

/// The use of a redirected region by \p A; none if other accesses cover it.
std::optional<RegionUseKind> selectRegionUse(const Access &A, Role AccessRole) {
  switch (AccessRole) {
  case Role::Accumulator:
    return RegionUseKind::Reduction;
  case Role::Logged:
    return RegionUseKind::Logged;
  case Role::Scratch:
    return A.Writes ? std::optional(RegionUseKind::Scratch) : std::nullopt;
  case Role::KeptScratch:
    return RegionUseKind::LastPrivate;
  case Role::Covered:
    return std::nullopt;
  default:
    return A.Writes ? RegionUseKind::Write : RegionUseKind::Read;
  }
}

bool isPointerComparison(const Expr &E) {
  return E.Is == Expr::Kind::Binary && E.Op != Operator::Comma &&
         E.Op != Operator::And && E.Op != Operator::Or &&
         llvm::all_of(E.Operands, [](const Expr *Operand) {
           return Operand->Of->isPointer() &&
                  unconverted(*Operand).Is != Expr::Kind::Integer;
         });
}

bool isPointerToIntegerConversion(const Expr &E) {
  return E.Is == Expr::Kind::Convert && E.Of->Is == Type::Kind::Integer &&
         E.Operands[0]->Of->isPointer();
}

/// Replaces the uses of a small variable, if they are all of one kind that
/// tolerates unused bytes, by one use of the whole variable.
void widenToVariable(Terms &Builder, MemoryRegion &Region) {
  constexpr int64_t MaxWidenedSize = 4096;
  if (!Region.Var || Region.IsPointee || Region.Uses.empty())
    return;
  const int64_t Size = Region.Var->Of->Size;
  const RegionUseKind Kind = Region.Uses.front().Kind;
  if (Size > 0 && Kind != RegionUseKind::Reduction &&
      !Region.Var->Of->HoldsPointer &&
      (Size <= MaxWidenedSize || Kind == RegionUseKind::Scratch) &&
      llvm::all_of(Region.Uses, [&](const MemoryRegion::Use &Other) {
        return Other.Kind == Kind;
      }))
    Region.Uses = {{Kind, {Builder.constant(Size), Builder.constant(0)}}};
}

class RegionPlanner {
public:
  RegionPlanner(PlanContext &C, const ParallelLoop &Parallel)
      : C(C), Builder(C.Make), Parallel(Parallel),
        Iteration(Parallel.Iteration) {}

  TaskDataPlan planRegions();

private:
  /// Returns the address from which the pointer \p Base is loaded, unless it is
  /// the address or the argument value of a variable.
  std::optional<Pointee> findLink(const Term *Base) const;
  /// Returns the index of the region of \p Base, after adding it and its
  /// ancestors if necessary.
  std::optional<size_t> addRegion(const Term *Base, bool IsRedirected);
  MemoryRegion *findRedirectedRegion(const Term *Base);
  void addUse(MemoryRegion &Region, MemoryRegion::Use Use);
  void addAccess(const Access &A, Role AccessRole);
  void addSharedLinks(const Term *Base);
  void checkPointerUses(llvm::ArrayRef<const Function *> Callees);
  void findStaticReferences(llvm::ArrayRef<const Function *> Callees);

  PlanContext &C;
  Terms &Builder;
  const ParallelLoop &Parallel;
  const Effects &Iteration;
  TaskDataPlan Result;
  llvm::DenseMap<const Term *, size_t> RegionIndices;
};

std::optional<Pointee> RegionPlanner::findLink(const Term *Base) const {
  if (Base->Is == Term::Kind::Loaded)
    return Builder.split(Base->Operands[0]);
  const bool IsInMemory =
      Base->Is == Term::Kind::Entry &&
      (Base->Var->Stored != Variable::Storage::Automatic ||
       llvm::any_of(Parallel.Variables, [&](const LoopVariable &V) {
         return V.Var == Base->Var &&
                V.Passing == LoopVariable::PassingKind::Shared;
       }));
  if (IsInMemory)
    return Pointee{Builder.address(*Base->Var), Builder.constant(0)};
  return std::nullopt;
}

std::optional<size_t> RegionPlanner::addRegion(const Term *Base,
                                               bool IsRedirected) {
  if (auto Known = RegionIndices.find(Base); Known != RegionIndices.end())
    return Known->second;
  MemoryRegion Region{.Root = rootVariable(Base), .IsRedirected = IsRedirected};
  if (const std::optional<Pointee> Link = findLink(Base)) {
    const std::optional<size_t> Parent = addRegion(Link->Base, IsRedirected);
    if (!Parent)
      return std::nullopt;
    Region.Parent = *Parent;
    Region.Links = computeOffsetPattern(Builder, Link->Offset,
                                        Builder.constant(sizeof(void *)));
  } else if (Base->Is == Term::Kind::Address || Base->Is == Term::Kind::Entry) {
    Region.Var = Base->Var;
    Region.IsPointee = Base->Is == Term::Kind::Entry;
    Result.IsSupported &= Base->Var->Stored != Variable::Storage::ThreadLocal;
  } else {
    Result.IsSupported = false;
    return std::nullopt;
  }
  Result.Regions.push_back(std::move(Region));
  return RegionIndices[Base] = Result.Regions.size() - 1;
}

MemoryRegion *RegionPlanner::findRedirectedRegion(const Term *Base) {
  auto Known = RegionIndices.find(Base);
  if (Known == RegionIndices.end())
    return nullptr;
  MemoryRegion &Region = Result.Regions[Known->second];
  return Region.IsRedirected ? &Region : nullptr;
}

void RegionPlanner::addUse(MemoryRegion &Region, MemoryRegion::Use Use) {
  if (!llvm::is_contained(Region.Uses, Use))
    Region.Uses.push_back(std::move(Use));
}

/// Records that the pointer \p Base must not be redirected, although it may be
/// loaded from a copy.
void RegionPlanner::addSharedLinks(const Term *Base) {
  const std::optional<Pointee> Link = findLink(Base);
  if (!Link)
    return;
  if (MemoryRegion *Parent = findRedirectedRegion(Link->Base))
    addUse(*Parent, {RegionUseKind::SharedLink,
                     computeOffsetPattern(Builder, Link->Offset,
                                          Builder.constant(sizeof(void *)))});
  else
    addSharedLinks(Link->Base);
}

void RegionPlanner::addAccess(const Access &A, Role AccessRole) {
  if (MemoryRegion *Region = findRedirectedRegion(A.Base)) {
    const std::optional<RegionUseKind> Kind = selectRegionUse(A, AccessRole);
    if (!Kind)
      return;
    MemoryRegion::Use Use{*Kind,
                          computeOffsetPattern(Builder, A.Offset, A.Size)};
    if (Kind == RegionUseKind::Reduction) {
      Use.Op = A.Combines->inMemory().value_or(Use.Op);
      Use.Element = A.Of;
    }
    return addUse(*Region, std::move(Use));
  }
  addSharedLinks(A.Base);
  Result.IsSupported &= !A.Frees || !mayRollBack(Parallel);
  if (A.Writes && mayRollBack(Parallel))
    if (const std::optional<size_t> Index = addRegion(A.Base, false))
      addUse(Result.Regions[*Index],
             {RegionUseKind::Saved,
              computeOffsetPattern(Builder, A.Offset, A.Size)});
}

/// A pointer into a copy must stay within the accesses that were analyzed, and
/// its value must not be observable.
void RegionPlanner::checkPointerUses(llvm::ArrayRef<const Function *> Callees) {
  bool ExposesPointers = false, LoadsPointers = false;
  auto Inspect = [&](const Expr &E) {
    Result.ComparesPointers |= isPointerComparison(E);
    ExposesPointers |= isPointerToIntegerConversion(E);
  };
  forEachExpr(*Parallel.Loop, Inspect);
  for (const Function *Callee : Callees)
    forEachExpr(*Callee->Body, Inspect);
  for (const Access &A : Iteration.Accesses) {
    const Term::Kind Root = familyOf(A.Base).first->Is;
    ExposesPointers |= Root == Term::Kind::Unknown;
    LoadsPointers |= A.Reads && A.Of && A.Of->HoldsPointer;
  }
  for (const LoopVariable &V : Parallel.Variables)
    LoadsPointers |= V.Var->Of->isPointer() &&
                     V.Passing == LoopVariable::PassingKind::Shared;
  for (const auto &[Base, Holder] : Iteration.EscapingPointers)
    if (!Holder || (!Iteration.Inductions.contains(Holder) &&
                    isLiveAfter(*Holder, *Parallel.Loop,
                                *Parallel.Directive->In, C.Known)))
      ExposesPointers |=
          Base->Is == Term::Kind::Unknown || findRedirectedRegion(Base);
  for (const auto &Sources : llvm::make_second_range(Iteration.Cursors))
    for (const Term *Source : Sources) {
      const Term *Base = Builder.split(Source).Base;
      ExposesPointers |= findRedirectedRegion(Base) != nullptr;
      addSharedLinks(Base);
    }
  // The runtime can only check the pointers that are arguments.
  Result.IsSupported &=
      !ExposesPointers && !(Result.ComparesPointers && LoadsPointers);
}

void RegionPlanner::findStaticReferences(
    llvm::ArrayRef<const Function *> Callees) {
  auto IsRedirectedStatic = [&](const Variable *V) {
    return V && V->Stored == Variable::Storage::Static &&
           findRedirectedRegion(Builder.address(*V));
  };
  // The body shadows these with references to the copies, so nothing else in
  // the function may have their names.
  auto HasNamesake = [&](const Variable *V) {
    return llvm::any_of(C.Known.locals(*Parallel.Directive->In),
                        [&](const Variable *Local) {
                          return Local != V && Local->Name == V->Name;
                        });
  };
  forEachExpr(*Parallel.Loop, [&](const Expr &E) {
    if (IsRedirectedStatic(E.Var) && Result.StaticsInBody.insert(E.Var))
      Result.IsSupported &= !HasNamesake(E.Var);
  });
  forEachStmt(*Parallel.Loop, [&](const Stmt &S) {
    Result.IsSupported &= llvm::none_of(S.Declared, IsRedirectedStatic);
  });
  for (const Function *Callee : Callees) {
    // The code of a block's loops names variables outside the user's text.
    const bool IsEditable = !Callee->InOtherFile &&
                            llvm::none_of(C.Code.Blocks, [&](const Block &B) {
                              return B.In == Callee;
                            });
    forEachExpr(*Callee->Body, [&](const Expr &E) {
      if (!IsRedirectedStatic(E.Var))
        return;
      Result.IsSupported &= IsEditable && E.Range.First.isValid();
      Result.StaticReferences.push_back(&E);
    });
  }
}

TaskDataPlan RegionPlanner::planRegions() {
  const auto Accesses =
      llvm::zip(Iteration.Accesses, Parallel.DependenceInfo.Roles);
  // Ordered reductions update the originals, in task order.
  llvm::DenseSet<const Update *> OrderedUpdates;
  for (const Access *Store : findOrderedReductions(C, Parallel))
    OrderedUpdates.insert(Store->Combines);
  // Redirected regions come first, since they redirect their ancestors.
  for (const auto &[A, AccessRole] : Accesses)
    if (isPrivateRole(AccessRole) && !OrderedUpdates.contains(A.Combines))
      addRegion(A.Base, true);
  const bool HasPrivateArrays = !Result.Regions.empty();
  for (const LoopVariable &V : Parallel.Variables)
    if (V.IsAssigned && V.Passing == LoopVariable::PassingKind::Shared)
      if (auto Index = addRegion(Builder.address(*V.Var), true))
        addUse(Result.Regions[*Index],
               {RegionUseKind::Scalar,
                {Builder.constant(V.Var->Of->Size), Builder.constant(0)}});
  const bool HasPrivateData = !Result.Regions.empty() || !Result.IsSupported;
  Result.IsNeeded = HasPrivateData || mayRollBack(Parallel);
  if (!Result.IsNeeded)
    return {};

  for (const auto &[A, AccessRole] : Accesses)
    if (OrderedUpdates.contains(A.Combines) && findRedirectedRegion(A.Base))
      Result.IsSupported = false;
    else
      addAccess(A, AccessRole);
  const std::vector<const Function *> Callees =
      findCalleeDefinitions(C.Known, *Parallel.Loop);
  if (HasPrivateArrays)
    checkPointerUses(Callees);
  findStaticReferences(Callees);
  // Without regions, the runtime refuses only the calls that need a rollback.
  if (!Result.IsSupported)
    return {.IsSupported = !HasPrivateData};
  for (MemoryRegion &Region : Result.Regions)
    widenToVariable(Builder, Region);
  return std::move(Result);
}

} // namespace

std::vector<const Function *> findCalleeDefinitions(const Facts &Info,
                                                    const Stmt &S) {
  llvm::SetVector<const Function *> Callees = Info.findReachable(S);
  bool CallsIndirectly = false;
  auto Inspect = [&](const Expr &E) {
    CallsIndirectly |= E.Is == Expr::Kind::Call && !E.Callee;
  };
  forEachExpr(S, Inspect);
  for (const Function *Callee : Callees)
    if (Callee->Body)
      forEachExpr(*Callee->Body, Inspect);
  if (CallsIndirectly)
    for (const Function *Target : Info.pointedTo())
      Callees.set_union(Info.reachable(*Target));
  Callees.remove_if([](const Function *Callee) { return !Callee->Body; });
  return {Callees.begin(), Callees.end()};
}

TaskDataPlan planTaskData(PlanContext &C, const ParallelLoop &Parallel) {
  return RegionPlanner(C, Parallel).planRegions();
}

} // namespace adppg
