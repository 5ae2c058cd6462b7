#include "Passes.h"
#include "adppg/Program/Walk.h"

namespace adppg {

std::vector<const Stmt *> chooseIfConversions(Context &C, const Function &Func,
                                              const Stmt &Loop) {
  std::vector<const Stmt *> Candidates;
  if (!Loop.isLoop() || containsLoop(*Loop.Body) ||
      C.Known.namesLibrary("mprotect"))
    return Candidates;
  std::optional<Effects> Iteration;
  for (const Stmt *S : getBodyStatements(Loop)) {
    if (S->Is != Stmt::Kind::If || S->Else ||
        unbraced(*S->Body).Is != Stmt::Kind::Expression)
      continue;
    const Expr &Store = *unbraced(*S->Body).Value;
    if (Store.Is != Expr::Kind::Assign || Store.Op != Operator::None ||
        Store.Operands[0]->Var || !C.Known.isPure(*Store.Operands[0]) ||
        !C.Known.isPure(*S->Value) || !C.Known.isPure(*Store.Operands[1]))
      continue;
    std::optional<LoopForm> Form = matchSimpleLoop(C, Loop);
    if (!Form)
      break;
    if (!Iteration)
      Iteration = iterationEffects(C, Func, Loop, *Form);
    // The condition reads the element, so its address is valid and is in this
    // iteration's footprint.
    for (const ReferenceInfo &Ref :
         collectReferences(C.Make, collectAccesses(*Iteration, S)))
      if (Polynomial Stride =
              computeStride(C.Make, Ref.Offset, Iteration->Index);
          Ref.IsReplaceable &&
          llvm::is_contained(Ref.Lvalues, Store.Operands[0]) &&
          isComparison(unconverted(*S->Value).Op) && !Ref.Base->Varies &&
          Stride.terms().size() == 1 &&
          Stride.constant() == Ref.ElementType->Size)
        Candidates.push_back(S);
  }
  return Candidates;
}

} // namespace adppg
