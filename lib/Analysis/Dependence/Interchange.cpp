#include "Relations.h"
#include "adppg/Analysis/Dependences.h"

#include "llvm/Support/FormatVariadic.h"

namespace adppg {
namespace {

/// { [Index, loops down to the hoisted] -> [the same] }: the pairs whose order
/// the new nest would turn round, or leave to different ranks.
isl::map disturbedPairs(Terms &Make, const Solver &S, size_t Dimensions) {
  Formula F(Make, {});
  std::vector<std::string> From, To;
  std::string Same = "0 = 0", Earlier = "0 = 1";
  for (size_t Level = 0; Level < Dimensions; ++Level) {
    From.push_back(F.fresh());
    To.push_back(F.fresh());
    Earlier +=
        llvm::formatv(" or ({0} and {1} < {2})", Same, From.back(), To.back());
    Same += " and " + From.back() + " = " + To.back();
  }
  F.require(Earlier);
  F.require(llvm::formatv("{0} > {1} or ({0} = {1} and {2} != {3})",
                          From.back(), To.back(), From.front(), To.front()));
  return F.map(S, From, To);
}

bool keepsOrder(Terms &Make, const Term *Index, size_t Depth,
                llvm::ArrayRef<const Access *> Accesses) {
  Solver S;
  ElementSpace Space(Make, S, Accesses);
  if (Space.isRecovered())
    return false;
  std::vector<isl::map> Maps;
  for (const Access *A : Accesses) {
    if (A->Loops.size() <= Depth)
      return false;
    std::vector<const Term *> Times = {Index};
    for (size_t Level = 0; Level <= Depth; ++Level)
      Times.push_back(A->Loops[Level].Index);
    for (const Term *&Time : Times) {
      const Term *Step = Time->Operands[2];
      if (!Step->isConstant())
        return false;
      Time = Make.multiply(Time, Make.constant(Step->Value > 0 ? 1 : -1));
    }
    Maps.push_back(Space.touched(*A, Times, {Reading::Remainders::Free}).Map);
  }
  isl::map Disturbed = disturbedPairs(Make, S, Depth + 2);
  for (auto [A, From] : llvm::zip(Accesses, Maps))
    for (auto [B, To] : llvm::zip(Accesses, Maps))
      if ((A->Writes || B->Writes) &&
          !From.apply_range(To.reverse()).is_disjoint(Disturbed))
        return false;
  return true;
}

} // namespace

bool canHoist(Terms &Make, const Effects &Iteration, size_t Depth) {
  // Two pointers might overlap, and no test at run time spans the whole nest.
  auto IsNamed = [](const Access &A) {
    return A.Base->Is == Term::Kind::Address;
  };
  auto IsOnly = [&](const Access &A) {
    return A.Base->Is == Term::Kind::Entry &&
           A.Base == Iteration.Accesses.front().Base;
  };
  if (!llvm::all_of(Iteration.Accesses, IsNamed) &&
      !llvm::all_of(Iteration.Accesses, IsOnly))
    return false;
  try {
    return llvm::all_of(
        writtenFamilies(Iteration.Accesses), [&](const auto &Own) {
          return keepsOrder(Make, Iteration.Index, Depth, Own.second);
        });
  } catch (const isl::exception &) {
    return false;
  }
}

} // namespace adppg
