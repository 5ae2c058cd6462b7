#include "PartialIterations.h"

#include "adppg/Program/Walk.h"

namespace adppg {

bool canSplitIndexSet(const LoopForm &Form, const Facts &Info) {
  if (!Form.First || !Info.isPure(*Form.First) || Form.HasOtherSteps ||
      Form.HasOtherTests || Form.Test == Operator::NotEqual ||
      Form.ConstantStep != (Form.ascends() ? 1 : -1) ||
      Form.Index->Of->Size < 4 || !Form.Index->HasPlainType)
    return false;
  const Expr &First = unconverted(*Form.First);
  return !Form.mayWrap() ||
         (Form.ascends() && First.Is == Expr::Kind::Integer &&
          First.Value >= 0);
}

bool isRectangular(const Term *Index) {
  return llvm::none_of(Index->Operands, std::mem_fn(&Term::Varies));
}

std::vector<const Stmt *> getBodyStmts(const Stmt &Loop) {
  const Stmt &Body = unbraced(*Loop.Body);
  return Body.Is == Stmt::Kind::Compound ? Body.Children : std::vector{&Body};
}

llvm::DenseSet<const Expr *> collectExprs(const Stmt &S) {
  llvm::DenseSet<const Expr *> Exprs;
  forEachExpr(S, [&](const Expr &E) { Exprs.insert(&E); });
  return Exprs;
}

const Expr *getOriginExpr(const Access &A) { return A.Call ? A.Call : A.Text; }

bool hasOrderedEffects(const Context &C, const Effects &Iteration) {
  return Iteration.HasOutput || Iteration.Exits || Iteration.Aborts ||
         (Iteration.SetsErrno && C.Known.readsErrno());
}

bool mayModifyLocalMemory(const Context &C, const Stmt &S) {
  bool MayModify = containsStmt(S, [&](const Stmt &Inner) {
    return llvm::any_of(Inner.Declared, [&](const Variable *V) {
      return V->Of->isAggregate() || C.Known.escapes(*V);
    });
  });
  forEachExpr(S, [&](const Expr &E) {
    MayModify |= E.Is == Expr::Kind::CompoundLiteral ||
                 (E.Is == Expr::Kind::Call && !C.Known.isPure(E)) ||
                 (E.Is == Expr::Kind::Address && E.Operands[0]->Var &&
                  !E.Operands[0]->Var->Of->isAggregate());
  });
  return MayModify;
}

bool isOrderIndependent(const ParallelLoop &Parallel, const LoopResult &R,
                        std::vector<const Variable *> &MaxReductions) {
  if (R.Kind != LoopResult::ResultKind::MinMax)
    return R.Kind == LoopResult::ResultKind::Reduction ||
           R.Var == Parallel.Form.Index;
  const Update &U = *R.Updates.front();
  if (!U.Companions.empty() || U.ByPosition || R.mayNeedRollback())
    return false;
  if (R.Var->Of->isInteger())
    return true;
  // Only 0 and -0 compare equal yet differ, and neither exceeds a non-negative
  // initial value.
  MaxReductions.push_back(R.Var);
  return !U.TakesNaN && U.Wins == Operator::Greater;
}

} // namespace adppg
