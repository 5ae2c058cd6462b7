// Prints an SPMD region: its inspectors, run-time checks and collectives.
#include "HelperLibrary.h"
#include "InspectorWriter.h"
#include "LoopWriter.h"
#include "Writers.h"
#include "adppg/Dialect/Dialect.h"

#include "llvm/ADT/StringExtras.h"

namespace adppg::plain {
namespace {

std::string printLoopComment(const SpmdLoop &Loop) {
  return "// Distribute the iterations of " + Loop.Parallel->Form.Index->Name +
         " across the ranks.";
}

class RegionWriter {
public:
  RegionWriter(const Context &Ctx, const RegionPlan &Planned, Edits &Changes)
      : Ctx(Ctx), Planned(Planned), Region(Planned.Region), Changes(Changes),
        Names(Ctx, Region.Loops.front()->getFunction()),
        Inspector(Ctx, Region.Loops.front()->getFunction()),
        Out(Ctx.File.indentation(Region.Root->Range.First)) {
    for (const SpmdLoop *Loop : Region.Loops)
      Writers.emplace_back(Ctx, *Loop, getSuffix(*Loop), Region.IsRepeated,
                           Changes);
  }

  void emitRegion() {
    const SpmdLoop &FirstLoop = *Region.Loops.front();
    Out.openBlock(Region.IsRepeated ? "{ // Every rank runs this loop, and the "
                                      "arrays stay distributed until it ends."
                                    : "{ " + printLoopComment(FirstLoop));
    emitInspectors();
    for (const OwnershipCheck &Check : Planned.OwnershipChecks)
      emitOwnershipCheck(Check);
    emitAliasCheck();
    const bool HasFallback = HasSafetyCheck || !Planned.RangeChecks.empty();
    if (HasFallback)
      emitFallbackScope();
    emitTransfers(Planned.Transfers.Before, FirstLoop, Out);
    if (const Stmt *Hoisted = FirstLoop.Parallel->HoistedLoop) {
      Out.addLine(Code{
          Hoisted->Header,
          " // Interchanged outward, because it carries the communication."});
      Changes.replace(Hoisted->Header, {});
    }
    for (const Stmt *Output : Region.OutputStatements)
      Changes.wrap(Output->Range, {"{ if (@rank == 0) "}, {" }"});
    if (Region.IsRepeated)
      for (auto [Writer, Transfers] : llvm::zip(Writers, Planned.StepTransfers))
        emitRepeatedLoop(Writer, Transfers);
    else
      Writers.front().emitPrologue(Out);
    const LineBuffer Before = Out.takeLines();

    if (!Region.IsRepeated)
      Writers.front().emitEpilogue(Out, Comm, printRangeChecks());
    emitTransfers(Planned.Transfers.After, FirstLoop, Out);
    if (HasFallback)
      Out.closeBlock("}");
    Out.closeBlock("}");
    encloseInLines(Region.Root->Range, Before, Out, Changes);
  }

private:
  /// Returns what distinguishes the generated names of \p Loop in the region.
  std::string getSuffix(const SpmdLoop &Loop) const {
    auto Index = llvm::find(Region.Loops, &Loop) - Region.Loops.begin();
    return Region.Loops.size() > 1 ? std::to_string(Index + 1) : "";
  }

  std::string getLoopFootprint(const SpmdLoop &Loop,
                               const Variable &Array) const {
    return getFootprintName(Array, getSuffix(Loop));
  }

  /// Returns whether \p Group has several footprints, whose union is needed.
  bool hasFootprintUnion(const ArrayGroup &Group) const {
    return Group.Uses.size() > 1 || Region.isVarying(*Group.Uses.front().first);
  }

  /// Returns the name of the footprint of \p Array over the whole region.
  std::string getRegionFootprint(const Variable &Array) const {
    const ArrayGroup &Group = Region.getGroup(Array);
    auto [Loop, FirstUse] = Group.Uses.front();
    return hasFootprintUnion(Group) ? getFootprintName(*FirstUse->Var, "_union")
                                    : getLoopFootprint(*Loop, *FirstUse->Var);
  }

  std::string printAddress(const Variable &Array) const {
    bool IsAddress =
        Region.getGroup(Array).getFirstUse().IsPointer || Array.Of->isArray();
    return (IsAddress ? "" : "&") + Names.getName(Array);
  }

  /// Returns the initializer of a MemoryRange.
  std::string printMemoryRange(const Variable &V, bool HasFootprint,
                               bool IsWritten) const {
    return "{" +
           (HasFootprint
                ? printAddress(V) + ", " + getRegionFootprint(V)
                : "&" + Names.getName(V) + ", sizeof " + Names.getName(V)) +
           (IsWritten ? ", true}" : ", false}");
  }

  std::string printFootprintArguments(const ArrayFootprint &Array) {
    return "(" +
           (Array.ElementType ? getMpiDatatype(*Array.ElementType)
                              : "MPI_BYTE") +
           (Array.Length ? ", " + Inspector.print(Array.Length) : "") + ")";
  }

  void emitSafetyCheck(Code Condition, const std::string &Comment) {
    Condition.insert(Condition.begin(),
                     HasSafetyCheck ? "@is_safe &= " : "bool @is_safe = ");
    Condition.emplace_back("; // " + Comment);
    Out.addLine(std::move(Condition));
    HasSafetyCheck = true;
  }

  /// Partitions the iterations of one execution, and computes their footprints.
  void emitLoopInspector(const LoopWriter &Writer) {
    const SpmdLoop &Loop = Writer.getLoop();
    const std::string Suffix = getSuffix(Loop),
                      Partition = getPartitionName(Suffix);
    // The variables of a varying loop are declared outside its inspector.
    const bool IsDeclared = Region.isVarying(Loop);
    auto PrintDefinition = [&](const std::string &TypeName,
                               const std::string &Name) {
      return IsDeclared ? Name + " = " + TypeName : TypeName + " " + Name;
    };
    Out.addLine(
        Code{PrintDefinition(Writer.getPartitionType(), Partition) + "("} +
        Writer.getPartitionArguments() +
        Code{"); // Partition the values of " +
             Loop.Parallel->Form.Index->Name + "."});
    if (std::optional<Code> Check = Writer.getTripCountCheck())
      emitSafetyCheck(std::move(*Check),
                      "The index might wrap around, or step over its bound.");
    if (const Term *Pivot = Loop.getPivot())
      Out.addLine((IsDeclared ? "@pivot" : "long long @pivot") + Suffix +
                  " = @find_iteration(" + Partition + ", " +
                  Inspector.print(Pivot) +
                  "); // The other iterations read what this one writes.");
    for (const ArrayFootprint &Array : Loop.Arrays)
      Out.addLine(
          PrintDefinition("@Footprint", getLoopFootprint(Loop, *Array.Var)) +
          printFootprintArguments(Array) + ";");
    Inspector.emitInspector(Loop, Suffix, Region.IsRepeated, Out);
  }

  /// Checks one execution, and adds it to the region's footprints.
  void emitLoopChecks(const SpmdLoop &Loop) {
    for (const ArrayFootprint &Array : Loop.Arrays) {
      const std::string Footprint = getLoopFootprint(Loop, *Array.Var);
      if (Array.NeedsDependenceCheck)
        emitSafetyCheck({"@is_independent(" + Footprint + ")"},
                        "No rank may access an element of " + Array.Var->Name +
                            " that another rank writes.");
      if (hasFootprintUnion(Region.getGroup(*Array.Var)))
        Out.addLine(getRegionFootprint(*Array.Var) + ".merge(" + Footprint +
                    ");");
    }
  }

  void emitVaryingInspectors() {
    auto VaryingWriters =
        llvm::make_filter_range(Writers, [&](const LoopWriter &Writer) {
          return Region.isVarying(Writer.getLoop());
        });
    if (!std::exchange(HasSafetyCheck, true))
      Out.addLine("bool @is_safe = true;");
    const Variable &Counter = *Region.CounterVariable;
    const std::string CounterName = cxxName(Ctx.File, Counter.Name);
    for (const LoopWriter &Writer : VaryingWriters) {
      const SpmdLoop &Loop = Writer.getLoop();
      const std::string Suffix = getSuffix(Loop);
      Out.addLine(Writer.getPartitionType() + " " + getPartitionName(Suffix) +
                  ";");
      if (Loop.getPivot())
        Out.addLine("long long @pivot" + Suffix + ";");
      for (const ArrayFootprint &Array : Loop.Arrays)
        Out.addLine("@Footprint " + getLoopFootprint(Loop, *Array.Var) +
                    printFootprintArguments(Array) + ";");
      Out.openBlock("auto @inspect_loop" + Suffix + " = [&](" +
                    Counter.Of->Spelling + " " + CounterName +
                    ") { // The footprints depend on " + Counter.Name + ".");
      emitLoopInspector(Writer);
      Out.closeBlock("};");
    }
    Out.addLine(Code{Region.CounterLoop->Header});
    Out.openBlock("{ // Inspect every step before the first one runs.");
    for (const LoopWriter &Writer : VaryingWriters) {
      Out.addLine("@inspect_loop" + getSuffix(Writer.getLoop()) + "(" +
                  CounterName + ");");
      emitLoopChecks(Writer.getLoop());
    }
    Out.closeBlock("}");
  }

  void emitInspectors() {
    for (LoopWriter &Writer : Writers) {
      Writer.emitHeaderValues(Out);
      Inspector.emitArrayLengths(Writer.getLoop(), Out);
    }
    for (const ArrayGroup &Group : Region.Groups)
      if (hasFootprintUnion(Group))
        Out.addLine("@Footprint " + getRegionFootprint(*Group.Members.front()) +
                    printFootprintArguments(Group.getFirstUse()) +
                    "; // Over all loops and steps.");
    for (const LoopWriter &Writer : Writers)
      if (!Region.isVarying(Writer.getLoop())) {
        emitLoopInspector(Writer);
        emitLoopChecks(Writer.getLoop());
      }
    if (Region.CounterLoop)
      emitVaryingInspectors();
  }

  void emitOwnershipCheck(const OwnershipCheck &Check) {
    const std::string Footprint = getRegionFootprint(*Check.Array);
    auto EmitCheck = [&](const std::string &Accessed,
                         const std::string &Comment) {
      emitSafetyCheck({"!@has_cross_rank_overlap(" + Footprint + ".written, " +
                       Accessed + ")"},
                      Comment);
    };
    const std::string &Name = Check.Array->Name;
    switch (Check.Kind) {
    case OwnershipCheck::CheckKind::AllReads:
      return EmitCheck(Footprint + ".read",
                       "Each written element of " + Name +
                           " must be read only by its owner.");
    case OwnershipCheck::CheckKind::AllWrites:
      return EmitCheck(Footprint + ".written",
                       "Each element of " + Name +
                           " must have one owner in all steps.");
    case OwnershipCheck::CheckKind::LoopReads:
      return EmitCheck(getLoopFootprint(*Check.Loop, *Check.Array) + ".read",
                       "This loop must not need a halo of " + Name + ".");
    }
  }

  void emitAliasCheck() {
    std::vector<std::string> Ranges;
    Ranges.reserve(Planned.AliasOperands.size());
    for (auto [Var, HasFootprint, IsWritten] : Planned.AliasOperands)
      Ranges.push_back(printMemoryRange(*Var, HasFootprint, IsWritten));
    if (!Ranges.empty())
      emitSafetyCheck(
          {"@rank != 0 || @are_disjoint({" + llvm::join(Ranges, ", ") + "})"},
          "The pointers might alias.");
  }

  /// Returns the condition for a rollback; empty if there is none.
  std::string printRangeChecks() const {
    std::vector<std::string> Conditions;
    for (auto [Var, Op, IsArray] : Planned.RangeChecks) {
      std::string Call =
          IsArray
              ? "@has_out_of_range<" +
                    Region.getGroup(*Var).getFirstUse().ElementType->Spelling +
                    ">(" + printAddress(*Var) + ", " + getRegionFootprint(*Var)
              : "@is_out_of_range(" + Names.getName(*Var);
      Conditions.push_back(Call +
                           (Op == Combine::Add ? ", MPI_SUM)" : ", MPI_PROD)"));
    }
    return llvm::join(Conditions, " || ");
  }

  /// Returns the memory ranges that a rollback restores.
  std::string printOutputRanges() const {
    std::vector<std::string> Ranges;
    auto AddScalar = [&](const Variable *V) {
      Ranges.push_back(
          printMemoryRange(*V, /*HasFootprint=*/false, /*IsWritten=*/true));
    };
    for (const LoopResult &R : Region.Loops.front()->Parallel->Results) {
      AddScalar(R.Var);
      if (!R.Updates.empty())
        llvm::for_each(R.Updates.front()->Companions, AddScalar);
    }
    for (const ArrayGroup &Group : Region.Groups)
      if (Group.Layout != ArrayGroup::Distribution::ReadOnly)
        Ranges.push_back(printMemoryRange(
            *Group.Members.front(), /*HasFootprint=*/true, /*IsWritten=*/true));
    return llvm::join(Ranges, ", ");
  }

  /// Opens the block that the root executes alone if a check fails.
  void emitFallbackScope() {
    const std::string Comment =
        " // If a check failed, rank 0 runs the loop alone.";
    Comm = "@active_ranks.comm";
    if (Planned.RangeChecks.empty())
      return Out.openBlock(
          "if (@ActiveRanks @active_ranks(@is_safe); @rank < @comm_size) {" +
          Comment);
    Out.addLine(HasSafetyCheck
                    ? "@ActiveRanks @active_ranks(@is_safe);" + Comment
                    : "@ActiveRanks @active_ranks(true);");
    Out.openBlock("for (@SpeculativeExecution @speculation(@active_ranks, {" +
                  printOutputRanges() +
                  "}); @speculation.start_attempt();) { // Runs once, unless a "
                  "result is near overflow.");
  }

  /// \p Loop is the parallel loop that \p Transfers precede or follow.
  void emitTransfers(llvm::ArrayRef<ArrayTransfer> Transfers,
                     const SpmdLoop &Loop, LineBuffer &Lines) const {
    for (const ArrayTransfer &Transfer : Transfers)
      emitTransfer(Transfer, Loop, Lines);
  }

  void emitTransfer(const ArrayTransfer &Transfer, const SpmdLoop &Loop,
                    LineBuffer &Lines) const {
    using enum ArrayTransfer::TransferKind;
    const Variable &V = *Transfer.Array;
    const ArrayFootprint &FirstUse = Region.getGroup(V).getFirstUse();
    const std::string Footprint = getRegionFootprint(V);
    const std::string Arguments = printAddress(V) + ", " + Footprint;
    const std::string StepArguments =
        printAddress(V) + ", " + getLoopFootprint(Loop, V);
    auto GetReduction = [&] {
      return getMpiReduction(FirstUse.ReductionOp, *FirstUse.ElementType);
    };
    switch (Transfer.Kind) {
    case Allocate:
      return Lines.addLine("@LocalBuffer @" + V.Name + "_buffer((void *)&" +
                           Names.getName(V) + ", " + Footprint +
                           "); // The other ranks allocate memory for " +
                           V.Name + ".");
    case FillIdentity:
      return Lines.addLine(
          "if (@rank != 0) @fill<" + FirstUse.ElementType->Spelling + ">(" +
          Arguments + ".shared, " + GetReduction().Identity +
          "); // Only rank 0 contributes the initial values of " + V.Name +
          ".");
    case BroadcastAll:
      return Lines.addLine(
          "@broadcast(" + Arguments + ", " + Footprint +
          ".get_union()); // MPI_Bcast: every rank keeps a copy of " + V.Name +
          ".");
    case Scatter:
      return Lines.addLine(
          "@scatter(" + Arguments +
          "); // MPI_Scatterv: each rank receives its elements of " + V.Name +
          ".");
    case BroadcastInvariant:
      return Lines.addLine(
          "@broadcast(" + Arguments + ", " + Footprint +
          ".shared); // MPI_Bcast: every rank reads the same elements of " +
          V.Name + ".");
    case ExchangeHalos:
      return Lines.addLine("@exchange_halos(" + StepArguments + ", " +
                           Footprint +
                           "); // MPI_Sendrecv: this loop reads elements of " +
                           V.Name + " that other ranks write.");
    case BroadcastFromOwners:
      return Lines.addLine(
          "@broadcast_from_owners(" + StepArguments + ", " + Footprint +
          "); // MPI_Bcast: every rank reads the same elements of " + V.Name +
          " in this step.");
    case Allgather:
      return Lines.addLine("@allgather(" + StepArguments +
                           "); // MPI_Allgatherv: any rank may read the new " +
                           V.Name + " next.");
    case Reduce:
      Lines.addLine("// MPI_Reduce: each rank has a partial " + V.Name + ".");
      return Lines.addLine("@reduce(" + Arguments + ", " +
                           GetReduction().Operation + ");");
    case BroadcastLastPrivate: {
      const std::string Partition = getPartitionName(getSuffix(Loop));
      Lines.addLine(
          "if (" + Partition +
          ".count > 0) // MPI_Bcast: later code reads the last iteration's " +
          V.Name + ".");
      return Lines.addLine("  @broadcast(" + Arguments + ", " + Footprint +
                           ".shared, " + getLastIterationOwner(Partition) +
                           ");");
    }
    case Gather:
      return Lines.addLine(
          "@gather(" + Arguments +
          "); // MPI_Gatherv: rank 0 receives the written elements of " +
          V.Name + ".");
    }
  }

  /// Prints one parallel loop inside the sequential loop, with the transfers of
  /// one step.
  void emitRepeatedLoop(LoopWriter &Writer, const TransferLists &Transfers) {
    const SpmdLoop &Loop = Writer.getLoop();
    const TokenRange Range = Loop.Parallel->Loop->Range;
    LineBuffer StepLines(Ctx.File.indentation(Range.First));
    StepLines.openBlock("{ " + printLoopComment(Loop));
    if (Region.isVarying(Loop))
      StepLines.addLine("@inspect_loop" + getSuffix(Loop) + "(" +
                        Names.getName(*Region.CounterVariable) + ");");
    emitTransfers(Transfers.Before, Loop, StepLines);
    Writer.emitPrologue(StepLines);
    const LineBuffer Before = StepLines.takeLines();
    Writer.emitEpilogue(StepLines, Comm);
    emitTransfers(Transfers.After, Loop, StepLines);
    StepLines.closeBlock("}");
    encloseInLines(Range, Before, StepLines, Changes);
  }

  const Context &Ctx;
  const RegionPlan &Planned;
  const SpmdRegion &Region;
  Edits &Changes;
  NamePrinter Names;
  InspectorWriter Inspector;
  LineBuffer Out;
  std::vector<LoopWriter> Writers;
  std::string Comm = "MPI_COMM_WORLD";
  bool HasSafetyCheck = false; ///< The generated `is_safe` is declared.
};
} // namespace

void emitRegion(const Context &Ctx, const RegionPlan &Planned, Edits &Changes) {
  RegionWriter(Ctx, Planned, Changes).emitRegion();
}

} // namespace adppg::plain
