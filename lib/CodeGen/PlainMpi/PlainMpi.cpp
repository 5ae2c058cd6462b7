#include "adppg/CodeGen/PlainMpi.h"

#include "HelperLibrary.h"
#include "Writers.h"

namespace adppg {
namespace {
using namespace plain;

void addFinalization(LineBuffer &Out) {
  Out.addLine("MPI_Finalize(); // No communication follows.");
  Out.addLine(
      "if (@rank != 0) return 0; /* The remaining code is sequential. */");
}

/// Finalizes MPI after the last statement that the workers enter.
void emitFinalization(const Source &File, const ReplicatedFunction &Main,
                      Edits &Changes) {
  if (Main.Replicated.empty() ||
      Main.Replicated.back()->Is == Stmt::Kind::Return)
    return;
  const TokenRange LastRange = Main.Replicated.back()->Range;
  LineBuffer Out(File.indentation(LastRange.First));
  addFinalization(Out);
  Changes.wrap(LastRange, {}, Out.formatAsSuffix());
}

/// \p Changes must hold all other generated code.
void emitInitialization(const Source &File, const ReplicatedFunction &Main,
                        Edits &Changes) {
  const Stmt &Body = *Main.Definition->Body;
  LineBuffer Out(Body.Children.empty()
                     ? "  "
                     : File.indentation(Body.Children.front()->Range.First));
  Out.addLine("MPI_Init(nullptr, nullptr); // Every process starts here.");
  Out.addLine(
      "MPI_Comm_rank(MPI_COMM_WORLD, &@rank); // The rank of this process.");
  Out.addLine("MPI_Comm_size(MPI_COMM_WORLD, &@comm_size); /* The number of "
              "processes. */");
  if (Main.Replicated.empty())
    addFinalization(Out);
  if (llvm::any_of(Main.Statements,
                   std::mem_fn(&StatementPlan::WorkersReturnZero)) ||
      usesHelper(Changes, "check_termination") ||
      usesHelper(Changes, "broadcast_value"))
    Out.addLine("static @TerminationNotifier @termination_notifier; /* Stops "
                "the other ranks if rank 0 exits early. */");
  Changes.wrap({Body.Range.First, Body.Range.First}, {}, Out.formatAsSuffix());
}
} // namespace

void emitPlainMpi(const Plan &ProgramPlan, Edits &Changes) {
  const Context &Ctx = *ProgramPlan.Analysis;
  llvm::ArrayRef<ReplicatedFunction> Functions =
      ProgramPlan.PlainMpi->Functions;
  if (Functions.empty())
    return;
  Edits Generated;
  for (const ReplicatedFunction &Func : Functions) {
    for (const DivergentExpr &Planned : Func.Exprs)
      emitDivergentExpr(Ctx, *Func.Definition, Planned, Generated);
    for (const RegionPlan &Planned : Func.Regions)
      emitRegion(Ctx, Planned, Generated);
    for (const StatementPlan &Planned : Func.Statements)
      emitStatement(Ctx, *Func.Definition, Planned, Generated);
  }
  emitFinalization(Ctx.File, Functions.back(), Generated);
  emitInitialization(Ctx.File, Functions.back(), Generated);
  addEditsWithHelpers(Ctx.File, std::move(Generated), Changes);
}

} // namespace adppg
