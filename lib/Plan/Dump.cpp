#include "Dump.h"

#include "adppg/Analysis/TermPrinter.h"
#include "adppg/Plan/PlainMpi.h"
#include "adppg/Program/Printer.h"
#include "adppg/Program/Walk.h"

#include "llvm/ADT/StringExtras.h"

namespace adppg {
namespace {

const char *getRoleName(Role AccessRole) {
  switch (AccessRole) {
  case Role::Plain:
    return "independent";
  case Role::Checked:
    return "inspected at run time";
  case Role::Logged:
    return "logged at run time";
  case Role::Scratch:
    return "privatized";
  case Role::KeptScratch:
    return "lastprivate";
  case Role::Accumulator:
    return "reduction";
  case Role::Covered:
    return "within a privatized array";
  }
  llvm_unreachable("unknown role");
}

const char *getPassingName(LoopVariable::PassingKind Passing) {
  using enum LoopVariable::PassingKind;
  switch (Passing) {
  case Copied:
    return "copied";
  case Private:
    return "private";
  case Shared:
    return "shared";
  case VariableLength:
    return "variable-length";
  }
  llvm_unreachable("unknown passing kind");
}

std::string describeResult(const LoopResult &Result) {
  using enum LoopResult::ResultKind;
  switch (Result.Kind) {
  case Reduction:
    return std::string("reduction by ") + spelling(Result.Op);
  case ModularReduction:
    return std::string("modular reduction by ") + spelling(Result.Op);
  case MinMax:
    return std::string("min/max reduction by ") +
           spelling(Result.Updates.front()->Wins);
  case LastValue:
    return "last value";
  case LastAssigned:
    return "last assigned value";
  case Induction:
    return "induction";
  }
  llvm_unreachable("unknown result kind");
}

const char *getGatherName(GatherPoint::GatherKind Kind) {
  using enum GatherPoint::GatherKind;
  switch (Kind) {
  case None:
    return "no gather";
  case Objects:
    return "gather objects";
  case Elements:
    return "gather elements";
  case Chunked:
    return "chunked gather";
  case AllForRead:
    return "gather all for reading";
  case AllForWrite:
    return "gather all for writing";
  }
  llvm_unreachable("unknown gather kind");
}

const char *getTransferName(plain::ArrayTransfer::TransferKind Kind) {
  using enum plain::ArrayTransfer::TransferKind;
  switch (Kind) {
  case Allocate:
    return "allocate";
  case FillIdentity:
    return "fill with the identity";
  case BroadcastAll:
    return "broadcast";
  case Scatter:
    return "scatter";
  case BroadcastInvariant:
    return "broadcast the invariant part of";
  case ExchangeHalos:
    return "exchange halos of";
  case BroadcastFromOwners:
    return "broadcast from the owners of";
  case Allgather:
    return "allgather";
  case Reduce:
    return "reduce";
  case BroadcastLastPrivate:
    return "broadcast the last private";
  case Gather:
    return "gather";
  }
  llvm_unreachable("unknown transfer kind");
}

class StagePrinter {
public:
  StagePrinter(const Plan &ProgramPlan, llvm::raw_ostream &Out)
      : ProgramPlan(ProgramPlan), File(ProgramPlan.Analysis->File), Out(Out) {}

  void printEffects() {
    for (const ParallelLoop *Candidate : getAnalyzedLoops()) {
      const Effects &Iteration = Candidate->Iteration;
      printLoopHeading(*Candidate->Loop);
      printIndexRange("index", Iteration.Index);
      for (const Access &A : Iteration.Accesses)
        printFootprint(A);
      for (const auto &[V, Use] : Iteration.Scalars) {
        Out << "  scalar " << V->Name;
        printFlags({{Use.IsRead, "read"},
                    {Use.ExposedRead != nullptr, "upward-exposed"},
                    {Use.isAssigned(), "assigned"}});
      }
      for (const Obstacle &Found : Iteration.Obstacles)
        Out << "  obstacle at line " << getLine(Found.Where) << ": "
            << Found.Reason << '\n';
    }
  }

  void printDependences() {
    for (const ParallelLoop *Candidate : getAnalyzedLoops()) {
      const Dependences &Info = Candidate->DependenceInfo;
      const std::vector<Access> &Accesses = Candidate->Iteration.Accesses;
      printLoopHeading(*Candidate->Loop);
      if (Info.Carried) {
        printConflict(*Info.Carried);
        continue;
      }
      if (Info.Roles.size() != Accesses.size())
        Out << "  not analyzed\n";
      for (auto [A, AccessRole] : llvm::zip(Accesses, Info.Roles))
        Out << "  " << describeAccess(A) << ": " << getRoleName(AccessRole)
            << '\n';
      if (Info.Pivot)
        Out << "  pivot iteration: " << printTerm(Info.Pivot) << '\n';
      if (Info.RestsOnParameters)
        Out << "  assumes parameter values that the runtime tests\n";
    }
  }

  void printLoops() {
    for (const BlockPlan &B : ProgramPlan.Blocks) {
      Out << "block at line " << getLine(B.Directive->Begin) << " in "
          << B.Directive->In->Name << '\n';
      for (const SequentialLoop &Sequential : B.SequentialLoops)
        Out << "  line " << getLine(*Sequential.Loop)
            << ": sequential: " << describeRejection(Sequential.Cause) << '\n';
      for (const StagedLoop *Staged : B.StagedLoops)
        Out << "  line " << getLine(*Staged->Loop) << ": staged\n";
      for (const ParallelLoop *Parallel : B.ParallelLoops) {
        Out << "  line " << getLine(*Parallel->Loop) << ": parallel over "
            << Parallel->Form.Index->Name;
        printFlags({{Parallel->Pipeline.has_value(), "pipelined"},
                    {Parallel->HoistedLoop != nullptr, "interchanged"},
                    {Parallel->IsSpeculative, "speculative"},
                    {Parallel->KeepsCondition, "keeps its condition"}});
      }
    }
  }

  void printVariables() {
    for (const ParallelLoop &Parallel : ProgramPlan.Loops) {
      printLoopHeading(*Parallel.Loop);
      for (const LoopVariable &V : Parallel.Variables) {
        Out << "  " << getPassingName(V.Passing) << ' ' << V.Var->Name;
        printFlags({{V.IsBroadcast, "broadcast"}, {V.IsAssigned, "assigned"}});
      }
      for (const LoopResult &Result : Parallel.Results)
        Out << "  result " << Result.Var->Name << ": " << describeResult(Result)
            << '\n';
    }
  }

  void printTransformations() {
    for (const ParallelLoop &Parallel : ProgramPlan.Loops) {
      printTransformedLoop(*Parallel.Loop, Parallel.Transforms);
      if (Parallel.Pipeline && Parallel.Pipeline->IsUnrolledAndJammed)
        Out << "  unroll-and-jam of the pipeline's rows\n";
      for (const ProcessGrid::Axis &GridAxis : Parallel.Grid.Axes)
        Out << "  process grid axis " << GridAxis.Form.Index->Name << '\n';
      if (Parallel.IsDeferrable)
        Out << "  deferrable\n";
    }
    for (const BlockPlan &B : ProgramPlan.Blocks)
      for (const SequentialLoop &Sequential : B.SequentialLoops)
        if (!Sequential.Transforms.empty())
          printTransformedLoop(*Sequential.Loop, Sequential.Transforms);
  }

  void printGatherPoints() {
    for (const FunctionPlan &FuncPlan : ProgramPlan.Functions) {
      Out << "function " << FuncPlan.Definition->Name;
      printFlags({{FuncPlan.GathersEagerly, "gathers eagerly"},
                  {FuncPlan.TerminatesProgram, "terminates the program"}});
      for (const Variable *V : FuncPlan.DistributedLocals)
        Out << "  distributed local " << V->Name << '\n';
      for (const GatherPoint &Point : ProgramPlan.GatherPoints)
        if (Point.Owner == FuncPlan.Definition)
          printGatherPoint(Point);
    }
  }

  void printExecution() {
    for (const ParallelLoop &Parallel : ProgramPlan.Loops) {
      const ExecutionPlan &Execution = Parallel.Execution;
      printLoopHeading(*Parallel.Loop);
      Out << "  net cost: " << printTerm(Execution.Cost.NetCost) << '\n';
      if (const Term *UpdateCount = Execution.Cost.OrderedUpdateCount)
        Out << "  ordered updates: " << printTerm(UpdateCount) << '\n';
      for (const Combine Op : Execution.ReassociatedOps)
        Out << "  reassociates " << spelling(Op) << '\n';
      llvm::DenseSet<const Expr *> LoggedLvalues;
      for (auto [A, AccessRole] : llvm::zip(Parallel.Iteration.Accesses,
                                            Parallel.DependenceInfo.Roles))
        if (AccessRole == Role::Logged && LoggedLvalues.insert(A.Text).second)
          Out << "  logs " << File.text(A.Text->Range) << '\n';
      Out << "  flags";
      printFlags({{Execution.Cost.InlinesBody, "inlines the body"},
                  {Execution.GuardsChunkSize, "guards the chunk size"},
                  {Execution.GuardsStep, "guards the step"},
                  {Execution.IsOrderSensitive, "order-sensitive"},
                  {Execution.HasConditionalStores, "conditional stores"},
                  {Execution.HasOutput, "output"},
                  {Execution.RollsBackOnExit, "rolls back on exit"},
                  {Execution.TracksErrno, "tracks errno"},
                  {Execution.TracksFloatingExceptions, "tracks exceptions"}});
      printGuard(Execution.Guard);
    }
  }

  void printGuard(const std::optional<IndependenceGuard> &Guard) {
    Out << "  guard"
        << (!Guard                 ? ": none"
            : Guard->alwaysHolds() ? ": true"
                                   : "")
        << '\n';
    if (!Guard)
      return;
    for (const Term *Wrap : Guard->Wraps)
      Out << "    does not wrap " << printTerm(Wrap) << '\n';
    for (const GuardedAccess &A : Guard->Accesses)
      printGuardedAccess(A, /*IsPerIteration=*/false);
    for (const GuardedAccess &A : Guard->IterationAccesses)
      printGuardedAccess(A, /*IsPerIteration=*/true);
  }

  void printGuardedAccess(const GuardedAccess &A, bool IsPerIteration) {
    Out << (A.Writes ? "    write " : "    read ") << printTerm(A.Base);
    if (A.Size)
      Out << " at " << printTerm(A.Pattern.Offset) << ", stride "
          << printTerm(A.Pattern.IndexStride);
    for (const auto &[Stride, Positions] : A.Pattern.Dimensions)
      Out << ", " << printTerm(Positions) << " by " << printTerm(Stride);
    printFlags(
        {{A.IsExclusive, "exclusive"}, {IsPerIteration, "for each iteration"}});
  }

  void printRegions() {
    for (const plain::ReplicatedFunction &Func :
         ProgramPlan.PlainMpi->Functions) {
      Out << "function " << Func.Definition->Name << '\n';
      for (const plain::RegionPlan &Region : Func.Regions)
        printRegion(Region);
      for (const plain::StatementPlan &Statement : Func.Statements) {
        Out << "  lines " << getLine(*Statement.First) << " to "
            << getLine(*Statement.Last);
        printFlags({{Statement.IsRootOnly, "root only"},
                    {Statement.ChecksTermination, "checks termination"}});
        for (const Variable *V : Statement.Broadcasts)
          Out << "    broadcast " << V->Name << '\n';
      }
    }
  }

private:
  void printRegion(const plain::RegionPlan &Region) {
    Out << "  region at line " << getLine(*Region.Region.Root);
    printFlags({{Region.Region.IsRepeated, "repeated"},
                {!Region.OwnershipChecks.empty(), "checks ownership"},
                {!Region.AliasOperands.empty(), "checks aliases"},
                {!Region.RangeChecks.empty(), "checks ranges"}});
    printTransfers("on entry", Region.Transfers.Before);
    for (const plain::TransferLists &Step : Region.StepTransfers) {
      printTransfers("before a loop", Step.Before);
      printTransfers("after a loop", Step.After);
    }
    printTransfers("on exit", Region.Transfers.After);
  }

  void printTransfers(llvm::StringRef Timing,
                      llvm::ArrayRef<plain::ArrayTransfer> Transfers) {
    for (const plain::ArrayTransfer &Transfer : Transfers)
      Out << "    " << Timing << ": " << getTransferName(Transfer.Kind) << ' '
          << Transfer.Array->Name << '\n';
  }

  unsigned getLine(Position Where) const { return File.locate(Where).Line; }
  unsigned getLine(const Stmt &S) const { return getLine(S.Range.First); }

  /// The accepted and the rejected loops that have effects, in source order.
  std::vector<const ParallelLoop *> getAnalyzedLoops() const {
    std::vector<const ParallelLoop *> Loops;
    for (const BlockPlan &B : ProgramPlan.Blocks) {
      llvm::append_range(Loops, B.ParallelLoops);
      for (const SequentialLoop &Sequential : B.SequentialLoops)
        if (Sequential.Cause.Candidate)
          Loops.push_back(Sequential.Cause.Candidate.get());
    }
    llvm::stable_sort(Loops, [&](const ParallelLoop *A, const ParallelLoop *B) {
      return File.isBefore(A->Loop->Range.First, B->Loop->Range.First);
    });
    return Loops;
  }

  /// An access in a callee is named by its call, which is in this file.
  std::string describeAccess(const Access &A) const {
    const char *Mode = !A.Writes ? "read " : A.Reads ? "update " : "write ";
    return Mode + File.text((A.Call ? A.Call : A.Text)->Range);
  }

  /// Ends a line with the names of the flags that are set.
  void printFlags(llvm::ArrayRef<std::pair<bool, const char *>> Flags) {
    const char *Separator = ": ";
    for (const auto &[IsSet, Name] : Flags)
      if (IsSet)
        Out << std::exchange(Separator, ", ") << Name;
    Out << '\n';
  }

  void printLoopHeading(const Stmt &Loop) {
    Out << "loop at line " << getLine(Loop) << '\n';
  }

  void printIndexRange(const char *Prefix, const Term *Index) {
    Out << "  " << Prefix << ' ' << Index->Var->Name << " from "
        << printTerm(Index->Operands[0]) << " to "
        << printTerm(Index->Operands[1]) << " step "
        << printTerm(Index->Operands[2]) << '\n';
  }

  void printFootprint(const Access &A) {
    Out << "  " << describeAccess(A) << ": base " << printTerm(A.Base)
        << ", offset " << printTerm(A.Offset) << ", size " << printTerm(A.Size)
        << '\n';
    for (const EnclosingLoop &Loop : A.Loops)
      printIndexRange("  for", Loop.Index);
    for (const Term *Condition : A.Conditions)
      Out << "    if " << printTerm(Condition) << '\n';
  }

  void printConflict(const Conflict &Carried) {
    if (!Carried.Write) {
      Out << "  over budget at " << describeAccess(*Carried.Other) << '\n';
      return;
    }
    Out << (Carried.Proved ? "  dependence" : "  possible dependence")
        << " between " << describeAccess(*Carried.Write) << " and "
        << describeAccess(*Carried.Other);
    if (Carried.Distance)
      Out << ", distance " << *Carried.Distance;
    Out << '\n';
  }

  void printTransformedLoop(const Stmt &Loop,
                            const Transformations &Transforms) {
    printLoopHeading(Loop);
    for (const std::string &Clause : describeTransformations(Transforms))
      Out << "  " << Clause << '\n';
  }

  void printGatherPoint(const GatherPoint &Point) {
    Out << (Point.LoopClause ? "  in the header at line " : "  before line ")
        << getLine(*Point.NextStmt) << ", " << getGatherName(Point.Kind);
    printFlags({{Point.StaysDistributed, "stays distributed"},
                {Point.FlushesDeferredLoops, "flushes deferred loops"},
                {!Point.ChunkedWriteCalls.empty(), "chunked fwrite"}});
    for (const Access &A : Point.Accesses)
      Out << "    " << describeAccess(A) << '\n';
  }

  const Plan &ProgramPlan;
  const Source &File;
  llvm::raw_ostream &Out;
};

} // namespace

void dumpStage(const Plan &ProgramPlan, DumpStage Stage,
               llvm::raw_ostream &Out) {
  const Context &C = *ProgramPlan.Analysis;
  Out << "*** " << DumpStageNames[static_cast<size_t>(Stage)] << " of "
      << C.File.options().Path << " ***\n";
  StagePrinter Printer(ProgramPlan, Out);
  switch (Stage) {
  case DumpStage::Program:
    return printProgram(C.Code, Out);
  case DumpStage::Effects:
    return Printer.printEffects();
  case DumpStage::Dependences:
    return Printer.printDependences();
  case DumpStage::Loops:
    return Printer.printLoops();
  case DumpStage::Variables:
    return Printer.printVariables();
  case DumpStage::Transformations:
    return Printer.printTransformations();
  case DumpStage::Gathers:
    return Printer.printGatherPoints();
  case DumpStage::Execution:
    return Printer.printExecution();
  case DumpStage::Regions:
    return Printer.printRegions();
  }
}

} // namespace adppg
