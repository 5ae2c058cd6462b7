#include "adppg/Plan/PlainMpi.h"

#include "Passes.h"
#include "adppg/Analysis/Library.h"
#include "adppg/Program/Walk.h"

namespace adppg {
namespace {
using namespace plain;

/// These terminate, fork or reconfigure the root, or jump non-locally, without
/// notifying the workers.
constexpr std::array NonReplicableFunctions = {
    "_exit",    "_Exit",        "quick_exit", "fork",    "vfork", "longjmp",
    "_longjmp", "siglongjmp",   "execv",      "execvp",  "execl", "execlp",
    "execve",   "pthread_exit", "fesetround", "fesetenv"};

class PlainMpiPlanner {
public:
  PlainMpiPlanner(const Plan &ProgramPlan, PlainMpiPlan &Result)
      : ProgramPlan(ProgramPlan), Ctx(*ProgramPlan.Analysis),
        Main(findMain(Ctx.Code)), Result(Result) {}

  void planAll() {
    for (const ParallelLoop &Parallel : ProgramPlan.Loops) {
      std::variant<SpmdLoop, Refusal> Loop = analyzeSpmdLoop(Ctx, Parallel);
      if (auto *Cause = std::get_if<Refusal>(&Loop))
        Refusals.try_emplace(&Parallel, *Cause);
      else
        Result.Loops.insert(
            {Parallel.Loop, std::move(std::get<SpmdLoop>(Loop))});
    }
    checkCallGraph();
    // Each failure removes loops, and so control flow that needs replication.
    if (Main)
      while (std::optional<ReplicationFailure> Failure = replicateFunctions())
        refuseReachableLoops(*Failure->Affected, Failure->Cause);
  }

  /// Returns why \p Parallel is not distributed, or null.
  const Refusal *findRefusal(const ParallelLoop *Parallel) const {
    auto Entry = Refusals.find(Parallel);
    return Entry == Refusals.end() ? nullptr : &Entry->second;
  }

private:
  /// Refuses the loops of the functions that satisfy \p IsAffected.
  void refuseLoops(llvm::function_ref<bool(const Function *)> IsAffected,
                   const Refusal &Cause) {
    Result.Loops.remove_if([&](const auto &Entry) {
      const SpmdLoop &Loop = Entry.second;
      return IsAffected(&Loop.getFunction()) &&
             Refusals.try_emplace(Loop.Parallel, Cause).second;
    });
  }

  void refuseAllLoops(const Refusal &Cause) {
    refuseLoops([](const Function *) { return true; }, Cause);
  }

  void refuseReachableLoops(const Function &Root, const Refusal &Cause) {
    refuseLoops(
        [&](const Function *F) {
          return Ctx.Known.reachable(Root).contains(F);
        },
        Cause);
  }

  /// All ranks must enter a function with distributed loops together, from
  /// main.
  void checkCallGraph() {
    using enum RefusalReason;
    for (const Expr &E : Ctx.Code.Exprs) {
      if (!E.Callee)
        continue;
      const Function &Callee = *E.Callee;
      if (Callee.InOtherFile || (!Callee.Body && !Callee.FromLibrary))
        refuseAllLoops({ExternalCallee, E.Range.First, Callee.Name});
      if (llvm::is_contained(NonReplicableFunctions, libraryName(Callee)) ||
          &Callee == Main)
        refuseAllLoops({NonReplicableCall, E.Range.First, Callee.Name});
      if (E.Is == Expr::Kind::Function)
        refuseReachableLoops(Callee,
                             {AddressTaken, E.Range.First, Callee.Name});
    }
    for (const Function &Func : Ctx.Code.Functions)
      if (!Main || !Ctx.Known.reachable(*Main).contains(&Func))
        refuseLoops([&](const Function *F) { return F == &Func; },
                    {UnreachableFromMain, Func.Declared, Func.Name});
    for (const ParallelLoop &Outer : ProgramPlan.Loops)
      if (Result.Loops.contains(Outer.Loop))
        forEachExpr(*Outer.Loop, [&](const Expr &E) {
          if (E.Callee)
            refuseReachableLoops(*E.Callee, {CalledInParallelLoop,
                                             E.Range.First, E.Callee->Name});
        });
  }

  /// Sets `Result.Functions` for the loops that remain, unless it fails.
  std::optional<ReplicationFailure> replicateFunctions() {
    FunctionSet CollectiveFunctions;
    for (const Function *F : Ctx.Known.reachable(*Main))
      for (const SpmdLoop &Loop : llvm::make_second_range(Result.Loops))
        if (Ctx.Known.reachable(*F).contains(&Loop.getFunction()))
          CollectiveFunctions.insert(F);
    std::vector<ReplicatedFunction> Functions;
    for (const Function *F : llvm::reverse(Ctx.Known.reachable(*Main))) {
      if (F != Main && !CollectiveFunctions.contains(F))
        continue;
      std::variant<ReplicatedFunction, ReplicationFailure> Planned =
          replicateControlFlow(Ctx, *F, Result.Loops, CollectiveFunctions);
      if (auto *Failure = std::get_if<ReplicationFailure>(&Planned))
        return *Failure;
      Functions.push_back(std::move(std::get<ReplicatedFunction>(Planned)));
    }
    Result.Functions = std::move(Functions);
    return std::nullopt;
  }

  const Plan &ProgramPlan;
  Context &Ctx;
  const Function *Main;
  PlainMpiPlan &Result;
  llvm::DenseMap<const ParallelLoop *, Refusal> Refusals;
};

SequentialLoop makeSequentialLoop(const Stmt &Loop, const Refusal &Cause) {
  Rejection Rejected{RejectionReason::UnsupportedByPlainMpi, Loop.Range.First,
                     describeRefusal(Cause)};
  if (Cause.Where != Rejected.Where)
    Rejected.Notes.push_back({Cause.Where, "here"});
  return {&Loop, std::move(Rejected)};
}
} // namespace

const Function *findMain(const Program &Code) {
  auto Main = llvm::find_if(Code.Functions, [](const Function &F) {
    return F.Name == "main" && F.Body;
  });
  return Main == Code.Functions.end() ? nullptr : &*Main;
}

void planPlainMpi(Plan &ProgramPlan, Source &File) {
  for (const Function &F : ProgramPlan.Analysis->Code.Functions)
    if (F.RunsByItself)
      File.report({DiagnosticKind::Error, F.Declared,
                   "with --plain-mpi, every rank would run '" + F.Name +
                       "', which is called implicitly"});

  auto Result = std::make_shared<PlainMpiPlan>();
  PlainMpiPlanner Planner(ProgramPlan, *Result);
  Planner.planAll();
  ProgramPlan.PlainMpi = Result;

  for (BlockPlan &Block : ProgramPlan.Blocks)
    std::erase_if(Block.ParallelLoops, [&](const ParallelLoop *Parallel) {
      const Refusal *Cause = Planner.findRefusal(Parallel);
      if (!Cause)
        return false;
      Block.SequentialLoops.push_back(
          makeSequentialLoop(*Parallel->Loop, *Cause));
      File.report(makeDiagnostic(Block.SequentialLoops.back().Cause));
      return true;
    });
}

} // namespace adppg
