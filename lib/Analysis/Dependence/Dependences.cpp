#include "adppg/Analysis/Dependences.h"

#include "Relations.h"
#include "Scratch.h"
#include "adppg/Analysis/AccessPattern.h"

#include "llvm/Support/FormatVariadic.h"

namespace adppg {
namespace {

/// Whether the runtime could only say "somewhere in the object" of \p Offset.
bool isUnbounded(const Term *Offset) {
  if (!Offset->Guessed || Offset->Is == Term::Kind::Within)
    return false;
  if (Offset->isOperation(Operator::Remainder) ||
      Offset->isOperation(Operator::BitAnd))
    return Offset->Operands[1]->Guessed;
  bool Chooses = Offset->Is == Term::Kind::Choice;
  return Offset->Operands.empty() ||
         llvm::any_of(llvm::drop_begin(Offset->Operands, Chooses), isUnbounded);
}

bool isUnbounded(const Access *A) {
  return isUnbounded(A->Offset) || isUnbounded(A->Size) || A->Base->Guessed;
}

/// Whether \p A can be a reduction into memory.
bool accumulates(const Access &A) {
  return A.Combines && A.Combines->inMemory() && A.Of &&
         !A.Of->Spelling.empty() && rootVariable(A.Base);
}

bool areAlikeUpdates(const Access &A, const Access &B) {
  return A.Combines->inMemory() == B.Combines->inMemory() && A.Of == B.Of;
}

/// Maps each access to the first that has the same bytes and mode.
using Representatives = llvm::MapVector<const Access *, const Access *>;
Representatives findRepresentatives(llvm::ArrayRef<const Access *> Accesses) {
  using Key =
      std::tuple<std::vector<const Term *>, std::vector<unsigned>, bool, bool>;
  std::map<Key, const Access *> Firsts;
  Representatives Found;
  for (const Access *A : Accesses) {
    std::vector<const Term *> Parts = {A->Base, A->Offset, A->Size};
    llvm::append_range(Parts, A->Conditions);
    // Only loops with exact bounds are known to have the same iterations.
    std::vector<unsigned> Visits;
    for (const EnclosingLoop &Loop : A->Loops) {
      Parts.push_back(Loop.Index);
      Visits.push_back(Loop.Index->isExact() ? 0 : Loop.Visit);
    }
    Found[A] = Firsts.try_emplace({Parts, Visits, A->Reads, A->Writes}, A)
                   .first->second;
  }
  return Found;
}

/// The test that takes time linear in the number of \p Accesses.
bool areIndependentByConstantStrides(Terms &Make, const Term *Index,
                                     llvm::ArrayRef<const Access *> Accesses) {
  const Term *Base = Accesses.front()->Base;
  WrapAssumptions Assumed;
  // A wide subscript that wrapped would lie outside its object.
  return !Base->Varies &&
         llvm::all_of(Accesses, [&](auto *A) { return A->Base == Base; }) &&
         areIndependentByStrides(Make, Index, Accesses, Assumed) &&
         llvm::all_of(Assumed, [](auto *Wrap) { return Wrap->Of->Size >= 4; });
}

/// A superset without strides and of few pieces, which is cheap to work with.
isl::set roughly(isl::set Exact) {
  isl::set Rough = isl::manage(isl_set_remove_divs(Exact.release())).coalesce();
  return Rough.n_basic_set() > 2
             ? isl::set(isl::manage(isl_set_simple_hull(Rough.release())))
             : Rough;
}

class FamilyTest {
public:
  FamilyTest(Terms &Make, const Solver &S, const Effects &Iteration,
             llvm::ArrayRef<const Access *> Accesses, Dependences &Found)
      : Make(Make), S(S), Iteration(Iteration), Accesses(Accesses),
        FirstAlike(findRepresentatives(Accesses)),
        Space(Make, S, selectDistinct(Accesses)), Found(Found) {}

  std::optional<Conflict>
  run(llvm::function_ref<bool(const Variable &)> IsDead) {
    // Coordinates are recovered on trust, which the runtime cannot repay if it
    // does not know the subscript either.
    bool Untestable = llvm::any_of(Accesses, [&](const Access *A) {
      return isUnbounded(A) && (Space.isRecovered() || A->Base->Guessed);
    });
    const std::vector<const Access *> Distinct = selectDistinct(Accesses);
    if (!Untestable && Space.haveInjectiveCoordinate(Distinct, Iteration.Index))
      return std::nullopt;
    try {
      return compareRelations(Distinct, Untestable, IsDead);
    } catch (const isl::exception &) {
      return deferToRuntime();
    }
  }

private:
  std::optional<Conflict>
  compareRelations(llvm::ArrayRef<const Access *> Distinct, bool Untestable,
                   llvm::function_ref<bool(const Variable &)> IsDead) {
    for (const Access *A : Distinct)
      Touches.try_emplace(A, Space.touched(*A, {Iteration.Index}));
    Apart = apart();
    isl::map Written = unite(Accesses, /*WritesOnly=*/true);
    isl::map All = unite(Accesses, /*WritesOnly=*/false);
    isl::map Pairs = meetings(Written, All);
    if (Pairs.is_empty() && !Untestable)
      return std::nullopt;

    llvm::DenseSet<const Access *> Meeting;
    for (const Access *A : Distinct)
      if (Untestable ||
          !meetings(A->Writes ? All : Written, mapOf(A)).is_empty())
        Meeting.insert(A);
    for (auto [A, First] : FirstAlike)
      (Meeting.contains(First) ? Involved : Others).push_back(A);
    if (!Untestable && findPivot(Pairs.domain()))
      return std::nullopt;
    const bool IsUnavoidable = llvm::any_of(Involved, [&](const Access *A) {
      return A->Conditions.empty() && writesSameBytes(A);
    });
    if (!Untestable && !IsUnavoidable && isAvoidable(Pairs.domain())) {
      Found.RestsOnParameters = true;
      return std::nullopt;
    }
    if (Others.empty() || unite(Involved, false)
                              .range()
                              .is_disjoint(unite(Others, false).range()))
      if (privatize(IsDead) || assumeSegments() || accumulate())
        return std::nullopt;
    if (writesSameBytesEachIteration() && seemsPrivate() && log())
      return std::nullopt;
    if (std::optional<Conflict> Sure = findConflict())
      return !writesSameBytesEachIteration() && seemsPrivate() && log()
                 ? std::nullopt
                 : Sure;
    auto Unforeseen =
        llvm::find_if_not(Involved, std::mem_fn(&Access::isInspectable));
    if (Unforeseen != Involved.end() && !log())
      return Conflict{firstWrite(), *Unforeseen, std::nullopt, false};
    if (Unforeseen == Involved.end())
      setRole(Role::Checked);
    return std::nullopt;
  }

  /// Chooses a run-time check without isl. A loop that writes the same bytes in
  /// each iteration, and may read them first, is taken to be a time loop.
  std::optional<Conflict> deferToRuntime() {
    Found.ExceededBudget = true;
    Involved = Accesses;
    const Access &First = *Accesses.front();
    const bool IsReduction = llvm::all_of(Accesses, [&](const Access *A) {
      return accumulates(*A) && areAlikeUpdates(*A, First);
    });
    const bool IsRepeated = writesSameBytesEachIteration();
    if (IsRepeated && IsReduction)
      setAccumulators();
    else if (!IsRepeated &&
             llvm::all_of(Accesses, std::mem_fn(&Access::isInspectable)))
      setRole(Role::Checked);
    else if ((IsRepeated && First.Reads) || !log())
      return Conflict{nullptr, firstWrite(), std::nullopt, false};
    return std::nullopt;
  }

  bool mentionsIndex(const Access *A) const {
    return mentions(Make.offset(A->Base, A->Offset), Iteration.Index);
  }
  bool writesSameBytes(const Access *A) const {
    return A->Writes && A->isInspectable() && !mentionsIndex(A);
  }
  bool writesSameBytesEachIteration() const {
    return llvm::any_of(Involved, [&](auto *A) { return writesSameBytes(A); });
  }

  std::vector<const Access *>
  selectDistinct(llvm::ArrayRef<const Access *> Some) const {
    std::vector<const Access *> Distinct;
    llvm::copy_if(Some, std::back_inserter(Distinct),
                  [&](const Access *A) { return FirstAlike.lookup(A) == A; });
    return Distinct;
  }
  const ElementSpace::Touched &getTouched(const Access *A) const {
    return Touches.find(FirstAlike.lookup(A))->second;
  }
  const isl::map &mapOf(const Access *A) const { return getTouched(A).Map; }
  const Access *firstWrite() const {
    return *llvm::find_if(Involved, std::mem_fn(&Access::Writes));
  }
  Role &roleOf(const Access *A) {
    return Found.Roles[A - Iteration.Accesses.data()];
  }
  void setRole(Role R) {
    for (const Access *A : Involved)
      roleOf(A) = R;
  }

  isl::map unite(llvm::ArrayRef<const Access *> Some, bool WritesOnly) const {
    isl::map All = isl::map::empty(mapOf(Some.front()).space());
    for (const Access *A : selectDistinct(Some))
      if (A->Writes || !WritesOnly)
        All = All.unite(mapOf(A)).coalesce();
    return All;
  }

  /// { [i] -> [i'] }, for different iterations.
  isl::map apart() const {
    Formula F(Make, {});
    std::string A = F.fresh(), B = F.fresh();
    std::string Step = F.affine(Iteration.Index->Operands[2]);
    F.require(llvm::formatv(
        "({0} - {1} >= {2} and {0} - {1} >= -{2} and {0} > {1}) or "
        "({1} - {0} >= {2} and {1} - {0} >= -{2} and {1} > {0})",
        A, B, Step));
    return F.map(S, {A}, {B});
  }

  /// { [i] -> [i'] }, where \p From in i and \p To in i' share an element.
  isl::map meetings(const isl::map &From, const isl::map &To) const {
    return From.apply_range(To.reverse()).intersect(Apart);
  }

  /// The parameters for which the loops around these accesses really repeat.
  isl::set typicalParameters() {
    if (Typical)
      return *Typical;
    Formula Given(Make, {});
    Given.restrictTo({.Conditions = Iteration.Givens});
    isl::set Kind = Given.map(S, {}, {}).domain().params();
    if (Kind.is_empty())
      Kind = isl::set::universe(Kind.space());
    isl::map Several(S.context(), "{ [a] -> [b] : b >= a + 4 }");
    auto Narrow = [&](const isl::set &To) {
      if (isl::set Fewer = roughly(Kind.intersect(To)); !Fewer.is_empty())
        Kind = Fewer;
    };
    const std::vector<const Access *> Distinct = selectDistinct(Involved);
    for (auto [Number, A] : llvm::enumerate(Distinct)) {
      // Not those that put a subscript outside its array.
      Narrow(roughly(mapOf(A).domain().params()));
      if (Number > 0 && A->Loops == Distinct[Number - 1]->Loops &&
          A->Conditions == Distinct[Number - 1]->Conditions)
        continue;
      for (size_t Level = 0; Level <= A->Loops.size(); ++Level) {
        const Term *Index = Level ? A->Loops[Level - 1].Index : Iteration.Index;
        Formula F(Make, {});
        F.affine(Iteration.Index);
        F.restrictTo(*A);
        // Rows too short for their subscripts would avoid any conflict.
        forEachTerm(A->Offset, [&](const Term *T) {
          if (T->Is == Term::Kind::Within && T->isExact())
            F.affine(T);
        });
        isl::set Values = roughly(F.map(S, {F.affine(Index)}, {}).domain());
        Narrow(Values.apply(Several).intersect(Values).params());
      }
    }
    return *(Typical = Kind);
  }

  /// Whether the set of iterations \p Bad is empty for some typical parameters.
  bool isAvoidable(const isl::set &Bad) {
    return !typicalParameters().is_subset(Bad.params());
  }

  bool privatize(llvm::function_ref<bool(const Variable &)> IsDead) {
    const Term *Base = Involved.front()->Base;
    if (Base->Varies ||
        llvm::any_of(Involved, [&](auto *A) { return A->Base != Base; }) ||
        !(replacesStringFirst(Involved) ||
          writesBeforeReading(Make, S, Space, Iteration.Index,
                              selectDistinct(Involved))))
      return false;
    // The loop's other reads may see these bytes when it runs again.
    if (Base->Is == Term::Kind::Address && IsDead(*Base->Var) &&
        llvm::none_of(Others, std::mem_fn(&Access::Reads))) {
      setRole(Role::Scratch);
      return true;
    }
    if (!alwaysWritesAll(Make, S, Space, Iteration.Index, Involved))
      return false;
    for (const Access *A : Involved)
      roleOf(A) = surelyWrites(*A) ? Role::KeptScratch : Role::Covered;
    return true;
  }

  /// Whether every iteration fills the same buffer in an order that depends on
  /// its data, as an insertion sort does, and need not read it first.
  bool seemsFilledIrregularly() const {
    const auto Fill = llvm::find_if(Involved, [](const Access *A) {
      return A->Writes && !A->Combines && A->isCertain() && !A->Loops.empty();
    });
    return Fill != Involved.end() && !(*Fill)->isInspectable() &&
           !isUnbounded(*Fill) &&
           llvm::none_of(Involved, [&](auto *A) { return mentionsIndex(A); }) &&
           std::all_of(Involved.begin(), Fill, [&](const Access *A) {
             return !A->isCertain() &&
                    llvm::is_contained(A->Loops, (*Fill)->Loops.front());
           });
  }

  /// Whether an iteration starts by writing, and surely reads only what it
  /// wrote wherever that can be told. Logs then excuse the conflicts.
  bool seemsPrivate() const {
    if (seemsFilledIrregularly())
      return true;
    std::vector<const Access *> Foreseen;
    llvm::copy_if(Involved, std::back_inserter(Foreseen),
                  [&](const Access *A) { return !getTouched(A).Approximate; });
    return !Involved.front()->Reads &&
           llvm::any_of(Involved, std::mem_fn(&Access::Reads)) &&
           writesBeforeReading(Make, S, Space, Iteration.Index,
                               selectDistinct(Foreseen));
  }

  /// Each access must be an lvalue or a sized library call of this file, which
  /// can be instrumented.
  bool log() {
    // A comparator reads within the bytes that its sized call logs.
    auto IsCovered = [&](const Access *A) {
      return A->Text == A->Call && !A->Writes &&
             llvm::any_of(Accesses, [&](const Access *Other) {
               return Other->SizedCall == A->Call && Other->Reads &&
                      Other->Base == A->Base;
             });
    };
    if (Found.Pivot || llvm::any_of(Accesses, [&](const Access *A) {
          if (IsCovered(A))
            return false;
          const bool IsLoggable = A->Of ? !A->Of->HoldsPointer &&
                                              !A->Text->BitField &&
                                              A->Text->Of == A->Of
                                        : A->SizedCall != nullptr;
          return !IsLoggable || A->Text == A->Call || A->Base->Guessed;
        }))
      return false;
    for (const Access *A : Accesses)
      roleOf(A) = IsCovered(A) ? Role::Covered : Role::Logged;
    return true;
  }

  /// Independence needs no copies, so it is preferred to a reduction.
  bool assumeSegments() {
    const bool IsAssumed =
        llvm::all_of(Involved, [](auto *A) { return accumulates(*A); }) &&
        seemSegmented(Make, Iteration.Index, selectDistinct(Involved));
    Found.RestsOnParameters |= IsAssumed;
    return IsAssumed;
  }

  void setAccumulators() {
    setRole(Role::Accumulator);
    Found.RequiresSharedMemory |=
        llvm::any_of(Involved, [](auto *A) { return A->Base->Guessed; });
  }

  bool accumulate() {
    for (const Access *A : Involved) {
      if (!accumulates(*A))
        return false;
      for (const Access *B : Involved) {
        if (A == B)
          break;
        if (!areAlikeUpdates(*A, *B) &&
            !mapOf(A).range().is_disjoint(mapOf(B).range()))
          return false;
      }
    }
    setAccumulators();
    return true;
  }

  bool findPivot(const isl::set &Writers) {
    if (llvm::is_contained(Found.Roles, Role::Logged))
      return false;
    llvm::SetVector<const Term *> Candidates;
    for (const Access *A : Involved) {
      if ((A->Writes && !A->MayKeep) || getTouched(A).Approximate)
        return false;
      for (const Term *Subscript : A->Subscripts)
        forEachTerm(Subscript, [&](const Term *T) {
          if (!T->Varies && T->Is != Term::Kind::Address &&
              (!T->isConstant() || T == Subscript))
            Candidates.insert(T);
        });
    }
    // A row that was picked out before the inner loop has no subscript there.
    for (const Access *A : Involved)
      forEachTerm(Make.offset(A->Base, A->Offset), [&](const Term *T) {
        if (T->Is == Term::Kind::Entry && T->Var->Of->isInteger())
          Candidates.insert(T);
      });
    for (const Term *Candidate : Candidates) {
      if (Found.Pivot && Found.Pivot != Candidate)
        continue;
      Formula F(Make, {});
      isl::set Pivot = F.map(S, {F.affine(Candidate)}, {}).domain();
      // It must be the only writer as a rule, not by a coincidence of sizes.
      isl::set Conflicting = typicalParameters().intersect(Writers.params());
      isl::set Explained =
          Conflicting.subtract(Writers.subtract(Pivot).params());
      if (!Explained.is_empty() &&
          Conflicting.is_subset(roughly(Explained).affine_hull())) {
        Found.Pivot = Candidate;
        return true;
      }
    }
    return false;
  }

  /// A conflict that no look at the actual subscripts is likely to dispel.
  std::optional<Conflict> findConflict() {
    std::optional<Conflict> Output;
    const std::vector<const Access *> Distinct = selectDistinct(Involved);
    for (const Access *Write : Distinct)
      for (const Access *Other : Distinct) {
        if (!Write->Writes || (Output && !Other->Reads))
          continue;
        bool Fixed = Write == Other && writesSameBytes(Write);
        if (!Fixed &&
            (getTouched(Write).Approximate || getTouched(Other).Approximate))
          continue;
        isl::map Pairs = meetings(mapOf(Write), mapOf(Other));
        if (Pairs.is_empty() || isAvoidable(Pairs.domain()))
          continue;
        Conflict Sure{Write, Other};
        isl::set Distances = Pairs.deltas().project_out_all_params();
        if (Distances.is_singleton())
          Sure.Distance = Distances.dim_max_val(0).num_si();
        if (Other->Reads)
          return Sure;
        Output = Sure;
      }
    return Output;
  }

  Terms &Make;
  const Solver &S;
  const Effects &Iteration;
  llvm::ArrayRef<const Access *> Accesses;
  Representatives FirstAlike;
  ElementSpace Space;
  Dependences &Found;
  std::map<const Access *, ElementSpace::Touched> Touches;
  std::vector<const Access *> Involved, Others;
  isl::map Apart;
  std::optional<isl::set> Typical;
};

} // namespace

Dependences findDependences(Terms &Make, const Effects &Iteration,
                            llvm::function_ref<bool(const Variable &)> IsDead) {
  Dependences Found;
  Found.Roles.resize(Iteration.Accesses.size(), Role::Plain);
  for (const auto &[Own, Members] : writtenFamilies(Iteration.Accesses))
    for (const auto &Accesses : splitByPointerMembers(Make, Members)) {
      if (areIndependentByConstantStrides(Make, Iteration.Index, Accesses))
        continue;
      const Solver S(Accesses.size());
      const std::optional<Conflict> Carried =
          FamilyTest(Make, S, Iteration, Accesses, Found).run(IsDead);
      // The other families may exceed the budget too.
      const bool IsFinal = Carried && (Carried->Proved || !Carried->Write);
      if (IsFinal || !Found.Carried)
        Found.Carried = Carried;
      if (IsFinal)
        return Found;
    }
  return Found;
}

} // namespace adppg
