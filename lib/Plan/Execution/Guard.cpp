// Plans the independence guard of a loop. It relies on the roles of the
// accesses, but on none of the assumptions of the dependence analysis: whatever
// constant strides and alias analysis do not prove, the guard tests.
#include "Aliasing.h"
#include "Plan/Passes.h"
#include "adppg/Analysis/Polynomial.h"

#include <numeric>
#include <set>

namespace adppg {
namespace {

/// The part of \p Offset that differs between iterations or, with \p
/// IncludesSymbolic, all but its constant.
const Term *getVaryingPart(Terms &Make, const Term *Offset,
                           bool IncludesSymbolic) {
  const Polynomial Sum(Offset, /*KeepsWraps=*/true);
  Polynomial Part;
  for (const auto &[Factors, Coefficient] : Sum.terms())
    if (IncludesSymbolic ? !Factors.empty()
                         : llvm::any_of(Factors, std::mem_fn(&Term::Varies)))
      Part.add(Factors, Coefficient);
  return Part.toTerm(Make);
}

/// Returns a term that takes every value of \p Offsets: each coefficient that
/// differs between them becomes a strided range.
const Term *mergeOffsets(Terms &Make, llvm::ArrayRef<const Term *> Offsets) {
  std::map<Polynomial::Product, std::vector<int64_t>, Polynomial::ProductOrder>
      Coefficients;
  for (const Term *Offset : Offsets) {
    const Polynomial Sum(Offset, /*KeepsWraps=*/true);
    for (const auto &[Factors, Coefficient] : Sum.terms())
      Coefficients[Factors].push_back(Coefficient);
  }
  Polynomial Merged;
  for (auto &[Factors, Values] : Coefficients) {
    Values.resize(Offsets.size(), 0);
    const auto [Min, Max] = std::ranges::minmax(Values);
    Merged.add(Factors, Min);
    if (Min == Max)
      continue;
    int64_t Stride = 0;
    for (const int64_t Value : Values)
      Stride = std::gcd(Stride, Value - Min);
    // The guard evaluates an unknown choice to all values between its arms. As
    // the newest term, it is the last in TermOrder.
    Polynomial::Product Ranged = Factors;
    Ranged.push_back(Make.choice(Make.unknown(), Make.constant(0),
                                 Make.constant((Max - Min) / Stride)));
    Merged.add(Ranged, Stride);
  }
  return Merged.toTerm(Make);
}

bool hasUnknownSubscript(const Access *A) {
  const Polynomial Sum(A->Offset);
  return llvm::any_of(Sum.terms(), [](const auto &Part) {
    return llvm::any_of(Part.first, [](const Term *Factor) {
      return Factor->Is == Term::Kind::Unknown;
    });
  });
}

class GuardPlanner {
public:
  GuardPlanner(PlanContext &C, const ParallelLoop &Parallel)
      : C(C), Make(C.Make), Parallel(Parallel), Index(Parallel.Iteration.Index),
        Accesses(Parallel.Iteration.Accesses) {}

  std::optional<IndependenceGuard> planGuard() {
    for (const Role AccessRole : Parallel.DependenceInfo.Roles)
      IsPrivatized.push_back(AccessRole != Role::Plain &&
                             AccessRole != Role::Checked);
    collectUsedLoads();
    addScalarAccesses();
    IsAliased =
        findAliasedAccesses(C, Parallel.Iteration, Accesses, IsPrivatized);

    llvm::MapVector<const Term *, std::vector<const Access *>> ByBase;
    for (const Access &A : Accesses) {
      ByBase[A.Base].push_back(&A);
      if (A.Writes)
        WrittenFamilies.insert(familyOf(A.Base));
    }
    for (const auto &[Base, Own] : ByBase)
      if (!addArray(Base, Own))
        return std::nullopt;
    // The first use of a table decides how it is scanned.
    for (const bool IsPrecise : {true, false})
      for (const auto &[Key, Members] : Merges)
        if (Key.IsPrecise == IsPrecise && !isSubsumedByWrite(Key, Members) &&
            !addMergedAccess(Key, Members))
          return std::nullopt;
    for (const Term *Wrap : Guard.Wraps)
      planLoads(Wrap, /*IsDeferred=*/false);
    return std::move(Guard);
  }

private:
  static constexpr unsigned PrivatizedGroup = 1;

  /// The accesses with one key become one GuardedAccess.
  struct MergeKey {
    const Term *Root;
    /// What the offsets must have in common, at each level of pointers.
    std::vector<const Term *> CommonParts;
    const Term *Size; ///< Null for any constant.
    bool Writes, IsExclusive;
    unsigned Group;
    /// It is compared with other accesses of the same array.
    bool IsPrecise, IsPerIteration;

    auto operator<=>(const MergeKey &) const = default;
  };
  struct MergeMember {
    std::vector<const Term *> Offsets;
    const Term *Base, *Size;

    auto operator<=>(const MergeMember &) const = default;
  };

  size_t getNumber(const Access *A) const { return A - Accesses.data(); }
  bool isPrivatized(const Access *A) const {
    return IsPrivatized[getNumber(A)];
  }

  void collectUsedLoads() {
    llvm::DenseSet<const Term *> Roots = {Index};
    for (const Access &A : Accesses) {
      for (const Term *Part : {A.Base, A.Offset, A.Size})
        Roots.insert(Part);
      Roots.insert(A.Conditions.begin(), A.Conditions.end());
      for (const EnclosingLoop &Loop : A.Loops)
        Roots.insert(Loop.Index);
    }
    for (const Term *Root : Roots)
      forEachTerm(Root, [&](const Term *T) {
        if (T->Is == Term::Kind::Loaded)
          UsedLoadAddresses.insert(T->Operands[0]);
      });
  }

  /// The analysis follows scalars by name, so no pointer may reach one.
  void addScalarAccesses() {
    auto AddScalar = [&](const Variable &V, bool IsAssigned) {
      if (!C.Known.escapes(V))
        return;
      Accesses.push_back({.Base = Make.address(V),
                          .Offset = Make.constant(0),
                          .Size = Make.constant(V.Of->Size),
                          .Reads = true,
                          .Writes = IsAssigned,
                          .Of = V.Of});
      IsPrivatized.push_back(false);
    };
    AddScalar(*Parallel.Form.Index, /*IsAssigned=*/true);
    for (const auto &[V, Use] : Parallel.Iteration.Scalars)
      if (V != Parallel.Form.Index)
        AddScalar(*V, Use.isAssigned());
  }

  /// Adds the accesses \p Own through \p Base. Returns false if the guard
  /// cannot test them.
  bool addArray(const Term *Base, llvm::ArrayRef<const Access *> Own) {
    std::vector<const Access *> Shared;
    llvm::copy_if(Own, std::back_inserter(Shared),
                  [&](const Access *A) { return !isPrivatized(A); });
    const bool IsScalar = !Own.front()->Text;
    const bool IsWritten = llvm::any_of(Shared, std::mem_fn(&Access::Writes));
    const bool IsProved =
        !IsWritten || IsScalar ||
        (!Base->Varies &&
         areIndependentByStrides(Make, Index, Shared, Guard.Wraps));
    const bool IsMixed = !Shared.empty() && Shared.size() < Own.size();
    const bool IsPerIteration = !IsProved && needsIterationRanges(Shared);
    if (IsPerIteration &&
        (!repaysIterationRanges() || llvm::any_of(Shared, hasUnknownSubscript)))
      return false;
    const unsigned Group = IsProved && IsWritten ? ++LastGroup : 0;
    for (const Access *A : Own) {
      const bool IsPrecise = IsMixed || !IsProved;
      if (!IsPrecise && !IsAliased[getNumber(A)])
        continue;
      if (!isLocatable(Base))
        return false;
      const bool IsUsedLoad = !A->Writes && UsedLoadAddresses.contains(
                                                Make.offset(Base, A->Offset));
      addAccess(*A, {.Root = familyOf(Base).first,
                     .Writes = A->Writes,
                     .IsExclusive = IsScalar || IsUsedLoad || isPrivatized(A),
                     .Group = isPrivatized(A) ? PrivatizedGroup : Group,
                     .IsPrecise = IsPrecise,
                     .IsPerIteration = IsPerIteration && !isPrivatized(A)});
    }
    return true;
  }

  /// Whether only the bytes of each iteration can show the accesses \p Own of
  /// one array independent, because they are no linear function of the index.
  bool needsIterationRanges(llvm::ArrayRef<const Access *> Own) {
    llvm::DenseSet<const Term *> IndexStrides;
    bool IsConditional = false, IsIrregular = false;
    for (const Access *A : Own) {
      WrapAssumptions Ignored;
      AccessPattern Pattern = decomposeOffset(Make, Index, A->Offset, &Ignored);
      IndexStrides.insert(Pattern.IndexStride);
      if (!A->Writes)
        continue;
      IsConditional |= llvm::any_of(A->Conditions, [&](const Term *T) {
        return T->isExact() && mentions(T, Index);
      });
      const bool IsIndexed = extractIndexedBase(A->Base, Pattern) != A->Base;
      bool DependsOnIndex = mentions(A->Size, Index), HasChoice = false;
      for (const auto &[Stride, Positions] : Pattern.Dimensions) {
        if (!mentions(Positions, Index))
          continue;
        DependsOnIndex = true;
        forEachTerm(Positions, [&](const Term *T) {
          HasChoice |= T->Is == Term::Kind::Choice && T->Varies;
        });
      }
      if (!Pattern.IndexStride->equals(0))
        IsIrregular |= HasChoice && !A->Base->Varies;
      else if (IsIndexed || mentions(A->Base, Index))
        IsIrregular |= DependsOnIndex;
      else
        IsIrregular |= !A->Base->Varies;
    }
    return IsIrregular || (IsConditional && IndexStrides.size() > 1 &&
                           !Own.front()->Base->Varies);
  }

  /// Describing one iteration takes some hundred operations.
  bool repaysIterationRanges() const {
    constexpr int64_t MinIterationCost = 200;
    const Term *Cost = Parallel.Iteration.Cost;
    return Parallel.HasUndescribedAccesses || !Cost->isConstant() ||
           Cost->Value >= MinIterationCost;
  }

  void addAccess(const Access &A, MergeKey Key) {
    MergeMember Member{
        {}, A.Base, Key.IsPrecise ? getGuardedSize(A, Key) : A.Size};
    Key.Size =
        Member.Size->isConstant() && !Key.IsPrecise ? nullptr : Member.Size;
    // Merged rows would lose the iterations that they belong to.
    const bool MergesRows = !WrittenFamilies.contains(familyOf(A.Base));
    for (Pointee Level{A.Base, A.Offset};;
         Level = Make.split(Level.Base->Operands[0])) {
      const bool IsLast = Member.Offsets.empty();
      const Term *Offset =
          Key.IsPerIteration
              ? Level.Offset
              : expandSubscripts(Make, Index, Level.Offset,
                                 IsLast && Key.IsPrecise ? &Guard.Wraps
                                                         : nullptr);
      const bool IsMerged = IsLast || (MergesRows && Offset->Varies);
      Member.Offsets.push_back(Offset);
      Key.CommonParts.push_back(
          IsMerged ? getVaryingPart(Make, Offset, Key.IsPrecise) : Offset);
      if (Level.Base->Is != Term::Kind::Loaded)
        break;
    }
    auto [Position, IsNew] = MergeNumbers.try_emplace(Key, Merges.size());
    if (IsNew)
      Merges.emplace_back(std::move(Key), std::vector<MergeMember>());
    Merges[Position->second].second.push_back(std::move(Member));
  }

  /// The size of \p A, or 0 where a condition that the guard can evaluate
  /// fails.
  const Term *getGuardedSize(const Access &A, const MergeKey &Key) const {
    const Term *Size = A.Size;
    for (const Term *Condition : A.Conditions)
      if (Condition->isExact() && (Key.IsPerIteration || !Condition->Varies))
        Size = Make.choice(Condition, Size, Make.constant(0));
    return Size;
  }

  /// Whether \p Members are reads of bytes that the guard tests as written.
  bool isSubsumedByWrite(MergeKey Key,
                         llvm::ArrayRef<MergeMember> Members) const {
    if (std::exchange(Key.Writes, true) || !MergeNumbers.contains(Key))
      return false;
    const std::vector<MergeMember> &Writes =
        Merges[MergeNumbers.at(Key)].second;
    const std::set<MergeMember> Written(Writes.begin(), Writes.end());
    return llvm::all_of(Members, [&](const MergeMember &Read) {
      return Written.contains(Read);
    });
  }

  const Term *mergeLevel(llvm::ArrayRef<MergeMember> Members, size_t Level) {
    llvm::SetVector<const Term *> Offsets;
    for (const MergeMember &Member : Members)
      Offsets.insert(Member.Offsets[Level]);
    return mergeOffsets(Make, Offsets.getArrayRef());
  }

  const Term *mergeBases(llvm::ArrayRef<MergeMember> Members, const Term *Base,
                         size_t Level) {
    if (Base->Is != Term::Kind::Loaded)
      return Base;
    const Term *Table =
        mergeBases(Members, Make.split(Base->Operands[0]).Base, Level + 1);
    return Make.loaded(Make.offset(Table, mergeLevel(Members, Level)),
                       *Base->Of);
  }

  /// Returns false if the merged base exceeds the limit on the size of terms.
  bool addMergedAccess(const MergeKey &Key,
                       llvm::ArrayRef<MergeMember> Members) {
    GuardedAccess Merged{.Base = mergeBases(Members, Members.front().Base, 1),
                         .Size = Key.Size,
                         .Writes = Key.Writes,
                         .IsExclusive = Key.IsExclusive,
                         .Group = Key.Group};
    if (!Key.Size)
      Merged.Size =
          std::ranges::max(Members, {}, [](const MergeMember &Member) {
            return Member.Size->Value;
          }).Size;
    const Term *Zero = Make.constant(0), *Offset = mergeLevel(Members, 0);
    if (!isLocatable(Merged.Base))
      return false;
    if (Key.IsPerIteration) {
      Merged.Pattern = {Offset, Zero, {}};
    } else if (isWholeVariable(Key, Merged.Base)) {
      Merged.Pattern = {Zero, Zero, {}};
      Merged.Size = nullptr;
      if (!WholeVariables
               .emplace(Merged.Base, Key.Writes, Key.IsExclusive, Key.Group)
               .second)
        return true;
    } else {
      Merged.Pattern = decomposeOffset(Make, Index, Offset,
                                       Key.IsPrecise ? &Guard.Wraps : nullptr);
      if (Key.IsPrecise && Key.Group == 0)
        Merged.Base = extractIndexedBase(Merged.Base, Merged.Pattern);
    }
    const bool IsDeferred = !Key.IsPrecise;
    planBase(Merged.Base, /*KeepsIndex=*/Key.IsPrecise);
    planLoads(Merged.Pattern, IsDeferred);
    if (Merged.Size)
      planLoads(Merged.Size, IsDeferred);
    (Key.IsPerIteration ? Guard.IterationAccesses : Guard.Accesses)
        .push_back(std::move(Merged));
    return true;
  }

  /// Whether to describe all of the variable at \p Base, which takes less code
  /// than many parts of it.
  bool isWholeVariable(const MergeKey &Key, const Term *Base) const {
    constexpr int MaxPartCount = 2;
    return !Key.IsPrecise && Base->Is == Term::Kind::Address &&
           Base->Var->Of->Size > 0 &&
           llvm::count_if(Merges, [&](const auto &Other) {
             return Other.first.Root == Base &&
                    Other.first.CommonParts.size() == 1;
           }) > MaxPartCount;
  }

  /// If each iteration loads the only subscript that locates \p Pattern, moves
  /// it from there into the base. Returns the new base.
  const Term *extractIndexedBase(const Term *Base, AccessPattern &Pattern) {
    if (Base->Varies || !Pattern.IndexStride->equals(0))
      return Base;
    for (auto *Dimension = Pattern.Dimensions.begin();
         Dimension != Pattern.Dimensions.end(); ++Dimension) {
      const Term *Subscript = Dimension->Positions;
      if (Subscript->Is == Term::Kind::Within)
        Subscript = Subscript->Operands[0];
      if (Subscript->Is != Term::Kind::Loaded || !isLocatable(Subscript))
        continue;
      const Term *Indexed =
          Make.offset(Base, Make.multiply(Subscript, Dimension->Stride));
      Guard.IndexedBases[Indexed] = {Base, Dimension->Stride, Subscript};
      Pattern.Dimensions.erase(Dimension);
      return Indexed;
    }
    return Base;
  }

  /// Plans the loads that compute \p Base. With \p KeepsIndex, each row is
  /// attributed to the iteration that loads it.
  void planBase(const Term *Base, bool KeepsIndex) {
    if (Base->Is == Term::Kind::Loaded)
      return planTable(Base, KeepsIndex, /*IsDeferred=*/false);
    if (Base->Is != Term::Kind::Offset)
      return;
    const IndependenceGuard::IndexedBase Indexed = Guard.IndexedBases.at(Base);
    planBase(Indexed.Base, KeepsIndex);
    planTable(Indexed.Subscript, KeepsIndex, /*IsDeferred=*/false);
    planLoads(Indexed.Scale, /*IsDeferred=*/false);
  }

  void planTable(const Term *Load, bool KeepsIndex, bool IsDeferred) {
    if (Guard.Tables.contains(Load))
      return;
    auto [Base, Offset] = Make.split(Load->Operands[0]);
    AccessPattern Entries = decomposeOffset(
        Make, Index, Offset, KeepsIndex ? &Guard.Wraps : nullptr);
    if (KeepsIndex)
      Base = extractIndexedBase(Base, Entries);
    // The entries of different iterations may coincide, and are scanned once.
    if (!KeepsIndex && !Entries.Dimensions.empty() &&
        !Entries.IndexStride->equals(0))
      Entries.Dimensions.push_back(
          {std::exchange(Entries.IndexStride, Make.constant(0)), Index});
    if (Entries.Dimensions.size() > 1)
      Entries.Dimensions = {combineDimensions(Entries.Dimensions)};
    planBase(Base, KeepsIndex);
    planLoads(Entries, IsDeferred);
    Guard.Tables[Load] = {Base, std::move(Entries), IsDeferred && Load->Varies};
  }

  /// Returns one dimension that includes every sum of \p Dimensions.
  AccessPattern::Dimension
  combineDimensions(llvm::ArrayRef<AccessPattern::Dimension> Dimensions) const {
    int64_t Divisor = 0;
    for (const auto &[Stride, Positions] : Dimensions) {
      const Polynomial Sum(Stride, /*KeepsWraps=*/true);
      for (const int64_t Coefficient : llvm::make_second_range(Sum.terms()))
        Divisor = std::gcd(Divisor, Coefficient);
    }
    const Term *DivisorTerm = Make.constant(Divisor), *Sum = Make.constant(0);
    for (const auto &[Stride, Positions] : Dimensions)
      Sum = Make.add(Sum,
                     Make.multiply(Positions, Make.apply(Operator::Divide,
                                                         Stride, DivisorTerm)));
    return {DivisorTerm, Sum};
  }

  void planLoads(const Term *Root, bool IsDeferred) {
    if (Root == Index || !Visited.insert(Root).second)
      return;
    if (Root->Is != Term::Kind::Loaded)
      for (const Term *Operand : Root->Operands)
        planLoads(Operand, IsDeferred);
    else if (Root->Of->isInteger() && isLocatable(Root))
      planTable(Root, /*KeepsIndex=*/false, IsDeferred);
  }

  void planLoads(const AccessPattern &Pattern, bool IsDeferred) {
    planLoads(Pattern.Offset, IsDeferred);
    planLoads(Pattern.IndexStride, IsDeferred);
    for (const auto &[Stride, Positions] : Pattern.Dimensions) {
      planLoads(Stride, IsDeferred);
      planLoads(Positions, IsDeferred);
    }
  }

  PlanContext &C;
  Terms &Make;
  const ParallelLoop &Parallel;
  const Term *Index;
  /// Those of the iteration, and then one without Text for each escaped scalar.
  std::vector<Access> Accesses;
  std::vector<bool> IsPrivatized, IsAliased;
  llvm::DenseSet<const Term *> UsedLoadAddresses, Visited;
  llvm::DenseSet<Family> WrittenFamilies;
  std::map<MergeKey, size_t> MergeNumbers;
  std::vector<std::pair<MergeKey, std::vector<MergeMember>>> Merges;
  std::set<std::tuple<const Term *, bool, bool, unsigned>> WholeVariables;
  unsigned LastGroup = PrivatizedGroup;
  IndependenceGuard Guard;
};
} // namespace

std::optional<IndependenceGuard>
planIndependenceGuard(PlanContext &C, const ParallelLoop &Parallel) {
  // The iterations of these are dependent, or their accesses are not all known.
  if (Parallel.Pipeline || Parallel.DependenceInfo.Pivot ||
      Parallel.Iteration.PureCallee)
    return std::nullopt;
  // Alias analysis takes different variables to be different objects.
  if (llvm::any_of(C.Code.Variables, [](const Variable &V) {
        return V.MayBeAlias && !V.InSystemHeader;
      }))
    return std::nullopt;
  return GuardPlanner(C, Parallel).planGuard();
}

} // namespace adppg
