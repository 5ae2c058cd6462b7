// Inclusion-based points-to analysis, and the accesses of a loop in its terms.
#ifndef ADPPG_ANALYSIS_POINTSTO_H
#define ADPPG_ANALYSIS_POINTSTO_H

#include "adppg/Analysis/Facts.h"
#include "adppg/Analysis/PointsToGraph.h"

namespace adppg {

/// What holds anywhere in \p Code.
PointsToGraph analyzePointers(const Program &Code, const Facts &Known);

/// What the analysis of a loop treats as copies of the program's objects.
struct CopiedData {
  /// Declared outside the loop's body. Those inside it are always private.
  VariableSet Variables;
  /// The Variables whose value from before an iteration is never read.
  llvm::DenseSet<const Variable *> DeadOnEntry;
  /// The pointer expressions that point to a copy. Each maps to the first of
  /// the expressions that share its copy.
  llvm::DenseMap<const Expr *, const Expr *> Elements;
};

/// What one node of a loop's own text does, with its callees but without its
/// operands.
struct NodeEffects {
  ObjectSet Reads, Writes;
  ObjectSet Values; ///< The objects to which its value may point.
  bool HasOutput = false, Allocates = false;
  bool CallsLoop = false; ///< A callee has a loop, or is recursive.
  /// It depends on state outside memory, on the executing thread, or on the
  /// address of a copy.
  bool IsOrdered = false;
};

struct LoopAccesses {
  PointsToGraph Graph;
  llvm::DenseMap<const Expr *, NodeEffects> Nodes;
  /// Of all nodes. Allocating an object counts as writing it.
  ObjectSet Writes;
  /// The branches of `if` statements that always leave the loop or terminate
  /// the program, in callees too. They are not analyzed.
  llvm::SetVector<const Stmt *> ExitBranches;
  /// The elements, by their first expression, outside which code may access.
  llvm::DenseSet<const Expr *> OverrunElements;
  llvm::SetVector<const Function *> Callees;
  /// False if some code may have any effect.
  bool IsComplete = true;

  const NodeEffects &getEffects(const Expr &Node) const {
    static const NodeEffects None;
    auto Found = Nodes.find(&Node);
    return Found == Nodes.end() ? None : Found->second;
  }
};

/// Analyzes the body, step and condition of \p Loop, which is in \p Owner. Each
/// call in the loop's own text has its own clones of the callees.
LoopAccesses analyzeLoopAccesses(const PointsToGraph &WholeFile,
                                 const Facts &Known, const Function &Owner,
                                 const Stmt &Loop, const CopiedData &Copies);

/// The operands of the outermost && operators in the condition of \p Loop.
std::vector<const Expr *> getConditions(const Stmt &Loop);
/// Whether \p Jump, which is in the own text of \p Loop, leaves that loop.
bool leavesLoop(const Stmt &Jump, const Stmt &Loop);

} // namespace adppg

#endif
