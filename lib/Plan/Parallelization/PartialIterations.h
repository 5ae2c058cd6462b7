// Helpers for pipelines and process grids, which both execute one iteration of
// the parallel loop in several parts, each with a subrange of an inner loop.
#ifndef ADPPG_LIB_PLAN_PARALLELIZATION_PARTIALITERATIONS_H
#define ADPPG_LIB_PLAN_PARALLELIZATION_PARTIALITERATIONS_H

#include "adppg/Plan/Plan.h"

namespace adppg {

/// Whether the loop can start and stop at any index of its range.
bool canSplitIndexSet(const LoopForm &Form, const Facts &Info);
/// Whether an inner index has the same bounds in every iteration.
bool isRectangular(const Term *Index);
/// The statements of an iteration, inside any number of braces.
std::vector<const Stmt *> getBodyStmts(const Stmt &Loop);
llvm::DenseSet<const Expr *> collectExprs(const Stmt &S);
/// The expression in the loop's own text that performs \p A.
const Expr *getOriginExpr(const Access &A);
/// Whether \p Iteration prints, terminates the program or sets an errno that is
/// read. The runtime can order such effects only between whole iterations.
bool hasOrderedEffects(const Context &C, const Effects &Iteration);
/// Whether \p S may leave state in memory that is private to the iteration.
bool mayModifyLocalMemory(const Context &C, const Stmt &S);
/// Whether the result \p R is independent of the order of the parts, provided
/// that none of the variables that this appends to \p MaxReductions is
/// initially negative.
bool isOrderIndependent(const ParallelLoop &Parallel, const LoopResult &R,
                        std::vector<const Variable *> &MaxReductions);

} // namespace adppg

#endif
