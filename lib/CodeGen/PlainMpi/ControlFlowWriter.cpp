// Prints the code outside SPMD regions: rank guards, scalar broadcasts and
// termination checks.
#include "HelperLibrary.h"
#include "Writers.h"
#include "adppg/Analysis/Uniformity.h"
#include "adppg/Dialect/Dialect.h"
#include "adppg/Program/Walk.h"

namespace adppg::plain {
namespace {

/// Returns the workers' call, and makes the root's call broadcast the arguments
/// that they lack.
Code emitWorkerCall(const Source &File, const WorkerCall &Planned,
                    Edits &Changes) {
  Code Text = {cxxName(File, Planned.Call->Callee->Name) + "("};
  for (auto [Index, Argument, Kind] :
       llvm::enumerate(Planned.Call->Operands, Planned.Arguments)) {
    Text.emplace_back(Index ? ", " : "");
    switch (Kind) {
    case WorkerCall::ArgumentKind::Placeholder:
      Text.emplace_back(Argument->Of->isPointer() ? "nullptr" : "{}");
      break;
    case WorkerCall::ArgumentKind::Uniform:
      llvm::append_range(Text, quoteExpr(*Argument));
      break;
    case WorkerCall::ArgumentKind::Broadcast: {
      std::string Broadcast =
          "@broadcast_value<" + Argument->Of->Spelling + ">(";
      Changes.wrap(Argument->Range, {Broadcast + "("}, {"))"});
      Text.emplace_back(Broadcast + "0)");
      break;
    }
    }
  }
  Text.emplace_back(")");
  return Text;
}

/// A pointer that all ranks need is only tested, so it is broadcast as a bool.
bool isNullTest(const DivergentExpr &Planned) {
  return Planned.Demand == ValueDemand::AllRanks &&
         Planned.Value->Of->isPointer();
}

/// Returns the value that workers use in place of a root-only expression.
Code printPlaceholder(const NamePrinter &Names, const DivergentExpr &Planned) {
  const Type &ValueType = *Planned.Value->Of;
  if (Planned.Demand == ValueDemand::None)
    return {"(void)0"};
  if (const Variable *V = Planned.Initialized;
      V && !V->HasPlainType && !V->Of->isPointer())
    return {"decltype(" + Names.getName(*V) + "){}"};
  if (isNullTest(Planned) || isReplicableType(ValueType))
    return {"0"};
  if (ValueType.isPointer())
    return {"nullptr"};
  return {"(__typeof__(", Planned.Value->Range, ")){}"};
}

void emitRootGuard(const Context &Ctx, const Function &Func,
                   const DivergentExpr &Planned, Edits &Changes) {
  Code WorkerValue;
  for (const WorkerCall &Call : Planned.WorkerCalls)
    WorkerValue =
        WorkerValue + emitWorkerCall(Ctx.File, Call, Changes) + Code{", "};
  WorkerValue = WorkerValue + printPlaceholder(NamePrinter(Ctx, Func), Planned);
  if (!Planned.WorkerCalls.empty())
    WorkerValue = Code{"("} + WorkerValue + Code{")"};
  Changes.wrap(Planned.Value->Range,
               {Planned.Demand == ValueDemand::None ? "@rank == 0 ? (void)("
                : isNullTest(Planned)               ? "@rank == 0 ? !!("
                                                    : "@rank == 0 ? ("},
               Code{") : "} + WorkerValue);
}

void encloseInBraces(const Source &File, TokenRange Range, Edits &Changes) {
  LineBuffer Braces(File.indentation(Range.First));
  Braces.openBlock("{");
  LineBuffer Opening = Braces.takeLines();
  Braces.closeBlock("}");
  encloseInLines(Range, Opening, Braces, Changes);
}
} // namespace

void emitDivergentExpr(const Context &Ctx, const Function &Func,
                       const DivergentExpr &Planned, Edits &Changes) {
  const Expr &E = *Planned.Value;
  if (Planned.IsRootOnly)
    emitRootGuard(Ctx, Func, Planned, Changes);
  if (Planned.Demand == ValueDemand::AllRanks) {
    bool IsCommaExpr =
        !Planned.IsRootOnly && unconverted(E).Op == Operator::Comma;
    Changes.wrap(E.Range,
                 {IsCommaExpr ? "@broadcast_value((" : "@broadcast_value("},
                 {IsCommaExpr ? "))" : ")"});
  }
  if (Planned.ChecksTermination)
    Changes.wrap(E.Range, {"("}, {"), @check_termination()"});
}

void emitStatement(const Context &Ctx, const Function &Func,
                   const StatementPlan &Planned, Edits &Changes) {
  const TokenRange Range{Planned.First->Range.First, Planned.Last->Range.Last};
  LineBuffer Out(Ctx.File.indentation(Range.First));
  for (const Variable *V : Planned.Broadcasts)
    Out.addLine(printBroadcast(NamePrinter(Ctx, Func), *V) + " // Rank 0 has " +
                V->Name +
                (V->Of->isPointer() ? ", and all ranks test whether it is null."
                                    : ", and all ranks read it next."));
  if (Planned.WorkersReturnEarly)
    Out.addLine("if (@rank != 0) return {}; // Only rank 0's result is used.");
  if (Planned.WorkersReturnZero)
    Changes.wrap(Planned.First->Value->Range, {"(@rank == 0) * ("}, {")"});
  if (Planned.IsRootOnly)
    Out.openBlock("if (@rank == 0) { // Sequential code runs once.");
  const LineBuffer Before = Out.takeLines();

  if (Planned.IsRootOnly)
    Out.closeBlock("}");
  if (Planned.ChecksTermination)
    Out.addLine("@check_termination(); /* Rank 0 may have exited in the code "
                "above. */");
  if (Before.formatAsPrefix().empty() && Out.formatAsSuffix().empty())
    return;
  encloseInLines(Range, Before, Out, Changes);
  if (Planned.First->Parent->Is != Stmt::Kind::Compound)
    encloseInBraces(Ctx.File, Range, Changes);
}

} // namespace adppg::plain
