#ifndef ADPPG_ANALYSIS_UNIFORMITY_H
#define ADPPG_ANALYSIS_UNIFORMITY_H

// Uniformity analysis for SPMD code. The root (rank 0) has every value of the
// sequential program. A value is uniform if every other rank has it too, and
// divergent otherwise. The analysis errs towards divergent.
#include "adppg/Analysis/Effects.h"

namespace adppg {

/// Returns whether \p T is a non-volatile arithmetic type. Only such values can
/// be uniform, because addresses differ between ranks.
inline bool isReplicableType(const Type &T) {
  return !T.Spelling.empty() && !T.Volatile;
}

/// Returns whether \p Root only reads and assigns arithmetic variables by name,
/// so that ranks that agree on those compute the same result.
bool isReplicable(const Expr &Root, const Facts &Info);
/// Returns whether \p Root depends only on integer variables and loop indices.
/// The bounds of the parallel index are not examined.
bool isReplicable(const Term *Root);
/// Returns whether \p V has its value on every rank without communication.
bool isUniformConstant(const Variable &V, const Facts &Info);

/// Returns the variables that \p Root may read by name.
VariableSet getReadVariables(const Expr &Root);
/// Returns the variables that \p Root assigns whenever it is evaluated.
VariableSet getMustAssignedVariables(const Expr &Root);

/// The scalars that are uniform at one program point. A client copies the state
/// at a branch, applies the transfer functions in execution order, and calls
/// intersect() where control flow joins.
class UniformityState {
public:
  /// All ranks call the \p CollectiveFunctions together. Both arguments must
  /// outlive the state, in which only constants are uniform at first.
  UniformityState(const Facts &Info, const FunctionSet &CollectiveFunctions)
      : Info(&Info), CollectiveFunctions(&CollectiveFunctions) {}

  bool isUniform(const Variable &V) const;
  /// Returns whether every rank can evaluate \p E, with the root's result.
  bool isUniform(const Expr &E) const;
  /// Returns whether a worker, whose divergent values are arbitrary, can
  /// evaluate \p Root and discard the result: it cannot trap, access memory or
  /// have an external effect.
  bool isSafeOnWorkers(const Expr &Root) const;
  bool isCollectiveCall(const Expr &E) const {
    return E.Is == Expr::Kind::Call && CollectiveFunctions->contains(E.Callee);
  }
  /// Returns whether \p E itself is a call in which the root may terminate the
  /// program without the workers.
  bool isTerminatingCall(const Expr &E) const;

  void markUniform(const Variable &V) { UniformVariables.insert(&V); }
  void markDivergent(const Variable &V) { UniformVariables.remove(&V); }
  /// The transfer function of a store through an unknown pointer.
  void markEscapedDivergent();
  /// The transfer function of a uniform \p Root that every rank evaluates.
  void applyReplicated(const Expr &Root);
  /// The transfer functions of code that only the root executes.
  void applyRootOnly(const Expr &Root);
  void applyRootOnly(const Stmt &Root);
  /// Keeps the variables that are also uniform in \p Other. Returns whether the
  /// state changed.
  bool intersect(const UniformityState &Other);

private:
  const Facts *Info;
  const FunctionSet *CollectiveFunctions;
  VariableSet UniformVariables;
};

} // namespace adppg

#endif
