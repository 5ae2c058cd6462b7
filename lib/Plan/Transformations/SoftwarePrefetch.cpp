#include "Passes.h"
#include "adppg/Program/Walk.h"

namespace adppg {

std::vector<Prefetch> choosePrefetches(Context &C, const Function &Func,
                                       const Stmt &RowLoop) {
  std::vector<Prefetch> Prefetches;
  std::optional<LoopForm> OuterForm = matchLoop(RowLoop, C.Known);
  if (!OuterForm || OuterForm->ConstantStep != 1 ||
      !containsLoop(*RowLoop.Body))
    return Prefetches;
  const Effects Iteration = iterationEffects(C, Func, RowLoop, *OuterForm);
  for (const Stmt *S : getBodyStatements(RowLoop)) {
    std::optional<LoopForm> Form = matchLoop(*S, C.Known);
    if (!Form || !Form->First || Form->ConstantStep != 1 ||
        !Form->Index->HasPlainType)
      continue;
    Prefetch Candidate{S, Form->First};
    llvm::DenseSet<const Term *> Bases;
    for (const Access *A : collectAccesses(Iteration, S->Body)) {
      if (A->Loops.size() != 1 || A->Base->Varies || !A->Of || A->Call ||
          A->Text->Is != Expr::Kind::Dereference ||
          A->Text->Operands[0]->Op != Operator::Add)
        continue;
      const Term *Index = A->Loops[0].Index, *LowerBound = Index->Operands[0];
      const Expr &Array = *A->Text->Operands[0]->Operands[0];
      // Array is evaluated even for an empty row, so that must be safe.
      bool IsSafe =
          C.Known.isPure(Array) &&
          (A->Base->Var || mentions(LowerBound, familyOf(A->Base).first));
      forEachExpr(Array, [&](const Expr &E) {
        IsSafe &= !E.Var || isNameable(C, *E.Var, Func, *S);
      });
      if (IsSafe && LowerBound->Indirect &&
          loadedVariable(*A->Text->Operands[0]->Operands[1]) == Form->Index &&
          Bases.insert(A->Base).second)
        Candidate.Arrays.push_back(&Array);
    }
    if (!Candidate.Arrays.empty())
      Prefetches.push_back(std::move(Candidate));
  }
  return Prefetches;
}

} // namespace adppg
