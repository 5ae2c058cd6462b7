#ifndef ADPPG_PROGRAM_WALK_H
#define ADPPG_PROGRAM_WALK_H

#include "adppg/Program/Program.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace adppg {

using StmtVisitor = llvm::function_ref<void(const Stmt &)>;
using ExprVisitor = llvm::function_ref<void(const Expr &)>;

/// The statements directly inside \p S, in the order of the text.
void forEachChild(const Stmt &S, StmtVisitor Visit);
/// The full expressions that \p S itself evaluates.
void forEachOwnExpr(const Stmt &S, ExprVisitor Visit);

/// Every node of a tree, parents first, statement expressions included.
void forEachStmt(const Stmt &Root, StmtVisitor Visit);
void forEachExpr(const Stmt &Root, ExprVisitor Visit);
void forEachExpr(const Expr &Root, ExprVisitor Visit);

/// The assignments of \p V in the repeated parts of \p Loop.
std::vector<const Expr *> assignmentsIn(const Stmt &Loop, const Variable &V);
/// Whether \p S is the `do ... while (0)` that makes one statement of several.
bool runsOnce(const Stmt &S);
bool containsStmt(const Stmt &Root,
                  llvm::function_ref<bool(const Stmt &)> Matches);
bool encloses(const Stmt &Outer, const Stmt &Inner);
/// \p S without any braces around a lone statement.
const Stmt &unbraced(const Stmt &S);

/// \p E without its conversions, even those that change the value.
const Expr &unconverted(const Expr &E);
/// \p E without the outer conversions that preserve every value.
const Expr &stripExactConversions(const Expr &E);
/// \p E without the outer conversions that preserve the low \p ByteCount bytes
/// of an integer, or the value of a pointer.
const Expr &stripModularConversions(const Expr &E, int64_t ByteCount);
/// The variable whose value \p E is, conversions aside, or null.
const Variable *loadedVariable(const Expr &E);
/// The variable that the lvalue or address \p E lies in, unless a pointer
/// leads there.
const Variable *enclosingVariable(const Expr &E);
/// Whether two expressions agree in every operation, type and literal. False
/// for those that create an object or have side effects of their own.
bool sameExpr(const Expr &A, const Expr &B);
/// As sameExpr(), but ignores outer conversions that preserve every value.
bool haveSameValue(const Expr &A, const Expr &B);
/// Whether \p E is an integer division or remainder that may raise SIGFPE.
bool isTrappingDivision(const Expr &E);
/// The operands of a chain of \p Op, left to right.
std::vector<const Expr *> flatten(const Expr &E, Operator Op);

/// Whether every value of the arithmetic type \p From is one of \p To.
bool holdsAll(const Type &To, const Type &From);
bool isComparison(Operator Op);
/// The comparison that holds when the operands are exchanged.
Operator mirrored(Operator Comparison);
/// The comparison that holds for just the other ordered operands.
Operator opposite(Operator Comparison);
const char *spelling(Operator Op);

} // namespace adppg

#endif
