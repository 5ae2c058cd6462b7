// Forward substitution and similar nests, where element j depends on the
// elements k < j.
#include "Passes.h"
#include "adppg/Program/Walk.h"

namespace adppg {

std::optional<ReorderableLoop> proveTriangular(Context &C, const Function &Func,
                                               const Stmt &Loop) {
  llvm::ArrayRef<const Stmt *> Body = getBodyStatements(Loop);
  auto ContainsLoop = [](const Stmt *S) { return containsLoop(*S); };
  if (llvm::count_if(Body, ContainsLoop) != 1)
    return std::nullopt;
  const Stmt *Inner = *llvm::find_if(Body, ContainsLoop);
  std::optional<ReorderableLoop> Reorderable;
  if (!matchSimpleLoop(C, *Inner) || containsLoop(*Inner->Body) ||
      !(Reorderable = computeAccessBounds(C, Func, Loop)))
    return std::nullopt;

  const Effects &Iteration = Reorderable->Iteration;
  const Term *OuterIndex = Iteration.Index,
             *InnerIndex = findInnerIndex(*Reorderable, *Inner);
  auto Write = llvm::find_if(Iteration.Accesses, std::mem_fn(&Access::Writes));
  auto IsZero = [&](const Term *T) {
    return expandOffset(C.Make, T).terms().empty();
  };
  if (!InnerIndex || Write == Iteration.Accesses.end() || Write->Base->Varies ||
      InnerIndex->Operands[0]->Varies ||
      !IsZero(C.Make.subtract(
          C.Make.add(InnerIndex->Operands[1], C.Make.constant(1)), OuterIndex)))
    return std::nullopt;

  // The written elements are at offset StartOffset + Size * index.
  auto GetStartOffset = [&](const Access &A, const Term *Index) {
    return expandOffset(
               C.Make,
               C.Make.subtract(A.Offset, C.Make.multiply(Index, Write->Size)))
        .toTerm(C.Make);
  };
  const Term *StartOffset = GetStartOffset(*Write, OuterIndex);
  auto AccessesSolutionAt = [&](const Access &A, const Term *Index) {
    return A.Base == Write->Base && A.Size == Write->Size &&
           IsZero(C.Make.subtract(GetStartOffset(A, Index), StartOffset));
  };
  for (const Access &A : Iteration.Accesses)
    if (AccessesSolutionAt(A, OuterIndex) ||
        (!A.Writes && AccessesSolutionAt(A, InnerIndex)))
      Reorderable->SolutionAccesses.push_back(&A);
    else if (A.Writes)
      return std::nullopt;
  if (StartOffset->Varies)
    return std::nullopt;
  Reorderable->TriangularLoop = Inner;
  return Reorderable;
}

} // namespace adppg
