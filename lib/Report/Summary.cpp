#include "Summary.h"

#include "adppg/Analysis/Distances.h"
#include "adppg/Analysis/Model.h"
#include "adppg/Program/Walk.h"

#include "llvm/ADT/StringExtras.h"

namespace adppg {
namespace {
using ResultKind = LoopResult::ResultKind;
using GatherKind = GatherPoint::GatherKind;

std::string printPartition(const Policy &Partition) {
  static constexpr std::array Names = {"BLK", "CYC", "SS", "CSS",
                                       "GSS", "FSS", "TSS"};
  std::string Name = Names[static_cast<size_t>(Partition.Is)];
  return Partition.Arguments.empty()
             ? Name
             : Name + "(" + llvm::join(Partition.Arguments, ",") + ")";
}

std::string describeReduction(Combine Op) {
  static constexpr std::array Symbols = {"+",  "*",  "&",   "|",  "^",
                                         "&&", "||", "min", "max"};
  return std::string("combined by ") + Symbols[static_cast<size_t>(Op)];
}

std::string describePipeline(const PipelinedNest &Nest) {
  return "as a pipeline: each rank executes a block of rows for one tile of " +
         Nest.InnerForm.Index->Name +
         " and sends its boundary to the next, in an order that is checked at "
         "run time";
}

std::string describeSequentialLoop(const SequentialLoop &Sequential) {
  const Rejection &Cause = Sequential.Cause;
  // The note of a dependence names the access, which the reason does not.
  std::string Text = Cause.Reason == RejectionReason::CarriedDependence
                         ? "it " + Cause.Notes.front().Message
                         : describeRejection(Cause);
  for (const std::string &Clause :
       describeTransformations(Sequential.Transforms))
    Text += "; " + Clause;
  return Text;
}

Summary::Item summarizeResult(const LoopResult &Result) {
  const std::string &Name = Result.Var->Name;
  switch (Result.Kind) {
  case ResultKind::Reduction:
    return {"reduction", Name, describeReduction(Result.Op)};
  case ResultKind::ModularReduction:
    return {"reduction", Name,
            describeReduction(Result.Op) +
                " and a remainder; checked for sign and overflow at run time"};
  case ResultKind::Induction:
    return {"induction", Name, "each rank computes its initial value"};
  case ResultKind::LastValue:
    return {"last value", Name, "from the last iteration"};
  case ResultKind::LastAssigned:
    return {"last value", Name, "from the last iteration that assigns it"};
  case ResultKind::MinMax:
    break;
  }
  const Update &U = *Result.Updates.front();
  bool IsMin = U.Wins == Operator::Less || U.Wins == Operator::LessEqual;
  bool IsStrict = U.Wins == Operator::Less || U.Wins == Operator::Greater;
  std::string Detail = U.ByPosition || !U.Companions.empty() ? "arg" : "";
  Detail += IsMin ? "min" : "max";
  Detail += IsStrict ? ", the first on a tie" : ", the last on a tie";
  for (const Variable *Companion : U.Companions)
    Detail += ", with " + Companion->Name;
  return {"reduction", Name, Detail};
}

class Summarizer {
public:
  explicit Summarizer(const Plan &ProgramPlan)
      : ProgramPlan(ProgramPlan), C(*ProgramPlan.Analysis) {}

  Summary run() {
    Summary Result;
    llvm::SetVector<const Function *> Functions;
    for (const BlockPlan &B : ProgramPlan.Blocks) {
      Result.Blocks.push_back(summarizeBlock(B));
      Functions.insert(B.Directive->In);
    }
    for (const GatherPoint &Point : ProgramPlan.GatherPoints)
      Functions.insert(Point.Owner);
    for (const Function *F : Functions)
      Result.Functions.push_back(summarizeFunction(*F));
    return Result;
  }

private:
  unsigned getLine(Position Where) const { return C.File.locate(Where).Line; }
  std::string getText(const Access &A) const {
    return C.File.text(A.Text->Range);
  }

  Summary::Item summarizeAccess(const ParallelLoop &Parallel, const Access &A,
                                Role AccessRole) const {
    if (AccessRole == Role::Accumulator)
      return {"reduction", getText(A),
              describeReduction(A.Combines->inMemory().value())};
    if (AccessRole == Role::Logged)
      return {A.Writes ? "write" : "read", getText(A),
              "logged in each rank's replica; on a conflict the loop is rolled "
              "back"};
    if (AccessRole != Role::Plain && AccessRole != Role::Checked)
      return {"scratch", getText(A),
              AccessRole == Role::Scratch
                  ? "privatized in each iteration"
                  : "privatized, and the last iteration's value is kept"};
    const Term *Address = C.Make.offset(A.Base, A.Offset);
    std::string Detail;
    if (A.Writes)
      Detail = A.isCertain() && !A.Reads
                   ? "stays on the rank that writes it"
                   : "sent to the rank that updates it, and stays there";
    else if (!A.isInspectable())
      Detail = "every rank receives all that it may read";
    else if (Address->Indirect)
      Detail = "each rank receives the elements that its subscripts select";
    else if (mentions(Address, Parallel.Iteration.Index))
      Detail = "each rank receives its partition";
    else
      Detail = "broadcast to every rank";
    if (AccessRole == Role::Checked)
      Detail += "; checked for conflicts at run time";
    return {A.Writes ? "write" : "read", getText(A), Detail};
  }

  /// Why \p Parallel can be distributed, and how it is transformed.
  std::string describeParallelLoop(const ParallelLoop &Parallel) const {
    const Dependences &Info = Parallel.DependenceInfo;
    std::string Text = Parallel.Pipeline ? describePipeline(*Parallel.Pipeline)
                                         : "no loop-carried dependence";
    if (Info.RestsOnParameters)
      Text += ", for sizes that are checked at run time";
    if (Info.Pivot)
      Text += ", if the pivot iteration changes nothing, which is checked";
    if (llvm::is_contained(Info.Roles, Role::Checked) ||
        llvm::is_contained(Info.Roles, Role::Logged))
      Text += ", if its subscripts do not conflict at run time";
    if (Parallel.isCostBalanced())
      Text +=
          "; partitioned into blocks of equal cost where that is profitable";
    if (Parallel.Pipeline && Parallel.Pipeline->IsUnrolledAndJammed)
      Text += "; unroll-and-jam of its rows";
    if (Parallel.HoistedLoop)
      Text += ", after interchange with the loop on line " +
              std::to_string(getLine(Parallel.HoistedLoop->Range.First));
    for (const std::string &Clause :
         describeTransformations(Parallel.Transforms))
      Text += "; " + Clause;
    for (const ProcessGrid::Axis &GridAxis : Parallel.Grid.Axes)
      Text += "; a process grid may distribute " + GridAxis.Form.Index->Name;
    return Text;
  }

  Summary::Loop summarizeLoop(const ParallelLoop &Parallel) const {
    Summary::Loop Result{getLine(Parallel.Loop->Range.First), true,
                         Parallel.Form.Index->Name,
                         describeParallelLoop(Parallel)};
    for (auto [A, AccessRole] : llvm::zip(Parallel.Iteration.Accesses,
                                          Parallel.DependenceInfo.Roles)) {
      Summary::Item New = summarizeAccess(Parallel, A, AccessRole);
      if (llvm::none_of(Result.Data, [&](const Summary::Item &Old) {
            return Old.Kind == New.Kind && Old.Name == New.Name;
          }))
        Result.Data.push_back(std::move(New));
    }
    for (const LoopResult &R : Parallel.Results)
      Result.Scalars.push_back(summarizeResult(R));
    for (const LoopVariable &V : Parallel.Variables)
      if (V.Passing == LoopVariable::PassingKind::Private &&
          V.Var != Parallel.Form.Index)
        Result.Scalars.push_back(
            {"private", V.Var->Name, "not read after the loop"});
    return Result;
  }

  std::string describeCopies(const CopiedObjects &Objects) const {
    std::vector<std::string> Names;
    for (const auto [V, Pointer] : Objects)
      Names.push_back(V ? V->Name
                        : (isSubscriptAddress(*Pointer) ? "" : "*") +
                              C.File.text(Pointer->Range));
    return llvm::join(Names, ", ");
  }

  Summary::Item summarizeKernel(const Kernel &Code) const {
    std::string Inputs = describeCopies(Code.Inputs);
    if (Code.Call)
      return {"kernel", C.File.text(Code.Call->Range),
              "runs in parallel; reused if its arguments" +
                  (Inputs.empty() ? "" : " and " + Inputs) +
                  " are as predicted"};
    return {"kernel",
            "on lines " +
                std::to_string(getLine(Code.Statements.front()->Range.First)) +
                "-" +
                std::to_string(getLine(Code.Statements.back()->Range.Last)),
            "runs in parallel; reused if its inputs (" + Inputs +
                ") are as predicted"};
  }

  Summary::Loop summarizeLoop(const StagedLoop &Staged) const {
    Summary::Loop Result{
        getLine(Staged.Loop->Range.First), true, "",
        std::string("its kernels run in parallel, ahead of the loop") +
            (Staged.IsSpeculative ? " and speculatively" : "") +
            "; the rest of each iteration runs in order"};
    for (const Kernel &Code : Staged.Kernels)
      Result.Data.push_back(summarizeKernel(Code));
    for (const Expr *Call : llvm::make_first_range(Staged.StatefulCalls))
      Result.Data.push_back({"predicted", C.File.text(Call->Range),
                             "called ahead in order, and then undone"});
    if (!Staged.Producer.Inputs.empty())
      Result.Scalars.push_back({"predicted",
                                describeCopies(Staged.Producer.Inputs),
                                "computed ahead in order"});
    return Result;
  }

  void addModel(const BlockPlan &B, Summary::Block &Result) const {
    std::vector<ModelledLoop> Loops;
    Loops.reserve(B.ParallelLoops.size());
    for (const ParallelLoop *Parallel : B.ParallelLoops)
      Loops.push_back({&Parallel->Iteration, &Parallel->DependenceInfo,
                       Parallel->IsInSequentialLoop || Parallel->Pipeline});
    CommunicationModel Model = classify(C, *B.Directive, Loops);
    if (Model.Is == CommunicationModel::Kind::Independent) {
      Result.Model = "independent";
      Result.ModelReason = "no rank reads what another wrote in the block";
      return;
    }
    bool IsGlobal = Model.Is == CommunicationModel::Kind::Global;
    Result.Model = IsGlobal ? "global" : "semi-global";
    Result.ModelReason = getText(*Model.Read) + " on line " +
                         std::to_string(getLine(Model.Read->where())) +
                         " is written " +
                         (IsGlobal ? "by any rank"
                                   : "at an index distance of at most " +
                                         std::to_string(Model.Reach));
  }

  Summary::Block summarizeBlock(const BlockPlan &B) const {
    LineAndColumn Location = C.File.locate(B.Directive->Begin);
    Summary::Block Result{Location.File,
                          B.Directive->In->Name,
                          Location.Line,
                          printPartition(B.Directive->Partition),
                          "none",
                          B.IsInParallelLoop ? "it runs inside a parallel loop"
                                             : "it has no parallel loop"};
    if (!B.ParallelLoops.empty())
      addModel(B, Result);
    else if (!B.StagedLoops.empty())
      std::tie(Result.Model, Result.ModelReason) = std::pair(
          "independent", "no kernel reads what another iteration's wrote");
    for (const StagedLoop *Staged : B.StagedLoops)
      Result.Loops.push_back(summarizeLoop(*Staged));
    std::vector<const Effects *> Iterations;
    VariableSet Arrays;
    for (const ParallelLoop *Parallel : B.ParallelLoops) {
      Result.Loops.push_back(summarizeLoop(*Parallel));
      Iterations.push_back(&Parallel->Iteration);
      for (const Access &A : Parallel->Iteration.Accesses)
        Arrays.insert(rootVariable(A.Base));
    }
    Arrays.remove(nullptr);
    for (const Variable *Array : Arrays)
      for (const Offsets &ReadOffsets : inferOffsets(*Array, Iterations))
        Result.Distances.push_back(spell(*Array, ReadOffsets));
    for (const SequentialLoop &Sequential : B.SequentialLoops)
      Result.Loops.push_back({getLine(Sequential.Loop->Range.First), false, "",
                              describeSequentialLoop(Sequential)});
    std::ranges::stable_sort(Result.Loops, {}, [](const Summary::Loop &L) {
      return std::pair(L.Line, L.IsParallel);
    });
    return Result;
  }

  std::string describeGatherPoint(const GatherPoint &Point) const {
    if (Point.Kind == GatherKind::AllForRead)
      return "everything, as the code may read any of it";
    if (Point.Kind == GatherKind::AllForWrite)
      return "everything, as the code may read or write any of it";
    std::vector<std::string> Entries;
    for (const Access &A : Point.Accesses) {
      std::string Entry = Point.Kind == GatherKind::Objects
                              ? "all of " + rootVariable(A.Base)->Name
                              : getText(A);
      Entry += A.Writes ? " (written)" : " (read)";
      if (!llvm::is_contained(Entries, Entry))
        Entries.push_back(std::move(Entry));
    }
    return llvm::join(Entries, ", ") +
           (Point.Kind == GatherKind::Chunked ? ", in chunks if large" : "");
  }

  Summary::Function summarizeFunction(const Function &F) const {
    Summary::Function Result{F.Name};
    DefUseTable Table = buildDefUse(C, F);
    for (const DefUseTable::Segment &S : Table.Segments)
      Result.Segments.push_back(
          {getLine(S.First), getLine(S.Last), S.Parallel != nullptr});
    for (auto &[V, Links] : Table.Variables)
      Result.Variables.push_back(
          {V->Name, V->Of->isArray() || V->Of->isPointer(), Links});
    for (const GatherPoint &Point : ProgramPlan.GatherPoints)
      if (Point.Owner == &F && Point.Kind != GatherKind::None)
        Result.Gathers.push_back(
            {getLine(Point.NextStmt->Range.First), describeGatherPoint(Point)});
    return Result;
  }

  const Plan &ProgramPlan;
  Context &C;
};

} // namespace

Summary summarize(const Plan &ProgramPlan) {
  return Summarizer(ProgramPlan).run();
}

} // namespace adppg
