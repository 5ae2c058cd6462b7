#ifndef ADPPG_PLAN_PLAN_H
#define ADPPG_PLAN_PLAN_H

// Which loops to parallelize and which data to transfer. Code generators and
// reports read the plan and make no decisions.
#include "adppg/Analysis/Allocations.h"
#include "adppg/Analysis/Dependences.h"
#include "adppg/Plan/Checks.h"
#include "adppg/Plan/Execution.h"
#include "adppg/Plan/Options.h"
#include "adppg/Plan/Pipeline.h"
#include "adppg/Plan/Rejection.h"
#include "adppg/Plan/StagedLoop.h"
#include "adppg/Plan/Transformations.h"

#include <deque>
#include <memory>

namespace adppg {

/// A scalar whose final value the ranks return to the root.
struct LoopResult {
  enum class ResultKind : uint8_t {
    Reduction,        ///< Combined with Op.
    LastValue,        ///< Assigned in every iteration.
    LastAssigned,     ///< Assigned in some iterations, first at Assignments.
    MinMax,           ///< Updates differ only in their source location.
    ModularReduction, ///< Combined with Op; Updates reduce it by one modulus.
    Induction,        ///< Advances by the same stride in each iteration.
  };
  ResultKind Kind = ResultKind::LastValue;
  const Variable *Var = nullptr;
  Combine Op = Combine::Add;
  std::vector<const Expr *> Assignments;
  std::vector<const Update *> Updates;
  /// The updates after which a floating-point partial result is tested for
  /// overflow and underflow.
  std::vector<const Update *> RangeTrackedUpdates;

  /// Whether a rank may find at run time that its partial result cannot be
  /// combined with the others.
  bool mayNeedRollback() const {
    return Kind == ResultKind::ModularReduction ||
           (Kind == ResultKind::MinMax && Updates.front()->Vacant);
  }
};

/// Whether \p Result is a floating-point scalar reduction with operator \p Op.
bool isFloatingReduction(const LoopResult &Result, Combine Op);

/// How the loop body receives an outer variable that it or a callee references.
struct LoopVariable {
  enum class PassingKind : uint8_t {
    Copied,         ///< A scalar that has no aliases.
    Private,        ///< A scalar that is neither live-in nor live-out.
    Shared,         ///< By reference, or by name if it is static.
    VariableLength, ///< As an address and the extents of its dimensions.
  };
  const Variable *Var = nullptr;
  PassingKind Passing = PassingKind::Copied;
  /// A shared scalar that is sent with the loop launch, not by footprint.
  bool IsBroadcast = false;
  bool IsAssigned = false;
};

/// The inner loops that the runtime may distribute over further dimensions of a
/// process grid.
struct ProcessGrid {
  struct Axis {
    LoopForm Form;
    const Term *Index = nullptr;
  };
  std::vector<Axis> Axes; ///< Outermost first.
  /// The grid is valid only if none of these is initially negative.
  std::vector<const Variable *> MaxReductions;
};

/// A loop whose iterations are distributed over the ranks.
struct ParallelLoop {
  const Stmt *Loop = nullptr;
  const Block *Directive = nullptr;
  LoopForm Form;
  Effects Iteration;
  Dependences DependenceInfo;
  /// An inner loop that carries the dependences, and is interchanged to run
  /// outside this one.
  const Stmt *HoistedLoop = nullptr;
  /// Set if the iterations are dependent but can be pipelined.
  std::optional<PipelinedNest> Pipeline;
  std::vector<LoopVariable> Variables;
  std::vector<LoopResult> Results;
  /// The index may wrap or the body may modify the bound, so each iteration
  /// must still evaluate the source's loop condition.
  bool KeepsCondition = false;
  /// A rank may trap or hang in an operand that the sequential program skips.
  /// The loop is then rolled back, and runs sequentially.
  bool IsSpeculative = false;
  /// No directive applies to it, so its Directive is implicit.
  bool IsUnmarked = false;
  /// Only threads that share the root's memory can run it.
  bool RequiresSharedMemory = false;
  /// Some access has no footprint, so only the independence test lets the loop
  /// run in parallel. Implies RequiresSharedMemory.
  bool HasUndescribedAccesses = false;
  /// The first statement of each sequence that initializes statics on first
  /// use. Iteration omits their accesses, so a task that reaches one rolls the
  /// loop back.
  std::vector<const Stmt *> LazyInitializers;
  Transformations Transforms;
  /// The square root functions whose errno update is deferred to the end of the
  /// body.
  std::vector<const Function *> DeferredSqrts;
  ProcessGrid Grid;
  int64_t EstimatedExecutionCount = 1;
  bool IsInSequentialLoop =
      false; ///< Nested in a sequential loop of its block.
  /// Its execution may be deferred for temporal blocking with the loops that
  /// follow.
  bool IsDeferrable = false;
  /// Array reductions that OpenMP's threads would perform without a lock, at
  /// subscripts known only at run time.
  llvm::DenseSet<const Expr *> UnsynchronizedUpdates;
  std::optional<LoopCheck> Check;
  ExecutionPlan Execution; ///< Unset with PlanOptions::PlainMpi.

  /// Whether to partition into blocks of equal cost, rather than equal length.
  bool isCostBalanced() const {
    return !Directive->Partition.Stated && !Pipeline &&
           Iteration.Cost->isExact() &&
           mentions(Iteration.Cost, Iteration.Index);
  }
};

/// A loop of a block that runs sequentially, and the reason.
struct SequentialLoop {
  const Stmt *Loop = nullptr;
  Rejection Cause;
  bool EnclosesParallelLoop = false;
  Transformations Transforms;
};

/// The loops under one directive.
struct BlockPlan {
  const Block *Directive = nullptr;
  /// The directive's statements, or the selected loop of a collapsed nest.
  std::vector<const Stmt *> Roots;
  std::vector<const ParallelLoop *> ParallelLoops;
  std::vector<const StagedLoop *> StagedLoops;
  std::vector<SequentialLoop> SequentialLoops;
  bool IsInParallelLoop = false; ///< It runs on whichever rank reaches it.
};

/// What the root does before sequential code that may access remote data.
struct GatherPoint {
  enum class GatherKind : uint8_t {
    None,
    Objects,    ///< Gathers the objects that Accesses point into.
    Elements,   ///< Gathers only the bytes of Accesses.
    Chunked,    ///< As Elements, one index range of a read-only loop at a time.
    AllForRead, ///< The code reads through pointers that cannot be analyzed.
    AllForWrite, ///< The code may read or write anything.
  };
  GatherKind Kind = GatherKind::None;
  const Function *Owner = nullptr;
  const Stmt *NextStmt = nullptr;
  const Expr *LoopClause = nullptr; ///< If set, the gather goes inside it.
  std::vector<Access> Accesses;
  std::vector<FootprintEntry> Footprint; ///< For Elements and Chunked.
  LoopForm ChunkedLoop;                  ///< The form of NextStmt, for Chunked.
  /// Calls of fwrite, which gather their own data one chunk at a time.
  llvm::SetVector<const Expr *> ChunkedWriteCalls;
  /// The code calls a function with parallel loops, whose data may stay remote.
  bool StaysDistributed = false;
  /// That call, if only a run-time test shows that its target gathers its own
  /// data.
  const Expr *CheckedCall = nullptr;
  /// The code reads a clock or does I/O, so no loop may still be deferred.
  bool FlushesDeferredLoops = false;
};

/// A function that contains parallel loops, or calls one that does.
struct FunctionPlan {
  const Function *Definition = nullptr;
  bool TerminatesProgram = false; ///< Nothing reads the data after it returns.
  /// Its sequential code cannot be analyzed, so data is gathered to the root
  /// after each parallel loop.
  bool GathersEagerly = false;
  bool IsRegistered = false; ///< It may be the target of a CheckedCall.
  /// It is recursive, so generated temporaries must stay out of its stack
  /// frame; or it has too many loops to compile quickly as one function.
  bool OutlinesGeneratedCode = false;
  std::vector<const Variable *>
      DistributedLocals; ///< May stay remote until their scope ends.
};

/// What all planning passes of one file share.
struct PlanContext : Context {
  PlanContext(const Program &Code, const Source &File, PlanOptions Options)
      : Context(Code, File, Options.WholeProgram), Options(std::move(Options)) {
  }

  const PlanOptions Options;
  const AllocationClasses Allocations = findConfinedAllocations(Code, Known);
};

struct PlainMpiPlan;

/// The decisions for one translation unit.
struct Plan {
  /// Its members are const, except for the term builder. A reader of a const
  /// Plan can therefore intern new terms, but change no existing one.
  std::unique_ptr<PlanContext> Analysis;
  std::deque<ParallelLoop> Loops;
  std::vector<BlockPlan> Blocks;    ///< One for each of Program::Blocks.
  std::deque<Block> ImplicitBlocks; ///< Those of the unmarked parallel loops.
  std::deque<StagedLoop> StagedLoops;
  std::vector<FunctionPlan> Functions;
  std::vector<GatherPoint> GatherPoints;
  /// Vectorized loops call sqrt, which is a vector instruction only if it need
  /// not set errno.
  bool IgnoresMathErrno = false;
  /// The updates that ranks record and the root applies in iteration order.
  llvm::SetVector<const Update *> OrderedUpdates;
  AccessLog Log;
  /// C99 inline definitions that parallel loops call. The analyzed body must
  /// run, and not an external definition.
  llvm::SetVector<const Function *> AlwaysInlinedFunctions;
  /// Set with PlanOptions::PlainMpi; see adppg/Plan/PlainMpi.h.
  std::shared_ptr<const PlainMpiPlan> PlainMpi;

  bool hasParallelWork() const {
    return !Loops.empty() || !StagedLoops.empty();
  }
  bool isStaged(const Stmt &Loop) const {
    return std::ranges::find(StagedLoops, &Loop, &StagedLoop::Loop) !=
           StagedLoops.end();
  }
};

/// Reports its warnings and errors through \p File.
Plan planProgram(const Program &Code, Source &File, const PlanOptions &Options);

} // namespace adppg

#endif
