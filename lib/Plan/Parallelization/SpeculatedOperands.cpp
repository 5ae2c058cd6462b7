// A reduction such as `found = found || f(i)` makes a rank evaluate operands
// that the sequential program skips. This decides whether that is safe.
#include "Plan/Passes.h"
#include "adppg/Analysis/Speculation.h"
#include "adppg/Program/Walk.h"

namespace adppg {
namespace {

struct Interval {
  int64_t Low, High;
};

/// The values of \p T, if it is linear in indices with constant bounds.
std::optional<Interval> getValueRange(const Term *T) {
  // Keeps every sum and product within 64 bits.
  constexpr int64_t MaxMagnitude = int64_t{1} << 31;
  if (T->isConstant())
    return llvm::isInt<32>(T->Value)
               ? std::optional<Interval>({T->Value, T->Value})
               : std::nullopt;
  if (T->Is == Term::Kind::Within)
    return getValueRange(T->Operands[0]);
  const bool IsIndex = T->Is == Term::Kind::Index;
  if (!IsIndex && !T->isOperation(Operator::Add) &&
      !T->isOperation(Operator::Multiply))
    return std::nullopt;
  const std::optional<Interval> A = getValueRange(T->Operands[0]),
                                B = getValueRange(T->Operands[1]);
  if (!A || !B)
    return std::nullopt;
  const auto [Low, High] =
      IsIndex ? std::minmax({A->Low, A->High, B->Low, B->High})
      : T->Op == Operator::Add
          ? std::pair(A->Low + B->Low, A->High + B->High)
          : std::minmax({A->Low * B->Low, A->Low * B->High, A->High * B->Low,
                         A->High * B->High});
  return Low > -MaxMagnitude && High < MaxMagnitude
             ? std::optional<Interval>({Low, High})
             : std::nullopt;
}

bool isWithinVariable(const Access &A) {
  const std::optional<Interval> Offsets = getValueRange(A.Offset);
  return A.Base->Is == Term::Kind::Address && Offsets && Offsets->Low >= 0 &&
         A.Size->isConstant() &&
         Offsets->High + A.Size->Value <= A.Base->Var->Of->Size;
}

/// The updates that \p Parallel executes as reductions.
llvm::SetVector<const Update *>
findReductionUpdates(const ParallelLoop &Parallel) {
  llvm::SetVector<const Update *> ReductionUpdates;
  for (const auto &[V, Use] : Parallel.Iteration.Scalars)
    if (Use.ExposedRead && Use.isAssigned() && !Use.Updates.contains(nullptr))
      ReductionUpdates.set_union(Use.Updates);
  for (auto [A, Usage] :
       llvm::zip(Parallel.Iteration.Accesses, Parallel.DependenceInfo.Roles))
    if (Usage == Role::Accumulator)
      ReductionUpdates.insert(A.Combines);
  return ReductionUpdates;
}

} // namespace

std::optional<Rejection> planSpeculatedOperands(const Context &C,
                                                ParallelLoop &Parallel) {
  std::vector<const Expr *> Operands;
  for (const Update *U : findReductionUpdates(Parallel))
    llvm::append_range(Operands, U->SpeculatedOperands);
  llvm::DenseSet<const Expr *> Speculated;
  for (const Expr *Operand : Operands)
    forEachExpr(*Operand, [&](const Expr &E) { Speculated.insert(&E); });

  const std::vector<Access> &Accesses = Parallel.Iteration.Accesses;
  auto IsValidAccess = [&](const Access &A) {
    return isWithinVariable(A) || llvm::any_of(Accesses, [&](const Access &B) {
             return !B.Call && !Speculated.contains(B.Text) &&
                    B.Base == A.Base && B.Offset == A.Offset &&
                    B.Size == A.Size && happensBefore(B, A);
           });
  };
  auto IsValidLoad = [&](const Expr &Lvalue) {
    auto LvalueAccesses = llvm::make_filter_range(
        Accesses, [&](const Access &A) { return A.Text == &Lvalue; });
    return !LvalueAccesses.empty() &&
           llvm::all_of(LvalueAccesses, IsValidAccess);
  };
  for (const Expr *Operand : Operands) {
    const SpeculationHazard Hazard =
        getSpeculationHazard(C.Known, *Operand, IsValidLoad);
    Parallel.IsSpeculative |= Hazard != SpeculationHazard::None;
    if (Hazard == SpeculationHazard::LibraryState)
      return rejectLoop(
          *Parallel.Loop, RejectionReason::UnsafeSpeculation,
          {{Operand->Range.First.isValid() ? Operand->Range.First
                                           : Parallel.Loop->Range.First,
            "here"}});
  }
  return std::nullopt;
}

} // namespace adppg
