#ifndef ADPPG_PLAN_SPMDLOOP_H
#define ADPPG_PLAN_SPMDLOOP_H

// A parallel loop whose partition and footprint every rank can compute.
#include "adppg/Plan/Plan.h"

namespace adppg::plain {

/// The elements [Begin, End), for each iteration of Nest.
struct ElementSpan {
  const Term *Begin = nullptr, *End = nullptr;
  /// Indices to loop over and conditions to test, outermost first.
  std::vector<const Term *> Nest;
  bool IsRead = false, IsWritten = false;
  bool IsOverwritten = false; ///< Must-write: the old values are not needed.
  bool IsInvariant = false;   ///< The same in every iteration.

  bool hasSameElements(const ElementSpan &Other) const {
    return Begin == Other.Begin && End == Other.End && Nest == Other.Nest;
  }
  /// Visits all subterms but the bounds of the parallel index.
  void forEachTerm(llvm::function_ref<void(const Term *)> Visit) const;
};

/// The accesses of one loop to one variable.
struct ArrayFootprint {
  const Variable *Var = nullptr;
  bool IsPointer = false; ///< Otherwise the variable is the accessed object.
  Role AccessRole = Role::Plain;      ///< Plain, KeptScratch or Accumulator.
  Combine ReductionOp = Combine::Add; ///< Of an accumulator.
  const Type *ElementType = nullptr;  ///< Null if spans count bytes.
  const Term *Length = nullptr; ///< Set if it is known and spans may exceed it.
  bool NeedsDependenceCheck = false; ///< Independence is checked at run time.
  std::vector<ElementSpan> Spans;

  bool isWritten() const {
    return llvm::any_of(Spans, std::mem_fn(&ElementSpan::IsWritten));
  }
};

struct SpmdLoop {
  const ParallelLoop *Parallel = nullptr;
  std::vector<ArrayFootprint> Arrays;
  /// The scalars that must be uniform on entry.
  VariableSet LiveIns;
  bool HasNullTests = false; ///< It compares pointers with null.
  bool IsCyclic = false;
  /// The trip count follows from the bounds. Otherwise it is verified against
  /// the loop condition at run time.
  bool IsCountable = true;
  /// The values of the header that the root evaluates and broadcasts.
  bool BroadcastsFirst = false, BroadcastsBound = false,
       BroadcastsChunkSize = false;
  /// The step may trap, so it is evaluated only if the loop has an iteration.
  bool GuardsStep = false;
  /// The min/max results for which MPI_MIN or MPI_MAX matches the sequential
  /// search. The others track the iteration that found each candidate.
  std::vector<const LoopResult *> NativeMinMaxResults;
  /// Every rank executes the pivot iteration, but only its owner may contribute
  /// to these reductions.
  std::vector<const LoopResult *> PivotGuardedResults;

  const Function &getFunction() const { return *Parallel->Directive->In; }
  /// Returns the index value of the pivot iteration, or null.
  const Term *getPivot() const { return Parallel->DependenceInfo.Pivot; }
};

/// The distributed loops, by their statements.
using LoopTable = llvm::MapVector<const Stmt *, SpmdLoop>;

/// Returns whether MPI has a predefined datatype for \p T.
bool hasMpiDatatype(const Type &T);
/// Returns whether an MPI reduction can apply \p Op to values of \p T.
bool hasMpiReduction(Combine Op, const Type &T);
/// Returns whether workers start that reduction from an identity element.
/// Otherwise \p Op is idempotent, and they start from the root's value.
bool startsFromIdentity(Combine Op, const Type &T);

} // namespace adppg::plain

#endif
