#include "Scratch.h"

#include "llvm/Support/FormatVariadic.h"

namespace adppg {
namespace {
/// No runtime test stands behind these proofs.
constexpr Reading Strict{Reading::Remainders::Free};

/// Whether isl sees the loops and exact conditions of \p A as they are, apart
/// from its \p SkippedDepth outermost loops.
bool hasExactDomain(Terms &Make, const Access &A, size_t SkippedDepth = 0) {
  Formula F(Make, Strict);
  F.restrictTo(
      {.Conditions = A.Conditions,
       .Loops = {A.Loops.begin() + ptrdiff_t(SkippedDepth), A.Loops.end()}});
  return F.approximations() == 0;
}

/// Whether a condition that \p Write shares with \p Read has the same value for
/// both at each element. The two share only \p CommonDepth loops, so one on a
/// deeper index holds at the read only for the write with that same index.
bool isGuardedPerElement(const Access &Write, const Access &Read,
                         size_t CommonDepth) {
  auto IsTested = [&](const EnclosingLoop &Loop) {
    return llvm::any_of(Write.Conditions, [&](const Term *Condition) {
      return !Condition->isExact() && mentions(Condition, Loop.Index);
    });
  };
  auto HaveSameIndex = [](const EnclosingLoop &A, const EnclosingLoop &B) {
    return A.Index == B.Index;
  };
  return llvm::none_of(llvm::drop_begin(Write.Loops, CommonDepth), IsTested) ||
         (Write.Offset == Read.Offset && Write.Size == Read.Size &&
          std::ranges::equal(Write.Loops, Read.Loops, HaveSameIndex) &&
          llvm::all_of(Write.Conditions, [&](const Term *Condition) {
            return llvm::is_contained(Read.Conditions, Condition);
          }));
}

/// The part of { [Index, Read's loops] -> Element[] } that \p Write covers.
std::optional<isl::map> covered(Terms &Make, const Solver &S,
                                const ElementSpace &Space, const Term *Index,
                                const Access &Write, const Access &Read) {
  // Conditions that cannot be worked out count if the read stands under them.
  bool Hidden = false;
  for (const Term *Condition : Write.Conditions)
    if (!Condition->isExact()) {
      Hidden = true;
      if (!llvm::is_contained(Read.Conditions, Condition))
        return std::nullopt;
    }
  size_t Common =
      std::ranges::mismatch(Write.Loops, Read.Loops).in1 - Write.Loops.begin();
  if (!Write.Writes || Write.Reads || !hasExactDomain(Make, Write, Common))
    return std::nullopt;
  // So do the bounds of common loops, for the iteration that makes the read.
  Hidden |= !hasExactDomain(Make, Write);
  if (Hidden && !isGuardedPerElement(Write, Read, Common))
    return std::nullopt;
  std::vector<const Term *> By = {Index};
  for (size_t Level = 0; Level < Common; ++Level)
    By.push_back(Write.Loops[Level].Index);
  ElementSpace::Touched Written = Space.touched(Write, By, Strict);
  if (Written.Approximate)
    return std::nullopt;

  // { [Read's indices] -> [the indices of writes that came before] }
  Formula Order(Make, Strict);
  std::vector<std::string> Now, Then;
  for (size_t Level = 0; Level <= Read.Loops.size(); ++Level)
    Now.push_back(Order.fresh());
  std::string Same = "0 = 0", Earlier = "0 = 1";
  for (auto [Level, Loop] : llvm::enumerate(By)) {
    Then.push_back(Order.fresh());
    if (Level > 0 && !Hidden)
      Earlier +=
          llvm::formatv(" or ({0} and {1} {2} {3})", Same, Then[Level],
                        Loop->Operands[2]->Value > 0 ? "<" : ">", Now[Level]);
    Same += " and " + Then[Level] + " = " + Now[Level];
  }
  Order.require(&Write < &Read ? Earlier + " or (" + Same + ")" : Earlier);
  return Order.map(S, Now, Then).apply_range(Written.Map);
}
} // namespace

bool surelyWrites(const Access &A) {
  return A.Writes && !A.Reads && A.isCertain() && A.isInspectable();
}

bool writesBeforeReading(Terms &Make, const Solver &S,
                         const ElementSpace &Space, const Term *Index,
                         llvm::ArrayRef<const Access *> Accesses) {
  return llvm::all_of(Accesses, [&](const Access *Read) {
    if (!Read->Reads)
      return true;
    std::vector<const Term *> By = {Index};
    for (const EnclosingLoop &Loop : Read->Loops)
      By.push_back(Loop.Index);
    isl::map Exposed = Space.touched(*Read, By, Strict).Map;
    for (const Access *Write : Accesses)
      if (auto Covered = covered(Make, S, Space, Index, *Write, *Read))
        if ((Exposed = Exposed.subtract(*Covered)).is_empty())
          return true;
    return false;
  });
}

bool replacesStringFirst(llvm::ArrayRef<const Access *> Accesses) {
  return llvm::all_of(Accesses, [&](const Access *Use) {
    return Use->AsString != Access::String::No && !Use->Offset->Varies &&
           llvm::any_of(Accesses, [&](const Access *Write) {
             return Write <= Use &&
                    Write->AsString == Access::String::Replaces &&
                    Write->Offset == Use->Offset && happensBefore(*Write, *Use);
           });
  });
}

bool alwaysWritesAll(Terms &Make, const Solver &S, const ElementSpace &Space,
                     const Term *Index,
                     llvm::ArrayRef<const Access *> Accesses) {
  std::optional<isl::set> All;
  std::vector<isl::map> Sure;
  for (const Access *A : Accesses) {
    if (!A->Writes)
      continue;
    ElementSpace::Touched Written = Space.touched(*A, {Index}, Strict);
    All = All ? All->unite(Written.Map.range()) : Written.Map.range();
    if (surelyWrites(*A) && !Written.Approximate && hasExactDomain(Make, *A))
      Sure.push_back(Written.Map);
  }
  if (!All || Sure.empty())
    return false;
  Formula Loop(Make, Strict);
  isl::set Iterations = Loop.map(S, {Loop.affine(Index)}, {}).domain();
  isl::map Missing = isl::manage(
      isl_map_from_domain_and_range(Iterations.release(), All->release()));
  for (const isl::map &Written : Sure)
    Missing = Missing.subtract(Written);
  return Missing.is_empty();
}

} // namespace adppg
