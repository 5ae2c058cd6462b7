// A sequential loop whose costly parts are computed ahead of it, in parallel.
//
// The loop runs unchanged, as the consumer. For each batch of iterations, the
// producer, a slice of the loop, first predicts the state at the start of each
// iteration. From those states the workers run a second slice in parallel, and
// log the inputs and outputs of each kernel. The consumer skips a kernel only
// if the log has its actual inputs. Neither slice has a visible effect, so a
// wrong prediction costs time and never changes the result.
#ifndef ADPPG_PLAN_STAGEDLOOP_H
#define ADPPG_PLAN_STAGEDLOOP_H

#include "adppg/Analysis/Facts.h"

#include "llvm/ADT/MapVector.h"

namespace adppg {

/// An object of which the producer and each worker have their own copy: a
/// variable, or else the element that Pointer points to.
struct CopiedObject {
  const Variable *Var = nullptr;
  const Expr *Pointer = nullptr;
};
using CopiedObjects = std::vector<CopiedObject>;

/// Costly code whose effects are a function of its inputs and of memory that
/// the loop does not write.
struct Kernel {
  /// A call without its arguments, which are inputs too; or else Statements.
  const Expr *Call = nullptr;
  std::vector<const Stmt *> Statements; ///< Consecutive.
  /// Variables precede elements. The outputs of a Call are its Inputs.
  CopiedObjects Inputs, Outputs;
};

/// The parts of a loop's body, step and condition that a stage executes.
struct LoopSlice {
  /// An expression that is only in PartialExprs has no effect but those of its
  /// operands, and no value.
  llvm::DenseSet<const Expr *> WholeExprs, PartialExprs;
  /// Likewise for statements.
  llvm::DenseSet<const Stmt *> WholeStmts, PartialStmts;
  /// The operands of the && operators of the loop's condition that end a batch.
  llvm::DenseSet<const Expr *> Conditions;
  /// The values that it needs at the start of the body.
  CopiedObjects Inputs;
};

/// The state outside the copied objects that the producer advances, and
/// restores afterwards.
struct ProducerState {
  VariableSet Globals;
  VariableSet StaticLocals; ///< Of callees.
  VariableSet Streams;      ///< Each holds a FILE pointer.
  bool ReadsStandardInput = false, UsesGenerators = false;
};

struct StagedLoop {
  const Stmt *Loop = nullptr;
  const Block *Directive = nullptr;
  std::vector<Kernel> Kernels;
  LoopSlice Producer, Worker;
  /// The calls that advance RestoredState, and the objects that they write. The
  /// producer logs their results for the workers.
  llvm::MapVector<const Expr *, CopiedObjects> StatefulCalls;
  ProducerState RestoredState;

  VariableSet CopiedVariables;     ///< Those declared outside the body.
  VariableSet ReferencedVariables; ///< Automatic, and used at their address.
  /// Inputs that are declared without a value, which would differ by chance.
  VariableSet ClearedVariables;
  /// The number of the element that each of these pointers points to.
  llvm::MapVector<const Expr *, unsigned> ElementPointers;
  /// The branches that only the consumer may enter, in callees too.
  llvm::SetVector<const Stmt *> ExitBranches;

  /// The loop may end where the producer cannot predict it.
  bool IsSpeculative = false;
  /// A kernel may leave the loop, and then runs twice in the last iteration.
  bool RepeatsLastKernel = false;
  /// Parallelizing inner loops instead would gain nothing more.
  bool IsPreferredToInnerLoops = false;
};

/// Whether the pointer \p E is the address in a subscript such as `a[i]`.
inline bool isSubscriptAddress(const Expr &E) {
  return E.Is == Expr::Kind::Binary;
}

} // namespace adppg

#endif
