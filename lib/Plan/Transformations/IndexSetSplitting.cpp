#include "Passes.h"
#include "adppg/Analysis/Liveness.h"
#include "adppg/Program/Walk.h"

namespace adppg {

/// The value of \p Index at which \p Write overwrites the loop-invariant \p
/// Read, if that value is a variable: k for `d[i][j]` and `d[i][k]`.
static const Term *findSplitPoint(Terms &Builder, const Term *Index,
                                  const Access &Write, const Access &Read) {
  if (!Write.Writes || Write.Base != Read.Base || Read.Offset->Varies ||
      Read.Base->Varies || !Write.Size->isConstant())
    return nullptr;
  Polynomial Difference =
      expandOffset(Builder, Builder.subtract(Read.Offset, Write.Offset));
  Difference.add({Index}, Write.Size->Value);
  if (Difference.terms().size() != 1)
    return nullptr;
  const auto &[Factors, Coefficient] = *Difference.terms().begin();
  bool IsVariable = Factors.size() == 1 && Coefficient == Write.Size->Value &&
                    Factors.front()->Is == Term::Kind::Entry;
  return IsVariable ? Factors.front() : nullptr;
}

/// The element at index 0 of the first array that a long loop writes with unit
/// stride.
static std::optional<MemoryReference>
findContiguousStore(Terms &Builder, const Effects &Iteration) {
  constexpr int64_t MinTripCount = 256;
  if (getTripCount(Iteration.Index).value_or(MinTripCount) < MinTripCount)
    return std::nullopt;
  for (const Access &A : Iteration.Accesses) {
    const Term *StartOffset =
        expandOffset(Builder,
                     Builder.subtract(
                         A.Offset, Builder.multiply(Iteration.Index, A.Size)))
            .toTerm(Builder);
    if (A.Writes && A.Of && !A.Of->Spelling.empty() && !A.Base->Varies &&
        !StartOffset->Varies)
      return MemoryReference{A.Base, StartOffset, A.Of};
  }
  return std::nullopt;
}

std::optional<IndexSetSplit>
chooseIndexSetSplit(Context &C, const Function &Func, const Stmt &Loop) {
  if (!Loop.isLoop() || containsLoop(*Loop.Body))
    return std::nullopt;
  std::optional<LoopForm> Form = matchSimpleLoop(C, Loop);
  if (!Form || isLiveAfter(*Form->Index, Loop, Func, C.Known))
    return std::nullopt;
  // The bound is evaluated once, so it must be loop-invariant.
  bool IsBoundInvariant = true;
  forEachExpr(*Form->Bound, [&](const Expr &E) {
    const Variable *V = E.Is == Expr::Kind::Load ? E.Operands[0]->Var : nullptr;
    IsBoundInvariant &=
        E.Is != Expr::Kind::Call &&
        (E.Is != Expr::Kind::Load || (V && !C.Known.escapes(*V)));
  });
  std::optional<ReorderableLoop> Reorderable;
  if (!IsBoundInvariant || !(Reorderable = computeAccessBounds(C, Func, Loop)))
    return std::nullopt;
  const Effects &Iteration = Reorderable->Iteration;
  IndexSetSplit Split{&Loop, *Form};
  if (!findRecurrence(C, Func, Loop))
    Split.AlignedStore = findContiguousStore(C.Make, Iteration);
  const Term *LowerBound = Iteration.Index->Operands[0],
             *UpperBound = Iteration.Index->Operands[1];
  for (const Access &Write : Iteration.Accesses)
    for (const Access &Read : Iteration.Accesses)
      if (const Term *SplitPoint =
              findSplitPoint(C.Make, Iteration.Index, Write, Read);
          SplitPoint && isNameable(C, *SplitPoint->Var, Func, Loop) &&
          !mentions(LowerBound, SplitPoint) &&
          !mentions(UpperBound, SplitPoint))
        Split.SplitPoint = SplitPoint;
  return Split.SplitPoint || Split.AlignedStore ? std::optional(Split)
                                                : std::nullopt;
}

} // namespace adppg
