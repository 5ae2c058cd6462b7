#include "LoopWriter.h"

#include "HelperLibrary.h"

#include "adppg/Program/Walk.h"

namespace adppg::plain {

using Kind = LoopResult::ResultKind;

LoopWriter::LoopWriter(const Context &Ctx, const SpmdLoop &Loop,
                       std::string Suffix, bool IsRepeated, Edits &Changes)
    : Loop(Loop), Parallel(*Loop.Parallel), Form(Parallel.Form),
      Names(Ctx, Loop.getFunction()), Suffix(std::move(Suffix)),
      PartitionName(getPartitionName(this->Suffix)),
      IndexName(Names.getName(*Form.Index)), IsRepeated(IsRepeated),
      IteratesChunks(Loop.IsCyclic || !Loop.IsCountable || Loop.getPivot()),
      Changes(Changes) {}

static Code printRootBroadcast(const Expr &E) {
  return {"@broadcast_value<" + E.Of->Spelling + ">(@rank == 0 ? (", E.Range,
          ") : 0)"};
}

void LoopWriter::emitHeaderValues(LineBuffer &Out) {
  auto Broadcast = [&](const std::string &Local, const Code &Value) {
    Out.addLine(Code{"auto " + Local + " = "} + Value +
                Code{"; // Only rank 0 can evaluate it."});
    return Local;
  };
  if (!Form.First && Parallel.Loop->Init)
    Out.addLine(Code{Parallel.Loop->Init->Range});
  First = {IndexName};
  if (Loop.BroadcastsFirst)
    First = {Broadcast("@start", printRootBroadcast(*Form.First))};
  else if (Form.First && Loop.IsCountable &&
           Form.First->Is != Expr::Kind::Convert)
    First = quoteExpr(*Form.First);
  else if (Form.First)
    First = {"(" + Form.Index->Of->Spelling + ")(", Form.First->Range, ")"};

  Bound = {Form.Bound->Range};
  if (Loop.BroadcastsBound) {
    Bound = {Broadcast("@bound", printRootBroadcast(*Form.Bound))};
    if (!Loop.IsCountable)
      Changes.replace(Form.Bound->Range, Bound);
  }
  if (Loop.IsCyclic && !Parallel.Directive->Partition.Arguments.empty()) {
    ChunkSize = Parallel.Directive->Partition.Arguments.front();
    if (Loop.BroadcastsChunkSize)
      ChunkSize =
          Broadcast("@chunk_size" + Suffix,
                    {"@broadcast_value(@rank == 0 ? (" + ChunkSize + ") : 0)"});
  }
}

Code LoopWriter::getPartitionArguments() const {
  bool IsInclusive =
      Form.Test == Operator::LessEqual || Form.Test == Operator::GreaterEqual;
  int64_t LimitOffset =
      (IsInclusive ? (Form.ascends() ? 1 : -1) : 0) - Form.Shift;
  Code Limit = Bound;
  if (!Form.Bound->Of->isInteger())
    Limit =
        Code{Form.ascends() == IsInclusive ? "(long long)__builtin_floorl("
                                           : "(long long)__builtin_ceill("} +
        Limit + Code{")"};
  else if (LimitOffset != 0 || unconverted(*Form.Bound).Op == Operator::Comma)
    Limit = Code{"("} + Limit + Code{")"};
  if (LimitOffset != 0)
    Limit.emplace_back((LimitOffset > 0 ? " + " : " - ") +
                       std::to_string(std::abs(LimitOffset)) + "LL");

  Code Arguments = First + Code{", "} + Limit;
  // C evaluates the step only if the loop has an iteration.
  auto GuardStep = [&](const Code &Value) {
    if (!Loop.GuardsStep)
      return Code{", "} + Value;
    return Code{", (" + Form.Bound->Of->Spelling + ")(("} + First +
           Code{") + " + std::to_string(Form.Shift) + ") " +
                spelling(Form.Test) + " ("} +
           Bound + Code{") ? "} + Value + Code{" : 1"};
  };
  if (!Form.ConstantStep)
    Arguments =
        Arguments + GuardStep({Form.Step.Subtracts ? "-(long long)(" : "(",
                               Form.Step.Amount->Range, ")"});
  else if (*Form.ConstantStep != 1 || Loop.IsCyclic)
    Arguments.emplace_back(", " + std::to_string(*Form.ConstantStep));
  if (Loop.IsCyclic)
    Arguments.emplace_back(", " + ChunkSize);
  return Arguments;
}

std::optional<Code> LoopWriter::getTripCountCheck() const {
  if (Loop.IsCountable)
    return std::nullopt;
  const std::string &IndexType = Form.Index->Of->Spelling;
  return Code{"@verify_trip_count<" + IndexType + ">(" + PartitionName +
                  ", [&](" + IndexType + " " +
                  llvm::StringRef(IndexName).ltrim(':').str() + ") { return ",
              Parallel.Loop->Value->Range, "; })"};
}

void LoopWriter::emitMinMaxPrologue(const LoopResult &R, LineBuffer &Out) {
  const Update &FirstUpdate = *R.Updates.front();
  std::string Value = Names.getName(*R.Var),
              Tracker = "@" + R.Var->Name + "_tracker";
  const std::string &KeyType = FirstUpdate.Candidate->Of->Spelling;
  std::string Comparison = FirstUpdate.TakesNaN
                               ? std::string("!(@candidate ") +
                                     spelling(opposite(FirstUpdate.Wins)) +
                                     " @current)"
                               : std::string("@candidate ") +
                                     spelling(FirstUpdate.Wins) + " @current";
  Out.addLine("@MinMaxTracker " + Tracker + "((" + KeyType + ")0, [](" +
              KeyType + " @candidate, " + KeyType + " @current) { return " +
              Comparison + "; });");
  if (FirstUpdate.TakesNaN)
    Out.addLine("if (@rank == 0) " + Tracker + ".set_value(0, " + Value +
                "); else " + Value +
                " = __builtin_nan(\"\"); // Any value replaces NaN.");
  std::string Iteration = PartitionName + ".get_iteration(" + IndexName + ")";
  for (const Update *U : R.Updates) {
    if (!U->Taken)
      Changes.wrap(U->Candidate->Range,
                   {Tracker + ".test_candidate(" + Iteration + ", ("},
                   {"), " + Value + ")"});
    else if (U->ByPosition)
      Changes.wrap(U->Taken->Range,
                   {"(" + Tracker + ".set_value(" + Iteration + ", (",
                    U->Candidate->Range, ")), "},
                   {")"});
    else
      Changes.wrap(U->Taken->Range,
                   {Tracker + ".set_value(" + Iteration + ", "}, {")"});
  }
}

void LoopWriter::emitResultPrologue(const LoopResult &R, LineBuffer &Out) {
  if (R.Kind == Kind::MinMax &&
      !llvm::is_contained(Loop.NativeMinMaxResults, &R))
    emitMinMaxPrologue(R, Out);
  if (R.Kind == Kind::Reduction && startsFromIdentity(R.Op, *R.Var->Of))
    Out.addLine("if (@rank != 0) " + Names.getName(*R.Var) + " = " +
                getMpiReduction(R.Op, *R.Var->Of).Identity +
                "; // Only rank 0 contributes the initial value.");
  if (R.Kind != Kind::LastAssigned)
    return;
  std::string LastIteration = "@" + R.Var->Name + "_last_iteration";
  Out.addLine("long " + LastIteration +
              " = -1; // This rank's last iteration that assigns " +
              R.Var->Name + ".");
  for (const Expr *Assignment : R.Assignments)
    Changes.wrap(Assignment->Range,
                 {"(" + LastIteration + " = " + PartitionName +
                  ".get_iteration(" + IndexName + "), "},
                 {")"});
}

void LoopWriter::emitResultEpilogue(const LoopResult &R, LineBuffer &Out,
                                    const std::string &Comm) {
  const std::string &VariableName = R.Var->Name;
  std::string Value = Names.getName(*R.Var);
  if (R.Kind == Kind::Reduction ||
      llvm::is_contained(Loop.NativeMinMaxResults, &R)) {
    std::string Op = R.Kind == Kind::Reduction
                         ? getMpiReduction(R.Op, *R.Var->Of).Operation
                     : R.Updates.front()->Wins == Operator::Less ? "MPI_MIN"
                                                                 : "MPI_MAX";
    std::string Arguments =
        "&" + Value + ", 1, " + getMpiDatatype(*R.Var->Of) + ", " + Op;
    Out.addLine(IsRepeated ? "// Each rank has a partial " + VariableName +
                                 ", and all ranks need the result."
                           : "// Each rank has a partial " + VariableName +
                                 "; rank 0 needs the result.");
    Out.addLine(IsRepeated
                    ? "MPI_Allreduce(MPI_IN_PLACE, " + Arguments + ", " + Comm +
                          ");"
                    : "MPI_Reduce(@rank == 0 ? MPI_IN_PLACE : &" + Value +
                          ", " + Arguments + ", 0, " + Comm + ");");
  } else if (R.Var == Form.Index) {
    Out.addLine((Loop.IsCountable ? "" : "if (@comm_size > 1) ") + Value +
                " = " + PartitionName +
                ".end; // The final value of the sequential loop.");
  } else if (R.Kind == Kind::LastValue) {
    Out.addLine("if (" + PartitionName + ".count > 0) // " + VariableName +
                " is read later, and has the value of the last iteration.");
    Out.addLine("  " + printBroadcast(Names, *R.Var,
                                      getLastIterationOwner(PartitionName),
                                      Comm));
  } else if (R.Kind == Kind::LastAssigned) {
    Out.addLine("// " + VariableName +
                " is read later, and has the value of the last assignment.");
    Out.addLine(printBroadcast(
        Names, *R.Var,
        "@find_last_writer(@" + VariableName + "_last_iteration)", Comm));
  } else {
    std::string OwnerRank = "@" + VariableName + "_owner";
    Out.addLine("int " + OwnerRank + " = @" + VariableName +
                "_tracker.find_owner(); // The rank that has the result "
                "broadcasts it.");
    Out.addLine(printBroadcast(Names, *R.Var, OwnerRank, Comm));
    for (const Variable *Companion : R.Updates.front()->Companions)
      Out.addLine(printBroadcast(Names, *Companion, OwnerRank, Comm));
  }
}

void LoopWriter::rewriteBounds(const std::string &Begin,
                               const std::string &End) {
  const Stmt &LoopStmt = *Parallel.Loop;
  if (Form.First)
    Changes.replace(Form.First->Range, {Begin});
  else if (LoopStmt.Init)
    Changes.replace(LoopStmt.Init->Range, {IndexName + " = " + Begin + ";"});
  else
    Changes.wrap(LoopStmt.Range,
                 {"if (" + IndexName + " = " + Begin + "; true) "}, {});
  if (Loop.IsCountable)
    return Changes.replace(
        LoopStmt.Value->Range,
        {IndexName + (Form.ascends() ? " < " : " > ") + End});
  Changes.wrap(LoopStmt.Value->Range,
               {"@chunk.contains(" + IndexName + ") && ("}, {")"});
  Changes.Changes.back().IsQuoted = false;
}

void LoopWriter::emitPrologue(LineBuffer &Out) {
  for (const LoopResult &R : Parallel.Results)
    emitResultPrologue(R, Out);
  if (!IteratesChunks) {
    Out.addLine("long long @first = " + PartitionName +
                ".get_first_index(@rank), @limit = " + PartitionName +
                ".get_first_index(@rank + 1); // This rank's block.");
    return rewriteBounds("@first", "@limit");
  }
  rewriteBounds("@chunk.begin", "@chunk.end");
  if (!Loop.getPivot())
    return Out.openBlock("for (@ChunkIterator @chunk; @chunk.advance(" +
                         PartitionName +
                         ");) { // Each chunk of this rank's iterations.");
  Out.addLine("// All ranks also run the pivot iteration, in case it changes "
              "what they read.");
  Out.openBlock("for (@ChunkIterator @chunk; @chunk.advance(" + PartitionName +
                ", @pivot" + Suffix + ");) {");
  for (const LoopResult *R : Loop.PivotGuardedResults)
    Out.addLine("auto @" + R->Var->Name + "_saved = " + Names.getName(*R->Var) +
                ";");
}

void LoopWriter::emitEpilogue(LineBuffer &Out, const std::string &Comm,
                              const std::string &RollbackCondition) {
  for (const LoopResult *R : Loop.PivotGuardedResults)
    Out.addLine(
        "if (@chunk.is_remote_pivot) " + Names.getName(*R->Var) + " = @" +
        R->Var->Name +
        "_saved; // Only the owner of the pivot iteration contributes it.");
  if (IteratesChunks)
    Out.closeBlock("}");
  if (!RollbackCondition.empty())
    Out.addLine("if (@speculation.roll_back_if(" + RollbackCondition +
                ")) continue;");
  for (const LoopResult &R : Parallel.Results)
    emitResultEpilogue(R, Out, Comm);
}

std::string getPartitionName(const std::string &Suffix) {
  return "@partition" + Suffix;
}

std::string getLastIterationOwner(const std::string &PartitionName) {
  return PartitionName + ".get_owner(" + PartitionName + ".end - " +
         PartitionName + ".step)";
}

} // namespace adppg::plain
