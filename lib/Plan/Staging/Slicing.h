// Backward slices of a loop, by a liveness analysis of its copied objects.
#ifndef ADPPG_LIB_PLAN_STAGING_SLICING_H
#define ADPPG_LIB_PLAN_STAGING_SLICING_H

#include "LoopModel.h"

namespace adppg {

/// A kernel with its inputs as the analysis names them.
struct KernelCandidate {
  Kernel Code;
  ObjectSet Inputs;
};

/// What a slice must execute.
struct SliceCriteria {
  /// A producer runs consecutive iterations, and performs the stateful calls.
  bool IsProducer = false;
  llvm::ArrayRef<KernelCandidate> Kernels;
  /// Jumps out of an iteration, and exit branches.
  llvm::DenseSet<const Stmt *> Jumps;
  llvm::DenseSet<const Expr *> Conditions; ///< As LoopSlice::Conditions.
  llvm::SetVector<const Expr *> StatefulCalls;
  ObjectSet LiveAtStart;
  /// A condition may read these with the values from the start of the batch.
  ObjectSet StaleObjects;
};

struct SliceResult {
  LoopSlice Code;
  /// The objects whose values at the start of the body it may read.
  ObjectSet LiveAtStart;
  ObjectSet StaleReads; ///< Those of the criteria's StaleObjects that it reads.
  llvm::SetVector<const Expr *> StatefulCalls;
  /// The costly code in it, other than as one of the criteria's kernels.
  llvm::DenseSet<const Expr *> CostlyCalls;
  llvm::DenseSet<const Stmt *> CostlyLoops;
  /// False if it needs code that its stage may not execute.
  bool IsLegal = true;
};

SliceResult computeSlice(const LoopModel &Model, const SliceCriteria &Criteria);

/// The liveness of the copied objects in the whole loop.
struct LoopLiveness {
  llvm::DenseMap<const Stmt *, ObjectSet> LiveAfter;
  ObjectSet LiveAtStart;
};
LoopLiveness computeLiveness(const LoopModel &Model);

/// The objects that are live before \p Statements if \p LiveAfter are live
/// after them, and they do not leave the loop.
ObjectSet computeLiveBefore(const LoopModel &Model,
                            llvm::ArrayRef<const Stmt *> Statements,
                            const ObjectSet &LiveAfter);

} // namespace adppg

#endif
