#ifndef ADPPG_PLAN_PLAINMPI_H
#define ADPPG_PLAN_PLAINMPI_H

// The plan for --plain-mpi. The root (rank 0) executes the whole program. The
// workers replicate only the control flow that leads to SPMD regions, and
// receive the scalars that it needs.
#include "adppg/Plan/SpmdRegion.h"

namespace adppg {
namespace plain {

/// One collective operation, or local preparation for one, on an array.
struct ArrayTransfer {
  enum class TransferKind : uint8_t {
    // On entry to a region.
    Allocate,           ///< Workers allocate the memory behind a pointer.
    FillIdentity,       ///< Workers initialize an accumulator.
    BroadcastAll,       ///< All elements that the region accesses.
    Scatter,            ///< The elements that each rank reads.
    BroadcastInvariant, ///< The elements that every iteration reads.
    // Around a parallel loop, in each step of a repeated region.
    ExchangeHalos,
    BroadcastFromOwners, ///< The elements that every iteration reads.
    Allgather,
    // On exit from a region.
    Reduce,
    BroadcastLastPrivate, ///< From the rank that executed the last iteration.
    Gather,
  };
  TransferKind Kind;
  const Variable *Array;
};

/// The transfers before and after a piece of code, in execution order.
struct TransferLists {
  std::vector<ArrayTransfer> Before, After;
};

/// A run-time check that no rank accesses elements that another rank writes.
struct OwnershipCheck {
  enum class CheckKind : uint8_t {
    AllReads,  ///< The reads of the whole region.
    AllWrites, ///< The writes of the whole region.
    LoopReads, ///< The reads of Loop, which has no halo exchange.
  };
  CheckKind Kind;
  const Variable *Array;
  const SpmdLoop *Loop = nullptr;
};

/// One operand of the run-time check that written memory has no alias.
struct AliasOperand {
  const Variable *Var;
  bool HasFootprint; ///< Otherwise the whole variable is checked.
  bool IsWritten;
};

/// A run-time check that the ranks' partial floating-point results are far from
/// overflow and underflow.
struct RangeCheck {
  const Variable *Var;
  Combine Op; ///< Add or Multiply.
  bool IsArray;
};

/// A region with its communication. If a check fails, the root executes the
/// region alone.
struct RegionPlan {
  SpmdRegion Region;
  TransferLists Transfers;
  /// In a repeated region, one for each of Region.Loops.
  std::vector<TransferLists> StepTransfers;
  std::vector<OwnershipCheck> OwnershipChecks;
  std::vector<AliasOperand> AliasOperands; ///< Empty if there is no check.
  /// Evaluated after the loop, so a failure rolls it back.
  std::vector<RangeCheck> RangeChecks;
};

/// A collective call that the workers make while the root evaluates the
/// expression that contains it.
struct WorkerCall {
  enum class ArgumentKind : uint8_t {
    Placeholder, ///< A pointer or an aggregate, which workers do not use.
    Uniform,     ///< Workers evaluate it too.
    Broadcast,
  };
  const Expr *Call;
  std::vector<ArgumentKind> Arguments;
};

/// Which ranks need the value of an expression.
enum class ValueDemand : uint8_t { None, Root, AllRanks };

/// A full expression in replicated code that is not uniform.
struct DivergentExpr {
  const Expr *Value = nullptr;
  ValueDemand Demand = ValueDemand::None; ///< AllRanks means a broadcast.
  const Variable *Initialized = nullptr;  ///< Set if Value is its initializer.
  /// Workers make WorkerCalls instead. Otherwise they evaluate Value too, on
  /// arbitrary operands.
  bool IsRootOnly = false;
  std::vector<WorkerCall> WorkerCalls;
  /// The ranks then check whether the root has terminated the program.
  bool ChecksTermination = false;
};

/// What surrounds the consecutive statements from First to Last.
struct StatementPlan {
  const Stmt *First = nullptr, *Last = nullptr;
  bool IsRootOnly = false; ///< Otherwise it is one replicated statement.
  /// The scalars that are broadcast first. Of a pointer, workers use only
  /// whether it is null.
  std::vector<const Variable *> Broadcasts;
  /// Of a return statement: workers return first, without evaluating its value.
  bool WorkersReturnEarly = false;
  /// Of a return statement in main: all ranks execute it, and workers return 0.
  bool WorkersReturnZero = false;
  /// The ranks then check whether the root has terminated the program.
  bool ChecksTermination = false;
};

/// Main, or a function from which a distributed loop is reachable. All ranks
/// call it together. Code that has no entry here is executed as it stands.
struct ReplicatedFunction {
  const Function *Definition = nullptr;
  /// The statements of the body that workers enter: in main, those up to the
  /// last communication.
  llvm::ArrayRef<const Stmt *> Replicated;
  std::vector<DivergentExpr> Exprs;
  std::vector<RegionPlan> Regions;
  std::vector<StatementPlan> Statements;
};

} // namespace plain

struct PlainMpiPlan {
  plain::LoopTable Loops;
  /// Empty if the file has no main. Otherwise main is the last.
  std::vector<plain::ReplicatedFunction> Functions;
};

/// Returns the definition of main, or null.
const Function *findMain(const Program &Code);

/// Sets `ProgramPlan.PlainMpi`. A parallel loop that plain MPI cannot
/// distribute becomes a sequential loop of its block, with a warning through \p
/// File.
void planPlainMpi(Plan &ProgramPlan, Source &File);

} // namespace adppg

#endif
