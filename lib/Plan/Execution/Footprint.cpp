#include "adppg/Plan/Footprint.h"

#include "FootprintCoalescing.h"
#include "adppg/Analysis/Polynomial.h"

#include <numeric>

namespace adppg {
namespace {
using EntryKind = FootprintEntry::EntryKind;

bool haveSameRange(const Access &A, const Access &B) {
  return A.Base == B.Base && A.Offset == B.Offset && A.Size == B.Size;
}

bool isExactStore(const Access &A) {
  return A.Writes && !A.Reads && A.isCertain() && A.isInspectable();
}

/// Whether \p Write must have set the bytes of \p Later, as `c = 0` does before
/// `c += ...`.
bool isKillingWrite(const Access &Write, const Access &Later) {
  return isExactStore(Write) && haveSameRange(Write, Later) &&
         happensBefore(Write, Later);
}

/// Whether the entry of \p Wide includes every byte of that of \p Narrow.
bool coversAccess(const Access &Wide, const Access &Narrow) {
  return haveSameRange(Wide, Narrow) &&
         llvm::all_of(Wide.Conditions, [&](const Term *T) {
           return !T->isExact() || llvm::is_contained(Narrow.Conditions, T);
         });
}

bool isCheckedAtRunTime(Role AccessRole) {
  return AccessRole == Role::Checked || AccessRole == Role::Logged;
}

EntryKind selectEntryKind(const Access &A, Role AccessRole, bool IsMustWrite) {
  switch (AccessRole) {
  case Role::Accumulator:
    return EntryKind::ArrayReduction;
  case Role::Scratch:
    return EntryKind::PrivateArray;
  case Role::KeptScratch:
    return EntryKind::LastPrivateArray;
  default:
    return IsMustWrite ? EntryKind::Write
           : A.Writes  ? EntryKind::Update
                       : EntryKind::Read;
  }
}

class FootprintPlanner {
public:
  FootprintPlanner(Terms &Builder, llvm::ArrayRef<Access> Accesses,
                   llvm::ArrayRef<Role> Roles)
      : Builder(Builder), Accesses(Accesses), Roles(Roles) {}

  std::vector<FootprintEntry> planEntries() {
    llvm::MapVector<Family, std::vector<size_t>> IndicesByAliasClass;
    for (auto [Index, A] : llvm::enumerate(Accesses)) {
      std::vector<size_t> &AliasClass = IndicesByAliasClass[familyOf(A.Base)];
      if (getRole(Index) != Role::Plain ||
          llvm::none_of(AliasClass, [&](size_t Earlier) {
            return isKillingWrite(Accesses[Earlier], A);
          }))
        AliasClass.push_back(Index);
    }
    // The runtime warns about conflicts among the entries that follow a
    // DiagnosticName, so those come last.
    for (bool IsChecked : {false, true})
      for (const auto &AliasClass :
           llvm::make_second_range(IndicesByAliasClass))
        for (size_t Index : AliasClass)
          if (IsChecked == isCheckedAtRunTime(getRole(Index)))
            addEntries(Index, AliasClass);
    return std::move(Entries);
  }

private:
  Role getRole(size_t Index) const {
    return Roles.empty() ? Role::Plain : Roles[Index];
  }

  void addEntries(size_t Index, llvm::ArrayRef<size_t> AliasClass) {
    const Access &A = Accesses[Index];
    const Role AccessRole = getRole(Index);
    auto AnyInClass = [&](llvm::function_ref<bool(const Access &)> Predicate) {
      return llvm::any_of(
          AliasClass, [&](size_t Other) { return Predicate(Accesses[Other]); });
    };
    if (isCheckedAtRunTime(AccessRole))
      Entries.push_back({EntryKind::DiagnosticName, Index});
    if (AccessRole == Role::Logged)
      return Entries.push_back(
          {EntryKind::LoggedAccess, Index, A.Offset, A.Size});
    if (AccessRole == Role::Covered ||
        (!A.Writes &&
         (AccessRole == Role::Scratch || AnyInClass([&](const Access &Other) {
            return Other.Writes && coversAccess(Other, A);
          }))))
      return;
    if (A.loadsPointer() && !A.Writes && AccessRole == Role::Plain)
      if (const Term *Load =
              Builder.loaded(Builder.offset(A.Base, A.Offset), *A.Of);
          Load->Is == Term::Kind::Loaded)
        return Entries.push_back(
            {EntryKind::PointerLoad, Index, A.Offset, A.Size, Load});

    const bool IsMustWrite =
        isExactStore(A) && (AccessRole == Role::KeptScratch ||
                            !AnyInClass([&](const Access &Other) {
                              return Other.Reads && coversAccess(A, Other);
                            }));
    FootprintEntry Entry{selectEntryKind(A, AccessRole, IsMustWrite), Index,
                         A.Offset, A.Size};
    // Knowing which elements a reduction updates is not worth fetching its
    // subscripts.
    if (AccessRole == Role::Accumulator)
      Entry.Offset = Builder.rewrite(A.Offset, [&](const Term *T) {
        return T->Is == Term::Kind::Loaded && T->Indirect ? Builder.unknown()
                                                          : nullptr;
      });
    selectGuards(Entry, AnyInClass(std::mem_fn(&Access::Writes)), IsMustWrite);
    Entries.push_back(std::move(Entry));
  }

  /// Omitting a guard only widens a footprint, which is safe unless the
  /// independence proof used it (\p KeepAllConditions) or the old values will
  /// not be transferred (\p IsMustWrite).
  void selectGuards(FootprintEntry &Entry, bool KeepAllConditions,
                    bool IsMustWrite) {
    const Access &A = Accesses[Entry.AccessIndex];
    const Term *Address = Builder.add(Builder.offset(A.Base, A.Offset), A.Size);
    const Term *Conjunction = Builder.constant(1);
    for (const Term *Condition : A.Conditions) {
      bool IsRelevant = true;
      forEachTerm(Condition, [&](const Term *T) {
        IsRelevant &= T->Is != Term::Kind::Index || T->isSplitIndex() ||
                      mentions(Address, T);
      });
      if (Condition->isExact() && (KeepAllConditions || IsRelevant))
        Conjunction = Builder.apply(Operator::And, Conjunction, Condition);
    }
    // A term that exceeded the size limit is unknown, which the runtime treats
    // as possibly true.
    Entry.Condition = Conjunction->equals(1) ? nullptr : Conjunction;
    if (!IsMustWrite)
      return;
    for (const EnclosingLoop &Loop : A.Loops) {
      const auto &Bounds = Loop.Index->Operands;
      const Term *Extent =
          Builder.multiply(Builder.subtract(Bounds[1], Bounds[0]), Bounds[2]);
      if (!mentions(Address, Loop.Index) &&
          !mentions(Conjunction, Loop.Index) &&
          (!Extent->isConstant() || Extent->Value < 0))
        Entry.NonEmptyLoops.push_back(Loop.Index);
    }
  }

  Terms &Builder;
  llvm::ArrayRef<Access> Accesses;
  llvm::ArrayRef<Role> Roles;
  std::vector<FootprintEntry> Entries;
};
} // namespace

std::vector<FootprintEntry> planFootprint(Context &C,
                                          llvm::ArrayRef<Access> Accesses,
                                          llvm::ArrayRef<Role> Roles) {
  std::vector<FootprintEntry> Entries =
      FootprintPlanner(C.Make, Accesses, Roles).planEntries();
  coalesceEntries(C.Make, Accesses, Entries);
  return Entries;
}

const Term *restrictUnknownOffset(Context &C, const Term *Base,
                                  const Term *Offset) {
  if (!Offset->Guessed || Base->Is != Term::Kind::Entry ||
      !C.ArrayStarts.contains(Base->Var))
    return Offset;
  constexpr int64_t MaxOffset = int64_t{1} << 46;
  bool IsUnbounded = false;
  int64_t Stride = 0;
  Polynomial Sum(Offset);
  for (const auto &[Factors, Coefficient] : Sum.terms()) {
    Stride = Factors.empty() ? Stride : std::gcd(Stride, Coefficient);
    IsUnbounded |= llvm::any_of(
        Factors, [](const Term *T) { return T->Is == Term::Kind::Unknown; });
  }
  if (!IsUnbounded)
    return Offset;
  // The result has the stride of Offset.
  Terms &Builder = C.Make;
  const Term *StrideTerm = Builder.constant(Stride);
  return Builder.add(
      Builder.multiply(Builder.within(Builder.unknown(),
                                      Builder.constant(MaxOffset / Stride)),
                       StrideTerm),
      Builder.constant((Sum.constant() % Stride + Stride) % Stride));
}

} // namespace adppg
