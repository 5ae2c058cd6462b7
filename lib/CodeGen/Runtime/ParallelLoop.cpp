#include "ParallelLoop.h"

#include "CarriedVariables.h"
#include "Checks.h"
#include "CodeGen/Common/FootprintWriter.h"
#include "CodeGen/Common/Grid.h"
#include "CodeGen/Transformations/Transformations.h"
#include "CostEstimate.h"
#include "Guard.h"
#include "Outlining.h"
#include "Pipeline.h"
#include "Regions.h"
#include "Statics.h"
#include "adppg/Dialect/Dialect.h"

#include "llvm/ADT/StringExtras.h"

#include <set>

namespace adppg {
namespace {
using ResultKind = LoopResult::ResultKind;
using PassingKind = LoopVariable::PassingKind;

std::string printChunkSize(llvm::StringRef Expression) {
  std::string Text;
  for (char Character : Expression) {
    if (Character == '/' || Character == '%')
      Text += "/ adppg::NonTrapping() ";
    Text += Character;
  }
  return Text;
}

std::string printSchedule(const Policy &Partitioning) {
  static constexpr std::array FunctionNames = {
      "makeBlockSchedule",    "makeCyclicSchedule", "makeSelfSchedule",
      "makeSelfSchedule",     "makeGuidedSchedule", "makeFactoringSchedule",
      "makeTrapezoidSchedule"};
  return std::string("adppg::") +
         FunctionNames[static_cast<size_t>(Partitioning.Is)] + "(" +
         llvm::join(llvm::map_range(Partitioning.Arguments, printChunkSize),
                    ", ") +
         ")";
}

std::string printComparison(Operator Op) {
  static constexpr std::array EnumeratorNames = {
      "Less", "LessEqual", "Greater", "GreaterEqual", "", "NotEqual"};
  return std::string("adppg::Comparison::") +
         EnumeratorNames[static_cast<size_t>(Op) -
                         static_cast<size_t>(Operator::Less)];
}

class ParallelLoopEmitter {
public:
  ParallelLoopEmitter(Context &C, const ParallelLoop &Parallel, Edits &Changes)
      : C(C), Parallel(Parallel), Execution(Parallel.Execution),
        Form(Parallel.Form), Loop(*Parallel.Loop),
        Names(C, *Parallel.Directive->In), Changes(Changes),
        Out(C.File.indentation(Loop.Range.First)),
        LoopName(Names.makeUniqueName("loop")),
        ChunkName(Names.makeUniqueName("chunk")),
        RangeName(Names.makeUniqueName("local_range")),
        IndexName(Names.getName(*Form.Index)) {}

  void emitLoop(const FunctionPlan &Owner) {
    if (Parallel.HoistedLoop)
      emitHoistedLoop();
    BlockDelimiters Delimiters = getBlockDelimiters(Owner);
    Out.openBlock(Delimiters.Open + " // Distribute the iterations of " +
                  Form.Index->Name +
                  (Parallel.Pipeline ? " among the ranks, as a pipeline."
                                     : " among the ranks."));
    declareLoop();
    if (Parallel.Check)
      emitCheckDeclaration(C, Parallel, LoopName, Out);
    emitIndependenceGuard(C, Parallel, LoopName, Out);
    emitAccessDescriptor();
    emitLoopProperties();
    emitStaticRequirements(C, Parallel, LoopName, Out);
    if (Parallel.Check)
      emitCheckStart(C, Parallel, LoopName, Out);
    openBody();
    restrictLoopsToGrid(Names, Parallel.Grid, ChunkName, Out, Changes);
    TransformationWriter Transformer(C, *Parallel.Directive->In, Loop,
                                     Parallel.Transforms, Changes,
                                     Parallel.Grid);
    Transformer.emitChunkPrologue(ChunkName, Out);
    std::string Ranges =
        Parallel.Pipeline
            ? emitPipelineTile(Names, Parallel, ChunkName, Out, Changes)
            : ChunkName + ".getRanges<" + Form.Index->Of->Spelling + ">()";
    Out.addLine("for (auto " + RangeName + " : " + Ranges + ")");
    for (const CarriedVariableCode &Fragments : CarriedVariables)
      if (!Fragments.SeekFunction.empty())
        Out.addLine("if (" + Fragments.SeekFunction + "(" + RangeName +
                    ".begin); true)");
    // C++ converts no integer to an enumeration.
    std::string Begin = Transformer.emitRangePrologue(
        (Form.Index->HasPlainType ? "" : "(decltype(" + IndexName + "))") +
            RangeName + ".begin",
        RangeName + ".end", Out);
    Code Prefix = Out.takeLines().formatAsPrefix();
    Transformer.emitRangeEpilogue(Out);

    Out.closeBlock("}" +
                   llvm::join(llvm::map_range(Arguments,
                                              [](const std::string &A) {
                                                return ", " + A;
                                              }),
                              "") +
                   ");");
    if (!ResultNames.empty())
      Out.addLine(LoopName + ".storeResults(" + llvm::join(ResultNames, ", ") +
                  ");");
    for (const CarriedVariableCode &Fragments : CarriedVariables)
      Out.addLine(Fragments.FinalAssignment);
    if (Owner.GathersEagerly)
      Out.addLine("adppg::acquireAllForWrite();");
    Out.closeBlock(Delimiters.Close);
    restrictHeaderToRange(Begin);
    Changes.wrap(Loop.Range, std::move(Prefix), Out.formatAsSuffix());
  }

private:
  void emitHoistedLoop() {
    const Stmt &Inner = *Parallel.HoistedLoop;
    Out.addLine(Code{
        Inner.Header,
        " // Interchanged: the ranks communicate between its iterations."});
    Changes.replace(Inner.Header, {});
  }

  void declareLoop() {
    const Policy &Partitioning = Parallel.Directive->Partition;
    const LineAndColumn Location = C.File.locate(Loop.Range.First);
    Out.addLine(
        (Execution.Cost.InlinesBody ? "adppg::InlineLoop " : "adppg::Loop ") +
        LoopName +
        (Parallel.IsUnmarked ? "(ADPPG_UNMARKED_SITE(" : "(ADPPG_SITE(") +
        printStringLiteral(Location.File) + ", " +
        std::to_string(Location.Line) + "), " +
        printSchedule(Execution.GuardsChunkSize ? Policy() : Partitioning) +
        ");");
    if (Parallel.RequiresSharedMemory)
      Out.addLine(LoopName + ".requireSharedMemory();");
    emitIterationSpace();
    if (Execution.GuardsChunkSize)
      Out.addLine("if (" + LoopName + ".hasIterations()) " + LoopName +
                  ".setSchedule(" + printSchedule(Partitioning) + ");");
  }

  void emitIterationSpace() {
    const std::string &IndexType = Form.Index->Of->Spelling;
    std::string ComparisonType = Form.Bound->Of->Spelling;
    Code Bound = quoteExpr(*Form.Bound);
    if (Form.Shift != 0) {
      if (Form.Bound->Of->isInteger())
        ComparisonType = "long long";
      Bound.insert(Bound.begin(), "(" + ComparisonType + ")(");
      Bound.emplace_back(") - (" + std::to_string(Form.Shift) + ")");
    }
    if (Form.Margin) {
      Bound = {"(__int128)(" + ComparisonType + ")(", Form.Bound->Range,
               (Form.Shifted->Op == Operator::Add ? ") - (" : ") + (") +
                   ComparisonType + ")(",
               Form.Margin->Range, ")"};
      ComparisonType = "__int128";
    }
    if (!Form.First && Loop.Init)
      Out.addLine(Code{Loop.Init->Range});
    if (auto Estimate = printEstimate(Names, Execution.Cost.NetCost))
      Out.addLine(LoopName + ".setCostEstimate(" + *Estimate + ");");

    Code Line = {LoopName + ".setIterationSpace<" + IndexType +
                 (ComparisonType == IndexType ? "" : ", " + ComparisonType) +
                 ">("};
    const Code InitialValue =
        Form.First ? quoteExpr(*Form.First) : Code{IndexName};
    Code Test = {", " + printComparison(Form.Test) + ", "};
    llvm::append_range(Test, Bound);
    Line = Line + InitialValue + Test;
    const Code Step = {std::string(Form.Step.Subtracts ? "-" : "") +
                           "adppg::Integer(",
                       Form.Step.Amount->Range, ")"};
    if (Execution.GuardsStep)
      Line = Line +
             Code{", adppg::isLoopEntered<" + ComparisonType + ">((" +
                  IndexType + ")("} +
             InitialValue + Code{")"} + Test + Code{") ? "} + Step +
             Code{" : 1"};
    else if (!Form.ConstantStep)
      Line = Line + Code{", "} + Step;
    else if (*Form.ConstantStep != 1)
      Line.emplace_back(", " + std::to_string(*Form.ConstantStep));
    Line.emplace_back(");");
    Out.addLine(std::move(Line));
  }

  void emitAccessDescriptor() {
    const Effects &Iteration = Parallel.Iteration;
    const Term *Cost = Execution.Cost.NetCost;
    bool HasExactCost = Cost->isExact();
    if (Parallel.HasUndescribedAccesses)
      return Out.addLine(LoopName + ".omitFootprint();");
    if (Iteration.Accesses.empty() && !HasExactCost)
      return;
    Out.openBlock(
        "if (" + LoopName +
        ".needsFootprint()) { // Footprint of one iteration: each rank "
        "receives the bytes that it is missing.");
    FootprintWriter Footprint(C, *Parallel.Directive->In, LoopName,
                              collectTerms(Iteration), Out);
    Footprint.defineCursors(Iteration);
    Footprint.emitAccesses(Iteration.Accesses, Parallel.Execution.Footprint);
    if (Parallel.Pipeline)
      Out.addLine(LoopName + ".enablePipelining(" +
                  Footprint.printExpr(Parallel.Pipeline->ColumnIndex) +
                  (Parallel.Pipeline->ReducesByRow ? ", true);" : ");"));
    emitGridAxes(Names, Parallel.Grid, LoopName, Footprint, Out);
    if (Parallel.EstimatedExecutionCount > 1)
      Out.addLine(LoopName + ".setRepeatCount(" +
                  std::to_string(Parallel.EstimatedExecutionCount) + ");");
    if (Parallel.isCostBalanced())
      Out.addLine(LoopName + ".enableLoadBalancing();");
    if (Parallel.DependenceInfo.Pivot)
      Out.addLine(LoopName + ".setPivotIteration(" +
                  Footprint.printExpr(Parallel.DependenceInfo.Pivot) +
                  "); // Other iterations read what it writes, so it must not "
                  "change any value.");
    if (HasExactCost)
      Out.addLine(LoopName + ".setIterationCost(" + Footprint.printExpr(Cost) +
                  ");");
    Out.closeBlock("}");
  }

  void emitLoopProperties() {
    const Effects &Iteration = Parallel.Iteration;
    auto EmitCall = [&](const std::string &Call) {
      Out.addLine(LoopName + "." + Call + ";");
    };
    for (const LoopVariable &V : Parallel.Variables)
      if (V.IsBroadcast)
        EmitCall((V.IsAssigned ? "addScalarWrite(" : "addScalarRead(") +
                 Names.getName(*V.Var) + ")");
    llvm::SetVector<std::string, std::vector<std::string>,
                    std::set<std::string>>
        Preconditions;
    for (const IndirectCall &Call : Iteration.IndirectCalls) {
      std::string Pointer = Names.getName(*Call.Pointer);
      std::vector<std::string> Tests;
      Tests.reserve(Call.Targets.size());
      for (const Function *Target : Call.Targets)
        Tests.push_back(Pointer + " == (decltype(+" + Pointer +
                        "))::" + cxxName(C.File, Target->Name));
      Preconditions.insert(Tests.empty() ? "!" + Pointer
                                         : llvm::join(Tests, " || "));
    }
    for (const std::string &Condition : Preconditions)
      EmitCall("addPrecondition(" + Condition + ")");
    if (!Parallel.Directive->Condition.empty())
      EmitCall("addPrecondition(" + Parallel.Directive->Condition + ")");
    if (Execution.IsOrderSensitive)
      EmitCall("requireDeterministicOrder()");
    for (const Combine Op : Execution.ReassociatedOps)
      EmitCall(std::string("enableReassociation(adppg::ReductionOp::") +
               spelling(Op) + ")");
    if (!Execution.ReassociatedOps.empty() && Execution.OverwritesInputs)
      EmitCall("setOverwritesInputs()");
    if (Execution.AllowsUntestedTasks)
      EmitCall("allowUntestedTasks()");
    if (!Parallel.Transforms.IfConversions.empty())
      EmitCall("setStoresBackValues()");
    if (Execution.HasConditionalStores)
      EmitCall("setHasConditionalWrites()");
    if (Execution.TracksFloatingExceptions)
      EmitCall("enableExceptionTracking()");
    if (Execution.HasOutput)
      EmitCall("setHasOutput()");
    if (Parallel.IsSpeculative)
      EmitCall("setSpeculative()");
    if (Execution.RollsBackOnExit)
      EmitCall("setMayExit()");
    if (Execution.TracksErrno)
      EmitCall("enableErrnoTracking()");
    if (const Term *UpdateCount = Execution.Cost.OrderedUpdateCount)
      EmitCall(
          "setOrderedUpdateCount(" +
          printEstimate(Names, UpdateCount)
              .value_or(std::to_string(LoopCost::DefaultOrderedUpdateCount)) +
          ")");
    if (Parallel.IsDeferrable)
      EmitCall("setDeferrable()");
  }

  /// A lambda parameter cannot have a variably modified type, so the body
  /// reconstructs it.
  void passVariableLength(const Variable &V) {
    std::string VariableName = Names.getName(V),
                DataName = Names.makeUniqueName(V.Name + "_data");
    std::string Dimensions;
    Parameters.push_back("const void *" + DataName);
    Arguments.push_back("(const void *)" + VariableName);
    unsigned Level = V.Of->isPointer() ? 1 : 0;
    for (const Type *T = Level ? V.Of->Element : V.Of; T->isArray();
         T = T->Element, ++Level) {
      if (!T->Length && T->Size > 0) {
        Dimensions += "[" + std::to_string(T->Size / T->Element->Size) + "]";
        continue;
      }
      std::string LengthName =
          Names.makeUniqueName(V.Name + "_length" + std::to_string(Level));
      Parameters.push_back("adppg::Integer " + LengthName);
      Arguments.push_back(Names.printLength(V, Level));
      Dimensions += "[" + LengthName + "]";
    }
    std::string ElementType = Names.printElementType(V, Level);
    if (ElementType.starts_with("__typeof__")) {
      std::string Alias = Names.makeUniqueName(V.Name + "_element");
      Out.addLine("typedef " + ElementType + " " + Alias + ";");
      ElementType = Alias;
    }
    // With a typedef, g++ would evaluate the lengths at their first use, which
    // a branch may skip.
    std::string Pointer = V.Of->isPointer()
                              ? VariableName
                              : Names.makeUniqueName(V.Name + "_address");
    BodyPrologue.push_back(ElementType + " (*" + Pointer + ")" + Dimensions +
                           " = (decltype(" + Pointer + "))" + DataName + ";");
    if (!V.Of->isPointer())
      BodyPrologue.push_back("decltype(*" + Pointer + ") " + VariableName +
                             " = *" + Pointer + ";");
  }

  void passVariable(const LoopVariable &Passed) {
    const Variable &V = *Passed.Var;
    VariableArguments[&V] = Arguments.size();
    if (Passed.Passing == PassingKind::VariableLength) {
      passVariableLength(V);
    } else if (Passed.Passing == PassingKind::Private) {
      bool HasPlainType = V.HasPlainType && !V.Of->Spelling.empty();
      Privates[HasPlainType ? V.Of->Spelling
                            : "decltype(" + Names.getName(V) + ")"]
          .push_back(Names.getName(V));
    } else if (V.Stored == Variable::Storage::Automatic) {
      Parameters.push_back(
          Names.printDeclaration(V, Passed.Passing == PassingKind::Shared));
      Arguments.push_back(Names.getName(V));
    }
  }

  void declareMinMaxReduction(const LoopResult &Result,
                              const std::string &TrackerName) {
    const Update &FirstUpdate = *Result.Updates.front();
    std::vector<std::string> TrackedNames = {Names.getName(*Result.Var)};
    std::string Test = printComparison(FirstUpdate.Wins);
    if (FirstUpdate.ByPosition) {
      // Ranks cannot compare by index, so each also keeps the value at that
      // index.
      std::string KeyName = Names.makeUniqueName(Result.Var->Name + "_key");
      const std::string &KeyType = FirstUpdate.Candidate->Of->Spelling;
      Out.addLine(KeyType + " " + KeyName + " = adppg::getMinMaxIdentity<" +
                  Test + ", " + KeyType + ">();");
      Parameters.push_back(KeyType + " " + KeyName);
      Arguments.push_back(KeyName);
      TrackedNames.insert(TrackedNames.begin(), KeyName);
    }
    for (const Variable *Companion : FirstUpdate.Companions)
      TrackedNames.push_back(Names.getName(*Companion));
    llvm::append_range(ResultNames, TrackedNames);
    BodyPrologue.push_back("auto " + TrackerName + " = adppg::trackMinMax<" +
                           Test + (FirstUpdate.TakesNaN ? ", true" : "") +
                           ">(" + ChunkName + ", " +
                           llvm::join(TrackedNames, ", ") + ");");
    for (const Update *U : Result.Updates) {
      Code RecordIndex = {"(" + TrackerName + ".recordAssignment(" + IndexName +
                          "), "};
      if (U->ByPosition)
        RecordIndex.insert(RecordIndex.end(), {TrackedNames.front() + " = (",
                                               U->Candidate->Range, "), "});
      if (U->Taken)
        Changes.wrap(U->Taken->Range, std::move(RecordIndex), {")"});
      else
        Changes.wrap(U->Candidate->Range,
                     {TrackerName + ".recordCandidate(" + IndexName + ", ("},
                     {"))"});
    }
    if (FirstUpdate.Vacant) {
      Out.addLine(LoopName + ".enableRollback();");
      guardFirstCandidate(FirstUpdate, TrackedNames.front(), ChunkName,
                          Changes);
    }
  }

  void declareCarriedVariable(const LoopResult &Result) {
    CarriedVariableCode Fragments = emitCarriedVariable(
        C, Parallel, Result, LoopName, ChunkName, Out, Changes);
    Parameters.push_back(Fragments.CarrierType + " " + Fragments.CarrierName);
    Arguments.push_back(Fragments.CarrierName);
    ResultNames.push_back(Fragments.CarrierName);
    BodyPrologue.push_back(Fragments.Declaration);
    CarriedVariables.push_back(std::move(Fragments));
  }

  void emitRangeTracking(const LoopResult &Result) {
    if (Result.RangeTrackedUpdates.empty())
      return;
    std::string TrackerName =
        Names.makeUniqueName(Result.Var->Name + "_magnitude");
    BodyPrologue.push_back(
        std::string("adppg::RangeTracker<adppg::ReductionOp::") +
        spelling(Result.Op) + ", " + Result.Var->Of->Spelling + "> " +
        TrackerName + "(" + ChunkName + ", " + Names.getName(*Result.Var) +
        ");");
    for (const Update *U : Result.RangeTrackedUpdates)
      Changes.wrap(U->Assignment->Range, {TrackerName + ".recordValue(("},
                   {"))"});
  }

  void declareResult(const LoopResult &Result) {
    std::string TrackerName =
        Names.makeUniqueName(Result.Var->Name + "_result");
    if (Result.Kind == ResultKind::MinMax)
      return declareMinMaxReduction(Result, TrackerName);
    if (Result.Kind == ResultKind::ModularReduction ||
        Result.Kind == ResultKind::Induction)
      return declareCarriedVariable(Result);
    std::string FunctionName =
        Result.Kind == ResultKind::Reduction
            ? std::string("trackReduction<adppg::ReductionOp::") +
                  spelling(Result.Op) + ">"
        : Result.Kind == ResultKind::LastValue ? "trackLastValue"
                                               : "trackLastAssigned";
    ResultNames.push_back(Names.getName(*Result.Var));
    BodyPrologue.push_back(
        "auto " + TrackerName + " = adppg::" + FunctionName + "(" + ChunkName +
        ", " + printNameInBody(Names, Parallel, *Result.Var) + ");");
    emitRangeTracking(Result);
    for (const Expr *Assignment : Result.Assignments)
      Changes.wrap(
          Assignment->Range,
          {"(" + TrackerName + ".recordAssignment(" + IndexName + "), "},
          {")"});
  }

  void openBody() {
    Parameters = {"adppg::LoopChunk &" + ChunkName};
    BodyPrologue = printStaticAliases(Names, Parallel);
    for (const LoopVariable &V : Parallel.Variables)
      passVariable(V);
    emitRegions(Names, Parallel, LoopName, VariableArguments, Out);
    for (const auto &[TypeName, VariableNames] : Privates)
      BodyPrologue.push_back(TypeName + " " + llvm::join(VariableNames, ", ") +
                             ";");
    for (const LoopResult &Result : Parallel.Results)
      declareResult(Result);
    for (const Function *Sqrt : Parallel.DeferredSqrts)
      BodyPrologue.push_back(std::string("adppg::DeferredSqrt<") +
                             (Sqrt->Name == "sqrt" ? "double> " : "float> ") +
                             Sqrt->Name +
                             "; // Sets errno at the end of the scope.");
    Out.openBlock(LoopName + ".run([](" + llvm::join(Parameters, ", ") + ")" +
                  printFunctionAttributes(Parallel.Transforms) + " {");
    for (std::string &Line : BodyPrologue)
      Out.addLine(std::move(Line));
  }

  /// Restricts the user's loop to one range of this rank's chunk.
  void restrictHeaderToRange(const std::string &Begin) {
    if (Form.First)
      Changes.replace(Form.First->Range, {Begin});
    else if (Loop.Init)
      Changes.replace(Loop.Init->Range, {IndexName + " = " + Begin + ";"});
    else
      Changes.wrap(Loop.Range,
                   {"if (" + IndexName + " = " + Begin + "; true) "}, {});
    if (Parallel.KeepsCondition) {
      Changes.wrap(Loop.Value->Range,
                   {RangeName + ".isBeforeEnd(" + IndexName + ") && ("}, {")"});
      return;
    }
    const char *Test = !Form.ConstantStep       ? " != "
                       : *Form.ConstantStep > 0 ? " < "
                                                : " > ";
    Changes.replace(Loop.Value->Range, {IndexName + Test + RangeName + ".end"});
  }

  Context &C;
  const ParallelLoop &Parallel;
  const ExecutionPlan &Execution;
  const LoopForm &Form;
  const Stmt &Loop;
  NamePrinter Names;
  Edits &Changes;
  LineBuffer Out;
  std::string LoopName, ChunkName, RangeName, IndexName;
  std::vector<std::string> Parameters, Arguments, BodyPrologue, ResultNames;
  std::map<std::string, std::vector<std::string>> Privates; ///< By type.
  std::vector<CarriedVariableCode> CarriedVariables;
  ArgumentIndices VariableArguments;
};

} // namespace

void emitParallelLoop(Context &C, const FunctionPlan &Owner,
                      const ParallelLoop &Parallel, Edits &Changes) {
  ParallelLoopEmitter(C, Parallel, Changes).emitLoop(Owner);
}

} // namespace adppg
