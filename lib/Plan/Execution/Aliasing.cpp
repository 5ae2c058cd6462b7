// Decides at compile time that accesses through different bases cannot overlap.
#include "Aliasing.h"

#include "adppg/Analysis/Polynomial.h"

namespace adppg {
namespace {

/// What C's rules on types say of the object that an access uses.
struct AccessedType {
  /// Void if the object may have any type.
  Type::Kind Is = Type::Kind::Void;
  int64_t Size = 0;
  /// Its name, if it is a scalar member of a structure.
  std::string_view MemberName;
  /// It is an element of a variable's array, or of one with several elements.
  bool IsArrayElement = false;

  auto operator<=>(const AccessedType &) const = default;
};

/// Whether \p A is executed for a different element in every iteration.
bool sweepsArray(const Access &A, const Term *Index) {
  const Polynomial Offset(A.Offset, /*KeepsWraps=*/true);
  return A.Conditions.empty() && A.Loops.empty() && !A.Base->Varies &&
         Offset.terms().contains({Index}) &&
         llvm::all_of(Offset.terms(), [&](const auto &Part) {
           return Part.first == Polynomial::Product{Index} ||
                  llvm::none_of(Part.first, std::mem_fn(&Term::Varies));
         });
}

AccessedType classifyAccessedType(const Access &A, const Term *Index) {
  if (!A.Of || A.Of->isAggregate() || A.Of->Is == Type::Kind::Other ||
      A.Of->Is == Type::Kind::Complex)
    return {};
  if (!A.Text)
    return {A.Of->Is, A.Of->Size, {}};
  if (A.Text->Of != A.Of || A.Text->BitField)
    return {};
  bool IsInRecord = false;
  for (const Expr *E = A.Text;
       !E->Operands.empty() && E->Is != Expr::Kind::Load &&
       E->Is != Expr::Kind::Call;
       E = E->Operands[0]) {
    const Type &Outer = *E->Operands[0]->Of;
    if (E->Is == Expr::Kind::Convert)
      break;
    if (E->Is == Expr::Kind::Member &&
        (Outer.IsUnion || Outer.Is != Type::Kind::Record))
      return {};
    IsInRecord |= E->Is == Expr::Kind::Member;
  }
  if (A.Of->Is == Type::Kind::Integer && A.Of->Size == 1 && !IsInRecord)
    return {};
  if (A.Text->Is == Expr::Kind::Member)
    return {A.Of->Is, A.Of->Size, A.Text->Name};
  const Type *Declared =
      A.Base->Is == Term::Kind::Address ? A.Base->Var->Of : nullptr;
  while (Declared && Declared->isArray())
    Declared = Declared->Element;
  return {A.Of->Is,
          A.Of->Size,
          {},
          Declared ? !Declared->isAggregate() : sweepsArray(A, Index)};
}

bool mayBeSameObject(const AccessedType &Left, const AccessedType &Right) {
  if (Left.Is == Type::Kind::Void || Right.Is == Type::Kind::Void)
    return true;
  if (Left.Is != Right.Is || Left.Size != Right.Size)
    return false;
  if (Left.MemberName.empty() || Right.MemberName.empty())
    return Left.MemberName == Right.MemberName ||
           (!Left.IsArrayElement && !Right.IsArrayElement);
  return Left.MemberName == Right.MemberName;
}

/// The accesses that are alike for alias analysis.
struct AliasClass {
  const Term *Base;
  AccessedType Object;
  bool Writes, IsPrivatized;
  /// A store changes the type of allocated memory, so a valid loop may read
  /// bytes as one type that a later iteration writes as another. Types thus
  /// decide only for scalar variables, and where addresses are costly to test.
  bool PrefersTypeRules;

  auto operator<=>(const AliasClass &) const = default;
};

const Variable *getAllocationClass(const PlanContext &C, const Term *Base) {
  return Base->Is == Term::Kind::Entry ? C.Allocations.lookup(Base->Var)
                                       : nullptr;
}

/// Whether \p Base is a confined allocation that \p Other cannot point into.
bool isConfinedFrom(const PlanContext &C, const Effects &Iteration,
                    const Term *Base, const Term *Other) {
  const Variable *Class = getAllocationClass(C, Base);
  auto IsOutside = [&](const Term *Pointer) {
    if (Pointer->Is == Term::Kind::Offset)
      Pointer = Pointer->Operands[0];
    // A load from private memory, which may yield any pointer, is Unknown.
    return (isLocatable(Pointer) ||
            familyOf(Pointer).first->Is == Term::Kind::Cursor) &&
           getAllocationClass(C, Pointer) != Class;
  };
  if (!Class || !IsOutside(Other))
    return false;
  return Other->Is != Term::Kind::Cursor ||
         llvm::all_of(Iteration.Cursors, [&](const auto &Cursor) {
           return llvm::all_of(Cursor.second, IsOutside);
         });
}

bool mayOverlap(const PlanContext &C, const Effects &Iteration,
                const AliasClass &Write, const AliasClass &Other) {
  if (Write.Base == Other.Base || (Write.IsPrivatized && Other.IsPrivatized))
    return false;
  if (isConfinedFrom(C, Iteration, Write.Base, Other.Base) ||
      isConfinedFrom(C, Iteration, Other.Base, Write.Base))
    return false;
  auto GetVariable = [](const AliasClass &Class) {
    return Class.Base->Is == Term::Kind::Address ? Class.Base->Var : nullptr;
  };
  const Variable *Written = GetVariable(Write), *Used = GetVariable(Other);
  if ((Written && (Used || !C.Known.escapes(*Written))) ||
      (Used && (!C.Known.escapes(*Used) || C.Known.isNeverWritten(*Used))))
    return false;
  return !C.Options.StrictAliasing ||
         (!Write.PrefersTypeRules && !Other.PrefersTypeRules) ||
         mayBeSameObject(Write.Object, Other.Object);
}
} // namespace

bool isLocatable(const Term *Base) {
  const Term::Kind Root = familyOf(Base).first->Is;
  return Root == Term::Kind::Address || Root == Term::Kind::Entry;
}

std::vector<bool> findAliasedAccesses(const PlanContext &C,
                                      const Effects &Iteration,
                                      llvm::ArrayRef<Access> Accesses,
                                      const std::vector<bool> &IsPrivatized) {
  std::map<AliasClass, bool> IsClassAliased;
  std::vector<const bool *> Answers;
  for (auto [Number, A] : llvm::enumerate(Accesses)) {
    const AliasClass Class{A.Base, classifyAccessedType(A, Iteration.Index),
                           A.Writes, IsPrivatized[Number],
                           !A.Text || A.Base->Varies || A.Offset->Guessed ||
                               !isLocatable(A.Base)};
    Answers.push_back(&IsClassAliased[Class]);
  }
  for (auto &[Write, IsWriteAliased] : IsClassAliased)
    if (Write.Writes)
      for (auto &[Other, IsOtherAliased] : IsClassAliased)
        if (mayOverlap(C, Iteration, Write, Other))
          IsWriteAliased = IsOtherAliased = true;
  std::vector<bool> IsAliased;
  IsAliased.reserve(Answers.size());
  for (const bool *Answer : Answers)
    IsAliased.push_back(*Answer);
  return IsAliased;
}

} // namespace adppg
